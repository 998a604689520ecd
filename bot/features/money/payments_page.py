"""The page's list of single payments, each of which can be given another category."""

import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from bot.core.pages import Field, Form, Item, Panel, Query, link
from bot.core.records.view import saved
from bot.core.screens import Screen
from bot.core.time_words import full_date
from bot.documents import document_reader
from bot.features.money import categories, payment_search, wording
from bot.features.money.books import Books
from bot.features.money.entries import Entry
from bot.features.money.overview import Overview
from bot.features.money.payment_search import AT_ONCE, Wanted
from bot.features.money.records import FOLDER
from bot.features.money.rules import RULES, UNKNOWN, Rule, category_for
from bot.features.money.sheets import digits
from bot.support.languages import phrase, tr
from bot.support.markup import plain

SORT = "money-sort"
SEARCH = phrase("Search your payments")
TITLE = phrase("Payments")
_MONTH = re.compile(r"[12]\d{3}-(0[1-9]|1[0-2])")
_KEPT_IN_LINKS = ("q", "month", "category", "currency", "older")


def address(**query: str) -> str:
    return link("money", payments="1", **query)


@dataclass(eq=False, repr=False)
class PaymentsPage:
    books: Books

    async def panels(self, overview: Overview, query: Query) -> list[Panel]:
        """The overview has the last year's. The older ones take a child process, so they wait."""
        wanted = _wanted(query)
        if "older" in query:
            asked = (payment_search.find_in_all, self.books.overview_scope(), wanted)
            found, rest = await document_reader.in_child(Path(FOLDER), *asked)
        else:
            found, rest = payment_search.find(overview.payments, wanted)
        today = self.books.rada.clock.now().date()
        known = overview.categories
        days: dict[str, list[Item]] = {}
        for one in found:
            days.setdefault(one.day, []).append(_item(one, known))
        own = {key: query[key] for key in _KEPT_IN_LINKS if key in query}
        links = []
        if rest:
            following = address(**own, **{"from": str(wanted.skipped + AT_ONCE)})
            links.append((tr("More ({count})", count=rest), following))
        elif overview.has_older and not (wanted.month or "older" in query):
            rest_of_all = {"older": "1", "from": str(wanted.skipped + len(found))}
            links.append((tr("Look in earlier years"), address(**own, **rest_of_all)))
        return [
            Panel(SEARCH(), search=wanted.words, heading=_heading(wanted, today)),
            *(Panel(full_date(date.fromisoformat(day), today), days[day]) for day in days),
            Panel(empty="" if found else tr("Nothing found. Try other words."), links=links),
        ]

    async def sort(
        self, chat: str, match: str, day: str, amount: str, typed: str, reach: str
    ) -> Screen:
        category = category_for(typed)
        if not (0 < len(category) <= 40 and category.isprintable()):
            return Screen(tr("A name takes up to {count} characters.", count=40), has_failed=True)
        payment = Rule(match=match, category=category, day=day, amount=amount)
        rule = replace(payment, day="", amount="") if reach == "all" else payment
        asked = (payment_search.would_hold, self.books.overview_scope(), rule, payment)
        if not await document_reader.in_child(Path(FOLDER), *asked):
            problem = tr("Not saved: another rule, or its row in the books, gives it its category.")
            return Screen(problem, has_failed=True)
        rules = self.books.rules
        messenger = self.books.rada.messenger
        with messenger.store.db.transaction():
            same = [one for one in rules.in_file(RULES.pattern) if one.key == rule.key]
            new = replace(same[-1], category=category) if same else replace(rule, id=rule.key)
            changes = rules.put(new)
            return saved(messenger, chat, changes) if changes else Screen(tr("✅ Saved."))


def _wanted(query: Query) -> Wanted:
    start = query.get("from", "")
    month = query.get("month", "")
    return Wanted(
        query.get("q", "").strip()[:200],
        month if _MONTH.fullmatch(month) else "",
        query.get("category", ""),
        query.get("currency", ""),
        int(start[:9]) if start.isdecimal() else 0,
    )


def _heading(wanted: Wanted, today: date) -> str:
    month = wanted.month and wording.month(date.fromisoformat(f"{wanted.month}-01"), today)
    return " · ".join(filter(None, (month, _named(wanted.category)))) or TITLE()


def _named(category: str) -> str:
    return tr("no category") if category == UNKNOWN else category


def _item(entry: Entry, known: list[str]) -> Item:
    match = " ".join((entry.payee or entry.text)[:60].split())
    needle = categories.needle_of(match)
    form = None
    # What was told to an advisor is mended under Numbers.
    if entry.statements and len(needle) > 1 and categories.holds(entry, needle):
        reaches = [("one", tr("This payment")), ("all", tr("All from this payee"))]
        own = "" if entry.category == UNKNOWN else entry.category
        form = Form(
            (SORT, match, entry.day, digits(entry.amount)),
            [
                Field(tr("Category"), own, suggestions=known),
                Field(tr("It applies to"), "one", options=reaches),
            ],
        )
    return Item(
        plain(match or "…"),
        note=_named(entry.category),
        value=("+" if entry.amount > 0 else "") + wording.money(entry.amount, entry.currency),
        folded=plain(" · ".join(filter(None, (entry.text, entry.account)))),
        form=form,
        key=f"{entry.day} {entry.amount} {match}",
    )
