"""What an advisor is told of the books, and what it can ask of them."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

from bot.core.events import Briefing, SeriesWanted
from bot.core.names import name_for
from bot.core.readings import Reading, Readings
from bot.core.tools import ToolContext, ToolError
from bot.documents.base import LargeTable, Table
from bot.documents.query import QueryError
from bot.features.money import scenario, tables
from bot.features.money.books import Books, reads_books, require_reader
from bot.features.money.ledger import Ledger
from bot.features.money.overview import Overview

_ALL = ("", "all", "spending", "total")
_HOW = (
    'The books have {accounts}. Get every figure of theirs from query_table("money"): date, amount '
    "(out is negative), currency, account, payee, text, category, kind (spending, income or "
    "transfer). Also as its path: money:recurring, money:unknown (payees with no category), and "
    '"money:forecast; spend 4000 from YYYY-MM; no income from YYYY-MM to YYYY-MM". To weigh '
    "options, run the forecast for each.{categories} {more}"
)
_IN_A_TALK = (
    'A budget is set_goal(series="money:<category>", per, at_most). An expense that you `track` '
    "as spending counts once when its statement comes."
)
_ON_A_COUNCIL = (
    "If the question turns on money, do that before you answer, all in one step, and give each "
    "option's last and lowest balance."
)
_MOST_NAMED = 25


@dataclass(eq=False, repr=False)
class Advice:
    books: Books
    _readings: tuple[Overview, dict[tuple[str, str], Readings]] | None = None

    def table(self, context: ToolContext, name: str) -> LargeTable:
        require_reader(context)
        word, rest = re.split(r"[\s;:,]+|$", name.lower(), maxsplit=1)
        makers: dict[str, Callable[[Ledger], Table]] = {
            "": tables.payments,
            "recurring": tables.repeating,
            "unknown": tables.unknown,
        }
        if word == "forecast":
            try:
                makers[word] = partial(tables.ahead, scenario.parse(rest, context.now.date()))
            except QueryError as error:
                raise ToolError(str(error)) from None
        if word not in makers:
            raise ToolError("There are: money, money:recurring, money:unknown and money:forecast.")
        scope = self.books.scope(context.persona)
        language = self.books.rada.home.settings.language
        return LargeTable(word or "money", partial(tables.make, makers[word], scope, language))

    def briefing(self, event: Briefing) -> list[str]:
        persona = event.persona
        is_reader = reads_books(persona, event.is_on_council)
        imports = self.books.imports.seen_by(persona) if is_reader else []
        if not imports:
            return []
        ends = {one.account: one.last for one in sorted(imports, key=lambda one: one.last)}
        accounts = ", ".join(f"{name} up to {last}" for name, last in list(ends.items())[-8:])
        named = list(dict.fromkeys(one.category for one in self.books.rules.seen_by(persona)))
        categories = f" Categories: {', '.join(named[:_MOST_NAMED])}." if named else ""
        more = _ON_A_COUNCIL if event.is_on_council else _IN_A_TALK
        return [_HOW.format(accounts=accounts, categories=categories, more=more)]

    def readings(self, event: SeriesWanted) -> Readings | None:
        """Gives a budget the spending of a category, or of all of them."""
        if event.source != "money":
            return None
        overview = self.books.overview
        if self._readings is None or self._readings[0] is not overview:
            self._readings = (overview, {})
        key = (name_for(event.name), self.books.owner())
        if key not in self._readings[1]:
            self._readings[1][key] = _spending(overview, *key)
        return self._readings[1][key]


def _spending(overview: Overview, wanted: str, owner: str) -> Readings:
    names = {one for _, _, one in overview.spent}
    names = {one for one in names if wanted in (*_ALL, name_for(one), name_for(one.split(":")[0]))}
    sums = defaultdict[tuple[date, str], Decimal](Decimal)
    for (day, currency, category), amount in overview.spent.items():
        if category in names:
            sums[day, currency] += amount
    entries = [Reading(day, amount, owner, currency) for (day, currency), amount in sums.items()]
    ends = [one.last for one in overview.accounts]
    # An account that has long had no statement is taken to be closed.
    recent = [end for end in ends if (max(ends) - end).days < 62]
    return Readings(entries, min(recent, default=None), kind="flow", owner=owner)
