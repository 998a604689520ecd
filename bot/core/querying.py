"""A tool's question to a table, which charts and tables both ask."""

from pathlib import Path
from typing import Literal

from bot.core.tools import Failed, ToolContext, require_file
from bot.documents import querying
from bot.documents.querying import Query, QueryError, Result
from bot.support import languages

Dates = Literal["auto", "day_first", "month_first"]
DecimalMark = Literal["auto", "point", "comma"]


async def query(
    context: ToolContext, file: Path, sql: str, most_rows: int, dates: Dates, mark: DecimalMark
) -> Result:
    """Raises ToolError or FileError."""
    require_file(file, shown := context.paths.shown(file))
    choices = querying.choices_for(context.zone, dates, mark)
    try:
        return await querying.run(Query(file, sql, languages.current(), choices, most_rows))
    except QueryError as error:
        raise Failed(str(error), shown) from None
