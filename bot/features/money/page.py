"""The page's Money view, on which a payee also gets its category."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from bot.core.pages import Chart, Field, Form, Item, Panel, Query, link
from bot.core.records.view import saved
from bot.core.screens import Screen
from bot.core.time_words import date_of
from bot.features.money import categories, payments_page, screens, wording
from bot.features.money.books import Books
from bot.features.money.overview import Overview
from bot.features.money.records import CHECKED
from bot.features.money.rules import RULES, Rule, category_for
from bot.features.money.wording import money
from bot.support.languages import tr
from bot.support.markup import plain

RULE = "money-rule"
_LISTED = 10
_EARLIER_MONTHS = 5
_MOST_RECURRING = 60
_MOST_STATEMENTS = 120
_RULES_AT_ONCE = 50

Spent = dict[str, Decimal]


@dataclass(eq=False, repr=False)
class MoneyPage:
    books: Books
    screens: screens.Screens
    payments: payments_page.PaymentsPage

    async def panels(self, query: Query) -> list[Panel]:
        overview = await self.books.refresh()
        if "payments" in query or "q" in query:
            return await self.payments.panels(overview, query)
        if "statements" in query:
            return [replace(self._statements(), heading=screens.STATEMENTS())]
        if "rules" in query:
            start = query.get("from", "")
            rules = self._rules(int(start[:9]) if start.isdecimal() else 0)
            return [replace(rules, heading=tr("Rules for categories"))]
        if not (overview.accounts or overview.spent or overview.warnings):
            return [Panel(empty=screens.EMPTY())]
        recurring = [
            Item(
                plain(one.payee[:40]),
                note=self.screens.rhythm(one),
                value=money(one.amount, one.currency),
            )
            for one in overview.recurring[:_MOST_RECURRING]
        ]
        more = [
            Item(payments_page.TITLE(), address=payments_page.address()),
            Item(screens.STATEMENTS(), address=link("money", statements="1")),
            Item(tr("Rules for categories"), address=link("money", rules="1")),
        ]
        return [
            Panel(payments_page.SEARCH(), search=""),
            self._accounts(overview),
            *self._spending(overview),
            Panel(screens.RECURRING(), recurring),
            self._unknown(overview),
            Panel(items=more),
        ]

    def glance(self) -> str:
        known = (one for one in self.books.overview.accounts[:2] if one.balance is not None)
        return "\n".join(money(one.balance or Decimal(), one.currency) for one in known)

    async def set_rule(self, chat: str, name: str, version: str, *typed: str) -> Screen:
        """With no name it is a new rule, and with nothing typed it is removed."""
        rules = self.books.rules
        messenger = self.books.rada.messenger
        old = rules.find(name, RULES.pattern) if name else Rule()
        if old is None or (name and old.version != version):
            return Screen(tr("That has changed since."), has_failed=True)
        if not typed:
            with messenger.store.db.transaction():
                text = tr("Removed: {text}", text=plain(old.words))
                return saved(messenger, chat, rules.remove(old), text)
        new = replace(old, match=" ".join(typed[0].split()), category=category_for(typed[1]))
        if not (1 < len(categories.needle_of(new.match)) <= 120 and new.match.isprintable()):
            return Screen(tr("Write from 2 to 120 characters."), has_failed=True)
        if not (0 < len(new.category) <= 40 and new.category.isprintable()):
            return Screen(
                tr("A name takes up to {count} characters.", count=40), has_failed=True, field=1
            )
        same = [one for one in rules.in_file(RULES.pattern) if one.key == new.key]
        if not name:
            new = replace(same[-1], category=new.category) if same else replace(new, id=new.key)
        with messenger.store.db.transaction():
            changes = rules.put(new)
            return saved(messenger, chat, changes) if changes else Screen(tr("✅ Saved."))

    @property
    def _today(self) -> date:
        return self.books.rada.clock.now().date()

    def _accounts(self, overview: Overview) -> Panel:
        items = [
            Item(
                plain(one.account),
                note=tr("up to {day}", day=date_of(one.last, self._today)),
                value=tr("no balance known")
                if one.balance is None
                else money(one.balance, one.currency),
            )
            for one in overview.accounts
        ]
        return Panel(tr("Accounts"), [*items, *(Item(f"⚠️ {one}") for one in overview.warnings)])

    def _spending(self, overview: Overview) -> list[Panel]:
        months = screens.by_month(overview)
        panels = []
        for currency in sorted({currency for _, currency in months}):
            own = {month: spent for (month, of), spent in months.items() if of == currency}
            points = [(month, float(sum(spent.values()))) for month, spent in own.items()]
            rows = [self._month(overview, month, currency, own[month]) for month in reversed(own)]
            title = tr("Spending in {currency}", currency=currency)
            newest = max(own)
            panels += [
                Panel(title, rows[: _EARLIER_MONTHS + 1], chart=Chart(points, currency, True)),
                Panel(wording.month(newest, self._today), _shares(newest, own[newest], currency)),
            ]
        return panels

    def _month(self, overview: Overview, month: date, currency: str, spent: Spent) -> Item:
        earned = overview.earned.get((month, currency), Decimal())
        shares = _shares(month, spent, currency)
        return Item(
            wording.month(month, self._today),
            note=tr("earned {amount}", amount=money(earned, currency)),
            value=money(sum(spent.values(), Decimal()), currency),
            folded="\n".join(f"- {one.text}: {one.value}" for one in shares),
            links=[(tr("Its payments"), _payments_of(month, currency))],
        )

    def _unknown(self, overview: Overview) -> Panel:
        known = overview.categories
        items = [
            Item(
                plain(words[:60]),
                value=money(total, currency),
                form=Form((RULE, "", ""), _fields(words[:60], "", known)),
            )
            for words, total, currency in overview.unknown[:_LISTED]
        ]
        return Panel(tr("The largest payees with no category"), items)

    def _rules(self, skipped: int) -> Panel:
        rules = self.books.rules.all()[skipped:]
        items = [
            Item(
                plain(one.match),
                note=date_of(one.day, self._today) if one.day else "",
                value=one.category,
                form=Form((RULE, one.id, one.version), _fields(one.match, one.category, [])),
                choices=[(tr("Remove"), (RULE, one.id, one.version))],
            )
            for one in rules[:_RULES_AT_ONCE]
        ]
        new = Item(tr("New rule"), form=Form((RULE, "", ""), _fields("", "", [])))
        rest = len(rules) - len(items)
        address = link("money", **{"rules": "1", "from": str(skipped + _RULES_AT_ONCE)})
        links = [(tr("More ({count})", count=rest), address)] if rest else []
        return Panel(items=[new, *items], links=links)

    def _statements(self) -> Panel:
        items = [
            Item(
                wording.period(one.start, one.end, self._today),
                note=f"{one.account} ({one.currency}) · {one.name}",
                value="" if one.proof == CHECKED else tr("unchecked"),
                choices=[(tr("Remove"), screens.removing(one))],
            )
            for one in self.screens.newest_imports()[:_MOST_STATEMENTS]
        ]
        return Panel(
            items=[*items, Item("", choices=[(screens.EXPORT(), (screens.MENU, "export"))])]
        )


def _fields(match: str, category: str, known: list[str]) -> list[Field]:
    return [
        Field(tr("Payments with these words"), match),
        Field(tr("Category"), category, suggestions=known),
    ]


def _payments_of(month: date, currency: str, category: str = "") -> str:
    return payments_page.address(month=f"{month:%Y-%m}", currency=currency, category=category)


def _shares(month: date, spent: Spent, currency: str) -> list[Item]:
    largest = sorted(spent, key=lambda name: -spent[name])
    sums = [(name, spent[name]) for name in largest[:_LISTED]]
    if rest := sum((spent[name] for name in largest[_LISTED:]), Decimal()):
        sums.append(("", rest))
    whole = sum((amount for _, amount in sums if amount > 0), Decimal()) or 1
    return [
        Item(
            wording.category(name) if name else tr("the rest"),
            value=money(amount, currency),
            progress=max(float(amount / whole), 0),
            address=_payments_of(month, currency, name),
        )
        for name, amount in sums
    ]
