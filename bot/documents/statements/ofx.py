"""OFX. Version 1 leaves its tags open, and banks bend both versions, so this picks tags out."""

import html
import re
from dataclasses import replace
from decimal import Decimal

from bot.documents.statements.base import Balance, Payment, Statement, iso_day

_TAG = re.compile(r"<([\w.]+)>\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]*))", re.DOTALL)
_OUTGOING = ("DEBIT", "CHECK", "PAYMENT", "FEE", "SRVCHG", "DIRECTDEBIT", "POS")


def read(text: str) -> list[Statement]:
    parts = re.split(r"(?i)<(?:CC|INV)?STMTRS>", text)
    if not re.search(r"(?i)<STMTTRN>", parts[0]):
        parts.pop(0)
    statements = list(map(_statement, parts))
    if statements and not re.search("(?i)</OFX>", text):
        statements[-1].doubts.append("The file is cut off: rows may be missing.")
    return statements


def error_in(text: str) -> str:
    """Returns the bank's message, if it has sent an error."""
    failure = re.search(r"(?is)<SEVERITY>\s*ERROR.*", text)
    return _tags(failure[0]).get("MESSAGE", "")[:200] if failure else ""


def _statement(text: str) -> Statement:
    head, *entries = re.split(r"(?i)<STMTTRN>", text)
    about = _tags(head)
    currency = about.get("CURDEF", "")
    statement = Statement(about.get("ACCTID", ""))
    statement.first = iso_day(about.get("DTSTART", "")[:8])
    statement.last = iso_day(about.get("DTEND", "")[:8])
    for entry in entries:
        own = re.split(r"(?i)</STMTTRN>|</BANKTRANLIST>", entry)[0]
        statement.payments.append(_payment(_tags(own), currency))
    _give_signs(statement)
    ledger = re.search(r"(?is)<LEDGERBAL>(.*?)(?:</LEDGERBAL>|<AVAILBAL>|\Z)", text)
    balance = _tags(ledger[1]) if ledger else {}
    amount = _amount(balance.get("BALAMT", ""))
    if amount is not None:
        statement.closing = Balance(iso_day(balance.get("DTASOF", "")[:8]), amount, currency)
    if re.search(r"(?i)<INV(BUY|SELL|TRAN|POS)>", text):
        statement.doubts.append("Its securities and their trades are left out.")
    if re.search(r"(?i)<STMTTRNP>", text):
        statement.doubts.append("Its pending payments are left out.")
    return statement


def _payment(tags: dict[str, str], currency: str) -> Payment:
    # Under ORIGCURRENCY, the amount is converted already.
    if "CURRENCY" in tags:
        currency = tags.get("CURSYM") or currency
    return Payment(
        day=iso_day(tags.get("DTPOSTED", "")[:8]),
        amount=_amount(tags.get("TRNAMT", "")),
        currency=currency,
        payee=tags.get("NAME", ""),
        text=tags.get("MEMO", ""),
        kind=tags.get("TRNTYPE", "").upper(),
        id=tags.get("FITID", ""),
    )


def _give_signs(statement: Statement) -> None:
    """Some banks write no sign, against the standard, and tell a debit only by its type."""
    payments = statement.payments
    if any(payment.amount and payment.amount < 0 for payment in payments):
        return
    if not any(payment.kind == "DEBIT" and payment.amount for payment in payments):
        return
    for at, payment in enumerate(payments):
        if payment.amount and payment.kind in _OUTGOING:
            payments[at] = replace(payment, amount=-payment.amount)
    statement.doubts.append("No amount has a sign, so the types of a debit are taken as negative.")


def _tags(text: str) -> dict[str, str]:
    """Of a tag that stands twice, the first counts."""
    found = reversed(_TAG.findall(text))
    return {tag.upper(): (raw or html.unescape(value)).strip() for tag, raw, value in found}


def _amount(text: str) -> Decimal | None:
    plain = re.sub(r"[\s$€£]", "", text)
    if "." in plain and "," in plain:
        plain = plain.replace(min(".,", key=plain.index), "")
    if re.fullmatch(r"[-+]?(\d*[.,]?\d+|\d+[.,])", plain):
        return Decimal(plain.replace(",", "."))
    return None
