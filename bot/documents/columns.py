"""A table's columns as numbers, dates or text. A column is read one way, and a doubt is said."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import filterfalse, islice

from bot.documents import cells
from bot.documents.base import Column
from bot.documents.cells import Cell
from bot.documents.layout import Layout
from bot.documents.query import Choices

_SHARE = 0.6
_SAMPLE = 200
_CODE_NAME = re.compile(r"(?i)sort code|account (number|no\.?)|iban|phone")
_MOST_PLACEHOLDERS = 2
# A bare count with letters before it, or right after it, is a code: A12, or 12B.
_WITH_UNIT = re.compile(
    r"[-+−]?\d[\d.,\s]*\s([^\d\s]{1,6})|[-+−]?\d[\d.,]*[.,]\d+([^\d\s]{1,6})"
    r"|[-+−]?\d+(kg|km|g|ml|m|kcal|bpm|min|°[CF]?)"
    r"|-?([^\d\s-]{1,6} ?)-?\d[\d.,]*[.,]\d{2,3}"
)
_SHORT_DAY = re.compile(r"\d\d-\d\d-\d\d")
_AS_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_ZERO_FIRST = re.compile(rb"\n[^\d\n.,]*0(?:[\d ']|[.,]\d{3}(?!\d))")


@dataclass
class _Read:
    name: str
    raw: list[Cell]
    is_date: bool = False
    readings: Mapping[Cell, Mapping[str, object]] = field(default_factory=dict)
    units: Mapping[Cell, str] = field(default_factory=dict)
    done: Column | None = None
    sides: Mapping[Cell, str] = field(default_factory=dict)
    keeps_words: bool = False
    """What cannot be read in it may matter, and is kept in a column of its own."""
    note: str = ""

    def evidence(self) -> Counter[str]:
        """Counts, for each way of reading, the values that can be read in no other."""
        return Counter(next(iter(one)) for one in self.readings.values() if len(one) == 1)


def typed(layout: Layout, choices: Choices) -> tuple[list[Column], list[str]]:
    """Returns the typed columns, and notes on all that is doubtful."""
    raw = list(map(list, zip(*(row for _, row in layout.rows), strict=True))) or [
        [] for _ in layout.header
    ]
    names = set[str]()
    notes: list[str] = []
    found = []
    for at, (title, values) in enumerate(zip(layout.header, raw, strict=True)):
        if title or values.count("") < len(values):
            name = title or f"column{at + 1}"
            if name.lower() in names:
                name += f" {at + 1}"
            names.add(name.lower())
            if name in layout.texts or _CODE_NAME.fullmatch(name):
                found.append(_Read(name, values))
            else:
                found.append(_read(name, values, choices, at in layout.days))
            if not title and any(layout.header[:at]) and not any(layout.header[at:]):
                row = next(n for n, cells_ in layout.rows if cells_[at] != "")
                notes.append(
                    f"Row {row} has more cells than the header, so its columns may be shifted."
                )
    columns = []
    for one in found:
        if one.done or not one.readings:
            columns.append(one.done or Column(one.name, "VARCHAR", list(map(str, one.raw))))
            continue
        others = (other for other in found if other.is_date == one.is_date)
        way = _way(one, others, choices, notes)
        is_guessed = any(note.startswith(f'Ambiguous: "{one.name}"') for note in notes)
        converted = _converted(one, way, [number for number, _ in layout.rows], notes)
        converted[0].is_guessed = is_guessed
        converted[0].way = way if len(one.evidence()) == 1 else ""
        columns += converted
    return columns, notes


def _read(name: str, raw: list[Cell], choices: Choices, is_day: bool) -> _Read:
    """`is_day` says that the column is known to hold dates, in whatever form."""
    has_numbers = len(raw) > _SAMPLE and not is_day and any(map(cells.number, raw[:_SAMPLE]))
    done = _in_one_pass(name, raw, choices.mark) if has_numbers else None
    if done:
        return done
    filled = [cell for cell in dict.fromkeys(raw) if not cells.is_blank(cell)]
    sample = [cell for cell in raw[:: len(raw) // _SAMPLE + 1] if not cells.is_blank(cell)]
    if len(sample) <= 20 and len(raw) >= _SAMPLE:
        sample = filled[:_SAMPLE]
    moment = cells.named_moment if is_day else cells.moment
    if _are_mostly(moment, sample) or _have_placeholder(moment, filled):
        read = _Read(name, raw, True, {cell: moment(cell) for cell in filled})
        read.keeps_words = not _are_mostly(moment, sample)
        if not (cells.DATE_NAME.search(name) or any(map(cells.moment, filled))):
            example = next(filter(moment, filled))
            read.note = f'"{name}" is taken as dates, since it holds such digits as {example}.'
        return read
    unit = _shared_unit(filled)

    def number(cell: Cell) -> cells.Number | None:
        return cells.number(str(cell).replace(unit, "").strip() if unit else cell)

    if not (_are_mostly(number, sample) or _have_placeholder(number, filled)):
        return _Read(name, raw)
    numbers = {cell: number(cell) for cell in filled}
    odd = [str(cell) for cell, one in numbers.items() if one is None]
    if any(map(str.isdigit, odd)):
        return _Read(name, raw)
    return _Read(
        name,
        raw,
        readings={cell: one.readings if one else {} for cell, one in numbers.items()},
        units={
            cell: unit or one.currency
            for cell, one in numbers.items()
            if one and (unit or one.currency)
        },
        sides={cell: one.side for cell, one in numbers.items() if one and one.side},
        keeps_words=not _are_mostly(number, sample) or bool(re.search(r"\d", "".join(odd))),
    )


def _are_mostly(read: Callable[[Cell], object], sample: list[Cell]) -> bool:
    share = _SHARE if len(sample) > 2 else 0.5
    return sum(bool(read(cell)) for cell in sample) >= max(len(sample) * share, 1)


def _have_placeholder(read: Callable[[Cell], object], distinct: list[Cell]) -> bool:
    """Says whether all can be read but a word or two, however often those stand."""
    words = list(islice(filterfalse(read, distinct), _MOST_PLACEHOLDERS + 1))
    has_digits = any(re.search(r"\d", str(word)) for word in words)
    values = len(distinct) - len(words)
    return len(words) <= _MOST_PLACEHOLDERS and not has_digits and values > len(words)


def _shared_unit(distinct: list[Cell]) -> str:
    """Finds a unit such as `kg` that is no known currency, and that stands by every number."""
    units = set()
    for cell in distinct:
        if not re.search(r"\d", str(cell)):
            continue
        found = _WITH_UNIT.fullmatch(str(cell))
        if not found or cells.number(cell):
            return ""
        units.add(found[found.lastindex or 0].strip())
        if len(units) > 1:
            return ""
    return "".join(units)


def _in_one_pass(name: str, raw: list[Cell], chosen: str) -> _Read | None:
    """Converts a column of numbers that holds no doubt by reading only its few shapes.

    This makes a long statement load about four times as fast. It returns None for any other column.
    """
    texts = list(map(str, raw))
    whole = "\n".join(texts).replace("−", "-").encode(errors="replace")
    shapes = {*whole.translate(_AS_ONES).decode().split("\n")} - {""}
    if (
        len(shapes) > 200
        or b"E" in whole.replace(b"EUR", b"")
        or whole.count(b"\n") >= len(raw)
        or _ZERO_FIRST.search(b"\n" + whole)
    ):
        return None
    read = {shape: one for shape in shapes if (one := cells.number(shape))}
    marks = {".", ","}.intersection(*(one.readings for one in read.values()))
    units = {one.currency for one in read.values()} - {""}
    if (
        not read
        or len(read) < len(shapes)
        or len(units) > 1
        or not marks
        or chosen not in ("", *marks)
    ):
        return None
    sides = {one.side for one in read.values()}
    if sides - {"", "+"} or (sides == {"", "+"} and b"-" not in whole):
        return None
    is_typed = not any(isinstance(cell, str) and cell for cell in raw)
    if (
        len(marks) > 1
        and any(len({*one.readings.values()}) > 1 for one in read.values())
        and not is_typed
    ):
        return None
    mark = "." if "." in marks else ","
    table = bytes.maketrans(b",", b".")
    others = bytes({*range(256)} - {*f"0123456789-\n{mark}".encode()})
    if any(
        s.encode().translate(table, others).decode() != one.readings[mark]
        for s, one in read.items()
    ):
        return None
    kind = _number_kind(one.readings[mark] for one in read.values())
    column = Column(name, kind, whole.translate(table, others).decode().split("\n"), "".join(units))
    if is_typed:
        return _Read(name, raw, done=column)
    return _Read(name, raw, readings={s: one.readings for s, one in read.items()}, done=column)


def _number_kind(values: Iterable[str]) -> str:
    scale = min(max(len(text.partition(".")[2]) for text in values), 10)
    return f"DECIMAL(28,{scale})" if scale else "BIGINT"


def _way(one: _Read, others: Iterable[_Read], choices: Choices, notes: list[str]) -> str:
    """Goes by the caller's choice, then the column's values, then the others', or guesses."""
    own = one.evidence()
    beside = sum((other.evidence() for other in others), Counter())
    doubtful = [cell for cell, ways in one.readings.items() if len(set(ways.values())) > 1]
    chosen = choices.first if one.is_date else choices.mark
    shown = own or beside
    if chosen or not doubtful or len(shown) == 1:
        return chosen or next(iter(shown), "day" if one.is_date else ".")
    example = str(doubtful[0])
    if one.is_date:
        way = shown.most_common(1)[0][0] if shown else choices.usual_first
        other = f"dates={'month' if way == 'day' else 'day'}_first"
    else:
        # Money has no three decimals, so the sign is more likely between thousands.
        guess = "." if "," in example else ","
        way = shown.most_common(1)[0][0] if shown else guess
        other = f"decimal_mark={'comma' if way == '.' else 'point'}"
    notes.append(
        f'Ambiguous: "{one.name}" can be read two ways. {example} is taken as '
        f"{one.readings[doubtful[0]][way]}. Tell the person; {other} reads it the other way."
    )
    return way


def _converted(one: _Read, way: str, numbers: list[int], notes: list[str]) -> list[Column]:
    read = {
        cell: ways.get(way) or next(iter(ways.values()), "") for cell, ways in one.readings.items()
    }
    if one.note:
        notes.append(one.note)
    unread = {}
    if "" in read.values():
        odd = [(n, cell) for n, cell in zip(numbers, one.raw, strict=True) if read.get(cell) == ""]
        unread = {number: str(cell) for number, cell in odd}
        named = ", ".join(f'row {number} "{str(cell)[:40]}"' for number, cell in odd[:5])
        what = "date" if one.is_date else "number"
        notes.append(f'"{one.name}" is NULL where it has no {what} ({len(odd)}): {named}.')
    if len(one.evidence()) > 1:
        notes.append(f'"{one.name}" mixes two ways of writing. Each value is read as it can be.')
    texts = {cell: str(value) for cell, value in read.items()}
    values = [texts.get(cell, "") for cell in one.raw]
    if one.is_date and (short := next(filter(_SHORT_DAY.fullmatch, map(str, read)), None)):
        notes.append(f'"{one.name}" has years of two digits: {short} is taken as {read[short]}.')
    words = []
    if one.keeps_words:
        words.append(Column(f"{one.name} as written", "VARCHAR", list(map(str, one.raw))))
    if one.is_date:
        has_times = any(isinstance(v, datetime) and v.time() != time() for v in read.values())
        kind = "TIMESTAMP" if has_times else "DATE"
        return [Column(one.name, kind, values, unread=unread), *words]
    units = sorted(set(one.units.values()))
    unit = units[0] if len(units) == 1 else ""
    columns = [Column(one.name, _number_kind(texts.values()), values, unit, unread=unread), *words]

    def add_column(what: str, marks: Mapping[Cell, str], doubt: str) -> None:
        name = f"{one.name} {what}"
        columns.append(Column(name, "VARCHAR", [marks.get(cell, "") for cell in one.raw]))
        notes.append(f'{doubt} Group by "{name}" to add it up.')

    marks = set(one.sides.values())
    unmarked = {cell for cell, text in texts.items() if cell not in one.sides and text.strip("0.")}
    has_minus = any(text.startswith("-") for text in texts.values())
    is_money = columns[0].looks_like_money or "CR" in marks
    if marks and unmarked and not has_minus and is_money:
        columns[0].values = [
            f"-{value}" if cell in unmarked else value
            for cell, value in zip(one.raw, values, strict=True)
        ]
        taken = (
            f'Only some of "{one.name}" have a sign ({", ".join(sorted(marks))}). Those are taken '
            "as money in, and the others as money out, which is negative. Tell the person."
        )
        add_column("side", one.sides, taken)
    elif marks == {"+"} and unmarked and not has_minus:
        doubt = f'Only some of "{one.name}" have a sign (+), and all are taken as positive.'
        add_column("side", one.sides, doubt)
    elif marks - {"+"} and unmarked:
        doubt = f'Only some of "{one.name}" are marked CR or DR, so their signs may be off.'
        add_column("side", one.sides, doubt)
    if len(units) > 1:
        add_column("currency", one.units, f'"{one.name}" mixes {", ".join(units)}.')
    return columns
