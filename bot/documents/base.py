"""What reading a file gives, and the limits that every format shares."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from msgspec import Struct

from bot.documents.cells import Row
from common.text import Text
from workspaces.text import FileError, decode, encoding_of

MAX_BYTES = 100_000_000
MAX_UNPACKED = 300_000_000
LOCKED = Text("is locked with a password. Open it, and save or print a copy without one.")


@dataclass(frozen=True)
class Wanted:
    language: str = "en"
    """The home's language is tried first in a scan."""
    first_page: int = 1
    characters: int = 200_000
    """A PDF is read until its text is about this long."""
    pages: int = 200
    pictures: int = 0
    """A model that sees gets up to this many pictures or scanned pages."""
    needs_ocr: bool = True
    """It is False where the model will surely see a picture itself."""
    depth: int = 0
    """It counts how deep the file lies in attachments of attachments."""


@dataclass(frozen=True)
class Word:
    """A word has its place on a page, in any unit."""

    text: str
    left: float
    right: float
    top: float
    height: float


@dataclass
class Document:
    text: str = ""
    unread: list[str] = field(default_factory=list)
    """Each entry names something that is missing from the text, with its place."""
    pictures: list[bytes] = field(default_factory=list)
    is_paged: bool = False
    """It was read from `Wanted.first_page` on, and is not to be cut into pages again."""
    next_page: int = 0
    """A PDF goes on at this page. It is 0 if the end was reached."""
    table: str = ""
    """It describes the columns and the first rows, if the file is a table."""
    guess: str = ""
    """It names the encoding, if that had to be guessed."""

    @property
    def warning(self) -> str:
        """It stands before the text, where no cut can lose it."""
        listed = "; ".join(what.rstrip(".") for what in self.unread[:30])
        unread = f"(Not read, so tell the person: {listed}.)\n" if listed else ""
        return f"({self.guess})\n{unread}" if self.guess else unread

    @property
    def how_to_go_on(self) -> str:
        return f"(Go on with page={self.next_page}.)" if self.next_page else ""

    def __str__(self) -> str:
        return self.warning + self.text + self.how_to_go_on


def require_within_limits(path: Path) -> None:
    """Raises FileError for a file that is too large, before anybody waits for it."""
    if path.stat().st_size > MAX_BYTES:
        problem = Text("is over {most} MB, and is not read. Split it.", most=MAX_BYTES // 10**6)
        raise FileError(path, problem)
    with (
        suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
        zipfile.ZipFile(path) as file,
    ):
        _require_small(file, path)


def plain_text(data: bytes, path: Path) -> Document:
    """Raises FileError."""
    encoding = encoding_of(data)
    document = Document(decode(data, path, encoding))
    if not encoding.lower().startswith("utf"):
        document.guess = (
            f"Its encoding is guessed to be {encoding}. If letters look wrong, it needs saving "
            "as UTF-8."
        )
    return document


def without_export_links(text: str) -> str:
    """Hides the links of a manifest of Claude's export, which lead to all the person's chats."""
    if "export" not in text:
        return text
    text = re.sub(r"""claude\.ai\\?/export\\?/[^\s"'“”<>]+""", "[link left out]", text)
    # A part of a manifest may be pasted alone, and a phone may turn its quotation marks.
    if not re.search(r"data_files|-\d{3}\.zip", text):
        return text
    return re.sub(r"""(export_url\W{1,12})http[^\s"'“”]+""", r"\1[link left out]", text)


def open_zip(data: bytes, path: Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    _require_small(archive, path)
    return archive


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (FileError, MemoryError):
        raise
    # A damaged file makes these parsers raise nearly anything.
    except Exception as error:
        problem = Text(
            "is damaged, or no {kind} ({why}). Save it again.",
            kind=kind,
            why=type(error).__name__,
        )
        raise FileError(path, problem) from error


def _require_small(archive: zipfile.ZipFile, path: Path) -> None:
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
        most = MAX_UNPACKED // 10**6
        problem = Text("unpacks to over {most} MB, and is not read. Split it.", most=most)
        raise FileError(path, problem)


@dataclass
class Column:
    name: str
    kind: str
    """This is the column's SQL type."""
    values: list[str]
    """The values are written as SQL reads them. An empty one is NULL."""
    unit: str = ""
    way: str = ""
    """Its values show this way of reading: `day` or `month` first, or a decimal mark."""
    is_guessed: bool = False
    """Its values can be read two ways, and nothing in the file tells which."""
    unread: dict[int, str] = field(default_factory=dict)
    """It has each cell that could not be read, by its row in the file."""
    has_no_null: bool = False
    """An empty text stays one, so that no comparison loses its row."""

    @property
    def is_number(self) -> bool:
        return self.kind.startswith(("BIGINT", "DECIMAL"))

    @property
    def is_date(self) -> bool:
        return self.kind in ("DATE", "TIMESTAMP")

    @property
    def is_text(self) -> bool:
        return self.kind == "VARCHAR"

    @property
    def looks_like_money(self) -> bool:
        return self.kind.endswith(",2)") or (self.is_number and self.unit not in ("", "%"))

    def numbers(self) -> list[Decimal]:
        """Returns the values of a column of numbers, with 0 for NULL."""
        return [Decimal(value or 0) for value in self.values]


class Hole(Struct, frozen=True):
    """Rows are known to be missing from a table, or to be in doubt."""

    warning: str
    """The person is told this under each answer that it bears on."""
    filling: str = ""
    """This SQL adds made-up rows in their place. Without it, the hole bears on every answer."""


@dataclass
class Table:
    name: str
    columns: list[Column]
    notes: list[str]
    row_numbers: list[int] = field(default_factory=list)
    """Each row has this number in the file."""
    around: list[Row] = field(default_factory=list)
    """These rows of the file stand above the table, or are totals and balances within it."""
    holes: list[Hole] = field(default_factory=list)
    apart: str = ""
    """Rows that differ in this column are never added together."""
    is_shown_whole: bool = False
    """It is short, so with no SQL its rows are the answer."""

    @property
    def size(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


class LargeTable(Struct, frozen=True):
    """It is made in the child process that queries it, and holds what strangers have written."""

    name: str
    make: Callable[[], Table]
