"""Any file as a Document. It runs in a child process, and imports each format when it meets it."""

import email
import email.policy
import itertools
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from pathlib import Path

from bot.documents import kinds, scans
from bot.documents.base import LOCKED, Document, Wanted, open_zip, parsing, require_within_limits
from common.text import Text, joined
from workspaces.text import MAX_FILE_BYTES, FileError, decode

_MOST_PICTURES = 10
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
            data = data.lstrip(b"\xef\xbb\xbf\r\n")
            return _mail(email.message_from_bytes(data, policy=email.policy.default), wanted)
        if kind in ("docx", "odt", "pptx"):
            return _zipped(kind, open_zip(data, path), wanted)
        if kind in kinds.TABLES or (kind == "html" and path.suffix.lower() == ".xls"):
            from bot.documents import tables

            return tables.as_document(data, path, wanted.language)
        if kind == "text" and len(data) > MAX_FILE_BYTES:
            problem = Text("is over {most} MB of text. Split it.", most=MAX_FILE_BYTES // 10**6)
            raise FileError(path, problem)
        if kind == "text":
            return Document(decode(data, path, wanted.language))
        from bot.documents import office

        if kind == "rtf":
            return office.rich_text(data)
        return Document(office.html_text(decode(data, path, wanted.language, _declared(data))))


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


def _mail(message: EmailMessage, wanted: Wanted) -> Document:
    from bot.documents import office

    names = ("From", "To", "Cc", "Date", "Subject")
    heads = (f"{name}: {message[name]}" for name in names if message[name])
    document = Document(
        "\n".join(heads).encode(errors="surrogateescape").decode(errors="replace") + "\n"
    )
    for number, part in enumerate(itertools.islice(_parts(message), 100)):
        name = part.get_filename()
        kind = part.get_content_type()
        if kind == "message/rfc822":
            _add_part(document, "message.eml", part.get_content().as_bytes(), wanted)
        elif isinstance(data := part.get_payload(decode=True), bytes):
            # Some mail programs give every attachment a charset, a PDF too.
            charset = part.get_content_charset("")
            if charset and kinds.kind_of(data, Path(name or "")) in kinds.TEXTS:
                with suppress(FileError):
                    data = decode(data, Path(), wanted.language, charset).encode()
            if not name and (kind in ("text/plain", "text/html") or kind.startswith("multipart")):
                text = decode(data, Path("its text"), wanted.language)
                document.text += "\n" + (office.html_text(text) if kind == "text/html" else text)
            else:
                _add_part(document, name or f"part {number} ({kind})", data, wanted)
    return document


def _parts(message: EmailMessage) -> Iterator[EmailMessage]:
    """Yields a mail's parts. Of alternatives, it takes the longest."""
    if message.get_content_maintype() != "multipart" or not message.is_multipart():
        yield message
        return
    parts = [part for part in message.iter_parts() if isinstance(part, EmailMessage)]
    if message.get_content_subtype() == "alternative":
        forms = ("text/plain", "text/html", "multipart/related", "multipart/mixed")
        texts = [part for part in parts if part.get_content_type() in forms]
        fullest = max(reversed(texts), key=lambda part: len(part.as_bytes()), default=None)
        parts = [part for part in parts if part is fullest or part not in texts]
    for part in parts:
        yield from _parts(part)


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
    document.pictures += part.pictures
    document.unread += [joined(", ", [name, what]) for what in part.unread]
    if part.next_page:
        problem = Text("{name}, from page {number} on", name=name, number=part.next_page)
        document.unread.append(problem)
