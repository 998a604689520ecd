"""state/tracks/<series>.csv, as Rada writes it and as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

import regex

from bot.core.formats import Erasing, Format
from bot.documents import cells
from bot.features.tracks import units
from state.merges import union
from workspaces.text import FileError, fold

T = TypeVar("T")
COLUMNS = ("date", "time", "value", "unit", "quote", "persona", "source")
PRIVATE = " (private)"
_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")


@dataclass(frozen=True)
class Entry:
    cells: Mapping[str, str]
    """By column, the person's own too. What could be read stands in Rada's own form."""
    line: int = field(default=0, compare=False)
    problem: str = field(default="", compare=False)

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def value(self) -> Decimal:
        return Decimal(self["value"])

    @property
    def owner(self) -> str:
        """As a passage's."""
        name = self["persona"].removesuffix(PRIVATE)
        return f"{'own' if name != self['persona'] else 'entry' if name else 'shared'}:{name}"


def entry(**texts: str) -> Entry:
    return Entry({column: text for column, text in texts.items() if text})


def parse(path: Path, text: str) -> list[Entry]:
    """A row that cannot be read comes with its problem. Raises FileError if none can be."""
    rows = list(_rows(path, text))
    dates = [cells.packed_moment(row.get("date", "")) for _, row in rows]
    numbers = [
        found.readings if (found := cells.number(row.get("value", ""))) else {} for _, row in rows
    ]
    order, mark = _usual(dates), _usual(numbers)
    # Rada writes a point, and no thousands' mark.
    mark = mark or ("." if text.startswith(",".join(COLUMNS[:3])) else "")
    entries = []
    for (line, row), days, values in zip(rows, dates, numbers, strict=True):
        told = [day for day in days.values() if str(day)[:10] == row.get("source", "")[:10]]
        day, value = _reading(days, order) or next(iter(told), None), _reading(values, mark)
        problem = ""
        if day is None:
            how = "can be read in two ways" if days else "is no date"
            problem = f'"{row.get("date", "")[:40]}" {how}. Write it like 2027-03-11.'
        elif value is None:
            how = "can be read in two ways" if values else "is no number"
            problem = f'"{row.get("value", "")[:40]}" {how}. Write it like 1234.5.'
        elif "" in row:
            problem = "this row has more cells than the heading. Write a decimal with a point."
        else:
            row |= {"date": f"{day:%Y-%m-%d}", "value": plain_number(Decimal(value))}
            row["time"] = _clock(row.get("time", ""), day)
        entries.append(Entry({name: cell for name, cell in row.items() if cell}, line, problem))
    return entries


def dump(entries: list[Entry]) -> str:
    """No text in it can pass for a formula."""
    named = list(
        dict.fromkeys([*COLUMNS, *(name for one in entries for name in one.cells if name)])
    )
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(map(_guarded, named))
    for one in entries:
        row = [one[c] if c == "value" and not one.problem else _guarded(one[c]) for c in named]
        writer.writerow([*row, _guarded(one[""])] if one[""] else row)
    return text.getvalue() if entries else ""


def plain_number(value: Decimal) -> str:
    return f"{value.normalize() + 0:f}"


def _rows(path: Path, text: str) -> Iterator[tuple[int, dict[str, str]]]:
    lines = text.split("\n")
    if not text.strip():
        return
    heading = re.compile(r"(?i)(?=.*\bdate\b).*\bvalue\b")
    if (
        first := next((n for n, line in enumerate(lines[:20]) if heading.match(line)), None)
    ) is None:
        raise FileError(path, f"has no heading. Make its first line: {','.join(COLUMNS)}", 1)
    mark = max(",;\t|", key=lines[first].count)
    reader = csv.reader(
        io.StringIO("\n".join(lines[first:])), delimiter=mark, skipinitialspace=True, strict=True
    )
    try:
        rows = [(first + reader.line_num, [cells.cleaned(c) for c in row]) for row in reader]
    except csv.Error:
        problem = "has a quotation mark that is not closed, or not doubled inside a cell. Mend it."
        raise FileError(path, problem, first + reader.line_num) from None
    names = [fold(name) if fold(name) in COLUMNS else _bare(name) for name in rows[0][1]]
    if not {"date", "value"} <= set(names) or any(n > 1 for c, n in Counter(names).items() if c):
        raise FileError(path, f"has another heading. Make it: {','.join(COLUMNS)}", first + 1)
    for line, row in rows[1:]:
        if any(row) and row != rows[0][1]:
            named = {name: _bare(cell) for name, cell in zip(names, row, strict=False) if name}
            rest = [cell for n, cell in enumerate(row) if cell and not "".join(names[n : n + 1])]
            yield line, named | ({"": " ".join(rest)} if rest else {})


def _usual(readings: list[dict[str, T]]) -> str:
    """The way of reading that all the telling cells agree on."""
    telling = {key for one in readings if len(one) == 1 for key in one}
    return telling.pop() if len(telling) == 1 else ""


def _reading(readings: Mapping[str, T], usual: str) -> T | None:
    values = set(readings.values())
    return values.pop() if len(values) == 1 else readings.get(usual)


def _clock(cell: str, day: date) -> str:
    found = cells.moment(f"2001-01-01 {cell}").get("day") if cell else day
    return f"{found:%H:%M}" if isinstance(found, datetime) else cell


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _bare(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def problems(path: Path, text: str) -> Iterator[FileError]:
    try:
        entries = parse(path, text)
    except FileError as error:
        yield error
        return
    usual = next((one["unit"] for one in entries if one["unit"]), "")
    for one in entries:
        if one.problem:
            yield FileError(path, one.problem, one.line)
        elif one["unit"] and not units.is_same(one["unit"], usual):
            yield FileError(path, f"this is in {one['unit']}, not {usual}. Convert it.", one.line)


def erase(path: Path, text: str, erasing: Erasing) -> str:
    """A series' name erases all of it."""

    def is_kept(one: Entry) -> bool:
        words = "\n".join(
            cell for name, cell in one.cells.items() if name not in COLUMNS[:4] + COLUMNS[5:]
        )
        is_told = erasing.redact(words, one["source"] in erasing.sources) != words
        return not is_told and one["source"] != (erasing.conversation or None)

    if name_for(erasing.what.removeprefix("track:")) == name_for(path.stem):
        return ""
    kept = list(filter(is_kept, entries := parse(path, text)))
    return text if kept == entries else dump(kept)


def rename(path: Path, text: str, old: str, new: str) -> str:
    names, entries = {old: new, old + PRIVATE: new + PRIVATE}, parse(path, text)
    changed = [
        replace(one, cells={**one.cells, "persona": names[one["persona"]]})
        if one["persona"] in names
        else one
        for one in entries
    ]
    return text if changed == entries else dump(changed)


def merge(base: str, ours: str, theirs: str) -> str:
    """Rows are compared as read, so that saving in a spreadsheet changes none."""
    found: dict[str, Entry] = {}

    def parts(text: str) -> list[tuple[str, int]]:
        seen, keys = Counter[str](), []
        for one in parse(Path(), text):
            found[key := ascii(sorted(one.cells.items()))] = one
            seen[key] += 1
            keys.append((key, seen[key]))
        return keys

    try:
        entries = [found[key] for key, _ in union(parts, base, ours, theirs)]
    except FileError:
        return "\n".join(union(str.splitlines, base, ours, theirs)) + "\n"
    return dump(sorted(entries, key=lambda one: (one["date"], one["time"])))


def stem_for(series: str) -> str:
    """Of its file, which keeps the accents."""
    return regex.sub(
        r"[^\p{L}\p{M}\p{N}]+", "-", unicodedata.normalize("NFC", series).lower()
    ).strip("-")


def name_for(series: str) -> str:
    """The same however it is typed."""
    return stem_for(fold(series))


FORMAT = Format("state/tracks/*.csv", problems, erase, rename, merge)
