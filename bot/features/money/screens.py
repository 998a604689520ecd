"""/money, whose steps the page takes too."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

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
EMPTY = phrase("The books are empty. Send your finance advisor a bank statement.")
RECURRING = phrase("Recurring payments")
STATEMENTS = phrase("Statements")
EXPORT = phrase("Export for hledger")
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
            return Screen(EMPTY())
        if verb == "export":
            return await self._export(chat)
        if verb == "recurring":
            lines = [f"- {self._recurring(one)}" for one in overview.recurring[:25]]
            listed = "\n".join(lines) or tr("None found yet. It takes three months of statements.")
            return Screen(paragraphs(f"**{RECURRING()}**", listed), [back(MENU)])
        months = by_month(overview)
        text = paragraphs(
            "\n".join([f"💰 **{TITLE()}**", *self._accounts(overview)[:_LISTED]]),
            *(self._month(overview, key, months[key], _IN_CHAT) for key in _newest(months)),
            "\n".join(f"⚠️ {one}" for one in overview.warnings[-_IN_CHAT:]),
        )
        names = {"recurring": RECURRING(), "statements": STATEMENTS(), "export": EXPORT()}
        return Screen(text, [(label, (MENU, step)) for step, label in names.items()])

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
        return f"{plain(one.payee[:40])}: {money(one.amount, one.currency)} {self.rhythm(one)}"

    def rhythm(self, one: Recurring) -> str:
        line = _EVERY[one.rhythm.name]()
        if one.has_stopped:
            return f"{line}, " + tr("stopped after {day}", day=date_of(one.days[-1], self._today))
        following = next(day for day in one.coming() if day >= self._today)
        line += ", " + tr("next on {day}", day=date_of(following, self._today))
        if one.has_risen and one.before:
            line += " 📈 " + tr("up from {before}", before=money(-one.before, one.currency))
        return line

    def newest_imports(self) -> list[Import]:
        whole = (one for one in self.books.imports.all() if not one.problem)
        return sorted(whole, key=lambda one: one.last, reverse=True)

    def _statement(self, one: Import) -> str:
        proof = "✅" if one.proof == CHECKED else tr("unchecked")
        days = wording.period(one.start, one.end, self._today)
        return f"{plain(one.account)} ({plain(one.currency)}), {days}, {proof}"

    def _statements(self, first: int) -> Screen:
        imports = self.newest_imports()
        listed = list(enumerate(imports, start=1))[first : first + _LISTED]
        lines = [f"{number}. {self._statement(one)}" for number, one in listed]
        choices = [(f"🗑 {number}", removing(one)) for number, one in listed]
        if imports[first + _LISTED :]:
            choices.append((tr("Older"), (MENU, "statements", str(first + _LISTED))))
        return Screen(paragraphs(f"**{STATEMENTS()}**", "\n".join(lines)), [*choices, back(MENU)])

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


def removing(statement: Import) -> Step:
    return MENU, "remove", statement.file, statement.id


def by_month(overview: Overview) -> dict[tuple[date, str], dict[str, Decimal]]:
    months = defaultdict[tuple[date, str], dict[str, Decimal]](lambda: defaultdict(Decimal))
    for (day, currency, category), amount in overview.spent.items():
        months[day.replace(day=1), currency][category] += amount
    return {key: months[key] for key in sorted({*months, *overview.earned})}


def _newest(months: dict[tuple[date, str], dict[str, Decimal]]) -> list[tuple[date, str]]:
    """Returns each currency's newest month."""
    return list({currency: (month, currency) for month, currency in months}.values())[:4]
