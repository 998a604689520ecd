"""Any file as statements that add up, or else the reason why not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.documents import kinds
from bot.documents.banks import hints
from bot.documents.base import parsing
from bot.documents.statements.base import Statement, Unclear
from common.text import Text
from workspaces.text import FileError

_READ: tuple[kinds.Kind, ...] = (*kinds.TABLES, "pdf")


@dataclass(frozen=True)
class Wanted:
    told: str = ""
    """A model has said this about the columns."""
    known: Mapping[str, str] = field(default_factory=dict)
    """Each layout that has come before has its reading."""
    language: str = "en"
    usual_first: str = "day"


def proved(data: bytes, path: Path, wanted: Wanted) -> list[Statement]:
    """Returns statements of one currency each, whose payments are booked, dated and not 0.

    Raises FileError or Unclear.
    """
    failure: Unclear | None = None
    with parsing(path, "statement"):
        try:
            found = _read(data, path, wanted)
        except Unclear as error:
            failure = error
    if failure:
        raise failure
    statements = []
    for statement in found:
        payments = [one for one in statement.payments if one.is_booked and one.amount != 0]
        if len(payments) < sum(one.amount != 0 for one in statement.payments):
            statement.doubts.append(Text("Payments that are not booked yet are left out."))
        if any(one.day is None or one.amount is None for one in payments):
            raise FileError(path, Text("has a payment with no date or no amount. Export it again."))
        if any("rows may be missing" in doubt for doubt in statement.doubts):
            raise FileError(path, Text("is cut off. Export it again."))
        for part in _by_currency(replace(statement, payments=payments)):
            if part.gap:
                problem = Text(
                    "does not add up: its closing balance is off by {difference:,.2f}.",
                    difference=float(part.gap),
                )
                raise FileError(path, problem)
            statements.append(part)
    return _joined(statements)


def _read(data: bytes, path: Path, wanted: Wanted) -> list[Statement]:
    # Only a child process reads statements, and Rada's own need not load the readers.
    from bot.documents import grids
    from bot.documents.banks import tabular
    from bot.documents.statements import reader

    kind = kinds.kind_of(data, path)
    told = hints.parse(wanted.told)
    if kind == "mail":
        return [one for name, part in _attached(data, path) for one in _read(part, name, wanted)]
    if kind == "pdf":
        from bot.documents.banks import printed

        return [printed.read(data, path, told, wanted.known, wanted.language, wanted.usual_first)]
    grids.require_small(path, len(data), kind)
    if kind in kinds.STATEMENTS:
        return [replace(one, layout=kind) for one in reader.read(data, path)]
    return tabular.read(data, path, told, wanted.known, wanted.usual_first)


def _attached(data: bytes, path: Path) -> list[tuple[Path, bytes]]:
    """Of a statement that is attached in two forms, the PDF is only for the eye."""
    from bot.documents import mail

    named = (part for part in mail.parts(mail.parse(data)) if mail.file_name(part))
    parts = [(Path(re.sub(r"[/\0]", "_", mail.file_name(one))), mail.content(one)) for one in named]
    for wanted in (kinds.STATEMENTS, kinds.TABLES, _READ):
        if found := [(name, part) for name, part in parts if kinds.kind_of(part, name) in wanted]:
            return found
    raise FileError(path, Text("holds no statement. Export it again."))


def _by_currency(statement: Statement) -> Iterator[Statement]:
    balance = statement.closing or statement.opening
    own = balance.currency if balance else ""
    groups = defaultdict(list)
    for payment in statement.payments:
        groups[payment.currency or own].append(replace(payment, currency=payment.currency or own))
    if balance:
        # A balance with no currency is in that of the payments.
        named = own if own or len(groups) != 1 else next(iter(groups))
        yield replace(statement, payments=groups.pop(named, []))
    for payments in groups.values():
        yield replace(statement, payments=payments, opening=None, closing=None)


def currency_of(statement: Statement) -> str:
    holders = (*statement.payments[:1], statement.closing, statement.opening)
    return next((one.currency.upper() for one in holders if one and one.currency), "")


def _joined(statements: list[Statement]) -> list[Statement]:
    """Makes one statement of the pages or days of an account that go on from each other."""
    joined: list[Statement] = []
    newest: dict[tuple[str, str], Statement] = {}
    for one in statements:
        key = (one.account, currency_of(one))
        last = newest.get(key)
        if last and _goes_on(last, one):
            last.payments += one.payments
            last.doubts = [*last.doubts, *one.doubts]
            last.closing = one.closing
            last.last = one.last
        else:
            joined.append(one)
            newest[key] = one
    return joined


def _goes_on(before: Statement, after: Statement) -> bool:
    if not (before.opening and before.closing and after.opening and after.closing):
        return False
    is_repeat = (before.opening, before.payments) == (after.opening, after.payments)
    return before.closing.amount == after.opening.amount and not is_repeat
