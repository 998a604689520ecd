"""Each task is a Markdown file, which one persona can hand to another."""

from functools import partial

from bot.api.context import Context
from bot.core.events import OpenWanted, TurnStart, on
from bot.core.feature import Chore, Command, Feature
from bot.core.tools import tool
from bot.features.tasks.handoff import handoff
from bot.features.tasks.tasks import CLOSE, GIVEN, Tasks
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    own = Tasks(rada.home, rada.store, rada.messenger)
    return Feature(
        tools=[tool(partial(handoff, rada.home, rada.messenger, rada.colleagues))],
        commands=[Command("tasks", phrase("Show the open tasks"), own.show, 35)],
        menus={CLOSE: own.close},
        chores=[Chore(own.check_all, 60)],
        persona_notes=[GIVEN],
        listeners=[on(OpenWanted, own.open_things), on(TurnStart, own.handed_over)],
    )
