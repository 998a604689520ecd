"""Gives amounts their signs, where the balance or another column tells money in from money out."""

import re
from decimal import Decimal

from bot.documents import balances, cells, totals
from bot.documents.balances import RunningBalance
from bot.documents.base import Column
from workspaces.text import fold

# Which side a mark means is a convention, which no arithmetic shows where there is no balance.
_MARKS = (
    ("s", "h"),
    ("d", "c|k"),
    ("a|af", "b|bij"),
    ("md", "d|dal"),
    ("wn|winien", "ma"),
    ("-|−", "[+]"),
    (
        "dr|db|dbit|debit[oe]?|debet|soll|belastung|addebito|cargo|obciazeni[ae]|дебет|借|借方",
        "cr|crdt|credit[oe]?|kredi?y?t|haben|gutschrift|accredito|abono|uznani[ae]|кредит|贷|贷方",
    ),
    (
        "expenses?|outflow|withdrawal|paid out|money out|ausgaben?|ausgang|vydaje?|odchozi"
        "|wydat(ek|ki)|rozchod|depense|gasto|uscita|расход|списание|支出|出金|출금",
        "income|inflow|deposit|paid in|money in|einnahmen?|eingang|prijem|prichozi"
        "|wplyw|przychod|recette|ingreso|entrata|доход|приход|пополнение|收入|収入|入金|입금",
    ),
)
# Calls and parcels go in and out too, so these count only beside money.
_LOOSE_MARKS = (("o|out|outgoing", "i|in|incoming"),)
_MOST_MARKS = 6
# A single letter may as well be a flat, a shift or a person, so its column's name has to fit.
_SIDE_NAME = re.compile(
    r"^(column\d+|..?|..? ?[/_-] ?..?.?)$|side|sign|direction|typ|art\b|code|ind|mark|flag"
    r"|deb|cred|kred|soll|kennz|sens|smer|strana|stron|kierun|rodzaj|druh|af ?.? ?bij"
)
_CARD_NAME = re.compile(r"(?i)^(card|card type|(payment )?(method|mode)|paid (with|by)|karta)$")
AMOUNT_NAME = re.compile(
    r"amount|castka|objem|kwota|betrag|umsatz|bedrag|montant|import[eo]|osszeg|сумма|金额|金額|금액"
)


def give(columns: list[Column], running: RunningBalance | None) -> list[str]:
    """Changes the columns in place, and returns notes on what it did or doubts."""
    notes = _by_marks(columns, running)
    if not notes and running:
        return _by_balance(columns, running)
    return notes or _doubt(columns, running)


def _by_marks(columns: list[Column], running: RunningBalance | None) -> list[str]:
    notes = []
    done: list[Column] = []
    for marker in _markers(columns):
        amount = _amount_beside(marker, columns, running, done)
        sides = _sides(marker, amount, any(one.is_date for one in columns)) if amount else {}
        if not (amount and sides):
            continue
        if _has_signs(amount, marker, sides):
            notes += _against_marks(amount, marker, sides)
            continue
        unchanged = (one for one in columns if one.is_number and one not in done)
        if any(_agrees(one, marker, sides) for one in unchanged):
            continue
        twins = [one for one in columns if one.is_number and _are_alike(one, amount)]
        width = len(columns)
        for column in twins:
            source = f'"{marker.name}": money out is negative'
            notes.append(_sign(columns, column, list(map(sides.get, marker.values)), source))
        out = ", ".join(mark or "no mark" for mark, side in sides.items() if side < 0)
        notes[-1] += f" Negative: {out}."
        done += twins + columns[width:]
    return notes


def _markers(columns: list[Column]) -> list[Column]:
    texts = (column for column in columns if column.is_text)
    return [one for one in texts if any(one.values) and len(set(one.values)) <= _MOST_MARKS]


def _amount_beside(
    marker: Column, columns: list[Column], running: RunningBalance | None, done: list[Column]
) -> Column | None:
    """Finds the nearest column of amounts. A balance has a mark only right after it."""
    place = columns.index(marker)
    candidates = []
    for at, column in enumerate(columns):
        if not column.is_number or column in done:
            continue
        is_balance = totals.names_a_balance([column.name])
        if running:
            is_balance = column is running.balance
        is_filled = column.values.count("") * 2 < len(column.values)
        if is_filled and (not is_balance or (done and at == place - 1)):
            is_amount = running is not None and column is running.amount
            rank = (not is_amount, not column.looks_like_money, column.kind == "BIGINT")
            candidates.append((rank, abs(at - place), at))
    return columns[min(candidates)[2]] if candidates else None


def _sides(marker: Column, amount: Column, is_dated: bool) -> dict[str, int]:
    """Returns -1 or 1 for each of the column's values that names a side, if most rows have one."""
    if not (is_dated or amount.looks_like_money) or _CARD_NAME.match(marker.name):
        return {}
    marks = set(marker.values)
    for out, into in _MARKS + (_LOOSE_MARKS if amount.looks_like_money else ()):
        sides = {mark: -1 for mark in marks if _is_mark(out, mark)}
        sides |= {mark: 1 for mark in marks if _is_mark(into, mark)}
        # A card's statement marks only its credits.
        if marks - set(sides) == {""} and {fold(mark) for mark in sides} <= {"cr", "+"}:
            sides = sides | {"": -1} if sides else {}
        elif marks - set(sides) == {""} and {fold(mark) for mark in sides} <= {"dr", "-"}:
            sides = sides | {"": 1} if sides else {}
        is_clear = len(set(sides.values())) == 2 or all(len(mark.encode()) > 2 for mark in sides)
        are_letters = all(len(mark) == 1 and mark.isascii() and mark.isalpha() for mark in sides)
        if are_letters and not _SIDE_NAME.search(fold(marker.name)):
            continue
        known = sum(map(marker.values.count, sides))
        if -1 in sides.values() and is_clear and known * 2 >= len(marker.values):
            return sides
    return {}


def _is_mark(forms: str, mark: str) -> bool:
    """A mark may be given in two languages at once."""
    text = fold(mark).rstrip(".")
    either = [text, *text.split()] if not text.isascii() else [text]
    return any(re.fullmatch(fold(forms), one) for one in either)


def _has_signs(amount: Column, marker: Column, sides: dict[str, int]) -> bool:
    """A few negative amounts are reversals. If most of one side are, the signs are there."""
    pairs = list(zip(amount.values, marker.values, strict=True))
    for side in (-1, 1):
        own = [value for value, mark in pairs if value and sides.get(mark) == side]
        if own and sum(value.startswith("-") for value in own) * 2 >= len(own):
            return True
    return False


def _against_marks(amount: Column, marker: Column, sides: dict[str, int]) -> list[str]:
    """Names amounts that keep their signs, though rows of one side have both."""
    pairs = zip(amount.values, map(sides.get, marker.values), strict=True)
    found = {(value.startswith("-"), side) for value, side in pairs if value.strip("0.") and side}
    if len(found) == len({side for _, side in found}):
        return []
    return [
        f'"{amount.name}" keeps its signs as written, but they do not always agree with '
        f'"{marker.name}". Group by it.'
    ]


def _agrees(column: Column, marker: Column, sides: dict[str, int]) -> bool:
    """Says whether this is the amount that the marks describe, with its signs in place."""
    pairs = zip(column.values, map(sides.get, marker.values), strict=True)
    found = {(value.startswith("-"), side) for value, side in pairs if value and side}
    return found == {(True, -1), (False, 1)}


def _are_alike(one: Column, other: Column) -> bool:
    same = sum(a == b for a, b in zip(one.values, other.values, strict=True))
    return same * 2 > len(one.values)


def _by_balance(columns: list[Column], running: RunningBalance) -> list[str]:
    amount = running.amount
    if running.debit or any(value.startswith("-") for value in amount.values):
        return []
    sides: list[int | None] = [None] * len(amount.values)
    for at, change, _ in running.steps():
        if change and abs(change) == Decimal(amount.values[at] or 0):
            sides[at] = 1 if change > 0 else -1
    if not {-1, 1} <= set(sides):
        return _doubt(columns, running)
    # The oldest row has no balance before it. A column that goes with the signs tells its side.
    for marker in _markers(columns):
        pairs = {(mark, side) for mark, side in zip(marker.values, sides, strict=True) if side}
        known = dict(pairs)
        if len(known) == len(pairs):
            sides = [
                side or known.get(mark) for side, mark in zip(sides, marker.values, strict=True)
            ]
    source = (
        f'"{running.balance.name}": what lowers it is negative. That is money out, unless the '
        "balance is a debt, as on a card"
    )
    return [_sign(columns, amount, sides, source)]


def _sign(columns: list[Column], amount: Column, sides: list[int | None], source: str) -> str:
    """An amount of an unknown side becomes NULL, since either sign could make a sum wrong."""
    written = amount.values
    amount.values = [_signed(value, side) for value, side in zip(written, sides, strict=True)]
    note = f'"{amount.name}" takes its sign from {source}.'
    unknown = amount.values.count("") - written.count("")
    if unknown:
        name = f"{amount.name} unsigned"
        columns.append(Column(name, amount.kind, written, amount.unit))
        note += f' It is NULL where that shows no side ({unknown}), and "{name}" has every row.'
    return note


def _signed(value: str, side: int | None) -> str:
    if not value.strip("-0.") or side == 1:
        return value
    if side is None:
        return ""
    return value[1:] if value.startswith("-") else f"-{value}"


def _doubt(columns: list[Column], running: RunningBalance | None) -> list[str]:
    """Says that a statement's amounts are all positive, and names a column that may tell why."""
    numbers = [column for column in columns if column.is_number]
    numbers = [column for column in numbers if not totals.names_a_balance([column.name])]
    money = [one for one in numbers if AMOUNT_NAME.search(fold(one.name))]
    money += [one for one in numbers if one.looks_like_money]
    if running and running.amount in money:
        money = [running.amount]
    amounts = money or numbers
    has_signs = any(
        value.startswith("-") for one in (*amounts, *numbers[:1]) for value in one.values
    )
    if not amounts or has_signs:
        return []
    if any(balances.are_two_sides(amounts[0], other) for other in numbers):
        return []
    if not any(column.is_date for column in columns):
        return []
    said = f'"{amounts[0].name}" has no signs, and all of it is taken as positive.'
    for marker in _markers(columns):
        marks = sorted(set(marker.values))
        is_currency = any(map(cells.is_currency, marks))
        is_short = all(len(mark) <= 2 for mark in marks) and len(marks) < len(marker.values)
        are_words = all(0 < len(mark) < 16 and " " not in mark for mark in marks)
        repeats = bool(money) and are_words and len(marks) < len(marker.values)
        if len(marks) in (2, 3) and (is_short or repeats) and not is_currency:
            listed = ", ".join(mark[:20] or "empty" for mark in marks)
            hint = f'If "{marker.name}" ({listed}) tells money in from money out, group by it.'
            return [f"{said} {hint}"]
    names_its_side = any(_is_mark(forms, amounts[0].name) for pair in _MARKS for forms in pair)
    if not money or names_its_side or len(amounts[0].values) < 2:
        return []
    return [f"{said} If it has both money in and money out, a sum adds them up. Tell the person."]
