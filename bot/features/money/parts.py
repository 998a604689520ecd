"""Builds the parts of the feature, and lists what it adds."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.common_events import AccountsAsked, AccountWanted
from bot.core.events import Briefing, SeriesWanted, WordsErased, on
from bot.core.feature import Chore, Feature
from bot.core.pages import Page
from bot.core.scheduler import Manner, Timer
from bot.core.tools import rare, tool
from bot.features.money import common
from bot.features.money.advice import Advice
from bot.features.money.books import Books
from bot.features.money.categorizer import Categorizer
from bot.features.money.import_tool import ImportTool
from bot.features.money.importer import UNDO, Importer
from bot.features.money.notifier import NOTED, Notifier
from bot.features.money.page import RULE, MoneyPage
from bot.features.money.payments_page import SORT, PaymentsPage
from bot.features.money.screens import MENU, TITLE, Screens
from bot.features.money.watcher import SETTINGS, Watcher
from bot.support.languages import phrase


def build(rada: Context) -> Feature:
    books = Books.of(rada)
    importer = Importer(books)
    advice = Advice(books)
    notifier = Notifier(books)
    screens = Screens(books, importer)
    page = MoneyPage(books, screens, PaymentsPage(books))
    watcher = Watcher(importer)
    plans = (ImportTool(importer).import_statement, Categorizer(books).categorize)
    importing, sorting = (tool(plan, lambda persona: not persona.can_publish) for plan in plans)
    tools = [importing, replace(sorting, is_bookkeeping=True)]
    return Feature(
        books=[books.payments, books.imports, books.rules],
        tools=[replace(rare(one), comes_with=lambda persona: persona.keeps_books) for one in tools],
        tables={"money": advice.table},
        commands=[rada.menus.command(MENU, phrase("Show your accounts and spending"), (MENU,), 37)],
        menus={MENU: screens.menu, RULE: page.set_rule, SORT: page.payments.sort},
        pages=[Page("money", page.panels, TITLE, glance=page.glance)],
        buttons=[UNDO.handled_by(importer.undo)],
        timers=[
            Timer("money-overview", notifier.plan_refresh, Manner.AT_ONCE),
            Timer(NOTED, notifier.plan_note),
        ],
        chores=[Chore(watcher.look, 20, watcher.folders)],
        settings=[SETTINGS],
        check=watcher.check,
        listeners=[
            on(Briefing, advice.briefing),
            on(SeriesWanted, advice.readings),
            on(AccountsAsked, lambda event: common.accounts(books)),
            on(AccountWanted, partial(common.packed, books)),
            on(WordsErased, lambda event: books.forget()),
        ],
    )
