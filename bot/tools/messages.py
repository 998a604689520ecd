"""remind, notify, send_file and chart: what a persona sends beside its answer."""

import hashlib
import json
import math
import re

from bot import children
from bot.actions.gate import Effects
from bot.languages import tr
from bot.models.cleaning import clean
from bot.notices import REMINDER_SET, block, code, plain
from bot.proactive import announcing, reminders
from bot.tools.base import TEXT, TEXTS, Action, Scene, ToolError, tool
from bot.tools.reading import require_file
from state.pages import comparable
from workspaces.boundaries import Level

_MAX_FILE_BYTES = 50_000_000  # Telegram's limit for a bot.


@tool(
    "Set a reminder. when: a duration in s, m, h or d, a local YYYY-MM-DDTHH:MM, a cron line, "
    'or words like "tomorrow at 8:00".',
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
        services.say(chat, REMINDER_SET(text=plain(text), when=exactly), scene.persona, quiet=True)
        return f"Set for {exactly}."

    return Action(
        Effects(Level.WRITE),
        tr("remind you: {when}", when=code(when)),
        run,
        block(text),
        is_internal=True,
    )


@tool("Send the person a file.", path=TEXT)
def send_file(scene: Scene, path: str) -> Action:
    source = scene.path(path)
    require_file(source, path)
    if not 0 < source.stat().st_size <= _MAX_FILE_BYTES:
        raise ToolError("A file to send must not be empty, or over 50 MB.")
    shown = code(scene.reach.shown(source))

    def run() -> str:
        return _attach(scene, source.name, source.read_bytes(), shown)

    effects = Effects(Level.WRITE, reads=(source,))
    return Action(
        effects, tr("send you {file}", file=shown), run, touches=(source,), is_internal=True
    )


@tool(
    "Send the person a chart. labels: dates or names, one for each value.",
    ("kind", "unit"),
    title=TEXT,
    labels=TEXTS,
    values={"type": "array", "items": {"type": "number"}},
    kind={"type": "string", "enum": ["line", "bar"]},
    unit=TEXT,
)
def chart(
    scene: Scene,
    title: str,
    labels: list[str],
    values: list[str],
    kind: str = "line",
    unit: str = "",
) -> Action:
    try:
        numbers = list(map(float, values))
    except ValueError:
        numbers = [math.nan]
    if not all(abs(number) < 1e15 for number in numbers):
        raise ToolError("`values` must be plain numbers, like 18500 or 81.5.")
    if not 0 < len(labels) == len(numbers) <= 1000:
        raise ToolError("Give from 1 to 1,000 `values`, and one of `labels` for each.")
    order = (title[:100], [label[:24] for label in labels], {"": numbers}, kind, unit[:30])
    picture = bytearray()

    async def draw() -> None:
        try:
            picture[:] = await children.run(
                "bot.charts", given=json.dumps(order).encode(), seconds=120
            )
        except children.ChildError as error:
            raise ToolError(f"It could not be drawn: {error}") from None

    def run() -> str:
        return _attach(scene, "chart.png", bytes(picture), plain(title))

    return Action(Effects(Level.WRITE), tr("draw a chart"), run, is_internal=True, prepare=draw)


@tool("Message the person during a heartbeat. In a chat, just answer.", text=TEXT)
def notify(scene: Scene, text: str) -> Action:
    services, persona = scene.services, scene.persona
    cleaned = clean(text)
    if not (notice := cleaned.text) or cleaned.calls or cleaned.has_broken_call:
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

    return Action(Effects(Level.WRITE), tr("send you this"), run, block(notice), is_internal=True)


def _attach(scene: Scene, name: str, data: bytes, caption: str) -> str:
    scene.services.attach(scene.conversation.chat, scene.persona, name, data, caption)
    return "Sent."
