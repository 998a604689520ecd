"""The text of a plain file, a PDF or a DOCX. Only `read` may be called in Rada's own process."""

import asyncio
import io
import logging
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from bot.core.tools import ToolError
from bot.support import children
from workspaces.text import read_text

T = TypeVar("T")

MAX_BYTES = 100_000_000


def is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


async def read(path: Path, first_page: int = 1, characters: int = 0) -> str:
    """Of a PDF, with `characters`, as many pages as fit. Raises ToolError or FileError."""
    if path.suffix.lower() not in (".pdf", ".docx"):
        return await asyncio.to_thread(read_text, path)
    require_readable(path)
    if is_pdf(path) and characters:
        return await parse(_pdf_pages, path, first_page, characters)
    return await parse(text_of, path)


async def parse(parser: Callable[..., T], *arguments: object) -> T:
    """In a child process, within its limits. Raises ToolError."""
    try:
        return await children.call(parser, *arguments)
    except children.ChildError as error:
        raise ToolError(f"It is too much to read: {error}.") from None


def text_of(path: Path, pdf_pages: int = 200) -> str:
    """Raises ToolError or FileError."""
    if is_pdf(path):
        pages = zip(range(pdf_pages), pdf_texts(read_bytes(path)), strict=False)
        return "\n".join(text for _, text in pages)
    return _docx_text(read_bytes(path)) if path.suffix.lower() == ".docx" else read_text(path)


def require_readable(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise ToolError(f"{path.name} is over {MAX_BYTES // 10**6} MB, and is not read.")


def read_bytes(path: Path) -> bytes:
    require_readable(path)
    return path.read_bytes()


def pdf_texts(data: bytes, first: int = 1) -> Iterator[str]:
    """A PDF's pages, each under its number."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with _parsing("PDF"):
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        if not 1 <= first <= len(pages):
            raise ToolError(f"`page` must be from 1 to {len(pages)}.")
        for number in range(first, len(pages) + 1):
            text = pages[number - 1].extract_text().strip() or "(No text: it may be a scan.)"
            yield f"[Page {number} of {len(pages)}]\n{text}"


def _pdf_pages(path: Path, first: int, characters: int) -> str:
    text = ""
    for number, page in enumerate(pdf_texts(read_bytes(path), first), first):
        if text and len(text) + len(page) > characters:
            return f"{text}(Go on with page={number}.)"
        text += f"{page}\n"
    return text


def _docx_text(data: bytes) -> str:
    import docx
    from docx.table import Table

    with _parsing("DOCX"):
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise ToolError(f"It unpacks to over {MAX_BYTES // 10**6} MB, and is not read.")
        return "\n".join(
            "\n".join(" | ".join(cell.text for cell in row.cells) for row in block.rows)
            if isinstance(block, Table)
            else block.text
            for block in docx.Document(io.BytesIO(data)).iter_inner_content()
        )


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    try:
        yield
    except (ToolError, MemoryError):
        raise
    # A damaged file makes these parsers raise nearly anything.
    except Exception as error:
        problem = f"It is damaged, locked or no {kind} ({type(error).__name__})."
        raise ToolError(problem) from error
