"""Text files as people save them: any common encoding, any line ending."""

import codecs
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

T = TypeVar("T")
MAX_FILE_BYTES = 4_000_000

# The letters beyond ASCII of languages that each Windows code page is used for.
_ALPHABETS = {
    "cp1250": ("áčďéěíňóřšťúůýž", "ąćęłńóśźż", "áäčďéíĺľňóôŕšťúýž"),
    "cp1252": ("äöüß", "àâæçéèêëîïôœùûü", "áéíñóúü", "àèéìòù", "áàâãçéêíóôõú", "åäæéöø"),
}


class FileError(Exception):
    """A file that a person edits is wrong. The message has the file, the place and the fix."""

    def __init__(self, path: Path, problem: str, line: int | None = None) -> None:
        super().__init__(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")
        self.path, self.problem, self.line = path, problem, line
        self.is_bridged = False
        """The file's last good version is used meanwhile."""


class Load(Protocol):
    """Reads a file with `read`, and may stand in for a version that is broken."""

    def __call__(self, path: Path, read: Callable[[Path], T]) -> T: ...


def load_now(path: Path, read: Callable[[Path], T]) -> T:
    return read(path)


def read_text(path: Path) -> str:
    """The file's text with `\\n` line ends, or "" if there is no such file. Raises FileError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror}). Check what it is.") from error
    if len(data) > MAX_FILE_BYTES:
        raise FileError(path, f"is over {MAX_FILE_BYTES // 10**6} MB. Move some of it elsewhere.")
    return decode(data, path)


def decode(data: bytes, path: Path) -> str:
    """As `read_text` would give it. `path` is for the error."""
    text = _decode(data, path).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise FileError(path, "is not a text file. Save it as plain text, in UTF-8.")
    # \x1a is the end-of-file mark of old Windows tools.
    return text.replace("\ufeff", "").rstrip("\x1a")


def fold(text: str) -> str:
    """Lower case without accents, for comparing. Unicode has no decomposition for ł."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _decode(data: bytes, path: Path) -> str:
    try:
        return data.decode(_unicode_encoding(data))
    except UnicodeDecodeError as error:
        readings = {text for page in _ALPHABETS if (text := _plausible(data, page))}
        if len(readings) == 1:
            return readings.pop()
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, "the encoding is unclear. Save the file as UTF-8.", line) from None


def _unicode_encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    head = data[:200]
    if head.count(0) > len(head) // 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return "utf-8"


def _plausible(data: bytes, page: str) -> str | None:
    """The text in that code page, if it then reads as one of the page's languages."""
    try:
        text = data.decode(page)
    except UnicodeDecodeError:
        return None
    unusual = {c for c in text.lower() if not c.isascii()} - set("\xa0„“”‚‘’«»–—…•·°§€©®™×")
    return text if any(unusual <= set(letters) for letters in _ALPHABETS[page]) else None
