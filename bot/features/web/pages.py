"""What was fetched, as text for the model."""

import re
import warnings
from pathlib import Path

import httpx

from bot.core.tools import ToolError
from bot.documents import document_reader
from bot.documents.base import MAX_BYTES, Wanted
from bot.support import languages
from common.text import Text

MAX_PAGE = 10_000_000
_IT = Path("The page")


def require_readable(response: httpx.Response, size: int) -> None:
    """Refuses as soon as the size is known, so that nobody waits or taps for nothing."""
    most = MAX_PAGE if re.match(r"text/|.*(json|xml)$", _kind(response)) else MAX_BYTES
    if size > most:
        problem = Text(
            "It is over {most} MB, and is not read. `save_to` can save it.", most=most // 10**6
        )
        raise ToolError(problem)


async def text_of(data: bytes, response: httpx.Response, address: str) -> str:
    """Returns a page's text. Its links come whole, so that the model need not put one together."""
    kind = _kind(response)
    if data.startswith(b"%PDF"):
        return await document_reader.in_child(_IT, _pdf_text, data, languages.current())
    if b"\0" in data[:1000] or not re.match(r"text/|.*(json|xml)$|$", kind):
        raise ToolError("It is not text. Fetch it with `save_to`.")
    text = data.decode(response.encoding or "utf-8", errors="replace")
    if "html" not in kind or "<" not in text:
        return text or "(It is empty.)"
    # Where the header names no encoding, the page itself may.
    page = text if response.charset_encoding else data
    return await document_reader.in_child(_IT, _main_text, page, address)


def _kind(response: httpx.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


def _pdf_text(data: bytes, language: str) -> str:
    from bot.documents import parser

    document = parser.read(data, _IT, Wanted(language, characters=10**6, pages=100))
    rest = f"(`save_to` saves it, and `read_file` goes on with page={document.next_page}.)"
    return document.warning + document.text + (rest if document.next_page else "")


def _main_text(page: str | bytes, address: str) -> str:
    warnings.simplefilter("ignore")
    import trafilatura

    tree = trafilatura.load_html(page)
    if tree is not None:
        tree.make_links_absolute(address, handle_failures="ignore")
    main = trafilatura.extract(
        tree, output_format="markdown", include_links=True, include_comments=False
    )
    return main or trafilatura.html2txt(page) or "(The page has no text. It may need JavaScript.)"
