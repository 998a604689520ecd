"""Lists, such as the shopping. There is one of each name, whichever advisor is told."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from bot.api.context import Context
from bot.core.common_events import SharedAsked, Withdrawn
from bot.core.events import CardExpired, TurnStart, on
from bot.core.feature import Chore, Command, Feature
from bot.core.pages import Page
from bot.core.tools import tool
from bot.features.lists.book import COMMON_LISTS, LISTS, Lists
from bot.features.lists.common import CommonLists, CommonView
from bot.features.lists.list_tool import Keeper
from bot.features.lists.trail import Trail
from bot.features.lists.view import ListView, page_of, show_lists
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    common = rada.common
    lists = Lists(rada.book(LISTS))
    trail = Trail(rada.store.notes)
    ours = CommonLists(Lists(common.book(COMMON_LISTS)), lists, common, rada.notebook, trail)
    view = ListView(lists, rada.messenger)
    our_view = CommonView(ours, rada.messenger)
    views = [view, our_view]
    keeper = Keeper(lists, rada.notebook, ours, our_view)
    update = replace(tool(keeper.update_list), is_bookkeeping=True)

    def watched() -> list[Path]:
        return ours.lists.book.paths() if common.exists else []

    def glance() -> str:
        return view.glance() or our_view.glance()

    return Feature(
        books=[lists.book],
        common_books=[ours.lists.book],
        views=views,
        tools=[update],
        ordinary_tools=[update],
        commands=[Command("lists", phrase("Show your lists"), partial(show_lists, views), 34)],
        buttons=[one.showing.handled_by(one.on_show) for one in views],
        menus={one.adding: one.add for one in views},
        pages=[Page("lists", partial(page_of, views), view.title, glance=glance)],
        chores=[Chore(our_view.catch_up, 0.5, our_view.is_behind, watched)],
        listeners=[
            on(TurnStart, keeper.notes_for),
            on(TurnStart, ours.notes_for),
            on(CardExpired, keeper.keep_unshared),
            on(SharedAsked, lambda event: ours.shared()),
            on(Withdrawn, ours.withdraw),
        ],
    )
