"""A PDF's pages, with their columns in place, their filled fields, and their scans read."""

import io
import logging
import re
import textwrap
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypdfium2

from bot.documents import scans
from bot.documents.base import LOCKED, Document, Wanted, Word
from common.text import Text, joined
from workspaces.text import FileError

MAX_PAGES = 2000
_SECONDS = 25
_COLUMN = 20
"""No shadow lies more points than this beside its letter."""
_NEIGHBOURS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
_BAND = 5
_SCAN_PIXELS = 3300
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def _open(data: bytes, path: Path) -> Any:
    try:
        file = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise FileError(path, LOCKED) from None
        raise
    for library in ("pdfminer", "pdfplumber"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    if len(file) > MAX_PAGES:
        problem = Text("has over {most:,} pages, and is not read. Split it.", most=MAX_PAGES)
        raise FileError(path, problem)
    return file


def placed_words(data: bytes, path: Path, language: str) -> Iterator[tuple[list[list[Word]], bool]]:
    """Yields each page's lines of words, and whether OCR has read them. Raises FileError."""
    import pdfplumber
    from pdfplumber.utils.clustering import cluster_objects
    from pdfplumber.utils.text import extract_words

    file = _open(data, path)
    for page, laid_out in zip(file, pdfplumber.open(io.BytesIO(data)).pages, strict=True):
        plain = page.get_textpage().get_text_range()
        if _is_scan(page, plain):
            if not scans.installed_packs():
                raise FileError(path, Text("it is a scan, and {why}", why=scans.NO_TESSERACT))
            yield scans.lines(_rendered(page), language), True
            continue
        letters, _ = _without_overprint(list(_upright_letters(laid_out.layout)))
        words = extract_words(letters, x_tolerance_ratio=0.15)
        lines = [
            [Word(w["text"], w["x0"], w["x1"], w["top"], w["bottom"] - w["top"]) for w in line]
            for line in cluster_objects(words, "bottom", 3)
        ]
        laid_out.close()
        # Text over a picture of the whole page was read from it by somebody's OCR.
        yield lines, _share_of_pictures(page) > 0.9


def _upright_letters(container: Any, height: float | None = None) -> Iterator[dict[str, Any]]:
    """Gives only their places. pdfplumber's own `chars` take as long again as the parsing."""
    from pdfminer.layout import LTChar, LTContainer

    height = container.height if height is None else height
    for one in container:
        if isinstance(one, LTContainer):
            yield from _upright_letters(one, height)
        elif isinstance(one, LTChar) and one.upright:
            top = height - one.y1
            yield {
                **{"text": one.get_text(), "upright": True, "x0": one.x0, "x1": one.x1},
                **{"top": top, "doctop": top, "bottom": top + one.height},
                **{"width": one.width, "height": one.height, "size": one.size},
            }


def read(data: bytes, path: Path, wanted: Wanted) -> Document:
    file = _open(data, path)
    count = len(file)
    if not 1 <= wanted.first_page <= count:
        problem = Text("has no such page. `page` must be from 1 to {count}.", count=count)
        raise FileError(path, problem)
    import pdfplumber

    file.init_forms()
    document = Document(is_paged=True)
    deadline = time.monotonic() + _SECONDS
    laid_out = pdfplumber.open(io.BytesIO(data)).pages
    for number in range(wanted.first_page, count + 1):
        if time.monotonic() > deadline or number - wanted.first_page >= wanted.pages:
            document.next_page = number
            break
        # pdfplumber may find fewer pages than PDFium.
        page = _page(
            file[number - 1], laid_out[number - 1] if number <= len(laid_out) else None, wanted
        )
        text = f"[Page {number} of {count}]\n{page.text}\n"
        if document.text and len(document.text + text) > wanted.characters:
            document.next_page = number
            break
        document.text += text
        if page.pictures and len(document.pictures) < wanted.pictures:
            document.pictures += page.pictures
        else:
            where = Text("page {number}", number=number)
            document.unread += [joined(": ", [where, why]) for why in page.unread]
    if attached := file.count_attachments():
        names = ", ".join(file.get_attachment(number).get_name() for number in range(attached))
        document.unread.append(Text("the files attached to it: {names}", names=names))
    if file.get_formtype() in (
        pypdfium2.raw.FORMTYPE_XFA_FULL,
        pypdfium2.raw.FORMTYPE_XFA_FOREGROUND,
    ):
        problem = Text("its XFA form, which only Adobe Reader shows: print it to a new PDF")
        document.unread.append(problem)
    return document


def _is_garbled(plain: str) -> bool:
    return len(_UNREADABLE.findall(plain)) > len("".join(plain.split())) / 5


def _is_scan(page: Any, plain: str) -> bool:
    letters = len("".join(plain.split()))
    is_drawn = not letters and next(page.get_objects(), None) is not None
    return _is_garbled(plain) or is_drawn or (letters < 300 and _share_of_pictures(page) > 0.3)


def _rendered(page: Any) -> Any:
    return page.render(scale=min(_SCAN_PIXELS / max(page.get_size()), 6)).to_pil()


def _page(page: Any, laid_out: Any | None, wanted: Wanted) -> Document:
    plain = page.get_textpage().get_text_range().replace("\r\n", "\n")
    covered = _share_of_pictures(page)
    text = "" if _is_garbled(plain) else _with_columns(plain, laid_out)
    document = Document("\n".join([text, *(_fields(laid_out) if laid_out else ())]).strip())
    if _is_scan(page, plain):
        picture = _rendered(page)
        read, why_not = scans.read(picture, wanted.language)
        if read:
            document.text += f"\n{scans.BY_OCR}\n{read}"
        if why_not:
            document.unread.append(Text("it is a scan, and {why}", why=why_not))
        if wanted.pictures:
            document.pictures.append(scans.as_jpeg(picture))
    elif 0.15 < covered < 0.9:  # A larger one is the scan that this text was read from.
        document.unread.append(Text("its pictures"))
    document.text = document.text.strip() or "(No text.)"
    return document


def _with_columns(plain: str, laid_out: Any | None) -> str:
    """Lays the text out in its columns. What pdfplumber loses, such as turned text, follows."""
    from pdfplumber.utils.text import extract_text

    if laid_out is None:
        return plain
    try:
        upright, repeats = _without_overprint([one for one in laid_out.chars if one["upright"]])
        text: str = (
            extract_text(upright, layout=True, x_density=5, x_tolerance_ratio=0.15)
            if upright
            else ""
        )
    except Exception:  # noqa: BLE001 (PDFium reads files that it cannot)
        return plain
    if "(cid:" in text:
        return plain
    lines = (line.rstrip() for line in text.split("\n"))
    text = textwrap.dedent("\n".join(filter(None, lines)))
    # Only a line with columns needs its padding. In prose it would break up phrases.
    text = re.sub(
        r"(?m)^(?!.*\S {4,}\S)( *)(.*)$", lambda line: line[1] + " ".join(line[2].split()), text
    )
    have = Counter(filter(str.isalnum, text + repeats))
    if (Counter(filter(str.isalnum, plain)) - have).total() == 0:
        return text
    packed = "".join(filter(str.isalnum, text))
    lost = [line for line in plain.split("\n") if "".join(filter(str.isalnum, line)) not in packed]
    return "\n".join([text, *(["(Elsewhere on the page:)"] if text and lost else []), *lost])


def _without_overprint(letters: list[Any]) -> tuple[list[Any], str]:
    """Returns each letter once, and the copies that were printed over it as bold or a shadow."""
    kept = []
    repeats = ""
    places: dict[tuple[str, int, int], list[Any]] = defaultdict(list)
    for letter in letters:
        band = int(letter["top"] // _BAND)
        column = int(letter["x0"] // _COLUMN)
        cells = ((letter["text"], band + down, column + right) for down, right in _NEIGHBOURS)
        near = (one for cell in cells for one in places.get(cell, ()))
        if any(_overlap(letter, other) for other in near):
            repeats += letter["text"]
        else:
            kept.append(letter)
            places[letter["text"], band, column].append(letter)
    return kept, repeats


def _overlap(letter: Any, other: Any) -> bool:
    """The second letter of `ll` is a whole width away, even in small or tight print."""
    is_level = abs(letter["top"] - other["top"]) <= letter["height"] / 4
    return bool(is_level and abs(letter["x0"] - other["x0"]) <= letter["width"] * 0.6)


def _fields(page: Any) -> Iterator[str]:
    """Yields what was filled in or noted, which is no part of a page's text."""
    from pdfminer.pdftypes import resolve1

    def inherited(field: Any, key: str) -> Any:
        for _ in range(10):
            if not isinstance(field, dict) or key in field:
                break
            field = resolve1(field.get("Parent"))
        return resolve1(field.get(key)) if isinstance(field, dict) else None

    seen = set()
    for field in map(resolve1, resolve1(page.page_obj.annots) or ()):
        name = _text(inherited(field, "TU") or inherited(field, "T"))
        value = _text(inherited(field, "V"))
        if _text(inherited(field, "FT")) == "Btn":
            value = "not ticked" if value in ("", "Off") else f"ticked ({value})"
        comment = _text(inherited(field, "Contents"))
        address = _text(inherited(inherited(field, "A"), "URI"))
        line = ""
        if address:
            line = f"[Link: {address}]"
        elif value:
            line = f"[Field {name}: {value}]"
        elif comment and _text(inherited(field, "Subtype")) != "Link":
            line = f"[Comment: {comment}]"
        if line and line not in seen:
            seen.add(line)
            yield line


def _text(value: Any) -> str:
    from pdfminer.pdftypes import PDFStream, resolve1
    from pdfminer.utils import decode_text

    if isinstance(value, list):
        return ", ".join(_text(resolve1(one)) for one in value)
    value = value.get_data() if isinstance(value, PDFStream) else getattr(value, "name", value)
    if isinstance(value, bytes):
        return (
            value[3:].decode(errors="replace")
            if value[:3] == b"\xef\xbb\xbf"
            else decode_text(value)
        )
    return "a signature" if isinstance(value, dict) else str(value or "")


def _share_of_pictures(page: Any) -> float:
    boxes = (one.get_bounds() for one in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(area / max(page.get_width() * page.get_height(), 1))
