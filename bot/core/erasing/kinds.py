"""Sorts the home's files by how an erasure treats them, and reads them."""

import filecmp
import os
import re
import stat
from collections.abc import Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.core.formats import Format
from bot.core.records.book import Collection
from bot.core.registry import Registry
from state import files
from state.git import CONFLICTS
from state.logs import ID_PATTERN
from state.pages import UNDONE_FILE
from workspaces.persona import STARTERS
from workspaces.text import FileError, decode

TOMBSTONES = "state/erased"
TRASH = "run/trash"
LARGEST = 20_000_000
"""A larger file is not searched."""
PACKED = re.compile(r"(?i).*\.(pdf|docx?|odt|xls[xmb]?|ods|pptx|odp|rtf|eml|msg|epub)")
"""The words of such a document show only to its parser."""

_COPIES = ("incoming", "outgoing", "posts", "fetched", "journals", "commands", "damaged", "probes")
_FOLDERS = ("state", "workspaces", "skills", "relay", CONFLICTS, TRASH, "run/logs")
_LOG = re.compile(rf"state/conversations/[^/]+/({ID_PATTERN})[^/]*\.md")
_SCRATCH = re.compile(r"(run|relay|workspaces/.*/artifacts/results)/.*|(.*/)?\.rada-\w+\.tmp")
_EDITORS_COPY = re.compile(r"(.*/)?(\..*\.sw[a-p]|.*(~|\.swp|\.crswap|\.kate-swp)|#.*#|\.DS_Store)")
_PROSE = re.compile(r"(?i)state/(profile|pages/[^/]+)\.md|workspaces/.*/(memory|memory/.*)\.md")
_ARCHIVED = re.compile(r"^workspaces/_archive/")
_PERMANENT = re.compile(rf"{TOMBSTONES}/.*|state/imported\.txt|rada\.yaml|\.gitignore")


class Kind(Enum):
    LOG = "a conversation's log"
    MONTH = "a month of the journal"
    RECORDS = "a collection's file"
    PROSE = "what an advisor keeps in sentences"
    UNDONE = "the corrections that were taken back"
    DOCUMENT = "a file of the person's, or an advisor's work"
    SCRATCH = "a copy that only Rada uses"
    PERMANENT = "what erasing never touches"


class Shelves(Struct, frozen=True):
    """It holds what the features know of the home's files, and is pickled for a child process."""

    collections: Sequence[Collection[Any]]
    formats: Sequence[Format]

    @classmethod
    def of(cls, registry: Registry) -> "Shelves":
        return cls([book.collection for book in registry.books.values()], registry.formats)

    def kind_of(self, path: str) -> Kind:
        name = original(path)
        if (_SCRATCH.fullmatch(name) or _EDITORS_COPY.fullmatch(name)) and not name.startswith(
            f"{TRASH}/"
        ):
            return Kind.SCRATCH
        if _LOG.fullmatch(name):
            return Kind.LOG
        if name.startswith("state/stream/") and name.endswith(".md"):
            return Kind.MONTH
        if name == UNDONE_FILE:
            return Kind.UNDONE
        if self.collection_of(name):
            return Kind.RECORDS
        if _PERMANENT.fullmatch(name) or any(
            f.is_permanent and f.holds(name) for f in self.formats
        ):
            return Kind.PERMANENT
        return Kind.PROSE if _PROSE.fullmatch(name) else Kind.DOCUMENT

    def collection_of(self, path: str) -> Collection[Any] | None:
        name = _ARCHIVED.sub("workspaces/", original(path))
        return next((one for one in self.collections if one.format.holds(name)), None)


def original(path: str) -> str:
    """Returns the path of which a file in conflicts/ is another version."""
    return path.split("/", 2)[-1] if path.startswith(f"{CONFLICTS}/") else path


def conversation_of(path: str) -> str:
    found = _LOG.fullmatch(original(path))
    return found[1] if found else ""


def walk(root: Path) -> Iterator[str]:
    """Yields every file that may hold the person's words, but for git's and the databases."""
    yield from (path.name for path in root.glob(".rada-*.tmp"))
    yield from (f"run/{path.name}" for path in root.glob("run/.rada-*.tmp"))
    for top in (*_FOLDERS, *(f"run/{name}" for name in _COPIES)):
        # Memory may be linked from elsewhere. Any other link could lead anywhere.
        is_memory = top == "state"
        for folder, subfolders, names in os.walk(root / top, followlinks=is_memory):
            subfolders.sort()
            start = folder.removeprefix(f"{root}/")
            for name in sorted(names):
                path = f"{folder}/{name}"  # A Path for each of 20,000 files takes a second.
                if top == "workspaces" and _is_as_shipped(root, Path(path)):
                    continue
                if not os.path.islink(path) or (is_memory and Path(path).is_file()):  # noqa: PTH114
                    yield f"{start}/{name}"


def _is_as_shipped(root: Path, file: Path) -> bool:
    """A starter's own file holds nothing of the person's, whatever words it shares with them."""
    shipped = STARTERS / file.relative_to(root / "workspaces")
    return shipped.is_file() and file.is_file() and filecmp.cmp(shipped, file, shallow=False)


def read(root: Path, path: str, kind: Kind) -> str:
    """Returns "" for what is no text. Raises FileError for memory that cannot be read."""
    file = root / path
    try:
        status = file.stat()
        is_searched = stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST
        return text_in(file.read_bytes(), file, kind) if is_searched else ""
    except (FileNotFoundError, NotADirectoryError):
        return ""


def text_in(data: bytes, file: Path, kind: Kind) -> str:
    if kind is Kind.SCRATCH:
        return data.decode(errors="ignore").replace("\0", " ")
    if kind is not Kind.DOCUMENT:
        return decode(data, file)
    try:
        return "" if PACKED.fullmatch(file.name) else decode(data, file)
    except FileError:
        return ""


def content_of(file: Path) -> tuple[int, str]:
    return file.stat().st_size, files.digest(file.read_bytes())
