"""What the people of a household share by a tap: things, requests and a decision together."""

from dataclasses import replace
from pathlib import Path

from bot.api.context import Context
from bot.core.common_events import SharedAsked, Withdrawn
from bot.core.erasing.shared import WithdrawalHeard
from bot.core.events import Briefing, OpenWanted, TurnStart, on
from bot.core.feature import Chore, Command, Feature, Question
from bot.core.pages import Page
from bot.core.scheduler import Timer
from bot.core.tools import Tool, rare, tool
from bot.features.household.overview import TITLE, Overview
from bot.features.household.reader import Reader
from bot.features.household.requests import Requests
from bot.features.household.rules import may_read
from bot.features.household.sharer import Sharer
from bot.features.household.summary import Summaries
from bot.features.household.things import Things
from bot.features.household.together import GIVING, TIMER, Together
from bot.support.languages import phrase
from workspaces.persona import Persona


def feature(rada: Context) -> Feature:
    common = rada.common
    things = Things(rada)
    requests = Requests(rada)
    together = Together(rada)
    summaries = Summaries(rada, together)
    views = [things, requests, together]
    sharer = Sharer(rada, things, views)
    reader = Reader(rada, things, requests, together)
    overview = Overview(rada, views)

    def has_others() -> bool:
        return bool(common.others)

    def is_reader(persona: Persona) -> bool:
        return has_others() and may_read(persona)

    def watched() -> list[Path]:
        if not common.exists:
            return []
        folders = [rada.home.household.file, common.folder, common.folder / "questions"]
        return [*folders, *(path for view in views for path in view.book.paths())]

    sending = [
        tool(sharer.share_with_household, is_reader),
        tool(sharer.withdraw_shared, is_reader),
        tool(requests.ask_person, lambda persona: has_others()),
        tool(together.ask_household, is_reader),
    ]
    tools: list[Tool] = [
        tool(reader.read_household, is_reader),
        *(replace(rare(one), has_plain_result=True) for one in sending),
        replace(
            rare(tool(together.give_view, is_reader)), is_bookkeeping=True, has_lasting_pin=True
        ),
    ]
    # With `is_one_job`, an advisor that lacks one passes the work on, and does not ask for it.
    tools = [replace(one, is_one_job=True) for one in tools]
    shows = phrase("Show what you have in common")
    asks = phrase("Put a question to the household")
    return Feature(
        common_books=[view.book for view in views],
        views=views,
        tools=tools,
        ordinary_tools=tools,
        tables={"household": reader.table},
        commands=[
            Command(
                "household", shows, overview.show, 38, in_menu=True, is_listed=lambda: common.exists
            ),
            Command("together", asks, together.on_command, 39, is_listed=has_others),
        ],
        buttons=[together.draft_button],
        questions=[
            Question(GIVING, lambda batch, name: True, together.on_view),
            Question(together.kind.name, together.is_reply, together.on_reply),
        ],
        pages=[Page("household", overview.panels, TITLE, is_shown=lambda: common.exists)],
        timers=[
            Timer("household-things", things.plan, files=watched),
            Timer("household-requests", requests.plan, files=watched),
            Timer(TIMER, together.plan, files=watched),
            Timer("household-summaries", summaries.plan, files=watched),
        ],
        chores=[
            Chore(sharer.update_accounts, 5, sharer.stale_accounts),
            Chore(overview.tidy, 1, overview.is_untidy, watched),
        ],
        listeners=[
            on(TurnStart, reader.notes_for),
            on(Briefing, reader.briefing),
            on(OpenWanted, requests.open_things),
            on(OpenWanted, together.open_things),
            on(WithdrawalHeard, requests.on_withdrawal),
            *(on(SharedAsked, one.shared) for one in views),
            *(on(Withdrawn, one.on_withdrawn) for one in views),
        ],
    )
