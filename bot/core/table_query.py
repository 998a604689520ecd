"""Asks a table a tool's question, for both charts and tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bot.core.registry import Registry
from bot.core.tools import Failed, ToolContext, require_file
from bot.documents import sql_query
from bot.documents.base import Column, Table
from bot.documents.sql_query import Query, QueryError, Result

Dates = Literal["auto", "day_first", "month_first"]
DecimalMark = Literal["auto", "point", "comma"]


@dataclass(frozen=True)
class Source:
    """A source is a file, or a feature's table such as `track:weight`."""

    file: Path
    shown: str
    table: Table | None = None

    @property
    def reads(self) -> tuple[Path, ...]:
        return () if self.table else (self.file,)

    @property
    def untrusted(self) -> str:
        return "" if self.table else self.shown


def source_of(registry: Registry, context: ToolContext, path: str) -> Source:
    """Raises ToolError or FileError."""
    if not path.strip():
        return Source(Path("sums"), "SQL", Table("sums", [Column("n", "BIGINT", ["1"])], []))
    kind, colon, name = path.partition(":")
    for feature in registry.features:
        find = feature.tables.get(kind.strip().lower())
        if colon and find:
            table = find(context, name.strip())
            return Source(Path(table.name), f"{kind}:{table.name}", table)
    file = context.path(path)
    return Source(file, context.paths.shown(file))


async def query(
    context: ToolContext, source: Source, sql: str, most_rows: int, dates: Dates, mark: DecimalMark
) -> Result:
    """Raises ToolError or FileError."""
    if source.table is None:
        require_file(source.file, source.shown)
    choices = sql_query.choices_for(context.zone, dates, mark)
    asked = Query(source.file, sql, choices, most_rows, source.table)
    try:
        return await sql_query.run(asked)
    except QueryError as error:
        raise Failed(str(error), source.untrusted) from None
