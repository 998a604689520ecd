"""state/tracks/<series>.csv, as Rada writes it and as a spreadsheet saves it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Self, TypeVar

from msgspec import Struct

from bot.core.names import name_for
from bot.core.records.book import Collection
from bot.core.records.layout import Heading, Layout
from bot.core.records.record import NOBODY, Origin, Record, id_for
from bot.documents import cells
from bot.features.tracks import units
from common.text import Text
from state.logs import ID_PATTERN
from workspaces.text import FileError, fold

T = TypeVar("T")
COLUMNS = ("date", "time", "value", "unit", "quote", "persona", "source")
NOTE = "note"
ADDS_UP = "adds_up"
"""These two columns are added when an entry first needs one."""
_PAIR = re.compile(r"(\d{1,3}(?:\.\d+)?) ?/ ?(\d{1,3}(?:\.\d+)?)")
_OWN_DAY = re.compile(r"20\d\d-\d\d-\d\d", re.ASCII)
_OWN_TIME = re.compile(r"\d\d:\d\d", re.ASCII)
_PRIVATE = " (private)"
_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")
_HEADING = re.compile(r"(?i)(?=.*\bdate\b).*\bvalue\b")


@dataclass(frozen=True, kw_only=True)
class Entry(Record):
    """What could be read stands in Rada's own form, and the rest as it was typed."""

    day: str = ""
    time: str = ""
    value: str = ""
    lower: str = ""
    """A blood pressure has this second number."""
    unit: str = ""
    quote: str = ""
    more: tuple[tuple[str, str], ...] = ()
    """The cells of the person's own columns. One under no heading has the name ""."""
    is_broken: bool = False

    @property
    def words(self) -> str:
        return "\n".join([self.quote, *(cell for _, cell in self.more)]).strip()

    @property
    def summary(self) -> str:
        return " ".join(filter(None, (self.day, self.figures, self.unit)))

    @property
    def number(self) -> Decimal:
        return Decimal(self.value)

    @property
    def figures(self) -> str:
        return f"{self.value}/{self.lower}" if self.lower else self.value

    @property
    def note(self) -> str:
        return self.cell(NOTE).lower()

    def cell(self, name: str) -> str:
        return next((cell for column, cell in self.more if column == name), "")

    def with_cells(self, **given: str) -> Self:
        """Sets further cells. An empty one is left as it is."""
        more = dict(self.more) | {name: cell for name, cell in given.items() if cell}
        return replace(self, more=tuple(sorted(more.items())))

    @property
    def cells(self) -> dict[str, str]:
        persona = self.origin.persona + (_PRIVATE if self.origin.is_private else "")
        own = (self.day, self.time, self.figures, self.unit, self.quote, persona)
        return dict(zip(COLUMNS, (*own, self.origin.conversation), strict=True)) | dict(self.more)


class _Sheet(Struct, frozen=True):
    pieces: tuple[Entry | str, ...] = ()
    names: tuple[str, ...] = COLUMNS
    delimiter: str = ","
    decimal_mark: str = "."
    """Empty if the file does not tell."""


class Series(Layout[Entry]):
    has_ids = False
    texts = ("quote",)

    def read(self, file: str, text: str) -> Sequence[Entry | str]:
        try:
            return _sheet(text).pieces
        except FileError as error:
            raise FileError(Path(file), error.problem, error.line) from None

    def row(self, record: Entry, old: Entry | None, text: str) -> str:
        """Writes it in the file's own dialect. No text in it can pass for a formula."""
        sheet = _sheet(text)
        wanted = record.cells
        written = {name: _guarded(cell) for name, cell in wanted.items()}
        if not (record.is_broken or record.lower):
            written["value"] = _number_for(sheet, record.value)
        row = [written.get(name, "") if name else "" for name in sheet.names]
        if old and old.typed in text:
            typed = _cells_in(old.typed, sheet.delimiter)
            for place, (name, cell) in enumerate(zip(sheet.names, typed, strict=False)):
                if not name or wanted.get(name) == old.cells.get(name):
                    row[place] = cell
            row += typed[len(row) :]
        elif written.get(""):
            row.append(written[""])
        return _line(row, sheet.delimiter)

    def alone(self, record: Entry) -> str:
        return self.added(self.with_room_for("", [record]), [record])

    def with_room_for(self, text: str, records: Sequence[Entry]) -> str:
        text = text if text.strip() else _line(COLUMNS, ",")
        sheet = _sheet(_ended(text))
        used = dict.fromkeys(name for one in records for name, cell in one.cells.items() if cell)
        missing = [_guarded(name) for name in used if name and name not in sheet.names]
        if not missing:
            return _ended(text)
        heading = next(one for one in sheet.pieces if isinstance(one, Heading))
        # A cell that stands past the heading must not fall under a new column.
        entries = (one for one in sheet.pieces if isinstance(one, Entry))
        width = max((len(_cells_in(one.typed, sheet.delimiter)) for one in entries), default=0)
        gap = [""] * (width - len(sheet.names))
        longer = heading.rstrip("\n") + _line(["", *gap, *missing], sheet.delimiter)
        return _ended(text).replace(heading, longer, 1)

    def added(self, text: str, records: Sequence[Entry]) -> str:
        return text + "".join(self.row(one, None, text) for one in records)

    def is_called(self, file: str, name: str) -> bool:
        return name_for(name.removeprefix("track:")) == name_for(Path(file).stem)


TRACKS = Collection("tracks", "state/tracks/*.csv", Series())


def plain_number(value: Decimal) -> str:
    return f"{value.normalize() + 0:f}"


@lru_cache(maxsize=8)
def _sheet(text: str) -> _Sheet:
    lines = re.findall(r".*\n", _ended(text))
    if not text.strip():
        return _Sheet(tuple(lines))
    first = next((place for place, line in enumerate(lines[:20]) if _HEADING.match(line)), None)
    if first is None:
        problem = Text("has no heading. Make its first line: {heading}", heading=",".join(COLUMNS))
        raise FileError(Path(), problem, 1)
    delimiter = max(",;\t|", key=lines[first].count)
    (heading, titles), *rows = _rows(lines, first, delimiter)
    known = (*COLUMNS, NOTE, ADDS_UP)
    names = tuple(fold(title) if fold(title) in known else _bare(title) for title in titles)
    counts = Counter(filter(None, names))
    if not {"date", "value"} <= set(names) or max(counts.values()) > 1:
        problem = Text("has another heading. Make it: {heading}", heading=",".join(COLUMNS))
        raise FileError(Path(), problem, first + 1)
    named = [_named(names, row) if any(row) and row != titles else {} for _, row in rows]
    order = _usual([_days(row.get("date", "")) for row in named])
    # Rada writes a point, and no thousands' mark.
    is_own = heading.startswith(",".join(COLUMNS[:3]))
    mark = _usual([_numbers(row.get("value", "")) for row in named]) or ("." if is_own else "")
    reader = _Reader(order, mark, next((row["unit"] for row in named if row.get("unit")), ""))
    pieces = [
        reader.entry(row, typed) if row else typed
        for (typed, _), row in zip(rows, named, strict=True)
    ]
    above = (Heading(line) if line.startswith("sep=") else line for line in lines[:first])
    return _Sheet((*above, Heading(heading), *pieces), names, delimiter, mark)


def _rows(lines: list[str], first: int, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    """Yields each row as it was typed, and its cells."""
    reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True, strict=True)
    start = first
    try:
        for row in reader:
            end = first + reader.line_num
            yield "".join(lines[start:end]), [cells.cleaned(cell) for cell in row]
            start = end
    except csv.Error:
        problem = Text(
            "has a quotation mark that is not closed, or not doubled inside a cell. Mend it."
        )
        raise FileError(Path(), problem, first + reader.line_num) from None


def _named(names: Sequence[str], row: list[str]) -> dict[str, str]:
    named = {name: _bare(cell) for name, cell in zip(names, row, strict=False) if name}
    if len(named) == len(row):
        return named
    rest = [cell for place, cell in enumerate(row) if cell and not any(names[place : place + 1])]
    return named | ({"": " ".join(rest)} if rest else {})


def _days(cell: str) -> dict[str, date]:
    if _OWN_DAY.fullmatch(cell):
        with suppress(ValueError):
            return dict.fromkeys(("day", "month"), date.fromisoformat(cell))
    return cells.packed_moment(cell)


@lru_cache(maxsize=1024)
def _numbers(cell: str) -> dict[str, str]:
    found = cells.number(cell)
    return dict(found.readings) if found else {}


@dataclass(eq=False, repr=False)
class _Reader:
    """Reads a sheet's rows in their order. It builds each entry once, as there may be thousands."""

    order: str
    mark: str
    usual_unit: str
    _seen: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def entry(self, row: Mapping[str, str], typed: str) -> Entry:
        written, clock, figures, unit, quote, persona, source = (row.get(n, "") for n in COLUMNS)
        origin = Origin(persona.removesuffix(_PRIVATE), persona.endswith(_PRIVATE), source)
        if not persona and re.fullmatch(ID_PATTERN, source):
            origin = Origin(NOBODY, True, source)
        days = _days(written)
        told = (day for day in days.values() if str(day)[:10] == source[:10])
        day = _reading(days, self.order) or next(told, None)
        pair = _PAIR.fullmatch(figures)
        value = pair[1] if pair else _reading(_numbers(figures), self.mark)
        lower = ""
        if day is None or value is None or "" in row:
            unread = _problem(row, day, value)
        else:
            unread = ""
            written = day.isoformat()[:10]
            clock = _clock(clock, day)
            figures = plain_number(Decimal(value))
            lower = plain_number(Decimal(pair[2])) if pair else ""
        more = [(name, cell) for name, cell in row.items() if cell and name not in COLUMNS]
        return Entry(
            id=self._id((source, quote) if source else (written, clock, figures)),
            origin=origin,
            typed=typed,
            problem=unread or self._doubt(origin, unit),
            day=written,
            time=clock,
            value=figures,
            lower=lower,
            unit=unit,
            quote=quote,
            more=tuple(sorted(more)),
            is_broken=bool(unread),
        )

    def _id(self, key: tuple[str, ...]) -> str:
        """The key is what an edit is least likely to change."""
        self._seen[key] += 1
        # A series may have so many rows that six digits would collide.
        return id_for(*key, self._seen[key]) + id_for(self._seen[key], *key)

    def _doubt(self, origin: Origin, unit: str) -> str:
        if origin.persona == NOBODY:
            return Text(
                "this row has a source and no persona, so no advisor sees it. Fill that in."
            )
        usual = self.usual_unit
        if unit not in ("", usual) and not units.is_same(unit, usual):
            return Text("this is in {unit}, not {usual}. Convert it.", unit=unit, usual=usual)
        return ""


def _problem(row: Mapping[str, str], day: date | None, value: str | None) -> str:
    written, figures = row.get("date", ""), row.get("value", "")
    if day is None and _days(written):
        return Text(
            '"{cell}" can be read in two ways. Write it like 2027-03-11.', cell=written[:40]
        )
    if day is None:
        return Text('"{cell}" is no date. Write it like 2027-03-11.', cell=written[:40])
    if value is None and _numbers(figures):
        return Text('"{cell}" can be read in two ways. Write it like 1234.5.', cell=figures[:40])
    if value is None:
        return Text('"{cell}" is no number. Write it like 1234.5.', cell=figures[:40])
    return Text("this row has more cells than the heading. Write a decimal with a point.")


def _usual(readings: list[dict[str, T]]) -> str:
    """Returns the way of reading that all the telling cells agree on."""
    telling = {key for one in readings if len(one) == 1 for key in one}
    return telling.pop() if len(telling) == 1 else ""


def _reading(readings: Mapping[str, T], usual: str) -> T | None:
    values = set(readings.values())
    return values.pop() if len(values) == 1 else readings.get(usual)


def _clock(cell: str, day: date) -> str:
    if _OWN_TIME.fullmatch(cell):
        return cell
    found = cells.moment(f"2001-01-01 {cell}").get("day") if cell else day
    return f"{found:%H:%M}" if isinstance(found, datetime) else cell


def _number_for(sheet: _Sheet, value: str) -> str:
    """Where the file does not tell its decimal mark, a fourth place shows that this is one."""
    if not sheet.decimal_mark and len(value.partition(".")[2]) == 3:
        value += "0"
    return value.replace(".", sheet.decimal_mark or ".")


def _cells_in(typed: str, delimiter: str) -> list[str]:
    return next(csv.reader(io.StringIO(typed), delimiter=delimiter))


def _line(row: Sequence[str], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(row)
    return text.getvalue()


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _bare(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
