"""A reminder or a promise for somebody else, which they accept or decline."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from typing import Literal

from bot.api.context import Context
from bot.core import phrases, time_words, times
from bot.core.common import readers_of, tag_of
from bot.core.erasing.erasure import Erasure, Places, record_key
from bot.core.erasing.shared import WithdrawalHeard
from bot.core.erasing.words import Words, plain_form, sentences_of
from bot.core.events import MarkedDone, OpenWanted, TakenOver
from bot.core.open_things import OpenThing
from bot.core.pages import Item
from bot.core.records.book import Book, Collection
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import COPIED, Row, Status, TaskList, as_text
from bot.core.records.task_view import when as day_in_words
from bot.core.records.view import Deed
from bot.core.scheduler import Due
from bot.core.times import MORNING
from bot.core.tools import Action, ToolContext, ToolError
from bot.features.household.rows import WITHDRAW, WITHDRAW_LABEL, SharedView, value_of, with_marks
from bot.features.household.rules import ONLY_BY_TAP, bound
from bot.features.promises.book import EVENING, PROMISES
from bot.features.reminders.book import REMINDERS, scheduled
from bot.gate.rules import Effects
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain
from state.pages import one_line
from workspaces.boundaries import Level

REQUESTS = Collection("household-requests", "household/requests.md", TaskList("Requests"))
_PROMISE = "promise"
_REPORTS = "reports"
"""Its asker hears when it is done. One that repeats has no such mark."""
_PROGRESS = "progress"
_KEPT = "kept"
_REOPENED = "reopened"
_LONGEST = 200
_MOST_WAITING = 20
_LISTED_AFTER = timedelta(days=7)
_WILL_RING = phrase("If you accept, I will remind you {when}.")
_WILL_ASK = phrase("If you accept, it is your promise, and I will ask about it {when}.")
_ASK_REMINDER = phrase("ask {name} to take this reminder, due {when}")
_ASK_PROMISE = phrase("ask {name} to promise this, due {when}")
_WILL_TELL = phrase("{name} will hear when it is done.")
_WITHDRAWN = phrase("A request that you had accepted is withdrawn. It was due {when}.")
_NO_ANSWER = phrase("{name} has not answered yet, so nothing will ring {when}. I am asking again.")
_EVE = time(18)
_HOUR = timedelta(hours=1)
_FOR_ASKER = {
    "open": phrase("waits for {name}"),
    "done": phrase("✅ Accepted by {name}"),
    "dropped": phrase("Declined by {name}"),
    _KEPT: phrase("✅ Done by {name}"),
    _REOPENED: phrase("Not done after all by {name}"),
}
_FOR_ASKED = {
    "open": phrase("waits for you"),
    "done": phrase("✅ Accepted"),
    "dropped": phrase("Declined"),
}


class Requests(SharedView):
    def __init__(self, rada: Context) -> None:
        super().__init__(rada, REQUESTS)
        self.title = phrase("Requests")

    def ask_person(
        self,
        context: ToolContext,
        person: str,
        text: str,
        when: str,
        kind: Literal["reminder", "promise"] = "reminder",
    ) -> Action:
        """Ask another person of the household to take a reminder, or to promise something. They
        accept or decline. when: as remind's.
        """
        (other,) = self.common.find([person])
        text = as_text(one_line(text))
        if not 0 < len(text) <= _LONGEST:
            raise ToolError(f"`text` takes 1 to {_LONGEST} characters.")
        if sum(map(self._waits, self.own())) >= _MOST_WAITING:
            raise ToolError(
                f"{_MOST_WAITING} of the person's requests wait already. Withdraw some."
            )
        # "In an hour" is counted from when it was asked, and not from the tap.
        now = context.now
        if context.pins:
            now = datetime.fromisoformat(context.pins).astimezone(context.zone)
        row = _timed(self.common.new_row(context, text, [other], kind), when, now)
        row = row if row.rule else with_marks(row, _REPORTS)

        def run() -> str:
            self.book.put(row)
            return "Asked. Rada tells the person of the answer, or in time that there is none."

        asking = _ASK_PROMISE if kind == _PROMISE else _ASK_REMINDER
        summary = asking(name=self.common.names([other]), when=self._when(row))
        effects = Effects(Level.WRITE, asks_because=ONLY_BY_TAP())
        return Action(
            effects,
            summary,
            run,
            block(text),
            is_internal=True,
            pins=now.isoformat(),
            sends=text,
            subject=bound(row),
        )

    def listed(self) -> list[Row]:
        since = self.rada.clock.now().date() - _LISTED_AFTER
        return [
            one
            for one in self.visible()
            if self._waits(one) or one.rule or (one.day or since) > since
        ]

    def item(self, record: Row) -> Item:
        note = f"{self._when(record)} · {self._state(record)}"
        return Item(plain(self.attributed(record)), note=note)

    def actions(self, record: Row, mode: str) -> dict[str, str]:
        if self.common.is_mine(record):
            return {WITHDRAW: WITHDRAW_LABEL()}
        if not record.is_open:
            return {}
        verbs = {"accept": tr("✅ Accept"), "decline": tr("Decline")}
        moment = self._moment(record)
        is_past = moment is not None and not record.rule and moment < self.rada.clock.now()
        return {"done": phrases.DONE(), **verbs} if is_past else verbs

    def perform(self, deed: Deed[Row]) -> str:
        row = deed.record
        if deed.verb == WITHDRAW:
            return self.withdraw(row)
        today = self.rada.clock.now().date()
        if deed.verb != "decline":
            self.common.seen(tag_of(row))
            own = replace(row, id=_own_id(tag_of(row)), origin=Origin(), file="", marks=(COPIED,))
            if deed.verb == "done":
                own = replace(own, status="done", closed=today)
            self._own_book(row).put(replace(own, text=self.attributed(row)))
        status: Status = "dropped" if deed.verb == "decline" else "done"
        answered = replace(row, status=status, closed=today)
        if deed.verb == "done":
            answered = with_marks(answered, f"{_PROGRESS} {_KEPT}")
        self.book.put(answered)
        return self.standing(answered)

    def standing(self, record: Row) -> str:
        return plain(self._state(record))

    def is_settled(self, row: Row) -> bool:
        return row.status == "done"

    def plan(self) -> Iterator[Due]:
        chat = self.rada.channels.main_chat()
        now = self.rada.clock.now()
        for row in self.visible():
            progress = self._progress(row)
            if progress != value_of(row, _PROGRESS):
                yield Due(now, partial(self._report, row, progress))
            elif chat and progress and self.common.is_mine(row):
                yield Due(now, partial(self._tell, chat, row), {tag_of(row): progress})
        for row in self.listed():
            is_answer = self.common.is_mine(row) and not (row.is_open or value_of(row, _PROGRESS))
            if chat and (is_answer or self._awaits_me(row)):
                yield Due(now, partial(self._tell, chat, row), {tag_of(row): row.status})
            moment = self._moment(row)
            if chat and row.is_open and moment and (at := _warning_time(row, moment)):
                once = {f"{tag_of(row)} near": "told"}
                yield Due(at, partial(self._warn, chat, row), once, expires=moment - at)

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        for row in self.visible():
            if self._awaits_me(row):
                yield OpenThing(
                    key=f"request:{row.id}",
                    text=plain(self.attributed(row)),
                    sign="👥",
                    choices=self.choices(row),
                    day=None if row.rule else row.day,
                    note=self._when(row),
                    is_routine=True,
                    needs_tap=True,
                    is_untrusted=True,
                    stand_in="a request of another person's, which read_household has",
                )

    def for_model(self) -> Iterator[str]:
        states = {"open": "unanswered", "done": "accepted", "dropped": "declined"}
        for row in self.listed():
            to = "the person" if self.common.me in readers_of(row) else self._reader(row)
            state = "done" if value_of(row, _PROGRESS) == _KEPT else states[row.status]
            about = f"Request to {to} for {row.due}, {state}"
            yield f"{about}: {self.common.told(row, row.text)}"

    def on_withdrawal(self, event: WithdrawalHeard) -> Erasure:
        """A repeat's further rows have the same text, which begins with its author's name."""
        ids = set(map(_own_id, event.tags))
        rows = [one for kind in (REMINDERS, PROMISES) for one in self.rada.book(kind).all()]
        accepted = [one for one in rows if one.id in ids]
        texts = {one.text for one in accepted}
        copies = [one for one in rows if one.text in texts]
        chat = self.rada.channels.main_chat()
        for row in copies:
            if chat and row.is_open:
                text = _WITHDRAWN(when=self._when(row))
                self.messenger.say_once(chat, f"withdrawn:{row.id}", text)
        # The person may have edited the name away, and then the words could be anybody's.
        firsts = (plain_form(sentences_of(text)[0]).strip(" .") for text in texts if ": " in text)
        records = [record_key(one.file, one) for one in copies]
        return Erasure(Places(records=records), Words(phrases=list(firsts)))

    def awaits_an_answer(self) -> bool:
        return any(map(self._awaits_me, self.visible()))

    def has_accepted(self) -> bool:
        return any(self.is_settled(one) and not self.common.is_mine(one) for one in self.visible())

    def _own_book(self, row: Row) -> Book[Row]:
        """An accepted request has its copy there."""
        return self.rada.book(PROMISES if _PROMISE in row.marks else REMINDERS)

    def _progress(self, row: Row) -> str:
        """Only whoever has accepted it knows. A row that has left their file changes nothing."""
        known = value_of(row, _PROGRESS)
        if _REPORTS not in row.marks or row.status != "done" or self.common.is_mine(row):
            return known
        copy = self._own_book(row).find(_own_id(tag_of(row)))
        if copy and copy.status == "done":
            return _KEPT
        return _REOPENED if copy and known else known

    def _report(self, row: Row, progress: str) -> None:
        others = (one for one in row.marks if not one.startswith(f"{_PROGRESS} "))
        self.book.put(replace(row, marks=(*others, f"{_PROGRESS} {progress}")))

    def _awaits_me(self, row: Row) -> bool:
        return self._waits(row) and not self.common.is_mine(row)

    def _waits(self, row: Row) -> bool:
        """A single reminder is of no use once its day is over. A promise can be kept late."""
        moment = self._moment(row)
        is_over = moment is not None and moment.date() < self.rada.clock.now().date()
        return row.is_open and not (is_over and not row.rule and _PROMISE not in row.marks)

    def _moment(self, row: Row) -> datetime | None:
        usual = EVENING if _PROMISE in row.marks else MORNING
        return row.moment(self.rada.clock.now().tzinfo, usual)

    def _warn(self, chat: str, row: Row) -> None:
        """The one who asked may be counting on it."""
        if not self.common.is_mine(row):
            self._tell(chat, row)
            return
        text = _NO_ANSWER(name=plain(self._reader(row)), when=self._when(row))
        self.send(chat, row, f"{text}\n{plain(row.text)}", "told", rings=True)

    def _tell(self, chat: str, row: Row) -> None:
        if row.is_open:
            then = _WILL_ASK if _PROMISE in row.marks else _WILL_RING
            text = f"{plain(self.attributed(row))}\n\n{then(when=self._when(row))}"
            if _REPORTS in row.marks:
                text += f" {_WILL_TELL(name=plain(self.author(row)))}"
            self.send(chat, row, text, "asked", rings=True)
        else:
            text = f"{self.standing(row)}: {plain(row.text)}"
            self.send(chat, row, text, "told", rings=row.status != "done")
            if value_of(row, _PROGRESS) == _KEPT:
                self.rada.registry.emit(MarkedDone(chat, row.text, Origin()))
            elif row.status == "done" and not value_of(row, _PROGRESS):
                self.rada.registry.emit(TakenOver(row.text, row.day))

    def _state(self, row: Row) -> str:
        if self.common.is_mine(row):
            state = _FOR_ASKER.get(value_of(row, _PROGRESS), _FOR_ASKER[row.status])
            return state(name=self._reader(row))
        is_kept = value_of(row, _PROGRESS) == _KEPT
        return phrases.DONE() if is_kept else _FOR_ASKED[row.status]()

    def _reader(self, row: Row) -> str:
        return ", ".join(map(self.common.name_of, readers_of(row)))

    def _when(self, row: Row) -> str:
        """Says it by this person's clock."""
        now = self.rada.clock.now()
        moment = row.moment(now.tzinfo, MORNING)
        if moment is None or row.at is None:
            return day_in_words(row, now.date())
        if row.rule:
            return time_words.series(moment, row.rule, now.date())
        return time_words.fixed_moment(moment, now.date())


def _timed(row: Row, when: str, now: datetime) -> Row:
    """Raises ToolError."""
    is_promise = _PROMISE in row.marks
    try:
        due = times.resolve(when, now, usual=EVENING if is_promise else MORNING)
    except ValueError as error:
        raise ToolError(f"Not asked: {error}.") from None
    timed = replace(scheduled(row, due), marks=row.marks)
    if is_promise and due.is_whole_day:
        return replace(timed, day=due.first.date(), at=None, zone="")
    return timed


def _warning_time(row: Row, moment: datetime) -> datetime | None:
    """It is the evening before, or an hour before for a request that was made later than that."""
    eve = datetime.combine(moment.date() - timedelta(days=1), _EVE, moment.tzinfo)
    asked = row.origin.conversation
    return next((at for at in (eve, moment - _HOUR) if f"{at - _HOUR:%FT%H-%M-%S}" > asked), None)


def _own_id(tag: str) -> str:
    return id_for("request", tag)
