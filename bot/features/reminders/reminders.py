"""Setting, listing and firing reminders."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.channels import Channels
from bot.core.feature import Call
from bot.core.messenger import RADA, Messenger, unprompted
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.topics import Topics
from bot.features.reminders import times
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import block, code, plain
from channels.base import Outgoing
from state.db import Database
from state.logs import Logs, persona_in
from state.reminders import Reminder, Reminders
from workspaces.boundaries import Level
from workspaces.cron import next_firing
from workspaces.text import FileError

LOOK_EVERY = 0.5
_SNOOZE_SECONDS, _LATE_SECONDS = 600, 120
_READ_BACK = timedelta(days=366)
_LOGGED = re.compile(
    r"(?m)^remind `+ ?(\{.*\}) ?`+\n\n→ `+ ?Set for \S+ (\S+ \S+) \(.*?\)(?:[^`]*`([^`]+)`\.)?"
)
_NO_REMINDERS = phrase("There are no reminders.")
_SNOOZED = phrase("💤 Again in 10 minutes.")


class Fired(Struct):
    persona: str
    text: str


FIRED, CANCEL = ButtonKind("reminder", Fired), ButtonKind("cancel", str)


@dataclass(frozen=True)
class Reminding:
    home: Home
    db: Database
    reminders: Reminders
    clock: Clock
    messenger: Messenger
    channels: Channels
    topics: Topics

    def remind(self, context: ToolContext, text: str, when: str) -> Action:
        """Set a reminder. when: a duration in s, m, h or d, a local YYYY-MM-DDTHH:MM, a cron line,
        or words like "tomorrow at 8:00".
        """
        if context.conversation.background:
            # Reminders pass every limit, so only the person may cause one, and none can set itself.
            raise ToolError("Not set: this is the moment to speak. Use `notify`.")
        if not 0 < len(text.strip()) <= 1000:
            raise ToolError("`text` must have from 1 to 1,000 characters.")
        try:
            moment, cron = times.resolve(when, context.now)
        except (ValueError, OverflowError) as error:
            raise ToolError(f"Not set: {error}.") from None
        same, exactly = (text, moment.timestamp(), cron), self._describe(moment.timestamp(), cron)

        def run() -> str:
            if any((r.text, r.due, r.cron) == same for r in self.reminders.until()):
                return f"It is already set for {exactly}."
            self.reminders.add(context.chat, context.persona.name, *same)
            said = tr("⏰ {when}: {text}", text=plain(text), when=exactly)
            self.messenger.say(context.chat, said, context.persona, quiet=True)
            return f"Set for {exactly}."

        summary = tr("remind you: {when}", when=code(when))
        return Action(Effects(Level.WRITE), summary, run, block(text), is_internal=True)

    async def fire_on_time(self) -> None:
        """Stays for one that is due before the next look."""
        self.fire_due()
        now = self.clock.time()
        if soon := [one.due for one in self.reminders.until(now + LOOK_EVERY) if one.due > now]:
            await asyncio.sleep(soon[0] - now)
            self.fire_due()

    def fire_due(self) -> None:
        """One that was set in a terminal goes there or to the main chat, whichever is first."""
        unprompted.set(False)
        now = self.clock.now()
        for reminder in self.reminders.until(now.timestamp()):
            main = self.channels.main_chat()
            elsewhere = main if reminder.chat.startswith("terminal:") else None
            if not (chat := reminder.chat if self.channels.of(reminder.chat) else elsewhere):
                continue
            if chat == main:
                chat = self.topics.chat_for(main, reminder.persona)
            with self.db.transaction():
                if reminder.cron:
                    is_mine = self.reminders.move(
                        reminder, next_firing(reminder.cron, now).timestamp()
                    )
                else:
                    is_mine = self.reminders.remove(reminder.id)
                if is_mine:
                    self._send(chat, reminder)

    def undo_clock_error(self) -> None:
        """A clock that was far ahead for a while leaves a repeating one waiting for that time."""
        for reminder in self.reminders.until():
            if reminder.cron:
                first = next_firing(reminder.cron, self.clock.now())
                if reminder.due > next_firing(reminder.cron, first).timestamp() + 2 * 86400:
                    self.reminders.move(reminder, first.timestamp())

    def read_back(self, logs: Logs, chat: str, damaged: Sequence[str]) -> None:
        """From the logs, those still ahead. They do not tell which of these were cancelled."""
        now = self.clock.now()
        for path in logs.since(now - _READ_BACK) if "reminders" in damaged else ():
            log = path.read_text("utf-8", "replace")
            for arguments, when, cron in _LOGGED.findall(log):
                with suppress(ValueError, KeyError):
                    text, persona = json.loads(arguments)["text"], persona_in(log)
                    first = datetime.fromisoformat(when).replace(tzinfo=now.tzinfo)
                    due = (next_firing(cron, now) if cron else first).timestamp()
                    if due > now.timestamp() and all(
                        r.text != text for r in self.reminders.until()
                    ):
                        self.reminders.add(chat, persona, text, due, cron)

    def show(self, call: Call) -> None:
        listed = list(enumerate(self.reminders.until(), start=1))
        lines = [f"{n}. {plain(r.text)} – {self._describe(r.due, r.cron)}" for n, r in listed]
        buttons = [CANCEL.button(tr("Cancel {number}", number=n), r.id) for n, r in listed]
        self.messenger.say(call.chat, "\n".join(lines) or _NO_REMINDERS(), buttons=buttons)

    def cancel(self, press: Press[str]) -> None:
        is_gone = re.fullmatch("[0-9]{1,15}", press.value) and self.reminders.remove(
            int(press.value)
        )
        self.messenger.say(press.chat, tr("Cancelled.") if is_gone else phrases.CARD_CLOSED())

    def on_press(self, press: Press[Fired]) -> None:
        if press.verb == "snooze":
            due = self.clock.time() + _SNOOZE_SECONDS
            self.reminders.add(press.chat, press.value.persona, press.value.text, due)
        self.messenger.close(press, _SNOOZED() if press.verb == "snooze" else phrases.DONE())

    def _send(self, chat: str, reminder: Reminder) -> None:
        text, name = f"⏰ {plain(reminder.text)}", reminder.persona
        if self.clock.time() - reminder.due > _LATE_SECONDS:
            text += tr("\n\n(Late: it was due on {when}.)", when=self._describe(reminder.due, ""))
        try:
            message = Outgoing(self.home.persona(name).title, text)
        except FileError:
            message = Outgoing(RADA, text)
        labels = {"done": phrases.DONE(), "snooze": tr("💤 Snooze")}
        self.messenger.offer(chat, message, FIRED, Fired(name, reminder.text), labels, name)

    def _describe(self, due: float, cron: str) -> str:
        return times.describe(due, cron, self.home.settings.timezone)
