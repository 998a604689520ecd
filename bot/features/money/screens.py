"""/money, and the page's Money view."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from bot.core.pages import Chart, Item, Panel, Query
from bot.core.screens import Screen, Step, back
from bot.core.time_words import date_of
from bot.documents import document_reader
from bot.features.money import journal, wording
from bot.features.money.books import Books
from bot.features.money.importer import Importer
from bot.features.money.overview import Overview
from bot.features.money.records import CHECKED, FOLDER, Import
from bot.features.money.recurring import Recurring
from bot.features.money.wording import money
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from bot.support.wording import paragraphs

MENU = "money"
TITLE = phrase("Money")
_EMPTY = phrase("The books are empty. Send your finance advisor a bank statement.")
_RECURRING = phrase("Recurring payments")
_STATEMENTS = phrase("Statements")
_EXPORT = phrase("Export for hledger")
_EVERY = {
    "week": phrase("weekly"),
    "two weeks": phrase("every two weeks"),
    "month": phrase("monthly"),
    "quarter": phrase("quarterly"),
    "half year": phrase("twice a year"),
    "year": phrase("yearly"),
}
_IN_CHAT = 6
_LISTED = 10
_ON_THE_PAGE = 36


@dataclass(eq=False, repr=False)
class Screens:
    books: Books
    importer: Importer

    @property
    def _today(self) -> date:
        return self.books.rada.clock.now().date()

    async def menu(self, chat: str, verb: str = "", *rest: str) -> Screen:
        if verb in ("remove", "removed") and len(rest) == 2:
            return self._remove(*rest, is_sure=verb == "removed")
        if verb == "statements":
            return self._statements(int(rest[0]) if rest and rest[0].isdecimal() else 0)
        overview = await self.books.refresh()
        if not (overview.accounts or overview.spent or overview.warnings):
            return Screen(_EMPTY())
        if verb == "export":
            return await self._export(chat)
        if verb == "recurring":
            lines = [f"- {self._recurring(one)}" for one in overview.recurring[:25]]
            listed = "\n".join(lines) or tr("None found yet. It takes three months of statements.")
            return Screen(paragraphs(f"**{_RECURRING()}**", listed), [back(MENU)])
        months = _months(overview)
        text = paragraphs(
            "\n".join([f"💰 **{TITLE()}**", *self._accounts(overview)[:_LISTED]]),
            *(self._month(overview, key, months[key], _IN_CHAT) for key in _newest(months)),
            "\n".join(f"⚠️ {one}" for one in overview.warnings[-_IN_CHAT:]),
        )
        names = {"recurring": _RECURRING(), "statements": _STATEMENTS(), "export": _EXPORT()}
        return Screen(text, [(label, (MENU, step)) for step, label in names.items()])

    async def panels(self, query: Query) -> list[Panel]:
        overview = await self.books.refresh()
        if not (overview.accounts or overview.spent or overview.warnings):
            return [Panel(empty=_EMPTY())]
        months = _months(overview)
        top = [*self._accounts(overview), *(f"⚠️ {one}" for one in overview.warnings)]
        export = Item("", choices=[(_EXPORT(), (MENU, "export"))])
        panels = [Panel(tr("Accounts"), [*map(Item, top), export])]
        for currency in sorted({currency for _, currency in months}):
            own = [key for key in months if key[1] == currency]
            items = [Item(self._month(overview, key, months[key], _LISTED)) for key in own[:-4:-1]]
            points = [(key[0], float(sum(months[key].values()))) for key in own]
            title = tr("Spending in {currency}", currency=currency)
            panels.append(
                Panel(title, items, layout="columns", chart=Chart(points, currency, True))
            )
        unknown = [
            Item(f"{plain(words[:60])}: {money(total, currency)}")
            for words, total, currency in overview.unknown[:_LISTED]
        ]
        statements = [
            Item(self._statement(one), note=one.name, choices=[(tr("Remove"), _removing(one))])
            for one in self._newest_imports()[:_ON_THE_PAGE]
        ]
        return [
            *panels,
            Panel(_RECURRING(), [Item(self._recurring(one)) for one in overview.recurring[:60]]),
            Panel(tr("The largest payees with no category"), unknown),
            Panel(_STATEMENTS(), statements),
        ]

    def _accounts(self, overview: Overview) -> list[str]:
        return [
            tr(
                "{account}: {balance}, up to {day}",
                account=plain(one.account),
                balance=tr("no balance known")
                if one.balance is None
                else money(one.balance, one.currency),
                day=date_of(one.last, self._today),
            )
            for one in overview.accounts
        ]

    def _month(
        self, overview: Overview, key: tuple[date, str], spent: dict[str, Decimal], most: int
    ) -> str:
        month, currency = key
        sums = tr(
            "Spent {spent}, and earned {earned}.",
            spent=money(sum(spent.values(), Decimal()), currency),
            earned=money(overview.earned.get(key, Decimal()), currency),
        )
        largest = sorted(spent, key=lambda name: -spent[name])
        lines = [f"- {wording.category(n)}: {money(spent[n], currency)}" for n in largest[:most]]
        if rest := sum((spent[name] for name in largest[most:]), Decimal()):
            lines.append(f"- {tr('the rest')}: {money(rest, currency)}")
        return "\n".join([f"**{wording.month(month, self._today)}:** {sums}", *lines])

    def _recurring(self, one: Recurring) -> str:
        every = _EVERY[one.rhythm.name]()
        line = f"{plain(one.payee[:40])}: {money(one.amount, one.currency)} {every}"
        if one.has_stopped:
            return f"{line}, " + tr("stopped after {day}", day=date_of(one.days[-1], self._today))
        following = next(day for day in one.coming() if day >= self._today)
        line += ", " + tr("next on {day}", day=date_of(following, self._today))
        if one.has_risen and one.before:
            line += " 📈 " + tr("up from {before}", before=money(-one.before, one.currency))
        return line

    def _newest_imports(self) -> list[Import]:
        whole = (one for one in self.books.imports.all() if not one.problem)
        return sorted(whole, key=lambda one: one.last, reverse=True)

    def _statement(self, one: Import) -> str:
        proof = "✅" if one.proof == CHECKED else tr("unchecked")
        days = wording.period(one.start, one.end, self._today)
        return f"{plain(one.account)} ({plain(one.currency)}), {days}, {proof}"

    def _statements(self, first: int) -> Screen:
        imports = self._newest_imports()
        listed = list(enumerate(imports, start=1))[first : first + _LISTED]
        lines = [f"{number}. {self._statement(one)}" for number, one in listed]
        choices = [(f"🗑 {number}", _removing(one)) for number, one in listed]
        if imports[first + _LISTED :]:
            choices.append((tr("Older"), (MENU, "statements", str(first + _LISTED))))
        return Screen(paragraphs(f"**{_STATEMENTS()}**", "\n".join(lines)), [*choices, back(MENU)])

    def _remove(self, file: str, name: str, is_sure: bool) -> Screen:
        statement = self.books.imports.find(name, file)
        to_list = back(MENU, "statements")
        if statement is None:
            return Screen(tr("That is no longer there."), [to_list])
        if not is_sure:
            question = tr(
                "Take this statement out of the books? {what}", what=self._statement(statement)
            )
            return Screen(question, [(tr("Remove"), (MENU, "removed", file, name)), to_list])
        with self.books.rada.store.db.transaction():
            self.importer.remove(statement)
        return Screen(
            tr("Taken out of the books: {what}", what=self._statement(statement)), [to_list]
        )

    async def _export(self, chat: str) -> Screen:
        rada = self.books.rada
        text = await document_reader.in_child(Path(FOLDER), journal.write, self.books.scope())
        with rada.store.db.transaction():
            rada.messenger.attach(chat, None, "money.journal", text.encode(), TITLE())
        return Screen(tr("The journal is in the chat."), [back(MENU)])


def _removing(statement: Import) -> Step:
    return MENU, "remove", statement.file, statement.id


def _months(overview: Overview) -> dict[tuple[date, str], dict[str, Decimal]]:
    months = defaultdict[tuple[date, str], dict[str, Decimal]](lambda: defaultdict(Decimal))
    for (day, currency, category), amount in overview.spent.items():
        months[day.replace(day=1), currency][category] += amount
    return {key: months[key] for key in sorted({*months, *overview.earned})}


def _newest(months: dict[tuple[date, str], dict[str, Decimal]]) -> list[tuple[date, str]]:
    """Returns each currency's newest month."""
    return list({currency: (month, currency) for month, currency in months}.values())[:4]
