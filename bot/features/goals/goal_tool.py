"""The `set_goal` tool."""

import math
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Literal

from msgspec import UNSET, UnsetType

from bot.core import times
from bot.core.names import named_by, stem_for
from bot.core.records.record import Origin
from bot.core.records.rows import Status, as_text
from bot.core.tools import Action, ToolContext, ToolError, require_quote
from bot.core.undo import Notebook
from bot.features.goals import wording
from bot.features.goals.book import Goals, is_same_series
from bot.features.goals.rows import AT_LEAST, AT_MOST, DOWN, EITHER_WAY, UP, Goal
from bot.features.goals.standing import START_WITHIN
from bot.features.tracks import units
from bot.features.tracks.series import plain_number
from bot.gate.rules import Effects
from bot.memory.audience import Audience
from bot.support.languages import tr
from state.pages import one_line
from workspaces.boundaries import Level

_ENDS: dict[str, Status] = {"done": "done", "never": "dropped", "drop": "dropped"}
_LONGEST = 400
_MOST_OPEN = 100
_NOT_IN_A_MEASURE = str.maketrans("`,", "  ")
_FORMS = "Not stored: give `target` and `by`, or `per` with one of `at_most` and `at_least`."


@dataclass(eq=False, repr=False)
class Setter:
    goals: Goals
    notebook: Notebook

    def set_goal(
        self,
        context: ToolContext,
        text: str,
        quote: str,
        series: str,
        target: float | UnsetType = UNSET,
        by: str = "",
        per: Literal["day", "week", "month"] | UnsetType = UNSET,
        at_most: float | UnsetType = UNSET,
        at_least: float | UnsetType = UNSET,
    ) -> Action:
        """Set a goal on a tracked series (or series/note): a target by an ISO day, or an amount
        per period. Rada watches it. by: done or never ends one.
        """
        text = as_text(one_line(text))
        series = _series(series)
        if not 0 < len(text) <= _LONGEST or len(quote) > _LONGEST or not 0 < len(series) <= 80:
            raise ToolError(
                "Not stored: `text`, `quote` and `series` take 1 to 400, 400 and 80 characters."
            )
        require_quote(context, quote)
        if status := _ENDS.get(by.strip(" .").lower()):
            goal = self._named(context, series, text)
            if goal.text != text and _was_just_set(goal, context):
                # "Drop the 10 km, make it 8" has one goal to the model's two calls.
                told = "The new goal has taken the old one's place. Nothing more is to be done."
                summary = tr("end this goal")
                return Action(Effects(Level.READ), summary, lambda: told, is_internal=True)
            return self._end(context, goal, status, quote)
        given = {EITHER_WAY: target, AT_MOST: at_most, AT_LEAST: at_least}
        aim, amount = _the_one(given, has_period=per is not UNSET)
        if aim == EITHER_WAY and not by.strip():
            raise ToolError(_FORMS)
        new = Goal(
            id=context.new_id(),
            origin=Origin.of(context.persona, context.conversation),
            text=text,
            quote=as_text(one_line(quote)),
            series=series,
            aim=aim,
            amount=amount,
            per="" if per is UNSET else per,
            by=_day(context, by) if by.strip() else None,
            since=context.now.date(),
        )
        return self._store(context, self._fitted(context, new))

    def _fitted(self, context: ToolContext, goal: Goal) -> Goal:
        """Gives it its series' unit, and a level the way that it has to go."""
        if not self.goals.may_follow(goal.series, context.persona):
            raise ToolError(f"Not stored: you cannot see {goal.series}. Pass it to who can.")
        may_see = Audience(self.goals.home, context.persona).may_find
        first = context.now.date() - timedelta(days=400)
        readings = self.goals.readings(goal.series, may_see, first)
        used = [one.unit for one in readings.entries if one.unit]
        said = units.named_in(goal.quote, goal.amount)
        unit = next((one for one in set(used) if units.is_same(one, said)), "".join(used[-1:]))
        if other := units.other_in(goal.quote, goal.amount, unit):
            raise ToolError(
                f"Not stored: {goal.series} is kept in {unit}, and this is in {other}. "
                "Convert it and say so."
            )
        goal = replace(goal, unit=" ".join((unit or said).translate(_NOT_IN_A_MEASURE).split()))
        lately = [one for one in readings.entries if context.now.date() - one.day <= START_WITHIN]
        if goal.per or not lately or readings.kind == "flow":
            return goal
        return replace(goal, aim=DOWN if goal.amount < lately[-1].value else UP)

    def _store(self, context: ToolContext, new: Goal) -> Action:
        known = self.goals.open(context.persona)
        old = next((one for one in known if _is_replaced(one, new)), None)
        if old is None and len(self.goals.open()) >= _MOST_OPEN:
            raise ToolError(f"Not stored: {_MOST_OPEN} goals are open. End one first.")
        if old and (old.amount, old.by) == (new.amount, new.by):
            new = old
        elif old:
            new = replace(new, id=old.id, file=old.file, since=old.since if old.per else new.since)
        today = context.now.date()
        said = f"🎯 {wording.title(new)}: {wording.aim(new, today)}"
        if old and new is not old:
            said += " " + tr("(and not {when})", when=wording.aim(old, today))

        def run() -> str:
            if new is not old:
                source = self.notebook.source(context, new.quote)
                self.notebook.announce(context, said, self.goals.book.put(new), source)
            standing = wording.for_model(self.goals.standing(new, context.persona))
            return (
                f"{standing} Rada speaks up if it drifts or is reached; set no reminder for that."
            )

        return Action(Effects(Level.WRITE), tr("set this goal"), run, said, is_internal=True)

    def _named(self, context: ToolContext, series: str, text: str) -> Goal:
        known = self.goals.open(context.persona)
        found = [one for one in known if is_same_series(one.series, series)]
        if len(found) != 1:
            found = named_by(text, found or known, lambda one: one.text)
        if len(found) != 1:
            listed = "".join(f"\n- {one.text} ({one.series})" for one in known[:30]) or " none."
            raise ToolError(f"Nothing was changed: that must fit one goal. There are:{listed}")
        return found[0]

    def _end(self, context: ToolContext, goal: Goal, status: Status, quote: str) -> Action:
        title = wording.title(goal)
        said = f"✅ {title}" if status == "done" else tr("Dropped: {text}", text=title)

        def run() -> str:
            changes = self.goals.book.put(replace(goal, status=status, closed=context.now.date()))
            self.notebook.announce(context, said, changes, self.notebook.source(context, quote))
            return f"Marked as {status}."

        # Untrusted text must not silence a goal unseen.
        effects = Effects(Level.WRITE, is_lasting_memory=True)
        return Action(effects, tr("end this goal"), run, title, is_internal=True)


def _was_just_set(goal: Goal, context: ToolContext) -> bool:
    holding = [goal.quote in one for one in context.said]
    is_here = goal.origin.conversation == context.conversation.id
    return is_here and holding[-1:] == [True] and not any(holding[:-1])


def _series(written: str) -> str:
    """Returns it as a row can hold it. The feature that keeps the series reads the name."""
    name = written.strip().lower().removeprefix("track:").translate(_NOT_IN_A_MEASURE)
    return " ".join(name.split()) if stem_for(name) else ""


def _the_one(given: dict[str, float | UnsetType], has_period: bool) -> tuple[str, Decimal]:
    amounts = {aim: one for aim, one in given.items() if one is not UNSET}
    if len(amounts) > 1:  # Some models write 0 for what they mean to leave out.
        amounts = {aim: one for aim, one in amounts.items() if one}
    if len(amounts) != 1 or has_period == (EITHER_WAY in amounts):
        raise ToolError(_FORMS)
    ((aim, amount),) = amounts.items()
    if not math.isfinite(amount) or abs(amount) >= 1e12:
        raise ToolError("Not stored: the amount must be a plain number, like 87 or 1500.")
    return aim, Decimal(plain_number(round(Decimal(f"{amount:.15g}"), 6)))


def _day(context: ToolContext, words: str) -> date:
    try:
        return times.resolve(words, context.now, usual=time(23, 59)).first.date()
    except ValueError:
        raise ToolError(
            f"Not stored: `by` must be a day from today on, written like {context.now:%F}."
        ) from None


def _is_replaced(old: Goal, new: Goal) -> bool:
    """A series has one level to reach, and one floor and one ceiling for each kind of period."""
    is_alike = old.per == new.per and (not new.per or old.aim == new.aim)
    # A private word does not change what the other advisors know.
    is_as_private = old.origin.is_private or not new.origin.is_private
    return is_alike and is_as_private and is_same_series(old.series, new.series)
