"""The rows of a text whose cells are parted by commas, semicolons, bars or tabs."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

from bot.documents.cells import Row, cleaned, moment
from common.text import Text
from workspaces.text import FileError

_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 100
# Banks put a tab beside a cell, so that a spreadsheet leaves its digits alone.
_PADDING = re.compile(r'(?m)\t[\t "]*(?=[,;|]|$)|(?:^|(?<=[,;|]))[ "]*\t+')


def rows_of(text: str, path: Path) -> list[Row]:
    """Raises FileError."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    stated = re.match(r'(?i)"?sep=(.)"?[;,]*\n', text)
    mark = stated[1] if stated else _separator(text)
    if mark != "\t":
        text = text.replace(f'{mark}\t"', f'{mark}"')
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=mark != "\t")
    rows: list[Row] = []
    start = 0
    clean = cleaned if '="' in text else str.strip
    for row in reader:
        # A quotation mark that never closes would swallow the rows after it.
        if reader.line_num - start > 1 and any(_holds_rows(cell, mark, rows) for cell in row):
            problem = Text('a quotation mark (") here never closes. Remove it, or double it.')
            raise FileError(path, problem, start + 1)
        rows.append([] if stated and not rows else list(map(clean, row)))
        start = reader.line_num
    # A spreadsheet that did not know the separator has saved each line as one cell.
    if all(len(row) < 2 for row in rows) and text.lstrip().startswith('"'):
        inner = "\n".join(str(row[0]) if row else "" for row in rows)
        if len(_split_rows(inner, _separator(inner))) > 1:
            return rows_of(inner, path)
    return rows


def _holds_rows(cell: str, mark: str, above: list[Row]) -> bool:
    """Says whether a cell has swallowed rows. An address has commas too, but no date."""
    width = max(map(len, above[-5:]), default=0)
    lines = cell.split("\n")[1:]
    is_dated = any(mark in line and any(map(moment, line.split(mark)[:3])) for line in lines)
    return is_dated or (cell.endswith("\n") and any(x.count(mark) >= width - 1 > 0 for x in lines))


def _separator(text: str) -> str:
    sample = text[:_SAMPLE_CHARACTERS]
    has_real_tabs = _PADDING.sub("", sample).count("\t") * 10 > sample.count("\t")
    marks = "\t;|," if has_real_tabs else ";|,"
    best = max(marks, key=lambda mark: _fit(sample, mark))
    # In a single column of numbers, a comma is a decimal one.
    is_one_column = best == "," and not re.search(r"(?m)^[^\d\n]*,|,[^\d\n]*$", text[:20_000])
    return ";" if is_one_column and re.match(r"[^,\n]+\n", text) else best


def _fit(text: str, mark: str) -> tuple[bool, int, int]:
    """The right mark sets the dates free, gives most lines one width, and parts the header too."""
    rows = _split_rows(text, mark)
    first = rows[:_SAMPLE_ROWS]
    dated = sum(any(moment(cell.strip()) for cell in row[:20]) for row in first)
    is_dated = dated > 1 and dated * 2 > len(first) and dated * 5 > text.count("\n", 0, 2000)
    widths = Counter(map(len, rows))
    return is_dated, max(widths.values(), default=0), len(rows)


def _split_rows(text: str, mark: str) -> list[list[str]]:
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS])
    rows = csv.reader(lines, delimiter=mark, skipinitialspace=mark != "\t")
    return [row for row in rows if len(row) > 1]
