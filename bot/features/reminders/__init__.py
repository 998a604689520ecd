"""Reminders. They fire with no model call, and pass quiet hours."""

from collections.abc import Callable

from bot.api.context import Context
from bot.core.events import Briefing, DatabaseRebuilt, DayWanted, TurnStart, WordsErased, on
from bot.core.feature import Chore, Command, Feature
from bot.core.pages import Page
from bot.core.tools import tool
from bot.features.reminders.alarm import FIRED, LOOK_EVERY, Firing
from bot.features.reminders.rebuilding import read_back
from bot.features.reminders.taps import Taps
from bot.features.reminders.tools import CANCEL, CHANGED, Setter
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    home, store, clock, messenger = rada.home, rada.store, rada.clock, rada.messenger
    setter, taps = Setter(home, store.reminders, clock, messenger), Taps(home, store.notes, clock)
    firing = Firing(home, store, clock, messenger, rada.topics, rada.announcer, taps)

    def erase(edit: Callable[[str], str]) -> None:
        store.reminders.rewrite(edit)
        taps.erase(edit)

    return Feature(
        tools=[tool(setter.remind), tool(setter.change_reminder)],
        commands=[Command("reminders", phrase("Show and cancel reminders"), setter.show)],
        buttons=[
            FIRED.handled_by(firing.on_press),
            CANCEL.handled_by(setter.cancel),
            CHANGED.handled_by(setter.undo),
        ],
        chores=[
            Chore(firing.follow_time_zone, 10),
            Chore(firing.fire_on_time, LOOK_EVERY, is_punctual=True),
            Chore(firing.undo_clock_error, 3600),
        ],
        menus={"cancel-reminder": setter.cancel_one},
        pages=[Page("today", setter.panels, place=30)],
        listeners=[
            on(DayWanted, lambda event: setter.today()),
            on(TurnStart, taps.notes_for),
            on(Briefing, lambda event: setter.briefing(event.persona)),
            on(DatabaseRebuilt, lambda event: read_back(store, clock, event.chat, event.tables)),
            on(WordsErased, lambda event: erase(event.edit)),
        ],
    )
