"""Tells which column of a bank's table is which: by a model's word, its name, or arithmetic."""

import re
from dataclasses import dataclass
from decimal import Decimal

from bot.documents import balances, cells, checks, signs
from bot.documents.banks import labels
from bot.documents.banks.hints import Hints
from bot.documents.base import Column, Table
from bot.documents.statements.base import Unclear
from workspaces.text import fold

_BOOKED = re.compile(r"book|post|zauctov|ksiegow|buchung|complet|boek")
_AMOUNT = re.compile(rf"{signs.AMOUNT_NAME.pattern}|^(net|value|sum|suma|hodnota)$")
_FOREIGN = re.compile(r"orig|foreign|fremd|local|puvodni|instructed|obc(ej|a)|unsigned")
_FEE = re.compile(r"\bfees?\b|poplat|prowizj|oplata|gebuhr|服务费|手续费")
# The first that fits a name wins.
_PAYEES = (
    r"payee|merchant|beneficiar|recipient|protistran|nazev protiuctu|prijemc[ei]$|obchodni"
    r"|kontrahent|odbiorc|nadawc|empfanger|beguenstigt|begunstigt|naam tegenpartij|handelaar"
    r"|counter.*name|partner n|交易对方|商户",
    r"^(name|naam|nazev|nazwa|counterparty|party|partner|who|shop)$",
    r"descri|detail|narrat|popis|opis|omschrijving|beschreibung|libelle|buchungstext",
)
_TEXT = re.compile(
    r"descri|detail|narrat|memo|note|messag|text|refer|purpose|popis|zprava|poznamk|opis|tytul"
    r"|zweck|omschrijving|mededeling|libelle|^vs$|variab|商品|备注|摘要"
)
_OTHER_ACCOUNT = re.compile(r"protiuc|counter|tegenrek|(rachun|kont).*(odbior|nadaw|kontrah)")
_OWN_ACCOUNT = re.compile(
    r"account( number| no\.?)?|cislo uctu|ucet|(numer|nr) rachunku|auftragskonto|iban/bban"
    r"|rekening(nummer)?"
)


@dataclass
class Roles:
    date: Column
    amounts: list[Decimal | None]
    """Each row has its amount, with money out negative if `has_sides`, and else as written."""
    sources: list[Column]
    """The amounts come from these."""
    has_sides: bool
    balance: Column | None
    fee: Column | None
    currency: Column | None
    account: Column | None
    status: Column | None
    payee: Column | None
    texts: list[Column]


def find(table: Table, hints: Hints) -> Roles:
    """Raises Unclear."""
    numbers = [one for one in table.columns if one.is_number]
    texts = [one for one in table.columns if one.is_text and any(one.values)]
    running = balances.find(table.columns)
    balance = _told(table, hints, "balance", next(iter(_named(numbers, labels.BALANCE)), None))
    if running and "balance" not in hints and (balance or running.balance.looks_like_money):
        balance = running.balance
    fee = _told(table, hints, "fee", next(iter(_named(numbers, _FEE)), None))
    others = [one for one in table.columns if one is not balance and one is not fee]
    amount, out, into = (_told(table, hints, key) for key in ("amount", "out", "in"))
    if not (amount or out or into):
        is_proved = running and running.balance is balance and not running.debit
        amount, out, into = _amount_columns(
            others, running.amount if running and is_proved else None
        )
    sources = [one for one in (amount, out, into) if one]
    for one in (*sources, balance, fee):
        if one and not one.is_number and any(one.values):
            raise Unclear(f'"{one.name}" holds no amounts.')
    amounts = _values(amount) if amount else _of_two_sides(out, into, table.size)
    if side := _told(table, hints, "side"):
        amounts = _by_side(amounts, side, hints.get("out_mark", ""))
    payee = _told(table, hints, "payee", _payee(texts))
    told = _told(table, hints, "text")
    worded = (
        [told] if told else _named(table.columns, _TEXT) + _named(table.columns, _OTHER_ACCOUNT)
    )
    return Roles(
        date=_date(table, hints),
        amounts=amounts,
        sources=sources,
        has_sides=bool(side or not amount),
        balance=balance,
        fee=fee if fee and any(fee.numbers()) else None,
        currency=_currency(table, hints, sources[0]),
        account=next((c for c in table.columns if _OWN_ACCOUNT.fullmatch(fold(c.name))), None),
        status=next((one for one in texts if checks.STATUS_NAME.search(one.name)), None),
        payee=payee,
        texts=[one for one in worded if one is not payee and not one.looks_like_money],
    )


def _told(table: Table, hints: Hints, key: str, found: Column | None = None) -> Column | None:
    if key not in hints:
        return found
    name = fold(hints[key])
    column = next((one for one in table.columns if fold(one.name) == name), None)
    if column is None and name not in ("", "none"):
        raise Unclear(f'It has no column "{hints[key]}".')
    return column


def _named(columns: list[Column], pattern: re.Pattern[str]) -> list[Column]:
    return [one for one in columns if not one.is_date and pattern.search(fold(one.name))]


def _date(table: Table, hints: Hints) -> Column:
    days = [one for one in table.columns if one.is_date]
    booked = [one for one in days if _BOOKED.search(fold(one.name))]
    column = _told(table, hints, "date", next(iter(booked + days), None))
    if not (column and column.is_date):
        raise Unclear("No column of dates was found.")
    return column


def _amount_columns(
    columns: list[Column], proved: Column | None
) -> tuple[Column | None, Column | None, Column | None]:
    """Returns the column of amounts, or else those of money out and money in."""
    usable = [one for one in columns if one.is_number or not any(one.values)]
    outs = _named(usable, labels.OUT)
    ins = [one for one in _named(usable, labels.IN) if one not in outs]
    if len(outs) == len(ins) == 1 and not (proved and proved not in outs + ins):
        return None, outs[0], ins[0]
    if proved:
        return proved, None, None
    numbers = [one for one in columns if one.is_number and not _FOREIGN.search(fold(one.name))]
    money = [one for one in numbers if one.looks_like_money]
    named = _named(numbers, _AMOUNT)
    candidates = named or money or numbers
    if not candidates or any(one.numbers() != candidates[0].numbers() for one in candidates):
        raise Unclear("It is unclear which column has the amounts.")
    amount = candidates[0]
    if "" in amount.values and any(balances.are_two_sides(amount, one) for one in numbers):
        raise Unclear("It is unclear which column is money out, and which is money in.")
    return (None, amount, None) if amount in outs else (amount, None, None)


def _values(column: Column) -> list[Decimal | None]:
    return [Decimal(value) if value else None for value in column.values]


def _of_two_sides(out: Column | None, into: Column | None, size: int) -> list[Decimal | None]:
    """Money out may be written with a minus or without. A few of the other sign are reversals."""
    spent = out.numbers() if out else [Decimal()] * size
    got = into.numbers() if into else [Decimal()] * size
    sign = 1 if sum(one < 0 for one in spent) > sum(one > 0 for one in spent) else -1
    return [plus + sign * minus for plus, minus in zip(got, spent, strict=True)]


def _by_side(amounts: list[Decimal | None], side: Column, mark: str) -> list[Decimal | None]:
    if not mark:
        raise Unclear("`side` needs out_mark.")
    return [
        amount and (-abs(amount) if fold(value) == fold(mark) else abs(amount))
        for amount, value in zip(amounts, side.values, strict=True)
    ]


def _payee(texts: list[Column]) -> Column | None:
    worded = [one for one in texts if _letters(one)]
    for pattern in _PAYEES:
        if named := _named(worded, re.compile(pattern)):
            return max(named, key=_letters)
    return max(worded, key=_letters, default=None)


def _letters(column: Column) -> int:
    return len(re.findall(r"[^\W\d]{3}|[^\W\0-\u2e7f]", " ".join(set(column.values[:300]))))


def _currency(table: Table, hints: Hints, amount: Column) -> Column | None:
    """Of several such columns, the amount's own is the nearest after it."""
    if hints.get("currency"):
        is_code = cells.currency_code(hints["currency"]) and hints["currency"] not in table.names
        return None if is_code else _told(table, hints, "currency")
    place = table.columns.index(amount)
    found = []
    for at, one in enumerate(table.columns):
        values = set(one.values) - {""} if one.is_text else set()
        is_named = checks.CURRENCY_NAME.search(one.name) or all(map(cells.is_currency, values))
        is_foreign = _FOREIGN.search(fold(one.name)) and not _FOREIGN.search(fold(amount.name))
        if values and is_named and not is_foreign and any(map(cells.currency_code, values)):
            found.append((at != place + 1, len(values), abs(at - place), at))
    return table.columns[min(found)[3]] if found else None
