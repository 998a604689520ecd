"""The cells of a CSV, a workbook or a bank's own format, as they stand in the file."""

import csv
import html
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from bot.documents import kinds
from bot.documents.base import LOCKED, open_zip
from bot.documents.cells import Cell, cleaned, moment, number
from common.text import Text
from workspaces.text import FileError, decode

MAX_TEXT_BYTES = 40_000_000
MAX_ROWS = 500_000
Row = list[Cell]


@dataclass
class Grid:
    name: str
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    is_exact: bool = False
    """Its first row is the header, and all the others are data."""


def require_small(path: Path, size: int, kind: str) -> None:
    if kind != "workbook" and size > MAX_TEXT_BYTES:
        problem = Text(
            "is over {most} MB, and is not read. Split it.", most=MAX_TEXT_BYTES // 10**6
        )
        raise FileError(path, problem)


def read(data: bytes, path: Path, language: str) -> list[Grid]:
    """Raises FileError."""
    kind = kinds.kind_of(data, path)
    require_small(path, len(data), kind)
    if kind == "workbook":
        return _workbook(data, path)
    if kind == "camt":
        return [_camt(data)]
    if kind not in ("csv", "text", "ofx", "html"):
        problem = Text("is no table. `read_file` reads it, and a bank can give a statement as CSV.")
        raise FileError(path, LOCKED if kind == "locked" else problem)
    text = decode(data, path, language)
    if kind == "html":
        is_workbook = "office:spreadsheet" in text[:2000] and "<Workbook" in text[:2000]
        return _xml_workbook(text) if is_workbook else _html(text)
    return [_ofx(text) if kind == "ofx" else Grid(path.stem, _separated(text, path))]


def _separated(text: str, path: Path) -> list[Row]:
    if text.count("\n") > MAX_ROWS:
        problem = Text("has over {most:,} rows, and is not read. Split it.", most=MAX_ROWS)
        raise FileError(path, problem)
    csv.field_size_limit(MAX_TEXT_BYTES)
    stated = re.match(r'(?i)"?sep=(.)"?[;,]*\n', text)
    mark = stated[1] if stated else _separator(text)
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
        return _separated(inner, path) if _width(inner, _separator(inner))[0] > 1 else rows
    return rows


def _holds_rows(cell: str, mark: str, above: list[Row]) -> bool:
    """Says whether a cell has swallowed rows.

    An address has commas too, but no date, and an end.
    """
    width = max(map(len, above[-5:]), default=0)
    lines = cell.split("\n")[1:]
    is_dated = any(mark in line and any(map(moment, line.split(mark)[:3])) for line in lines)
    return is_dated or (cell.endswith("\n") and any(x.count(mark) >= width - 1 > 0 for x in lines))


def _separator(text: str) -> str:
    """Finds the mark that gives most lines the same number of cells.

    A comma may be a decimal one.
    """
    best = max("\t;|,", key=lambda mark: _width(text, mark)[0])
    is_one_column = best == "," and not re.search(r"(?m)^[^\d\n]*,|,[^\d\n]*$", text[:20_000])
    return ";" if is_one_column and re.match(r"[^,\n]+\n", text) else best


def _width(text: str, mark: str) -> tuple[int, int]:
    """Returns how many of the first lines have the commonest width above 1, and that width."""
    rows = csv.reader(io.StringIO(text[:100_000]), delimiter=mark, skipinitialspace=mark != "\t")
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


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
            problem = Text("has over {most:,} rows, and is not read. Split it.", most=MAX_ROWS)
            raise FileError(path, problem)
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


def _ofx(text: str) -> Grid:
    """Version 1 leaves its tags open, and banks bend both versions, so this only picks tags out."""
    rows: list[Row] = [["date", "amount", "currency", "name", "memo", "type", "account", "id"]]
    outer: dict[str, str] = {}
    for piece in re.split(r"(?i)(?=<STMTTRN>)|</STMTTRN>", text):
        found = re.findall(r"<([\w.]+)>(?:<!\[CDATA\[(.*?)\]\]>|([^<]*))", piece)
        tags = {tag.upper(): (raw or html.unescape(value)).strip() for tag, raw, value in found}
        if "STMTTRN" not in tags:
            outer |= tags
            continue
        day = tags.get("DTPOSTED", "")
        amount = tags.get("TRNAMT", "").replace(" ", "")
        is_plain = re.fullmatch(r"[-+]?\d*[.,]?\d+", amount)
        rows.append(
            [
                f"{day[:4]}-{day[4:6]}-{day[6:8]}" if day else "",
                Decimal(amount.replace(",", ".")) if is_plain else amount,
                outer.get("CURDEF", ""),
                *(tags.get(tag, "") for tag in ("NAME", "MEMO", "TRNTYPE")),
                outer.get("ACCTID", ""),
                tags.get("FITID", ""),
            ]
        )
    has_trades = re.search(r"(?i)<INV(BUY|SELL|TRAN)>", text)
    notes = ["Its trades in securities are left out."] if has_trades else []
    if not re.search("(?i)</OFX>", text):
        notes.append("The file is cut off: rows may be missing.")
    return Grid("statement", rows, notes, is_exact=True)


def _camt(data: bytes) -> Grid:
    """Makes a row for each entry, with a debit as a negative amount."""
    from bot.documents.markup import Element, parse

    def text(element: Element, *paths: str) -> str:
        for path in paths:
            found = element.iterfind(".//" + "/".join(f"{{*}}{tag}" for tag in path.split("/")))
            if texts := dict.fromkeys(" ".join("".join(one.itertext()).split()) for one in found):
                return "; ".join(texts)
        return ""

    rows: list[Row] = [["date", "amount", "currency", "name", "memo", "status", "account", "id"]]
    accounts: dict[Element, str] = {}
    for entry in parse(data.lstrip()).iterfind(".//{*}Ntry"):
        amount = entry.find("{*}Amt")
        is_debit = entry.findtext("{*}CdtDbtInd").strip() == "DBIT"
        party = "Cdtr" if is_debit else "Dbtr"
        statement = entry.getparent()
        if statement not in accounts:
            accounts[statement] = text(statement, "Acct/Id")
        rows.append(
            [
                text(entry, "BookgDt", "ValDt")[:10],
                Decimal(amount.text) * (-1 if is_debit else 1),
                amount.get("Ccy", ""),
                text(entry, f"{party}/Nm", f"{party}/Pty/Nm"),
                text(entry, "Ustrd", "AddtlTxInf", "AddtlNtryInf", "CdtrRefInf/Ref"),
                text(entry, "Sts"),
                accounts[statement],
                text(entry, "NtryRef", "AcctSvcrRef"),
            ]
        )
    return Grid("statement", rows, is_exact=True)
