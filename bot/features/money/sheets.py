"""The books' tables, as Rada writes them and as a spreadsheet saves them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

from bot.core.records.layout import Heading, Layout
from bot.core.records.record import NOBODY, Origin, Record, id_for
from bot.documents import cells
from bot.documents.statements.base import iso_day
from common.text import Text
from workspaces.text import FileError

_PRIVATE = " (private)"
_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")
_PLAIN_AMOUNTS = re.compile(r"(?:-?\d{1,15}(?:\.\d\d?)?\n)*+", re.ASCII)


@dataclass(frozen=True)
class Form:
    """A form says which columns a kind of table has."""

    names: tuple[str, ...]
    days: tuple[str, ...]
    amounts: tuple[str, ...]
    needed: tuple[str, ...]
    delimiter: str = ","


@dataclass(frozen=True, kw_only=True)
class SheetRow(Record):
    """What could be read stands in Rada's own form, and the rest as it was typed."""

    more: tuple[tuple[str, str], ...] = ()
    """These are the cells of the person's own columns."""


S = TypeVar("S", bound=SheetRow)


@dataclass
class Sheet:
    """One file's text, with its heading read. Its rows are read only on demand."""

    form: Form
    file: str
    text: str
    above: list[str] = field(init=False)
    heading: str = field(init=False)
    names: list[str] = field(init=False)

    def __post_init__(self) -> None:
        """Raises FileError."""
        if not self.text.strip():
            self.text = self.form.delimiter.join(self.form.names)
        self.text = self.text.removesuffix("\n") + "\n"
        self.above = []
        for line in io.StringIO(self.text):
            self.delimiter = max(",;\t", key=line.count)
            titles = [one.strip() for one in next(self._reader([line], is_strict=False))]
            self.names = [t.lower() if t.lower() in self.form.names else t for t in titles]
            if all(self.names.count(name) == 1 for name in self.form.needed):
                self.heading = line
                self._body = self.text[sum(map(len, self.above)) + len(line) :]
                return
            self.above.append(line)
        heading = ",".join(self.form.names)
        problem = Text("has no heading. Make its first line: {heading}", heading=heading)
        raise FileError(Path(self.file), problem, 1)

    def rows(self) -> Iterator[tuple[str, list[str]]]:
        """Yields each row as it was typed, and its cells. Raises FileError."""
        lines = list(io.StringIO(self._body))
        reader = self._reader(lines)
        start = 0
        try:
            for row in reader:
                yield "".join(lines[start : reader.line_num]), row
                start = reader.line_num
        except csv.Error:
            raise self._unclosed(reader.line_num) from None

    def columns(self, *names: str) -> dict[str, Sequence[str]]:
        """Reads all rows at once, which is several times quicker. Raises FileError.

        A date or an amount that cannot be read is empty.
        """
        reader = self._reader(io.StringIO(self._body))
        try:
            rows = list(filter(any, reader))
        except csv.Error:
            raise self._unclosed(reader.line_num) from None
        raw = list(zip_longest(*rows, fillvalue=""))
        named = dict(zip(self.names, raw, strict=False))
        found = {name: self._column(name, named.get(name) or [""] * len(rows)) for name in names}
        if any(map(any, raw[len(self.names) :])):
            name = self.form.amounts[0]
            pairs = zip(found[name], rows, strict=True)
            found[name] = ["" if self.is_shifted(row) else cell for cell, row in pairs]
        return found

    def is_shifted(self, row: list[str]) -> bool:
        """A decimal comma makes two cells of an amount."""
        return any(cell.strip() for cell in row[len(self.names) :])

    def value(self, name: str, cell: str) -> str:
        """Returns "" for a date or an amount that cannot be read."""
        text = " ".join(cell.split())
        if name in self.form.days:
            days = {str(day)[:10] for day in cells.packed_moment(text).values()}
            own = {day for day in days if day[:7] == Path(self.file).stem} or days
            return own.pop() if len(own) == 1 else ""
        if name in self.form.amounts:
            number = cells.number(text)
            readings = number.readings if number else {}
            usual = readings.get("," if self.delimiter == ";" else ".")
            plain = usual or next(iter(readings.values()), "")
            return plain and digits(Decimal(plain))
        return text.removeprefix("'") if _FORMULA.match(text) else text

    def named(self, row: list[str]) -> dict[str, str]:
        pairs = zip(self.names, row, strict=False)
        return {name: self.value(name, cell) or cell.strip() for name, cell in pairs if name}

    def line(self, values: Mapping[str, str], old: Sequence[str] = ()) -> str:
        """Writes a row in the file's own dialect. No text in it can pass for a formula."""
        row = [*old, *[""] * (len(self.names) - len(old))]
        for at, name in enumerate(self.names):
            cell = values.get(name)
            if cell is None or (old and cell == self.value(name, row[at])):
                continue
            if name in self.form.amounts and re.fullmatch(r"-?[\d.]+", cell):
                row[at] = cell.replace(".", ",") if self.delimiter == ";" else cell
            else:
                row[at] = f"'{cell}" if _FORMULA.match(cell) else cell
        # A spreadsheet that parts cells at another mark must find no formula after that.
        row = [re.sub(r"([;\t,])(?=[\s\"]*[=+@])", r"\1'", cell) for cell in row]
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, lineterminator="\n").writerow(row)
        return text.getvalue()

    def with_columns(self, names: Sequence[str]) -> "Sheet":
        missing = [name for name in dict.fromkeys(names) if name not in self.names]
        if not missing:
            return self
        added = self.line({}, ["", *missing]).rstrip(f"{self.delimiter}\n")
        heading = self.heading.rstrip("\n") + added + "\n"
        return Sheet(self.form, self.file, "".join([*self.above, heading, self._body]))

    def with_rows(self, rows: Sequence[str]) -> str:
        return "".join([*self.above, self.heading, *rows])

    def _column(self, name: str, raw: Sequence[str]) -> Sequence[str]:
        if name in self.form.days:
            is_plain = all(map(_is_day, set(raw)))
        elif name in self.form.amounts:
            is_plain = bool(_PLAIN_AMOUNTS.fullmatch("\n".join(raw) + "\n"))
        else:
            whole = " ".join(["", *filter(None, set(raw) if raw[:1] == raw[-1:] else raw), ""])
            is_plain = not ("  " in whole or any(odd in whole for odd in "\n\xa0"))
            is_plain = is_plain and not ("'" in whole and " '" in whole)
        if is_plain:
            return raw
        values = {cell: self.value(name, cell) for cell in set(raw)}
        return [values[cell] for cell in raw]

    def _reader(self, lines: Any, is_strict: bool = True) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, strict=is_strict)

    def _unclosed(self, line: int) -> FileError:
        problem = Text(
            "has a quotation mark that is not closed, or not doubled inside a cell. Mend it."
        )
        return FileError(Path(self.file), problem, len(self.above) + 1 + line)


class SheetLayout(Layout[S]):
    """The record has a field for each of the form's columns, but for those of its stamp."""

    has_ids = False  # A merge then writes each row in the dialect of the file that it joins.

    def __init__(self, form: Form, kind: Callable[..., S], texts: tuple[str, ...] = ()) -> None:
        self.form = form
        self.kind = kind
        self.texts = texts
        self._fields = [name for name in form.names if name not in ("persona", "source")]

    def read(self, file: str, text: str) -> Sequence[S | str]:
        if not text.strip():
            return text.splitlines(keepends=True)
        sheet = Sheet(self.form, file, text)
        pieces: list[S | str] = [*sheet.above, Heading(sheet.heading)]
        seen = Counter[str]()
        for typed, row in sheet.rows():
            if not any(cell.strip() for cell in row):
                pieces.append(typed)
                continue
            record = self._record(sheet, typed, row)
            seen[record.id] += 1
            if seen[record.id] > 1:  # It was copied to make another.
                record = replace(record, id=f"{record.id}-{seen[record.id]}")
            pieces.append(record)
        return pieces

    def row(self, record: S, old: S | None, text: str) -> str:
        sheet = Sheet(self.form, record.file, text)
        typed = old.typed if old and old.typed in text else ""
        before = next(csv.reader(io.StringIO(typed), delimiter=sheet.delimiter), [])
        return sheet.line(self.cells(record), before)

    def cells(self, record: S) -> dict[str, str]:
        origin = record.origin
        persona = origin.persona + (_PRIVATE if origin.is_private else "")
        own = {name: getattr(record, name) for name in self._fields}
        own |= {"persona": persona, "source": origin.conversation}
        return {name: own[name] for name in self.form.names} | dict(record.more)

    def alone(self, record: S) -> str:
        return self.added(self.with_room_for("", [record]), [record])

    def with_room_for(self, text: str, records: Sequence[S]) -> str:
        used = [name for one in records for name, cell in self.cells(one).items() if cell]
        return Sheet(self.form, "", text).with_columns(used).text

    def added(self, text: str, records: Sequence[S]) -> str:
        sheet = Sheet(self.form, "", text)
        return sheet.text + "".join(sheet.line(self.cells(one)) for one in records)

    def _record(self, sheet: Sheet, typed: str, row: list[str]) -> S:
        named = sheet.named(row)
        persona = named.get("persona", "") if "persona" in self.form.names else ""
        source = named.get("source", "")
        origin = Origin(persona.removesuffix(_PRIVATE), persona.endswith(_PRIVATE), source)
        if source and not persona and "persona" in self.form.names:
            origin = Origin(NOBODY, True, source)
        own = {name: named.get(name, "") for name in self._fields}
        own["id"] = own["id"] or f"h{id_for(*own.values())}"
        more = sorted((n, cell) for n, cell in named.items() if cell and n not in self.form.names)
        problem = self._problem(sheet, row)
        return self.kind(**own, origin=origin, more=tuple(more), typed=typed, problem=problem)

    def _problem(self, sheet: Sheet, row: list[str]) -> str:
        if sheet.is_shifted(row):
            return Text("this row has more cells than the heading. Write a decimal with a point.")
        for name, cell in zip_longest(sheet.names, row[: len(sheet.names)], fillvalue=""):
            if sheet.value(name, cell) or not (cell.strip() or name in self.form.needed):
                continue
            if name in self.form.days:
                return Text('"{cell}" is no date. Write it like 2027-03-11.', cell=cell[:40])
            if name in self.form.amounts:
                return Text('"{cell}" is no number. Write it like 1234.5.', cell=cell[:40])
        return ""


@lru_cache(maxsize=10_000)
def _is_day(cell: str) -> bool:
    return cell == str(iso_day(cell)) != "None"


def digits(amount: Decimal) -> str:
    """Writes an amount with two decimals, or with all that it has beyond those."""
    whole, _, fraction = f"{amount + 0:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
