"""Lists, such as the shopping. There is one of each name, whichever advisor is told."""

from dataclasses import replace

from bot.api.context import Context
from bot.core.events import TurnStart, on
from bot.core.feature import Command, Feature
from bot.core.pages import Page
from bot.core.tools import tool
from bot.features.lists.book import LISTS, Lists
from bot.features.lists.list_tool import Keeper
from bot.features.lists.view import ADD, SHOW, ListView
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    lists = Lists(rada.book(LISTS))
    view = ListView(lists, rada.messenger)
    keeper = Keeper(lists, rada.notebook)
    update = replace(tool(keeper.update_list), is_bookkeeping=True)
    return Feature(
        books=[lists.book],
        views=[view],
        tools=[update],
        ordinary_tools=[update],
        commands=[Command("lists", phrase("Show your lists"), view.on_command, 34)],
        buttons=[SHOW.handled_by(view.on_show)],
        menus={ADD: view.add},
        pages=[Page("lists", view.panels, view.title, glance=view.glance)],
        listeners=[on(TurnStart, keeper.notes_for)],
    )
