"""The promises as they stand in their file, and each change to one."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from pathlib import Path

from bot.core.journal import Journal
from bot.core.times import day_in_words
from bot.features.promises import rows
from bot.features.promises.rows import Promise, Status
from bot.support.clock import Clock
from bot.support.languages import tr
from state import files
from state.markdown import MarkdownFiles
from workspaces.cron import next_firing

EVENING = time(18)
"""When a promise that names only a day is asked about."""


@dataclass
class Book:
    markdown: MarkdownFiles
    clock: Clock
    journal: Journal

    def __post_init__(self) -> None:
        self._read: tuple[str, list[Promise]] = ("", [])

    @property
    def path(self) -> Path:
        return self.markdown.find(self.markdown.home / "state", "commitments.md")

    def all(self) -> list[Promise]:
        """The earliest first. While the file is broken, as it last was."""
        path = self.path
        if (stamp := files.stamp(path)) != self._read[0]:
            found = rows.parse(self.markdown.read_or_last(path))
            self._read = stamp, sorted(found, key=lambda one: (str(one.day), one.at or EVENING))
        return self._read[1]

    def open(self) -> list[Promise]:
        return [one for one in self.all() if one.status == "open"]

    def find(self, name: str) -> Promise | None:
        return next((one for one in self.all() if one.id == name), None)

    def moment(self, promise: Promise) -> datetime | None:
        zone = self.clock.now().tzinfo
        return datetime.combine(promise.day, promise.at or EVENING, zone) if promise.day else None

    def put(self, name: str, new: Promise | None) -> None:
        """In the place of the one with that ID, or at the end."""

        def edit(text: str) -> str:
            if new and all(one.id != name for one in rows.parse(text)):
                return rows.added(text, new)
            return rows.rewritten(text, lambda one: new if one.id == name else one)

        self.markdown.change(self.path, edit, "Update the promises")

    def close(self, chat: str, promise: Promise, status: Status) -> list[Promise]:
        """Dropping one ends its repeats too. Gives the rows that went for that."""
        today = self.clock.now().date()
        self.put(promise.id, replace(promise, status=status, closed=today, cron=""))
        if promise.cron and status == "done":
            self.repeat(promise)
        series = (promise.text, promise.source)
        repeats = [one for one in self.open() if one.cron and (one.text, one.source) == series]
        ended = repeats if status == "dropped" else []
        for one in ended:
            self.put(one.id, None)
        text = tr("Promise kept: {text}") if status == "done" else tr("Promise dropped: {text}")
        self._tell(chat, promise, text.format(text=promise.text))
        return ended

    def put_off(self, chat: str, promise: Promise) -> Promise:
        """Until tomorrow."""
        now = self.clock.now()
        day = max(promise.day or now.date(), now.date()) + timedelta(days=1)
        self.put(promise.id, later := replace(promise, day=day))
        self._tell(
            chat, promise, tr("Promise put off until {day}: {text}", day=day, text=promise.text)
        )
        return later

    def repeat(self, promise: Promise) -> None:
        """The next time gets a row of its own, with the same ID on every machine."""
        now = self.clock.now()
        first = next_firing(promise.cron, max(self.moment(promise) or now, now))
        name = rows.id_for(promise.id, str(first))
        self.put(name, replace(promise, id=name, day=first.date(), at=first.time()))

    def _tell(self, chat: str, promise: Promise, text: str) -> None:
        self.journal.add(chat, promise.persona, text, promise.source, promise.is_private)


def when(promise: Promise) -> str:
    if promise.day is None:
        return tr("no date")
    return day_in_words(promise.day) + (f" {promise.at:%H:%M}" if promise.at else "")
