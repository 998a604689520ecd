"""Asks a table a tool's question, for both charts and tables."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from bot.core import receipts
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.tools import Failed, ToolContext, require_file
from bot.documents import sql_query
from bot.documents.base import Column, LargeTable, Table
from bot.documents.query import Query, QueryError, Result

Dates = Literal["auto", "day_first", "month_first"]
DecimalMark = Literal["auto", "point", "comma"]
_MOST_WARNINGS = 6


class Source(Struct, frozen=True):
    """A source is a file, or a feature's table such as `track:weight`."""

    file: Path
    shown: str
    table: Table | LargeTable | None = None

    @property
    def reads(self) -> tuple[Path, ...]:
        return () if self.table else (self.file,)

    @property
    def untrusted(self) -> str:
        return "" if isinstance(self.table, Table) else self.shown


def source_of(registry: Registry, context: ToolContext, path: str) -> Source:
    """Raises ToolError or FileError."""
    if not path.strip():
        return Source(Path("sums"), "SQL", Table("sums", [Column("n", "BIGINT", ["1"])], []))
    kind, _, name = path.partition(":")
    for feature in registry.features:
        find = feature.tables.get(kind.strip().lower())
        if find:
            table = find(context, name.strip())
            return Source(Path(table.name), f"{kind}:{table.name}" if name else kind, table)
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


def warn(messenger: Messenger, context: ToolContext, result: Result) -> None:
    """Puts what the table lacks under the answer, where no model can leave it out."""
    if context.conversation.background:
        return
    for warning in result.warnings[-_MOST_WARNINGS:]:
        receipts.leave(messenger, context.conversation, context.persona, f"⚠️ {warning}")
