"""Any file as a Document. It runs in a child process, and imports each format when it meets it."""

import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from pathlib import Path

from bot.documents import kinds, mail, scans
from bot.documents.base import (
    LOCKED,
    Document,
    Wanted,
    open_zip,
    parsing,
    plain_text,
    require_within_limits,
    without_export_links,
)
from common.text import Text, joined
from workspaces.text import MAX_FILE_BYTES, FileError, decode

_MOST_PICTURES = 10
_MOST_PARTS = 100
_BODIES = ("text/plain", "text/html")
_DEEPEST = 3
_REFUSED = {
    "locked": LOCKED,
    "old office": Text("has an old Office format. Save it as DOCX, PPTX, EML or PDF."),
    "archive": Text("is an archive. Unpack it, and give the files in it."),
}


def read_path(path: Path, wanted: Wanted) -> Document:
    require_within_limits(path)
    return read(path.read_bytes(), path, wanted)


def read(data: bytes, path: Path, wanted: Wanted) -> Document:
    """Reads a file of any format. `path` only names it. Raises FileError."""
    kind = kinds.kind_of(data, path)
    if kind in _REFUSED:
        raise FileError(path, _REFUSED[kind])
    with parsing(path, kind.upper() if len(kind) < 5 else kind):
        if kind == "pdf":
            from bot.documents import pdf

            return pdf.read(data, path, wanted)
        if kind == "picture":
            return _picture(data, path, wanted)
        if kind == "mail":
            return _mail(mail.parse(data), wanted)
        if kind in ("docx", "odt", "pptx"):
            return _zipped(kind, open_zip(data, path), wanted)
        if kind in kinds.TABLES or (kind == "html" and path.suffix.lower() == ".xls"):
            from bot.documents import tables

            return tables.as_document(data, path)
        if kind == "text" and len(data) > MAX_FILE_BYTES:
            problem = Text("is over {most} MB of text. Split it.", most=MAX_FILE_BYTES // 10**6)
            raise FileError(path, problem)
        if kind == "text":
            document = plain_text(data, path)
            return replace(document, text=without_export_links(document.text))
        from bot.documents import office

        if kind == "rtf":
            return office.rich_text(data)
        return Document(office.html_text(decode(data, path, _declared(data))))


def _declared(html: bytes) -> str:
    found = re.search(rb"(?i)<meta[^>]*charset=[\"']?([\w-]+)", html[:4000])
    return found[1].decode() if found else ""


def _picture(data: bytes, path: Path, wanted: Wanted) -> Document:
    document = Document()
    for number, frame in enumerate(scans.frames(data, path), start=1):
        if number > _MOST_PICTURES:
            problem = Text("page {number} and those after it: save it as a PDF", number=number)
            document.unread.append(problem)
            break
        is_seen = len(document.pictures) < wanted.pictures
        if is_seen:
            document.pictures.append(scans.as_jpeg(frame))
        if wanted.needs_ocr or not is_seen:
            text, why_not = scans.read(frame, wanted.language)
            if text:
                document.text += f"{scans.BY_OCR}\n{text}\n"
            if why_not and not is_seen:
                where = Text("page {number}", number=number) if number > 1 else Text("the picture")
                document.unread.append(joined(": ", [where, why_not]))
    return document


def _zipped(kind: str, archive: zipfile.ZipFile, wanted: Wanted) -> Document:
    from bot.documents import office, word

    readers = {"docx": word.read, "odt": office.open_document, "pptx": office.slides}
    document = readers[kind](archive)
    pictures = [n for n in archive.namelist() if re.match(r"(word/media|media|Pictures)/.", n)]
    if len(document.text) < 300:  # A scan that was pasted in.
        for name in pictures[:_MOST_PICTURES]:
            _add_part(document, Path(name).name, archive.read(name), wanted)
        pictures = pictures[_MOST_PICTURES:]
    if pictures:
        document.unread.append(Text("pictures ({count})", count=len(pictures)))
    return document


def _mail(message: Message, wanted: Wanted) -> Document:
    from bot.documents import office

    document = Document(mail.head(message) + "\n")
    parts = list(mail.parts(message))
    for number, part in enumerate(parts[:_MOST_PARTS]):
        name = mail.file_name(part)
        kind = part.get_content_type()
        data = mail.content(part)
        if kind == "message/rfc822":
            _add_part(document, f"{name.removesuffix('.eml') or 'message'}.eml", data, wanted)
        elif kind == "application/mac-binhex40":
            document.unread.append(joined(" ", [name, _REFUSED["archive"]]))
        elif not name and (kind in _BODIES or kind.startswith(("multipart/", "message/"))):
            text = mail.text_of(data, part.get_content_charset(""))
            document.text += "\n" + (office.html_text(text) if kind == "text/html" else text)
            if "\ufffd" in text:
                document.unread.append(Text("some letters, whose encoding is damaged"))
        else:
            # Some mail programs give every attachment a charset, a PDF too.
            charset = part.get_content_charset("")
            if charset and kinds.kind_of(data, Path(name)) in kinds.TEXTS:
                with suppress(FileError):
                    data = decode(data, Path(), charset).encode()
            _add_part(document, name or f"part {number} ({kind})", data, wanted)
    if len(parts) > _MOST_PARTS:
        document.unread.append(Text("all past {most} attachments", most=_MOST_PARTS))
    return document


def _add_part(document: Document, name: str, data: bytes, wanted: Wanted) -> None:
    room = wanted.pictures - len(document.pictures)
    inner = replace(wanted, first_page=1, characters=200_000, pictures=room, depth=wanted.depth + 1)
    try:
        if inner.depth > _DEEPEST:
            raise FileError(Path(name), Text("lies too deep in other attachments."))
        part = read(data, Path(name), inner)
    except FileError as error:
        document.unread.append(joined(" ", [name, error.problem]))
        return
    document.text += f"\n\n[In it: {name}]\n{part.text}"
    document.guess = document.guess or part.guess
    document.pictures += part.pictures
    document.unread += [joined(", ", [name, what]) for what in part.unread]
    if part.next_page:
        problem = Text("{name}, from page {number} on", name=name, number=part.next_page)
        document.unread.append(problem)
