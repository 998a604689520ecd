"""The child process loads a query's tables into DuckDB, and answers it."""

import gc
import re
import resource
from contextlib import suppress
from typing import Any

from msgspec import structs

from bot.documents import tables
from bot.documents.base import Column, Hole, LargeTable, Table, parsing
from bot.documents.query import Query, QueryError, Result
from bot.documents.tables import quoted

# The query sees what was loaded, and nothing else: no file, no network, no extension.
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": "400MB",
    "threads": 1,
    "lock_configuration": True,
}
_TESTS = "(case|if|filter|join|pivot|over|union|having|map)"
_HOLES_TRIED = 4
_IN_A_PIECE = 1000
_BLANK = "''"
_BETWEEN = "\x1f"


def answer(query: Query) -> Result:
    gc.disable()  # It would go over every row again and again, and this process is short-lived.
    data = b"" if query.table else query.path.read_bytes()
    given = query.table.make() if isinstance(query.table, LargeTable) else query.table
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    with parsing(query.path, "table"):
        found = [given] if given else tables.load(data, query.path, query.choices)
    holes = found[0].holes
    if found[0].is_shown_whole and not query.sql.strip():
        query = structs.replace(query, sql="FROM data")
    if not query.sql.strip():
        notes = [tables.describe(found), *(hole.warning for hole in holes)]
        return Result([], [], False, notes, [hole.warning for hole in holes if not hole.filling])
    import duckdb

    db = duckdb.connect(config=_SETTINGS)
    try:
        statements = db.extract_statements(query.sql)
        if not statements or not _is_query(statements[-1]):
            raise QueryError("`sql` must be a SELECT. The file is never changed.")
        used = _load(db, found, query.sql)
        rows = db.execute(query.sql).fetchmany(query.most_rows + 1)
    except duckdb.Error as error:
        listed = ", ".join(f"{quoted(one.name)} {one.kind}" for one in found[0].columns)
        raise QueryError(f"{str(error)[:600]}\nThe table `data` has: {listed}") from None
    notes = [note if len(used) == 1 else f"{t.name}: {note}" for t in used for note in t.notes]
    names = [column[0] for column in db.description]
    _require_apart(found[0], db, query, rows)
    has_more = len(rows) > query.most_rows
    notes = [*tables.about_sheets(found), *_sorted_as_text(used, query.sql), *notes[:20]]
    # Trying a hole takes a query, so of many, the older ones are taken to bear on it.
    spared = [one for one in holes[-_HOLES_TRIED:] if not _bears_on(one, db, query, rows)]
    warnings = [one.warning for one in holes if one not in spared]
    notes += (f"Tell the person: {warning}" for warning in warnings[-20:])
    notes += (f"Outside this answer: {one.warning}" for one in spared)
    return Result(names, rows[: query.most_rows], has_more, notes, warnings)


def _require_apart(table: Table, db: Any, query: Query, rows: list[tuple[Any, ...]]) -> None:
    """Refuses a sum unless each of its rows would be the same with only one currency there."""
    import duckdb

    column = next((one for one in table.columns if one.name == table.apart), None)
    values = sorted(set(column.values)) if column else []
    adds = re.search(r"(?i)\b(f?sum|f?avg|mean|median)\s*\(", query.sql)
    # Naming the column proves nothing, but a query that converts or pivots has to test it.
    is_tested = re.search(rf"(?is)\b{_TESTS}\b.*\b{table.apart}\b", query.sql)
    if len(values) < 2 or not adds or is_tested:
        return
    mixed = set(map(repr, rows))
    with suppress(duckdb.Error):
        for value in values:
            db.execute("BEGIN")
            db.execute(f"DELETE FROM {quoted(table.name)} WHERE {table.apart} <> ?", [value])
            mixed -= set(map(repr, db.execute(query.sql).fetchmany(query.most_rows + 1)))
            db.execute("ROLLBACK")
    if mixed:
        raise QueryError(f"That adds up {', '.join(values)}. Group or filter by {table.apart}.")


def _bears_on(hole: Hole, db: Any, query: Query, rows: list[tuple[Any, ...]]) -> bool:
    """Says whether rows in the hole's place would change the answer."""
    import duckdb

    if not hole.filling or len(rows) > query.most_rows:
        return True
    try:
        db.execute(f"BEGIN; {hole.filling}")
        filled = db.execute(query.sql).fetchmany(query.most_rows + 1)
        db.execute("ROLLBACK")
    except duckdb.Error:
        return True
    return sorted(map(repr, filled)) != sorted(map(repr, rows))


def _is_query(statement: Any) -> bool:
    """A PIVOT that finds its own columns is several statements in one, as a change with one is."""
    start = r"(?is)(\s|\(|--[^\n]*\n|/\*.*?\*/)*+(pivot|pivot_wider|select|with|from)\b"
    is_pivot = statement.type.name == "MULTI" and re.match(start, statement.query)
    return statement.type.name == "SELECT" or bool(is_pivot)


def _sorted_as_text(used: list[Table], sql: str) -> list[str]:
    """Warns where a query compares a column of text that looks like figures: 98 beats 181 there."""
    notes = []
    for column in (column for table in used for column in table.columns if column.is_text):
        compared = rf'(?i)(\b(max|min)\s*\(|order by)\s*"?{re.escape(column.name)}\b'
        if re.search(compared, sql) and any(value[:1].isdigit() for value in column.values[:200]):
            notes.append(f"{quoted(column.name)} is text, so it is compared letter by letter.")
    return notes


def _load(db: Any, found: list[Table], sql: str) -> list[Table]:
    """Loads only the sheets that the query may name, and returns them."""
    same = tables.alike(found) if "all_sheets" in sql.lower() else []
    used = [t for t in found if t is found[0] or t in same or t.name.lower() in sql.lower()]
    for table in used:
        # A column goes in as a few long texts, which is many times quicker than row by row.
        needed = [one for one in table.columns if _is_needed(one, table, sql)]
        values = [_pieces(column.values) for column in needed]
        pieces = ", ".join(f"unnest(?::VARCHAR[]) AS p{at}" for at in range(len(needed)))
        split = ", ".join(
            f"unnest(string_split(p{at}, chr(31))) AS c{at}" for at in range(len(needed))
        )
        forms = {
            one.name: f"c{at}" if one.has_no_null else f"NULLIF(c{at}, '')"
            for at, one in enumerate(needed)
        }
        listed = ", ".join(
            f"{forms.get(one.name, _BLANK)}::{one.kind} AS {quoted(one.name)}"
            for one in table.columns
        )
        name = quoted(tables.sql_name(found, table))
        rows = f"(SELECT {split} FROM (SELECT {pieces}))"
        db.execute(f"CREATE TABLE {name} AS SELECT {listed} FROM {rows}", values)
    main = tables.sql_name(found, found[0])
    if main != "data":
        db.execute(f"CREATE VIEW data AS FROM {quoted(main)}")
    if same:
        selects = (f"SELECT ? AS sheet, * FROM {quoted(tables.sql_name(found, t))}" for t in same)
        union = " UNION ALL ".join(selects)
        db.execute(f"CREATE TABLE all_sheets AS {union}", [table.name for table in same])
    return used


def _is_needed(column: Column, table: Table, sql: str) -> bool:
    """Loading a long table's texts takes a while, so one that the query cannot see stays blank."""
    if not column.has_no_null or column.name == table.apart:
        return True
    words = re.sub(r"count\s*\(\s*\*\s*\)", "", sql.lower())
    takes_all = re.search(r"\*|#|columns|pivot|natural|summarize|\btable\b", words)
    # A FROM with no SELECT takes every column, and so does the table's name as a value.
    froms = len(re.findall(r"\bfrom\s+(?:data|money)\b", words))
    is_plain = froms == words.count("select") == len(re.findall(r"\b(?:data|money)\b", words))
    return bool(takes_all) or not is_plain or column.name in words


def _pieces(values: list[str]) -> list[str]:
    return [_joined(values[at : at + _IN_A_PIECE]) for at in range(0, len(values), _IN_A_PIECE)]


def _joined(values: list[str]) -> str:
    whole = _BETWEEN.join(values)
    if whole.count(_BETWEEN) >= len(values):
        return _BETWEEN.join(value.replace(_BETWEEN, " ") for value in values)
    return whole
