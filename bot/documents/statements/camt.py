"""ISO 20022's reports, statements and notifications: camt.052, .053 and .054."""

from dataclasses import replace
from decimal import Decimal

from bot.documents.markup import Element, parse
from bot.documents.statements.base import Balance, Payment, Statement, iso_day

_PART_AMOUNTS = ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/CntrValAmt/Amt", "AmtDtls/InstdAmt/Amt")


def read(data: bytes) -> list[Statement]:
    root = parse(data.lstrip())
    holders = (one.getparent() for one in root.iter("{*}Ntry", "{*}Bal", "{*}Acct"))
    own = (one for one in dict.fromkeys(holders) if not list(one.iterancestors("{*}Ntry")))
    return list(map(_statement, own))


def _statement(element: Element) -> Statement:
    account = _text(element, "Acct/Id/IBAN", "Acct/Id/Othr/Id", "Acct/Id")
    statement = Statement(account)
    statement.opening = _balance(element, "OPBD", "PRCD")
    statement.closing = _balance(element, "CLBD")
    statement.first = iso_day(_text(element, "FrToDt/FrDtTm")[:10])
    statement.last = iso_day(_text(element, "FrToDt/ToDtTm")[:10])
    for entry in element.iterfind("{*}Ntry"):
        _add_entry(statement, entry)
    return statement


def _balance(statement: Element, *codes: str) -> Balance | None:
    for code in codes:
        for balance in statement.iterfind("{*}Bal"):
            if _text(balance, "Cd") == code:
                amount = balance.find("{*}Amt")
                value = Decimal(amount.text) * _sign(balance)
                return Balance(iso_day(_text(balance, "Dt/*")[:10]), value, amount.get("Ccy", ""))
    return None


def _add_entry(statement: Statement, entry: Element) -> None:
    amount = entry.find("{*}Amt")
    sign = _sign(entry)
    total = Decimal(amount.text) * sign
    is_reversal = _text(entry, "RvslInd") in ("true", "1")
    whole = Payment(
        day=iso_day(_text(entry, "BookgDt", "ValDt")[:10]),
        amount=total,
        currency=amount.get("Ccy", ""),
        payee=_payee(entry, sign, is_reversal),
        text=_purpose(entry),
        kind=_text(entry, "BkTxCd/Domn/Fmly/SubFmlyCd", "BkTxCd/Prtry/Cd"),
        id=_text(entry, "NtryRef", "AcctSvcrRef"),
        is_booked=_text(entry, "Sts") in ("", "BOOK"),
    )
    parts = entry.findall("{*}NtryDtls/{*}TxDtls")
    if len(parts) < 2:
        statement.payments.append(whole)
        return
    batch = f"The batch of {total} on {whole.day}"
    payments = []
    for number, part in enumerate(parts, start=1):
        value = _part_amount(part, whole.currency)
        if value is None:
            # Under one of its names, the whole batch would count as paid to that party.
            text = f"A batch of {len(parts)} payments"
            statement.payments.append(replace(whole, payee="", text=text))
            statement.doubts.append(
                f"{batch} does not give each payment's amount, so it is one row with no name. "
                f"Its parties: {whole.payee[:200] or 'not named'}."
            )
            return
        own_sign = sign if part.find("{*}CdtDbtInd") is None else _sign(part)
        payment = replace(
            whole,
            amount=value * own_sign,
            payee=_payee(part, own_sign, is_reversal),
            text=_purpose(part) or _text(entry, "AddtlNtryInf"),
            id=_text(part, "AcctSvcrRef") or f"{whole.id}/{number}",
        )
        payments.append(payment)
    rest = total - sum(payment.amount or 0 for payment in payments)
    if rest:
        payments.append(replace(whole, amount=rest, payee="", text="The rest of a batch"))
        statement.doubts.append(f"{batch} differs from its payments by {rest}, which is a row.")
    statement.payments += payments


def _part_amount(part: Element, currency: str) -> Decimal | None:
    """Returns what one payment of a batch comes to in the account's currency."""
    for path in _PART_AMOUNTS:
        amount = part.find(_in_any_namespace(path))
        if amount is not None and amount.get("Ccy", currency) == currency:
            return Decimal(amount.text)
    return None


def _sign(element: Element) -> int:
    """Raises KeyError if the element names no side, since a guess could turn a sum around."""
    return {"DBIT": -1, "CRDT": 1}[element.findtext("{*}CdtDbtInd", "").strip().upper()]


def _payee(element: Element, sign: int, is_reversal: bool) -> str:
    """A reversal names the parties as the payment did that it undoes."""
    party = "Cdtr" if (sign < 0) != is_reversal else "Dbtr"
    names = (f"{party}/Nm", f"{party}/Pty/Nm", f"Ultmt{party}/Nm", f"Ultmt{party}/Pty/Nm")
    return _text(element, *names)


def _purpose(element: Element) -> str:
    text = _text(element, "Ustrd", "AddtlTxInf", "AddtlNtryInf")
    reference = _text(element, "CdtrRefInf/Ref")
    return text if reference in text else f"{text} {reference}".strip()


def _text(element: Element, *paths: str) -> str:
    """Returns the texts at the first of the paths that has any, at any depth."""
    for path in paths:
        found = element.iterfind(".//" + _in_any_namespace(path))
        texts = dict.fromkeys(" ".join("".join(one.itertext()).split()) for one in found)
        if texts:
            return "; ".join(texts)
    return ""


def _in_any_namespace(path: str) -> str:
    return "/".join(f"{{*}}{tag}" for tag in path.split("/"))
