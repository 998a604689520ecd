"""Adds a statement to the books, and takes one out again."""

from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from pathlib import Path

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.records.record import Origin
from bot.core.travel import TRAVELS
from bot.documents import document_reader, sql_query
from bot.documents.banks import proof
from bot.features.money import import_plan, wording
from bot.features.money.books import Books
from bot.features.money.entries import stamp_of
from bot.features.money.import_plan import Order, Outcome, Plan
from bot.features.money.records import PAYMENT_FORM, Import, ids_in
from bot.features.money.sheets import Sheet
from bot.support.languages import retold, tr, trn
from bot.support.markup import plain
from common.text import Text, text_of
from state.notes import Note
from workspaces.text import FileError

LAST_IMPORT = Note("money:imported", float)
_TRIES = 5
_MOST_TOLD = 4
_NAME = 32
"""A receipt's line is short, and the difference at its end must not be cut off."""


class Imported(Struct):
    statements: list[tuple[str, str]]
    """Each has its list's file, and its ID."""


class Report(Struct):
    text: str
    """This is for the person."""
    imported: Imported


UNDO = ButtonKind("imported", Imported, works_anywhere=True)


@dataclass(frozen=True)
class Ready:
    plan: Plan
    stamp: str
    """The plan holds for as long as the books have this stamp."""


@dataclass(eq=False, repr=False)
class Importer:
    books: Books

    async def prepare(
        self, path: Path, name: str, origin: Origin, account: str = "", columns: str = ""
    ) -> Ready:
        """Changes nothing. Raises FileError or Unclear."""
        rada = self.books.rada
        now = rada.clock.now()
        usual_first = sql_query.choices_for(now.tzinfo, "auto", "auto").usual_first
        wanted = proof.Wanted(columns, {}, rada.home.settings.language, usual_first)
        root = self.books.root
        zone = "" if rada.store.notes.get(TRAVELS) else str(now.tzinfo)
        order = Order(root, path, name, now.date(), origin, account, wanted, zone)
        # Nobody has asked for a watched file, so it must not bring back what was erased.
        order = replace(order, restores=bool(origin.persona))
        for _ in range(_TRIES):
            stamp = stamp_of(root)
            plan = await document_reader.in_child(Path(name), import_plan.make, order)
            if stamp_of(root) == stamp:
                break
        return Ready(plan, stamp)

    def apply(self, ready: Ready) -> None:
        """Needs a transaction. Until a statement is listed, none of its new rows counts."""
        rada = self.books.rada
        if stamp_of(self.books.root) != ready.stamp:
            raise FileError(Path("state/money"), Text("has changed meanwhile. Try again."))
        for file, text in ready.plan.texts.items():
            self._write(file, text)
        for outcome in ready.plan.outcomes:
            if outcome.is_new:
                self.books.imports.put(outcome.statement)
                rada.store.notes.set(LAST_IMPORT, rada.clock.time())
        # A try that was cut short has left files that git has not been told of.
        rada.store.commits.later("Import a statement")

    def report(self, plan: Plan) -> Report:
        new = [one.statement for one in plan.outcomes if one.is_new]
        lines = [line for one in plan.outcomes[:_MOST_TOLD] for line in self._lines(one)]
        if rest := plan.outcomes[_MOST_TOLD:]:
            payments = sum(len(one.added) for one in rest)
            lines.append(tr("In its further statements: {count}.", count=_payments(payments)))
        today = self.books.rada.clock.now().date()
        warnings = [plain(retold(doubt)) for one in plan.outcomes for doubt in _shown(one)]
        for one in plan.outcomes:
            account = (one.statement.account, one.statement.currency)
            warnings += (wording.gap(*account, gap, today) for gap in one.gaps)
        lines += [f"⚠️ {one}" for one in dict.fromkeys(warnings)][:_MOST_TOLD]
        return Report("\n".join(lines), Imported([(one.file, one.id) for one in new]))

    def undo(self, press: Press[Imported]) -> None:
        found = [self.books.imports.find(name, file) for file, name in press.value.statements]
        for statement in filter(None, found):
            self.remove(statement)
        self.books.rada.messenger.close(press, phrases.UNDONE())

    def remove(self, statement: Import) -> None:
        """Keeps the payments that another statement has too. A kill leaves it to be done again."""
        markdown = self.books.rada.store.markdown
        for path in self.books.payments.paths():
            if path.parent.name == statement.account and statement.id.encode() in path.read_bytes():
                edit = partial(_without, statement.id, markdown.name(path))
                markdown.change(path, edit, "Undo an import")
        self.books.imports.remove(statement)
        folder = (self.books.root / statement.file).parent
        for path in (*self.books.payments.paths(), *self.books.imports.paths()):
            if path.parent == folder and b"\n" not in path.read_bytes().strip():
                path.unlink()  # Only its heading is left.
                markdown.forget(markdown.name(path))
        with suppress(OSError):
            folder.rmdir()
        self.books.rada.store.commits.later("Undo an import")

    def _write(self, file: str, text: str) -> None:
        markdown = self.books.rada.store.markdown
        markdown.change(self.books.root / file, lambda old: text, "Import a statement")

    def _lines(self, outcome: Outcome) -> list[str]:
        statement = outcome.statement
        today = self.books.rada.clock.now().date()
        days = wording.period(statement.start, statement.end, today)
        head = f"💰 {plain(statement.account)}, {days}:"
        if not (outcome.is_new or outcome.added):
            return [f"{head} {tr('in the books already.')}"]
        amounts = [one.amount for one in outcome.added]
        sums = tr(
            "{payments}, {came} in and {went} out.",
            payments=_payments(len(amounts)),
            came=wording.money(sum((a for a in amounts if a > 0), Decimal()), statement.currency),
            went=wording.money(-sum((a for a in amounts if a < 0), Decimal()), statement.currency),
        )
        notes = [tr("Known already: {count}.", count=outcome.known)] if outcome.known else []
        if outcome.is_proved:
            notes.append(tr("The balances add up."))
        else:
            notes.append(tr("Unchecked: it has no opening and closing balance."))
        return [f"{head} {sums}", " ".join(notes)]


def refusal(name: str, error: FileError) -> str:
    """Tells the person why nothing was stored."""
    if error.path == Path(name):
        reason = f"{plain(name[-_NAME:])} {plain(retold(error.problem))}"
    else:
        reason = plain(retold(text_of(error)))
    return f"⚠️ {tr('Nothing was imported.')}\n{reason}"


def _payments(count: int) -> str:
    return trn("{count} new payment", "{count} new payments", count)


def _shown(outcome: Outcome) -> list[str]:
    """A reader's notes on single rows are long and in English, and are for the model."""
    other = Text("Some rows left doubts. Ask me which.")
    return [one if isinstance(one, Text) else other for one in outcome.doubts]


def _without(statement: str, file: str, text: str) -> str:
    sheet = Sheet(PAYMENT_FORM, file, text)
    rows = []
    for typed, row in sheet.rows():
        names = ids_in(sheet.named(row).get("statements", "")) if statement in typed else []
        if statement not in names:
            rows.append(typed)
        elif others := [one for one in names if one != statement]:
            rows.append(sheet.line({"statements": " ".join(others)}, row))
    return sheet.with_rows(rows)
