"""A file's format, by what is in it: banks call a web page .xls, and phones give no name."""

import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

Kind = Literal[
    "pdf", "picture", "docx", "pptx", "odt", "rtf", "html", "mail", "text", "workbook", "csv",
    "ofx", "camt", "mt940", "locked", "old office", "archive",
]  # fmt: skip
STATEMENTS: tuple[Kind, ...] = ("ofx", "camt", "mt940")
TABLES: tuple[Kind, ...] = ("workbook", "csv", *STATEMENTS)
TEXTS: tuple[Kind, ...] = ("text", "csv", "html", *STATEMENTS)

_PICTURE = re.compile(
    rb"(?s)\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0"
    rb"|....ftyp(hei[cxms]|hev[cx]|m[is]f1|avif)"
)
# A bank may put an envelope of a few lines before the first field.
_MT940 = re.compile(
    rb"(?s)\W{0,4}:[2689]\d[a-z]?:|(?:[^\r\n]{0,200}(?:[\r\n]{1,6}|\{4:)){0,6}?\W{0,4}:2[05]:"
    rb".*[\r\n]:(?:60[fm]?:[cd]|61:)\d{6}"
)
_OLE = b"\xd0\xcf\x11\xe0"
_PARTS: dict[str, Kind] = {"word/": "docx", "ppt/": "pptx", "xl/": "workbook"}
_ENDINGS: dict[str, Kind] = {
    **dict.fromkeys((".csv", ".tsv", ".xls"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".eml", ".mht", ".mhtml"), "mail"),
}
# With these endings, text is a damaged file.
_NEVER_TEXT: dict[str, Kind] = {
    **{".pdf": "pdf", ".docx": "docx", ".pptx": "pptx", ".odt": "odt", ".odp": "odt"},
    **dict.fromkeys((".xlsx", ".xlsm", ".ods"), "workbook"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".tiff"), "picture"),
}


def kind_of(data: bytes, path: Path) -> Kind:
    ending = path.suffix.lower()
    start = data[:4000].replace(b"\0", b"").lower()
    if data.startswith(b"%PDF"):
        return "pdf"
    if _PICTURE.match(data):
        return "picture"
    if data.startswith(b"PK\3\4"):
        return _zipped(data) or _NEVER_TEXT.get(ending, "archive")
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return "locked"
        is_book = any(name.encode("utf-16-le") in data for name in ("Workbook\0", "Book\0"))
        return "workbook" if is_book and ending not in (".doc", ".ppt", ".msg") else "old office"
    if data.startswith(b"{\\rtf"):
        return "rtf"
    if ending not in (".md", ".py"):
        if re.match(rb"\W*(ofxheader|ofx>|xml[^>]*>\W*ofx)", start):
            return "ofx"
        if re.match(rb"(?s)[^\w<]*<.*(tech:xsd:camt\.05[234]|bktocstmr)", start):
            return "camt"
        if b":" in start and _MT940.match(start):
            return "mt940"
    if ending in (".xls", ".doc") and re.search(rb"<(html|table)\b", start):
        return "html"
    return _NEVER_TEXT.get(ending) or _ENDINGS.get(ending, "text")


def takes_text(path: Path) -> bool:
    """Says whether text written there leaves a file of the format that it has, or is named for."""
    ending = path.suffix.lower()
    if ending in _NEVER_TEXT or ending in (".doc", ".xls", ".ppt", ".rtf", ".zip"):
        return False
    if not path.is_file():
        return True
    with path.open("rb") as file:
        return kind_of(file.read(4000), path) in TEXTS


def _zipped(data: bytes) -> Kind | None:
    with (
        suppress(zipfile.BadZipFile, ValueError, KeyError),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        names = archive.namelist()
        if "mimetype" in names and "content.xml" in names:
            with archive.open("mimetype") as kind, archive.open("META-INF/manifest.xml") as parts:
                if b"encryption-data" in parts.read(100_000):
                    return "locked"
                return "workbook" if b"spreadsheet" in kind.read(100) else "odt"
        return next(
            (k for part, k in _PARTS.items() if any(n.startswith(part) for n in names)), None
        )
    return None
