"""The goals on the phone and the page, and the line that a chart draws for one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from bot.core import phrases
from bot.core.events import GoalLineWanted
from bot.core.messenger import RADA, Messenger
from bot.core.pages import Chart, Field, Item, Panel, Query, link
from bot.core.records.rows import Status
from bot.core.records.task_view import typed_day, typed_text
from bot.core.records.view import LISTED, Deed, Mistake, View
from bot.features.goals import wording
from bot.features.goals.book import Goals, Standing, is_same_series
from bot.features.goals.rows import EITHER_WAY, Goal
from bot.features.goals.standing import period_start
from bot.features.tracks.book import amount as in_unit
from bot.features.tracks.series import Entry, plain_number
from bot.features.tracks.typed import with_typed
from bot.support.languages import local_number, phrase, tr
from channels.base import Outgoing

Line = Sequence[tuple[date, float]]
NOTICE = "notice"
"""This is the mode of a goal that is still under way, in a message about how it is going."""
_IN_A_MESSAGE = 8
_PERIODS_DRAWN = 30


class GoalView(View[Goal]):
    has_undo = True

    def __init__(self, goals: Goals, messenger: Messenger) -> None:
        super().__init__(goals.book, messenger)
        self.title = phrase("Goals")
        self.empty = phrase("There are no goals. Tell an advisor one, such as “87 kg by June”.")
        self._goals = goals

    def listed(self) -> list[Goal]:
        return self._goals.open()

    def item(self, record: Goal) -> Item:
        return Item(wording.title(record))

    def version(self, record: Goal) -> str:
        """The day that a typed row is given is no change that the person would see."""
        return replace(record, since=None).version

    def actions(self, record: Goal, mode: str) -> dict[str, str]:
        if not record.is_open:
            return {}
        drop = {"drop": tr("🗑 Drop")}
        return drop if mode == NOTICE else {"done": phrases.DONE(), **drop}

    def perform(self, deed: Deed[Goal]) -> str:
        status: Status = "done" if deed.verb == "done" else "dropped"
        closed = replace(deed.record, status=status, closed=self.messenger.clock.now().date())
        self.book.put(closed)
        return self.standing(closed)

    def standing(self, record: Goal) -> str:
        if record.is_open:
            return f"🎯 {wording.aim(record, self.messenger.clock.now().date())}"
        return phrases.DONE() if record.status == "done" else tr("🗑 Dropped.")

    def show(self, chat: str) -> None:
        goals = self.listed()
        for first in range(0, len(goals), _IN_A_MESSAGE):
            some = goals[first : first + _IN_A_MESSAGE]
            lines = (wording.in_a_line(self._goals.standing(one)) for one in some)
            text = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, start=1))
            self.offer(chat, Outgoing(RADA, text), some, LISTED)
        if not goals:
            self.messenger.say(chat, self.empty())

    def fields(self, record: Goal) -> list[Field]:
        fields = [Field(tr("Text"), record.text)]
        if record.series:
            label = f"{tr('Target')} ({record.unit})" if record.unit else tr("Target")
            fields.append(Field(label, local_number(plain_number(record.amount)), "number"))
        if record.series and not record.per:
            fields.append(Field(tr("Day"), str(record.by), "date"))
        return fields

    def edited(self, record: Goal, values: Sequence[str]) -> Goal:
        new = replace(record, text=typed_text(values[0]))
        if values[1:] and values[1] != self.fields(record)[1].value:
            typed = with_typed(Entry(unit=record.unit), values[1])
            if typed is None or typed.lower:
                raise Mistake(
                    tr("Write a number, like {example}.", example=local_number("82.5")), 1
                )
            # The new target may lie on the other side of where it began.
            new = replace(new, amount=typed.number, aim=record.aim if record.per else EITHER_WAY)
        return replace(new, by=typed_day(values[2], 2)) if values[2:] else new

    def panels(self, query: Query) -> list[Panel]:
        panels = []
        for goal in self.listed():
            standing = self._goals.standing(goal)
            item = self._standing_item(standing)
            item = replace(item, text=wording.for_person(standing), form=self.form(goal))
            # A circle would invite a tap that ends the goal.
            (_, done), *others = self.choices(goal)
            item = replace(item, choices=[(tr("Mark as reached"), done), *others], has_circle=False)
            panels.append(Panel(goal.text, [item], chart=_chart(standing)))
        return panels or [Panel(empty=self.empty())]

    def on_today(self, query: Query) -> list[Panel]:
        standings = map(self._goals.standing, self.listed())
        items = [
            replace(self._standing_item(one), value=_now(one), address=link("goals"))
            for one in standings
        ]
        return [Panel(self.title(), items)]

    def glance(self) -> str:
        return "\n".join(one.text for one in self.listed()[:2])

    def _standing_item(self, standing: Standing) -> Item:
        goal = standing.goal
        note = wording.aim(goal, standing.today) if goal.series else ""
        return Item(wording.title(goal), note=note, key=goal.id, progress=_progress(standing))

    def line_for(self, event: GoalLineWanted) -> Line:
        """A chart of anything but the goal's own figures, such as their changes, gets none."""
        for goal in self._goals.open(event.persona):
            if is_same_series(goal.series, event.series) and event.points:
                line = _line_beside(self._goals.standing(goal, event.persona), event.points)
                if line:
                    return line
        return ()


def _now(standing: Standing) -> str:
    if standing.amount:
        return in_unit(standing.amount.total, standing.goal.unit)
    return in_unit(standing.level.points[-1][1], standing.goal.unit) if standing.level else ""


def _progress(standing: Standing) -> float | None:
    target = standing.goal.amount
    if standing.amount:
        start, now = Decimal(), standing.amount.total
    elif standing.level:
        start, now = standing.level.points[0][1], standing.level.points[-1][1]
    else:
        return None
    return min(max(float((now - start) / (target - start)), 0), 1) if target != start else None


def _line_beside(standing: Standing, points: Line) -> Line:
    goal = standing.goal
    if standing.amount:
        day, value = points[-1]
        total = standing.amount.sums.get(period_start(goal.per, day))
        periods = [period_start(goal.per, one) for one, _ in points]
        is_each_once = all(earlier != later for earlier, later in pairwise(periods))
        if total is not None and is_each_once and math.isclose(total, value):
            return [(points[0][0], float(goal.amount)), (day, float(goal.amount))]
    elif standing.level and goal.by:
        values = [value for _, value in standing.level.points]
        if float(min(values)) <= points[-1][1] <= float(max(values)):
            first, start = standing.level.points[0]
            is_same_scale = not standing.level.is_total or points[-1][1] == float(values[-1])
            return [(first, float(start)), (goal.by, float(goal.amount))] if is_same_scale else ()
    return ()


def _chart(standing: Standing) -> Chart | None:
    if standing.amount:
        exact = sorted(standing.amount.sums.items())[-_PERIODS_DRAWN:]
    else:
        exact = list(standing.level.points) if standing.level else []
    points = [(day, float(value)) for day, value in exact]
    if not points:
        return None
    return Chart(points, standing.goal.unit, bool(standing.amount), _line_beside(standing, points))
