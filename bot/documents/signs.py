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


def give(columns: list[Column], running: RunningBalance | None) -> list[str]:
    """Changes the columns in place, and returns notes on what it did or doubts."""
    notes = _by_marks(columns, running)
    if not notes and running:
        return _by_balance(columns, running)
    return notes or _doubt(columns)


def _by_marks(columns: list[Column], running: RunningBalance | None) -> list[str]:
    notes = []
    done: list[Column] = []
    for marker in _markers(columns):
        amount = _amount_beside(marker, columns, running, done)
        sides = _sides(marker, amount, any(one.is_date for one in columns)) if amount else {}
        if not (amount and sides) or _has_signs(amount, marker, sides):
            continue
        unchanged = (one for one in columns if one.is_number and one not in done)
        if any(_agrees(one, marker, sides) for one in unchanged):
            continue
        twins = [one for one in columns if one.is_number and _are_alike(one, amount)]
        for column in twins:
            notes.append(_sign(columns, column, list(map(sides.get, marker.values)), marker.name))
        out = ", ".join(mark or "no mark" for mark, side in sides.items() if side < 0)
        notes[-1] += f" Negative: {out}."
        done += twins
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
    if not (is_dated or amount.looks_like_money):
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
        return _doubt(columns)
    # The oldest row has no balance before it. A column that goes with the signs tells its side.
    for marker in _markers(columns):
        pairs = {(mark, side) for mark, side in zip(marker.values, sides, strict=True) if side}
        known = dict(pairs)
        if len(known) == len(pairs):
            sides = [
                side or known.get(mark) for side, mark in zip(sides, marker.values, strict=True)
            ]
    return [_sign(columns, amount, sides, running.balance.name)]


def _sign(columns: list[Column], amount: Column, sides: list[int | None], source: str) -> str:
    """An amount of an unknown side becomes NULL, since either sign could make a sum wrong."""
    written = amount.values
    amount.values = [_signed(value, side) for value, side in zip(written, sides, strict=True)]
    note = f'"{amount.name}" takes its sign from "{source}": money out is negative.'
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


def _doubt(columns: list[Column]) -> list[str]:
    """Names a column that may hold the signs in words that are not known here."""
    numbers = [column for column in columns if column.is_number]
    amounts = [column for column in numbers if column.looks_like_money] or numbers
    if not amounts or any(value.startswith("-") for one in amounts for value in one.values):
        return []
    if any(balances.are_two_sides(amounts[0], other) for other in amounts[1:]):
        return []
    if not any(column.is_date for column in columns):
        return []
    for marker in _markers(columns):
        marks = sorted(set(marker.values))
        is_currency = any(map(cells.is_currency, marks))
        is_short = all(len(mark) <= 2 for mark in marks)
        are_words = all(0 < len(mark) < 16 and " " not in mark for mark in marks)
        repeats = amounts[0].looks_like_money and are_words and len(marks) < len(marker.values)
        if len(marks) in (2, 3) and (is_short or repeats) and not is_currency:
            listed = ", ".join(mark[:20] or "empty" for mark in marks)
            return [
                f'"{amounts[0].name}" has no signs, and all of it is taken as positive. If '
                f'"{marker.name}" ({listed}) tells money in from money out, group by it.'
            ]
    return []
