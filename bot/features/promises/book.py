"""The promises in state/commitments.md, and each change to one."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from bot.core.acts import is_same_act
from bot.core.events import TakenBack
from bot.core.journal import Journal
from bot.core.records.book import Book, Change, Collection
from bot.core.records.record import id_for
from bot.core.records.rows import Row, Status, TaskList
from bot.core.unanswered import Unanswered, key_for
from bot.support.clock import Clock
from bot.support.languages import tr
from workspaces.text import FileError

PROMISES = Collection("promises", "state/commitments.md", TaskList("Promises"))
EVENING = time(18)
"""When a promise that names only a day is asked about."""
DEADLINE = "deadline"
"""This marks one that has to be done by its day, and so is raised before."""
MISSED = "missed"
"""This marks one that was still open when its series came round again."""
PUT_OFF = "put off"
"""This marks one whose quote may name an earlier day."""
LATEST = 60
"""So many closed ones stay among the current ones, for the advisors' notes."""


@dataclass(eq=False, repr=False)
class Promises:
    book: Book[Row]
    clock: Clock
    journal: Journal
    unanswered: Unanswered

    def all(self) -> list[Row]:
        return in_order(self.book.all())

    def open(self) -> list[Row]:
        return [one for one in self.current() if one.is_open]

    def current(self) -> list[Row]:
        """Returns them in order, without the thousand closed ones that years leave."""
        with suppress(FileError):
            return self.book.worked_out(_current, PROMISES.pattern)
        return []

    def moment(self, promise: Row) -> datetime | None:
        return promise.moment(self.clock.now().tzinfo, EVENING)

    def has_act(self, act: str) -> bool:
        """A private promise does not count, since a missing reminder would tell of it."""
        return any(is_same_act(one.text, act) for one in self.open() if not one.origin.is_private)

    def keep_only(self, newest: Row) -> None:
        """Closes the earlier times of its series that are still open."""
        today = self.clock.now().date()
        for one in self.open():
            is_earlier = one.id != newest.id and not one.rule and one.due < newest.due
            if is_earlier and _series_mark(one) == _series_mark(newest):
                missed = replace(one, status="dropped", closed=one.day or today)
                self.book.put(marked(missed, MISSED))

    def time_before(self, promise: Row) -> date | None:
        """Returns the day on which its series was last due before it."""
        mark = _series_mark(promise)
        own = (
            one for one in self.book.all() if _series_mark(one) == mark and one.due < promise.due
        )
        return max((one.day for one in own if one.day), default=None)

    def times_ignored(self, promise: Row) -> int:
        """Counts the questions about its series since the last answer."""
        return self.unanswered.count(question_key(promise))

    def note_answer(self, promise: Row) -> None:
        self.unanswered.reset([question_key(promise)])

    def close(self, chat: str, promise: Row, status: Status) -> list[Change]:
        """Dropping one ends its repeats too."""
        self.note_answer(promise)
        changes = self.repeat(promise) if status == "done" else []
        today = self.clock.now().date()
        changes += self.book.put(replace(promise, status=status, closed=today, rule=""))
        if status == "done":
            self._tell(chat, promise, tr("Promise kept: {text}", text=promise.text))
            return changes
        for one in self.open():
            if one.rule and self._is_same_series(promise, one):
                changes += self.book.remove(one)
        self._tell(chat, promise, tr("Promise dropped: {text}", text=promise.text))
        return changes

    def put_off(self, chat: str, promise: Row) -> Row:
        """Moves it to the next day. Its repeats stay on their own days."""
        self.note_answer(promise)
        today = self.clock.now().date()
        day = max(promise.day or today, today) + timedelta(days=1)
        later = marked(replace(promise, day=day, rule=""), PUT_OFF)
        self.repeat(promise)
        self.book.put(later)
        text = tr("Promise put off until {day}: {text}", day=day, text=promise.text)
        self._tell(chat, promise, text)
        return later

    def follow_undo(self, event: TakenBack) -> None:
        """The journal has told the advisors that it was closed or put off."""
        for change in event.changes:
            promise = self.book.find(change.id) if change.collection == PROMISES.name else None
            undone = self.book.layout.records(change.file, change.before) if promise else []
            was_told = any(not one.is_open or PUT_OFF in one.marks for one in undone)
            if promise and promise.is_open and was_told:
                text = tr(
                    "Promise open again, for {day}: {text}", day=promise.day, text=promise.text
                )
                self._tell("", promise, text)

    def pass_rule_on(self, promise: Row) -> None:
        """Leaves it a single promise. A kill before the second step repeats only the first."""
        self.repeat(promise)
        self.book.put(replace(promise, rule=""))

    def repeat(self, promise: Row) -> list[Change]:
        """Gives the next time a row of its own, with the same ID on every machine."""
        moment = promise.next_time(self.clock.now(), EVENING) if promise.rule else None
        if moment is None:
            return []
        name = id_for(promise.id, str(moment))
        following = replace(promise.due_at(moment), marks=(_series_mark(promise),))
        following = marked(following, DEADLINE, DEADLINE in promise.marks)
        return self.book.put(replace(following, id=name, status="open", closed=None))

    def _is_same_series(self, promise: Row, later: Row) -> bool:
        is_next = later.id == id_for(promise.id, str(self.moment(later)))
        return is_next or _series_mark(promise) == _series_mark(later)

    def _tell(self, chat: str, promise: Row, text: str) -> None:
        origin = promise.origin
        self.journal.add(chat, origin.persona, text, origin.conversation, origin.is_private)


def marked(promise: Row, mark: str, is_set: bool = True) -> Row:
    others = tuple(one for one in promise.marks if one != mark)
    return replace(promise, marks=(*others, mark) if is_set else others)


def question_key(promise: Row) -> str:
    return key_for("promise", _series_mark(promise))


def _series_mark(promise: Row) -> str:
    """Names the first promise of its series."""
    return next((mark for mark in promise.marks if mark.startswith("from ")), f"from {promise.id}")


def in_order(promises: list[Row]) -> list[Row]:
    return sorted(promises, key=lambda one: (str(one.day), one.at or EVENING))


def _current(promises: list[Row]) -> list[Row]:
    ordered = in_order(promises)
    closed = sorted((one for one in ordered if one.closed), key=lambda one: one.closed or date.min)
    latest = {one.id for one in (*ordered[-LATEST:], *closed[-LATEST:])}
    return [one for one in ordered if one.is_open or one.rule or one.id in latest]
