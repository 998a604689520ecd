"""remind, notify and send_file: what a persona sends beside its answer."""

import hashlib
import re
import shutil
import tempfile
from pathlib import Path

from bot.events import dump_outgoing
from bot.gate import Effects
from bot.models.cleaning import clean
from bot.notices import REMINDER_SET, block, code, plain
from bot.proactive import announcing, reminders
from bot.tools.base import TEXT, Action, Scene, ToolError, tool
from bot.tools.reading import require_file
from channels.base import Outgoing
from state.pages import comparable
from workspaces.boundaries import Level

_MAX_FILE_BYTES = 50_000_000  # Telegram's limit for a bot.


@tool(
    "Set a reminder. when: a duration in s, m, h or d, a local YYYY-MM-DDTHH:MM, or a cron line.",
    text=TEXT,
    when=TEXT,
)
def remind(scene: Scene, text: str, when: str) -> Action:
    services, chat, name = scene.services, scene.conversation.chat, scene.persona.name
    if scene.conversation.background:
        # Reminders pass every limit, so only the person may cause one, and none can set itself.
        raise ToolError("Not set: this is the moment to speak. Use `notify`.")
    if not 0 < len(text.strip()) <= 1000:
        raise ToolError("`text` must have from 1 to 1,000 characters.")
    try:
        moment, cron = reminders.resolve(when, services.now())
    except (ValueError, OverflowError) as error:
        raise ToolError(f"Not set: {error}.") from None
    exactly = reminders.describe(moment.timestamp(), cron, services.home.settings.timezone)

    def run() -> str:
        same = (text, moment.timestamp(), cron)
        if any((r.text, r.due, r.cron) == same for r in services.store.reminders.until()):
            return f"It is already set for {exactly}."
        services.store.reminders.add(chat, name, *same)
        services.say(
            chat, REMINDER_SET.format(text=plain(text), when=exactly), scene.persona, quiet=True
        )
        return f"Set for {exactly}."

    return Action(
        Effects(Level.WRITE), f"remind you: {code(when)}", run, block(text), is_internal=True
    )


@tool("Send the person a file.", path=TEXT)
def send_file(scene: Scene, path: str) -> Action:
    source, services = scene.path(path), scene.services
    require_file(source, path)
    if not 0 < source.stat().st_size <= _MAX_FILE_BYTES:
        raise ToolError("A file to send must not be empty, or over 50 MB.")
    shown = code(scene.reach.shown(source))

    def run() -> str:
        # A copy, since the file may change or go before the outbox gets to it.
        folder = services.home.run / "outgoing"
        folder.mkdir(exist_ok=True)
        copy = shutil.copyfile(source, Path(tempfile.mkdtemp(dir=folder), source.name))
        message = Outgoing(scene.persona.title, shown, file=str(copy))
        services.store.outbox.add(
            scene.conversation.chat, dump_outgoing(message), scene.persona.name
        )
        return "Sent."

    effects = Effects(Level.WRITE, reads=(source,))
    return Action(effects, f"send you {shown}", run, touches=(source,), is_internal=True)


@tool("Message the person during a heartbeat. In a chat, just answer.", text=TEXT)
def notify(scene: Scene, text: str) -> Action:
    services, persona = scene.services, scene.persona
    if not (notice := clean(text).text):
        raise ToolError("Not sent: there is nothing in it. With nothing to say, call no tool.")

    conversation, key = (
        scene.conversation,
        hashlib.sha256(
            " ".join(re.findall(r"\w+|[^\x00-\x7f]", comparable(notice))).encode()
        ).hexdigest(),
    )
    # A job was asked for, so it may say what it said last time, and always gets one notice.
    key = f"{conversation.id} {key}" if conversation.job else key
    if conversation.background:
        if announcing.was_sent(services, persona.name, key):
            raise ToolError("Not sent: the person has had this already.")
        sent = services.store.notices.of(persona.name, services.now())
        is_owed = conversation.job and not any(
            n.key.startswith(f"{conversation.id} ") for n in sent
        )
        if not is_owed and announcing.is_capped(services, persona.name):
            raise ToolError("Not sent: you have reached today's number of notices.")

    def run() -> str:
        if conversation.background:
            announcing.send(
                services, conversation.chat, persona, notice, key, conversation.has_read_untrusted
            )
        else:
            services.say(conversation.chat, notice, persona)
        return "Sent."

    return Action(Effects(Level.WRITE), "send you this", run, block(notice), is_internal=True)
