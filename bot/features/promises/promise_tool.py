"""The `promise` tool, and what advisors are told of promises."""

import re
from collections import deque
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from bot.core import times
from bot.core.acts import is_same_but_for_time
from bot.core.events import CloseWanted, MarkedDone, Promised, TurnStart
from bot.core.names import named_by
from bot.core.outcomes import untold
from bot.core.records.record import Origin
from bot.core.records.rows import Row, Status, as_text
from bot.core.records.task_view import when
from bot.core.redo import is_addition
from bot.core.tools import Action, ToolContext, ToolError, require_quote
from bot.core.undo import Notebook, said_at
from bot.features.promises.book import (
    DEADLINE,
    EVENING,
    LATEST,
    MISSED,
    PUT_OFF,
    Promises,
    in_order,
    marked,
)
from bot.gate.rules import Effects
from bot.memory.audience import Audience, is_heard, is_wider
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain
from state.conversations import Source
from state.notes import Note
from state.pages import comparable, one_line
from state.stems import main_stems
from workspaces.boundaries import Level
from workspaces.persona import Persona

_ENDS: dict[str, Status] = {"done": "done", "never": "dropped", "drop": "dropped"}
_BY = re.compile(r"(?i)^\s*by\s+")
_WILL_ASK = phrase("🤝 I will ask {when}: {text}")
_BY_THEN = phrase("🤝 Due {when}, and I will raise it before: {text}")
TOLD = Note("promises-told", list[str])
_LONGEST = 400
_SHOWN = 10
_SOON = timedelta(hours=2)
_LONG_OVERDUE = 3
"""So many of those keep a place, however many lie ahead."""
_RECENT = timedelta(days=7)


@dataclass(eq=False, repr=False)
class Maker:
    promises: Promises
    notebook: Notebook
    _from_closings: deque[str] = field(default_factory=lambda: deque(maxlen=50))

    def promise(self, context: ToolContext, text: str, quote: str, due: str) -> Action:
        """Note what the person says they will do; Rada asks on its day. Skip it if a
        reminder covers it. quote: their exact words. due: an ISO day, or as remind's when; begin
        with "by " for a deadline, which Rada raises early. For an open one, done, never or a new
        time.
        """
        text = as_text(one_line(text))
        if not 0 < len(text) <= _LONGEST or len(quote) > _LONGEST:
            raise ToolError(f"Not stored: `text` and `quote` take 1 to {_LONGEST} characters.")
        require_quote(context, quote)
        if status := _ENDS.get(due.strip(" .").lower()):
            known = self._open(context.persona)
            if not _fitting(text, known):
                wish = CloseWanted(context, text, status, quote)
                if action := next(filter(None, self.notebook.registry.emit(wish)), None):
                    return action
            return self._close(context, _the_one(text, known), status, quote)
        source = self.notebook.source(context, quote)
        day = _BY.sub("", due)
        first = _due(context, source, day)
        new = Row(
            id=context.new_id(),
            origin=Origin.of(context.persona, context.conversation),
            text=text,
            day=first.first.date(),
            at=None if first.is_whole_day else first.first.time().replace(second=0, microsecond=0),
            quote=as_text(one_line(quote)),
            rule=first.rule,
            marks=(DEADLINE,) if day != due else (),
        )
        if context.is_closing and self._was_dealt_with(new):
            raise ToolError("Not stored: that was dealt with in the conversation.")
        old = self._earlier_version(context, source, new)
        if old and _is_plan_for(old, new):
            raise ToolError(
                f"Not stored: its deadline stays {old.due}. For the day on which they plan to do "
                'it, use `remind`. If the deadline itself has moved, begin `due` with "by ".'
            )
        if old:
            new = _moved(old, new, self._may_take_over(old.origin, new.origin))

        def run() -> str:
            if context.is_closing:
                self._from_closings.append(new.id)
            self.promises.note_answer(new)
            if changes := self.promises.book.put(new):
                today = context.now.date()
                wording = _BY_THEN if DEADLINE in new.marks else _WILL_ASK
                said = wording(when=when(new, today), text=plain(new.text))
                if not new.origin.is_private:
                    others = self.notebook.registry.emit(Promised(new.text, context.persona))
                    changes += [change for some in others for change in some]
                if old and old.due != new.due:
                    said += " " + tr("(and not {when})", when=when(old, today))
                self.notebook.announce(context, said, changes, source)
            done = f"Moved from {old.due}" if old and old.due != new.due else "Noted"
            return f"{done}. Rada will ask on {new.day:%A} {new.due}; set no reminder for it."

        summary = tr("note this promise")
        return Action(Effects(Level.WRITE), summary, run, block(text), is_internal=True)

    def notes_for(self, start: TurnStart) -> list[str]:
        """Tells of the open ones that it may know of, and once of those that were closed."""
        since = (self.promises.clock.now() - _RECENT).date()
        audience = Audience(self.notebook.messenger.home, start.persona)
        seen = [one for one in self.promises.current() if audience.may_find(one.origin.owner)]
        closed = [
            _told(one)
            for one in seen
            if not one.is_open and one.closed and one.closed > since
            if one.origin.persona == start.persona.name
        ]
        elsewhere = (one for one in seen if one.origin.conversation != start.conversation.id)
        waiting = [one for one in elsewhere if one.is_open]
        ahead = [one for one in waiting if one.day and one.day > since]
        # One that this conversation knows as open may be another advisor's, or ticked by hand.
        outdated = [
            _told(one)
            for one in seen[-LATEST:]
            if not one.is_open and (not ahead or (one.closed or one.day or date.max) > since)
            if start.is_known(_told(replace(one, status="open", marks=())))
        ]
        long_overdue = [one for one in reversed(waiting) if not one.day or one.day <= since]
        shown = ahead[: _SHOWN - len(long_overdue[:_LONG_OVERDUE])] + long_overdue
        lines = [*outdated, *map(_told, shown[:_SHOWN])]
        news = untold(self.notebook.messenger.store.notes, TOLD, start, closed[-_SHOWN // 2 :])
        return [*news, *(line for line in lines if line not in news and not start.is_known(line))]

    def _earlier_version(self, context: ToolContext, source: Source, new: Row) -> Row | None:
        """Finds the open promise that this one moves. One message can make two of a kind."""
        known = self._open(context.persona)
        same = [one for one in known if _same(one.text, new.text)]
        if twins := [one for one in same if one.due == new.due]:
            return twins[0]
        same += [one for one in known if is_same_but_for_time(one.text, new.text)]
        fresh = {change.id for change in self.notebook.changed_by(source)}
        older = [one for one in same if one.id not in fresh]
        return older[0] if older and not is_addition(source.words or new.quote) else None

    def _may_take_over(self, old: Origin, new: Origin) -> bool:
        """Says whether the new words may be the row's, with no private one moving to others."""
        home = self.notebook.messenger.home
        are_shared = all(not one.is_private and is_heard(home, one.persona) for one in (old, new))
        may_move = are_shared and not is_wider(home, old.persona, new.persona)
        return old.owner == new.owner or may_move

    def _was_dealt_with(self, new: Row) -> bool:
        """A closing's own notes do not count, since one sentence may hold two promises."""
        alike = [one for one in self.promises.all() if _is_alike(one, new)]
        return any(one.id not in self._from_closings or one.due == new.due for one in alike)

    def _close(self, context: ToolContext, promise: Row, status: Status, quote: str) -> Action:
        def run() -> str:
            changes = self.promises.close(context.chat, promise, status)
            said = tr("✅ Kept: {text}") if status == "done" else tr("Dropped: {text}")
            source = self.notebook.source(context, quote)
            self.notebook.announce(context, said.format(text=plain(promise.text)), changes, source)
            if status == "done":
                self.notebook.registry.emit(MarkedDone.of(context.chat, promise, is_tap=False))
            return f"Marked as {status}."

        # Closing a single one spares one question, and its receipt has Undo.
        effects = Effects(Level.WRITE, is_lasting_memory=bool(promise.rule))
        return Action(effects, tr("close this promise"), run, block(promise.text), is_internal=True)

    def _open(self, persona: Persona) -> list[Row]:
        return [one for one in in_order(self.promises.book.seen_by(persona)) if one.is_open]


def _told(promise: Row) -> str:
    state = MISSED if MISSED in promise.marks else promise.status
    return f"The person's promise, {state}, for {promise.due}: {promise.text}"


def _is_plan_for(deadline: Row, new: Row) -> bool:
    """To do it sooner is no reason to forget by when it has to be done."""
    if not (deadline.day and new.day) or DEADLINE in new.marks or DEADLINE not in deadline.marks:
        return False
    is_sooner = (new.day, new.at or time.min) < (deadline.day, deadline.at or time.max)
    return is_sooner and new.due != deadline.due


def _moved(old: Row, new: Row, takes_over: bool) -> Row:
    """The old words name the old day, and new ones may have another audience."""
    moved = replace(old, day=new.day, at=new.at, rule=new.rule or old.rule)
    moved = marked(moved, DEADLINE) if DEADLINE in new.marks else moved
    if old.due == new.due:
        return moved
    if not takes_over:
        return replace(moved, text=new.text, quote="")
    return marked(replace(moved, text=new.text, quote=new.quote, origin=new.origin), PUT_OFF, False)


def _due(context: ToolContext, source: Source, words: str) -> times.When:
    """At a closing, "tomorrow" counts from when it was said."""
    last_at = datetime.fromtimestamp(context.conversation.last_at, context.zone)
    now = last_at if context.is_closing else context.now
    words = times.counted_from(words, source.words, said_at(context, source), now)
    try:
        due = times.resolve(words, now, usual=EVENING)
    except ValueError as error:
        raise ToolError(f"Not stored: {error}.") from None
    return times.When(now + _SOON) if due.is_whole_day and due.first < now + _SOON else due


def _fitting(text: str, known: list[Row]) -> list[Row]:
    found = named_by(text, known, lambda one: one.text)
    return found or named_by(text, known, lambda one: one.quote)


def _the_one(text: str, known: list[Row]) -> Row:
    """Of several with the same text, it is the earliest."""
    found = _fitting(text, known)
    if len({comparable(one.text) for one in found}) != 1:
        listed = "".join(f"\n- {one.text}" for one in known[:30]) or " none."
        raise ToolError(f"Not stored: `text` must fit one open promise. There are:{listed}")
    return found[0]


def _same(one: str, other: str) -> bool:
    return comparable(one).strip(" .") == comparable(other).strip(" .")


def _is_alike(old: Row, new: Row) -> bool:
    short, long = sorted((comparable(old.quote), comparable(new.quote)), key=len)
    shares_words = not main_stems(old.text).isdisjoint(main_stems(new.text))
    # After a late pass, two advisors have the same message.
    is_same_message = old.origin.conversation == new.origin.conversation or (
        short == long and old.due == new.due and not old.origin.is_private
    )
    return is_same_message and short in long and shares_words
