"""A file as typed tables, and what a model is told of them."""

import re
from pathlib import Path

from bot.documents import checks, columns, grids, kinds, layout
from bot.documents.base import Document, Table, plain_text
from bot.documents.query import Choices
from common.text import Text
from workspaces.text import FileError

_FIRST_ROWS = 5
_CHARACTERS = 4_000_000


def load(data: bytes, path: Path, choices: Choices) -> list[Table]:
    """Returns the tables, the main one first: that is the first with numbers. Raises FileError."""
    found = grids.read(data, path)
    tables = _typed(found, path, choices)
    kind = kinds.kind_of(data, path)
    if kind in ("csv", "text") and not _is_table(found[0], tables[0], kind == "csv"):
        raise FileError(path, grids.NO_TABLE)
    return tables


def alike(tables: list[Table]) -> list[Table]:
    """Returns the tables that have the main one's columns, as a sheet for each month has."""
    return [table for table in tables if table.names == tables[0].names]


def sql_name(tables: list[Table], table: Table) -> str:
    if table.name.lower() not in ("data", "all_sheets"):
        return table.name
    return "data" if table is tables[0] else f"{table.name} sheet"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def about_sheets(tables: list[Table]) -> list[str]:
    if len(tables) == 1:
        return []
    others = ", ".join(f"{quoted(sql_name(tables, t))} ({t.size:,} rows)" for t in tables[1:])
    together = " `all_sheets` has those with its columns together, and a column `sheet`."
    note = f"`data` is only the sheet {quoted(tables[0].name)}. The other tables: {others}."
    return [note + (together if len(alike(tables)) > 1 else "")]


def describe(tables: list[Table]) -> str:
    parts = ["\n".join(about_sheets(tables))]
    for table in tables[:12]:
        name = "data" if table is tables[0] else quoted(sql_name(tables, table))
        lines = [f"Table {name}: {table.size:,} rows."]
        if table is tables[0] or table.names != tables[0].names:
            listed = (
                f"{quoted(c.name)} {re.sub(r'[(].*', '', c.kind)} {c.unit}".strip()
                for c in table.columns
            )
            rows = zip(*(column.values[:_FIRST_ROWS] for column in table.columns), strict=True)
            lines += [f"Columns: {', '.join(listed)}", "First rows:"]
            lines += (" | ".join(" ".join(cell.split())[:80] for cell in row) for row in rows)
        parts.append("\n".join([*lines, *table.notes]))
    return "\n\n".join(filter(None, parts))


def as_document(data: bytes, path: Path) -> Document:
    """Returns the file's text as it stands, beside a description of its tables."""
    is_text = kinds.kind_of(data, path) == "csv"
    document = plain_text(data, path) if is_text else Document()
    found = []
    try:
        found = grids.read(data, path)
        tables = _typed(found, path, Choices())
        if tables[0].size and (not is_text or _is_table(found[0], tables[0], True)):
            document.table = describe(tables)
            document.guess = ""  # The description has it.
    except FileError:
        if not (is_text or found):
            raise
    for grid in () if is_text else found:
        lines = (" | ".join(map(str, row)).rstrip(" |") for row in grid.rows)
        document.text += "\n".join([f"[Sheet {grid.name}]", *filter(None, lines), *grid.notes, ""])
    if len(document.text) > _CHARACTERS:
        document.text = document.text[:_CHARACTERS]
        if not document.table:
            document.unread.append(Text("all past {most:,} characters", most=_CHARACTERS))
    return document


def _typed(found: list[grids.Grid], path: Path, choices: Choices) -> list[Table]:
    tables = []
    for grid in found:
        shape = layout.find(grid)
        typed, doubts = columns.typed(shape, choices)
        if not grid.is_exact:
            doubts += checks.mend(typed, shape)
        doubts += checks.mixed_currencies(typed, doubts)
        if typed:
            notes = [*grid.notes, *doubts, *shape.notes]
            summed = {number for number, _ in shape.summed}
            numbers = [number for number, _ in shape.rows if number not in summed]
            around = [row for _, row in (*shape.above, *shape.left_out, *shape.summed)]
            tables.append(Table(grid.name, typed, notes, numbers, around))
    if not tables:
        raise FileError(path, Text("is empty. Give a file with a header and rows."))
    largest = max(table.size for table in tables)

    def is_cover(table: Table) -> bool:
        is_text = all(column.is_text for column in table.columns)
        return is_text or (len(table.columns) < 3 and table.size * 5 < largest)

    return sorted(tables, key=is_cover)


def _is_table(grid: grids.Grid, table: Table, is_named_so: bool) -> bool:
    """Tells a table from lines of text that happen to have commas in them.

    A file that is named as a table is given the benefit of the doubt.
    """
    first = table.columns[0]
    if len(table.columns) == 1:
        with_digits = sum(bool(re.search(r"\d.* .*\d|\d{12}", value)) for value in first.values)
        return not first.is_text or (is_named_so and with_digits * 2 <= table.size)
    widths = [len(row) - row.count("") for row in grid.rows[-300:] if any(row)]
    is_ragged = widths.count(1) * 2 > len(widths)
    has_header = not first.name.startswith("column") and all(
        len(name) < 60 and not name.endswith((".", "!")) for name in table.names
    )
    if any(column.is_number for column in table.columns):
        # A decimal comma parts a line of text too, and leaves digits on both sides.
        ends_in_digits = first.is_text and any(value[-1:].isdigit() for value in first.values)
        is_cut = ends_in_digits and len(table.columns) == 2
        return is_named_so or has_header or not (is_ragged or is_cut)
    return is_named_so or (has_header and len(set(widths)) == 1 and table.size > 1)
