"""A query over one file's tables, and its result."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.documents.base import LargeTable, Table


class Choices(Struct, frozen=True):
    """The choices settle what could be read two ways. An empty one leaves it to the file."""

    first: str = ""
    """It says whether `day` or `month` stands first in a date."""
    mark: str = ""
    usual_first: str = "day"


class QueryError(Exception):
    pass


class Query(Struct, frozen=True):
    path: Path
    sql: str
    choices: Choices
    most_rows: int
    table: Table | LargeTable | None = None
    """If a table is given, the file is not read. A large one is made in the child process."""


@dataclass
class Result:
    names: list[str]
    rows: list[tuple[Any, ...]]
    has_more: bool
    notes: list[str]
    warnings: list[str] = field(default_factory=list)
    """These are for the person: rows that the answer would need are missing."""


def as_text(value: object) -> str:
    """Writes a value with every digit, and with none of a binary fraction's noise."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else str(value)
