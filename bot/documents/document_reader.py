"""Reads a file from Rada's own process: plain text in a thread, and all else in a child."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bot.documents import kinds
from bot.documents.base import Document, Wanted, require_within_limits, without_export_links
from bot.support import children
from common.text import Text
from workspaces.text import MAX_FILE_BYTES, FileError, read_text

T = TypeVar("T")

_SECONDS = 90


async def read(path: Path, wanted: Wanted) -> Document:
    """Raises FileError."""
    if await asyncio.to_thread(_is_plain, path):
        return Document(without_export_links(await asyncio.to_thread(read_text, path)))
    return await in_child(path, _read, path, wanted)


async def in_child(path: Path, parser: Callable[..., T], *arguments: object) -> T:
    """Runs the parser within a child's limits. Raises FileError, which names `path`."""
    try:
        return await children.call(parser, *arguments, seconds=_SECONDS)
    except children.ChildError as error:
        problem = Text("is too much to read: {error}. Try a smaller part.", error=error)
        raise FileError(path, problem) from None


def _is_plain(path: Path) -> bool:
    require_within_limits(path)
    with path.open("rb") as file:
        start = file.read(MAX_FILE_BYTES)
    # Guessing a code page loads a library that would stay in memory.
    is_utf8 = b"\0" not in start[:4000] and "\ufffd" not in start.decode(errors="replace")
    return is_utf8 and kinds.kind_of(start[:4000], path) == "text"


def _read(path: Path, wanted: Wanted) -> Document:
    from bot.documents import parser

    return parser.read_path(path, wanted)
