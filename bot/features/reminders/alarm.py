"""Sends each reminder at its time."""

import asyncio
from dataclasses import dataclass

from msgspec import Struct

from bot.core import phrases, times
from bot.core.announcer import Announcer
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import RADA, Messenger, unprompted
from bot.core.topics import Topics
from bot.features.reminders.taps import Taps
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Outgoing
from state.notes import Note
from state.reminders import Reminder
from state.store import Store
from workspaces.cron import next_firing

LOOK_EVERY = 0.5
_SNOOZE_SECONDS, _LATE_SECONDS = 600, 120
_ZONE = Note("reminders:zone", str)
_SNOOZED = phrase("💤 Again in 10 minutes.")


class Fired(Struct):
    persona: str
    text: str


FIRED = ButtonKind("reminder", Fired)


@dataclass(frozen=True)
class Firing:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    topics: Topics
    announcer: Announcer
    taps: Taps

    async def fire_on_time(self) -> None:
        """Stays for one that is due before the next look."""
        self.fire_due()
        now = self.clock.time()
        if soon := [
            one.due for one in self.store.reminders.until(now + LOOK_EVERY) if one.due > now
        ]:
            await asyncio.sleep(soon[0] - now)
            self.fire_due()

    def fire_due(self) -> None:
        """One that was set in a terminal goes there or to the main chat, whichever is first."""
        unprompted.set(False)
        now = self.clock.now()
        for reminder in self.store.reminders.until(now.timestamp()):
            main = self.topics.channels.main_chat()
            elsewhere = main if reminder.chat.startswith(("terminal:", "web:")) else None
            if not (chat := reminder.chat if self.topics.channels.of(reminder.chat) else elsewhere):
                continue
            if main and (chat := self.topics.channels.to_ring(chat)) == main:
                chat = self.topics.chat_for(main, reminder.persona)
            with self.store.db.transaction():
                if reminder.cron:
                    is_mine = self.store.reminders.move(
                        reminder, next_firing(reminder.cron, now).timestamp()
                    )
                else:
                    is_mine = self.store.reminders.remove(reminder.id)
                if is_mine:
                    self._send(chat, reminder)

    def undo_clock_error(self) -> None:
        """A clock that was far ahead for a while leaves a repeating one waiting for that time."""
        for reminder in self.store.reminders.until():
            if reminder.cron:
                first = next_firing(reminder.cron, self.clock.now())
                if reminder.due > next_firing(reminder.cron, first).timestamp() + 2 * 86400:
                    self.store.reminders.move(reminder, first.timestamp())

    def follow_time_zone(self) -> None:
        """A repeating one goes by the new clock."""
        now, old = self.clock.now(), self.store.notes.get(_ZONE)
        if self.store.notes.set(_ZONE, str(now.tzinfo)) and old:
            for reminder in self.store.reminders.until():
                if reminder.cron and reminder.due > now.timestamp():
                    self.store.reminders.move(reminder, next_firing(reminder.cron, now).timestamp())

    def on_press(self, press: Press[Fired]) -> None:
        if is_snoozed := press.verb == "snooze":
            due = self.clock.time() + _SNOOZE_SECONDS
            self.store.reminders.add(press.chat, press.value.persona, press.value.text, due)
        self.taps.add(press.value.persona, press.value.text, is_snoozed)
        self.messenger.close(press, _SNOOZED() if is_snoozed else phrases.DONE())

    def _send(self, chat: str, reminder: Reminder) -> None:
        text, name = f"⏰ {plain(reminder.text)}", reminder.persona
        if self.clock.time() - reminder.due > _LATE_SECONDS:
            when = times.describe(reminder.due, "", self.home.settings.timezone)
            text += tr("\n\n(Late: it was due on {when}.)", when=when)
        message = Outgoing(self.home.title(name) if self.home.has_persona(name) else RADA, text)
        labels = {"done": phrases.DONE(), "snooze": tr("💤 Snooze")}
        fired = Fired(name, reminder.text)
        key = self.messenger.offer(chat, message, FIRED, fired, labels, name, rings=True)
        self.announcer.offered(chat, name, f"(a reminder) {reminder.text}", key)
