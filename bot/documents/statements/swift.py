"""SWIFT's MT940 statements and MT942 reports."""

import logging
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import mt940

from bot.documents.statements.base import Balance, Payment, Statement
from common.text import Text
from workspaces.text import FileError

_POINT_IN_AMOUNT = re.compile(r"(?m)^(:6[012][FM]?:(?:[\d ]{6,10}[A-Z]{1,3}|[CD]\d{6}\w{3})\d+)\.")
_NUMBERED_FIELDS = re.compile(r"\w{0,4}([?~^<>])\d\d")
_NAME = re.compile(r"/NAME/([^/]+)|/CNTP/[^/]*/[^/]*/([^/]+)|NAAM: ([^/]+)")


def read(text: str, path: Path) -> list[Statement]:
    """Raises FileError."""
    logging.getLogger("mt940").setLevel(logging.CRITICAL)
    # The library would end the amount at a point, and drop its cents.
    text = _POINT_IN_AMOUNT.sub(r"\1,", text)
    # It would take a balance's first digits for the currency that some banks leave out.
    text = re.sub(r"(?m)^(:6[02][FM]?:[CD]\d{6})(?=\d)", r"\1   ", text)
    statements: list[Statement] = []
    for page in _pages(text):
        try:
            statement = _statement(page)
        except (RuntimeError, ValueError, ArithmeticError) as error:
            field = str(error.args[-1]).partition("\n")[0]
            is_named = isinstance(error, RuntimeError) and field in text
            place = text.index(field if is_named else page.partition("\n")[0])
            problem = Text("a field of this MT940 statement is not valid. Export it again.")
            raise FileError(path, problem, text.count("\n", 0, place) + 1) from None
        if statements and not statement.account:
            statement.account = statements[-1].account
        if statement.payments or (statement.opening and (statement.closing or statements)):
            statements.append(statement)
    return statements


def _pages(text: str) -> Iterator[str]:
    """Yields each statement, without the envelope and without the remarks after its balance."""
    page: list[str] = []
    is_closed = False
    for field in re.split(r"(?m)^(?=:(?:\d\d[A-Z]?|NS):)", text.replace("{4::", "{4:\n:"))[1:]:
        tag = field[1:3]
        if page and (tag == "20" or (is_closed and tag in ("25", "60", "61"))):
            yield "".join(page)
            page = []
            is_closed = False
        # A statement's number is of no use here, and banks write it in ways that are refused.
        if not is_closed and tag != "28":
            page.append(re.split(r"(?m)^-(?:\}|\W*$)", field)[0])
        is_closed = is_closed or tag == "62"
    if page:
        yield "".join(page)


def _statement(page: str) -> Statement:
    line = mt940.tags.StatementGLS()  # It takes a reference of any length.
    parsed = mt940.models.Transactions(
        processors={
            f"pre_{line.slug}": [mt940.processors.date_fixup_pre_processor],
            f"post_{line.slug}": [_with_kind],
            "post_transaction_details": [],
        },
        tags={line.id: line},
        options=mt940.Options.all(),
    )
    parsed.parse(page)
    statement = Statement(parsed.data.get("account_identification", ""))
    currency = (parsed.currency or "").strip()
    statement.payments = [_payment(one.data, currency) for one in parsed]
    statement.opening = _balance(parsed.data, "opening_balance")
    statement.closing = _balance(parsed.data, "closing_balance")
    if statement.opening and not statement.closing:
        statement.doubts.append("A statement has no closing balance: rows may be missing.")
    return statement


def _with_kind(_transactions: Any, _tag: Any, _fields: Any, result: dict[str, Any]) -> Any:
    """The library writes the next payment over one that has no kind."""
    return result | {"id": result.get("id") or " "}


def _balance(data: dict[str, Any], name: str) -> Balance | None:
    found = data.get(f"final_{name}") or data.get(f"intermediate_{name}") or data.get(name)
    if not found:
        return None
    return Balance(_day(found.date), found.amount.amount, found.amount.currency.strip())


def _payment(data: dict[str, Any], currency: str) -> Payment:
    payee, text = _details(data.get("transaction_details") or "")
    reference = data.get("customer_reference") or ""
    # Some banks put the other party after the reference, where the library cannot tell them apart.
    beside = reference.partition("  ")[2]
    texts = (text, beside, data.get("extra_details"), data.get("non_swift_text"))
    return Payment(
        day=_day(data.get("entry_date") or data["date"]),
        amount=data["amount"].amount,
        currency=currency,
        payee=" ".join(payee.split()),
        text=" ".join(" ".join(filter(None, texts)).split()),
        kind=data["id"].strip(),
        id=(data.get("bank_reference") or reference.partition("  ")[0]).strip(),
    )


def _details(written: str) -> tuple[str, str]:
    """Returns the other party and the text of field 86, which is cut into lines at any letter."""
    joined = written.replace("\n", "")
    numbered = _NUMBERED_FIELDS.match(joined)
    if numbered:
        pieces = re.split(rf"{re.escape(numbered[1])}(\d\d)", joined)
        fields = list(zip(pieces[1::2], pieces[2::2], strict=True))
        payee = "".join(value for key, value in fields if key in ("32", "33"))
        title = "".join(value for key, value in fields if key == "00")
        purpose = "".join(value for key, value in fields if key[0] in "26")
        return payee, f"{title} {purpose}"
    name = _NAME.search(joined)
    payee = "".join(name.groups("")) if name else ""
    if joined.startswith("/"):
        return payee, joined
    # A line of the full 65 letters goes on in the next.
    return payee, re.sub(r"(?m)^(.{65})\n", r"\1", written)


def _day(day: date) -> date:
    return date(day.year, day.month, day.day)
