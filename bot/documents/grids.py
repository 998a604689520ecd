"""The cells of a CSV, a workbook or a bank's own format, as they stand in the file."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from bot.documents import kinds, separated
from bot.documents.base import LOCKED, open_zip, plain_text
from bot.documents.cells import Cell, Row, number
from common.text import Text
from workspaces.text import FileError

MAX_TEXT_BYTES = 40_000_000
MAX_ROWS = 500_000
NO_TABLE = Text("is no table. `read_file` reads it, and a bank can give a statement as CSV.")
_TOO_LONG = Text("has over {most:,} rows, and is not read. Split it.", most=MAX_ROWS)
# JSON, XML, QIF, a calendar and a contact's card have commas too.
_OTHER_FORMAT = re.compile(r'(?i)\s*(\{\s*"|\[\s*["{\[]|<[?!]?\w[^<>]*>\s*<|!type:|begin:v)')


@dataclass
class Grid:
    name: str
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    is_exact: bool = False
    """Its first row is the header, and all the others are data."""
    texts: tuple[str, ...] = ()
    """The columns of these names stay text, whatever they hold."""


def require_small(path: Path, size: int, kind: str) -> None:
    if kind != "workbook" and size > MAX_TEXT_BYTES:
        problem = Text(
            "is over {most} MB, and is not read. Split it.", most=MAX_TEXT_BYTES // 10**6
        )
        raise FileError(path, problem)


def read(data: bytes, path: Path) -> list[Grid]:
    """Raises FileError."""
    kind = kinds.kind_of(data, path)
    require_small(path, len(data), kind)
    if kind == "workbook":
        return _workbook(data, path)
    if kind in kinds.STATEMENTS:
        grid = _statements(data, path)
        # XML names its own encoding.
        guess = "" if kind == "camt" else plain_text(data, path).guess
        grid.notes += filter(None, [guess])
        return [grid]
    if kind not in ("csv", "text", "html"):
        raise FileError(path, LOCKED if kind == "locked" else NO_TABLE)
    document = plain_text(data, path)
    text = document.text
    if kind == "html":
        is_workbook = "office:spreadsheet" in text[:2000] and "<Workbook" in text[:2000]
        return _xml_workbook(text) if is_workbook else _html(text)
    if _OTHER_FORMAT.match(text):
        raise FileError(path, NO_TABLE)
    if text.count("\n") > MAX_ROWS:
        raise FileError(path, _TOO_LONG)
    notes = [document.guess] if document.guess else []
    return [Grid(path.stem, separated.rows_of(text, path), notes)]


def _workbook(data: bytes, path: Path) -> list[Grid]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

    notes = list(_uncalculated(open_zip(data, path))) if data.startswith(b"PK") else []
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise FileError(path, LOCKED) from None
    grids = []
    for about in sorted(book.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible):
        sheet = book.get_sheet_by_name(about.name)
        if sheet.height > MAX_ROWS:
            raise FileError(path, _TOO_LONG)
        rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            # A label over several rows is each one's. An amount is counted once.
            for row in rows[top + 1 : bottom + 1] if rows and left < len(rows[0]) else ():
                row[left] = "" if isinstance(rows[top][left], Decimal) else rows[top][left]
        grids.append(Grid(about.name, rows, list(notes)))
    return grids


def _uncalculated(archive: zipfile.ZipFile) -> Iterator[str]:
    """Yields notes on formulas with no result and on errors, which both come as empty cells."""
    sheets = [
        archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/s")
    ]
    sheets = [sheet for sheet in sheets if b"</f>" in sheet or b' t="e"' in sheet]
    fix = "Open it in a spreadsheet and save it"
    for pattern, what in (
        (rb"</f>(?:<v ?/>|<v></v>)?</c>", f"formulas with no stored result. {fix}"),
        (rb' t="e"', "errors such as #DIV/0!"),
    ):
        texts = (re.sub(rb'<c [^>]*t="str".*?</c>', b"", sheet) for sheet in sheets)
        if count := sum(len(re.findall(pattern, text)) for text in texts):
            yield f"{count} cells of the workbook count as empty, since they are {what}."


def _cell(value: Any) -> Cell:
    kind = type(value)
    if kind is float or kind is int:
        return Decimal(f"{value:.15g}")  # As a spreadsheet shows it, without binary noise.
    return value if kind is date or kind is datetime else str(value).strip()


def _xml_workbook(text: str) -> list[Grid]:
    """Reads Excel 2003's XML, which banks still give as .xls."""
    from bot.documents.markup import attribute, parse

    grids = []
    for sheet in parse(text[text.index("<Workbook") :].encode()).iterfind("{*}Worksheet"):
        grids.append(Grid(attribute(sheet, "Name"), []))
        for line in sheet.iterfind(".//{*}Row"):
            row: Row = []
            grids[-1].rows.append(row)
            for cell in line.iterfind("{*}Cell"):
                row += [""] * (min(int(attribute(cell, "Index", "0")), 1000) - 1 - len(row))
                value = "".join(cell.itertext()).strip()
                is_number = value and attribute(cell.find("{*}Data"), "Type") == "Number"
                row.append(_cell(float(value)) if is_number else value)
                row += [""] * min(int(attribute(cell, "MergeAcross", "0")), 50)
    return grids


def _html(text: str) -> list[Grid]:
    from bot.documents.office import count_in, html_tree

    grids = []
    for count, table in enumerate(html_tree(text).iter("table"), start=1):
        lines = table.xpath("./tr | ./*/tr")
        placed: list[dict[int, Cell]] = [{} for _ in lines]
        for at, line in enumerate(lines):
            for cell in line.xpath("./td | ./th"):
                left = next(n for n in range(len(placed[at]) + 1) if n not in placed[at])
                value = " ".join(cell.text_content().split())
                columns = count_in(cell, "colspan")
                for row in placed[at : at + count_in(cell, "rowspan")]:
                    row |= dict.fromkeys(range(left, left + columns), "")
                    row[left] = value if row is placed[at] or not number(value) else ""
        rows = [[row.get(n, "") for n in range(max(row, default=-1) + 1)] for row in placed]
        grids.append(Grid(f"table {count}", rows))
    return grids


def _statements(data: bytes, path: Path) -> Grid:
    from bot.documents.statements import reader

    statements = reader.read(data, path)
    texts = ("currency", "name", "memo", "type", "status", "account", "id")
    rows: list[Row] = [["date", "amount", *texts]]
    for statement in statements:
        for payment in statement.payments:
            rows.append(
                [
                    payment.day or "",
                    "" if payment.amount is None else payment.amount,
                    payment.currency,
                    payment.payee,
                    payment.text,
                    payment.kind,
                    "booked" if payment.is_booked else "pending",
                    statement.account,
                    payment.id,
                ]
            )
    return Grid("statement", rows, reader.notes_on(statements), is_exact=True, texts=texts)
