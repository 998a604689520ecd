"""Speaks once when a goal drifts, falls silent, is reached, and has its last day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from msgspec import Struct

from bot.core.announcer import Announcer
from bot.core.messenger import RADA
from bot.core.records.record import id_for
from bot.core.scheduler import Due, Scheduler
from bot.core.time_words import date_of
from bot.core.times import MORNING
from bot.core.topics import Topics
from bot.features.goals import wording
from bot.features.goals.book import Goals, Standing
from bot.features.goals.rows import AT_MOST, Goal
from bot.features.goals.view import NOTICE, GoalView
from bot.support.languages import tr
from channels.base import Outgoing
from state.pages import one_line

SPOKEN = "goal-spoken"
_SILENT = "silent"


class News(Struct, frozen=True):
    kind: str
    occasion: object
    """Rada speaks again of this kind only when the occasion is another."""
    headline: str
    is_from_a_number: bool = False
    """It is said at once. What only the calendar brings waits for the morning."""
    may_close: bool = False


@dataclass(eq=False, repr=False)
class Watcher:
    goals: Goals
    view: GoalView
    scheduler: Scheduler
    topics: Topics
    announcer: Announcer

    def plan(self) -> Iterator[Due]:
        now = self.goals.clock.now()
        for goal in self.goals.open():
            if goal.series and goal.since is None:  # The person has typed the row.
                yield Due(now, partial(self._begin, goal))
                continue
            standing = self.goals.standing(goal)
            fresh = [one for one in news_of(standing) if not self._was_said(goal, one)]
            if fresh:
                # One message shows how things stand, so it covers all that is new.
                once = dict(_key(goal, one) for one in fresh)
                morning = datetime.combine(now.date(), MORNING, now.tzinfo)
                at = now if fresh[0].is_from_a_number else morning
                yield Due(at, partial(self._speak, goal, standing, fresh[0]), once)

    def _was_said(self, goal: Goal, news: News) -> bool:
        return self.scheduler.has_run(SPOKEN, *_key(goal, news))

    def _begin(self, goal: Goal) -> None:
        if self.goals.book.find(goal.id) == goal:
            self.goals.book.put(replace(goal, since=self.goals.clock.now().date()))

    def _speak(self, goal: Goal, standing: Standing, news: News) -> None:
        home = self.goals.home
        main = self.topics.channels.main_chat()
        assert main, "the scheduler has waited for one"
        name = goal.origin.persona if home.has_persona(goal.origin.persona) else None
        chat = self.topics.chat_for(main, name) if name else main
        text = f"{news.headline}\n{wording.in_a_line(standing)}"
        # The person has just given that number, and the answer to it has rung.
        is_quiet = news.kind == _SILENT or news.is_from_a_number
        message = Outgoing(home.title(name) if name else RADA, text, quiet=is_quiet)
        key = self.view.offer(chat, message, [goal], "ending" if news.may_close else NOTICE, name)
        if name:
            self.announcer.offered(chat, name, f"(about a goal) {one_line(text)}", key)


def news_of(standing: Standing) -> Iterator[News]:
    """Yields what is worth saying now, the weightiest first."""
    goal = standing.goal
    today = standing.today
    level = standing.level
    amount = standing.amount
    if level and level.is_reached:
        yield News("reached", level.reached_on, tr("🎉 You have reached your goal."), True, True)
        return
    if goal.by and goal.by <= today:
        headline = tr("🎯 Today is the last day of this goal.")
        if goal.by < today:
            headline = tr("🎯 The last day of this goal was {day}.", day=date_of(goal.by, today))
        yield News("last", goal.by, headline, may_close=True)
        return
    if amount and amount.reached_on:
        yield News("reached", amount.reached_on, tr("🎉 You have reached your goal."), True)
    if level and level.drifts_since:
        yield News("drift", level.drifts_since, tr("🎯 This goal is drifting."), True)
    if amount and amount.drifts_since:
        is_over = goal.aim == AT_MOST
        headline = tr("🎯 This is over your limit.") if is_over else tr("🎯 This goal is drifting.")
        yield News("drift", amount.drifts_since, headline, is_over)
    if standing.silent_since:
        day = date_of(standing.silent_since, today)
        headline = tr("🎯 I have had no number since {day}. How does it stand?", day=day)
        yield News(_SILENT, standing.silent_since, headline)


def _key(goal: Goal, news: News) -> tuple[str, str]:
    """A goal that is given another amount or day starts afresh, but for its silence."""
    aim = () if news.kind == _SILENT else (str(goal.amount), str(goal.by))
    return f"{goal.id}:{news.kind}", id_for(str(news.occasion), *aim)
