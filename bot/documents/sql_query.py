"""SQL over one file's tables, in a child process."""

import asyncio
import re
from datetime import tzinfo
from pathlib import Path

from bot.documents import document_reader, kinds
from bot.documents.base import require_within_limits
from bot.documents.query import Choices, Query, Result

_MONTH_FIRST = re.compile(
    r"US/|America/(New_York|Chicago|Denver|Los_Angeles|Phoenix|Anchorage|Detroit|Boise|Indiana)"
)


def choices_for(zone: tzinfo | None, dates: str, decimal_mark: str) -> Choices:
    """Turns the tools' arguments into choices."""
    usual = "month" if _MONTH_FIRST.match(str(zone)) else "day"
    mark = {"point": ".", "comma": ","}.get(decimal_mark, "")
    return Choices("" if dates == "auto" else dates.removesuffix("_first"), mark, usual)


async def run(query: Query) -> Result:
    """With no SQL, the notes describe the file. Raises FileError or QueryError."""
    if query.table is None:
        await asyncio.to_thread(_require_small, query.path)
    return await document_reader.in_child(query.path, _answer, query)


def _require_small(path: Path) -> None:
    from bot.documents import grids

    require_within_limits(path)
    with path.open("rb") as file:
        kind = kinds.kind_of(file.read(4000), path)
        if kind in ("csv", "text"):
            grids.require_small(path, path.stat().st_size, kind)


def _answer(query: Query) -> Result:
    from bot.documents import sql_answer

    return sql_answer.answer(query)
