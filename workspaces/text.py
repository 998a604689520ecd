"""Text files as people save them: any common encoding, any line ending."""

import unicodedata
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Protocol, TypeVar

from common.text import Text, joined

T = TypeVar("T")
MAX_FILE_BYTES = 4_000_000


class FileError(Exception):
    """A file that a person edits is wrong. The message has the file, the place and the fix."""

    def __init__(self, path: Path, problem: str, line: int | None = None) -> None:
        place = Text("{path}, line {line}", path=path, line=line) if line else str(path)
        super().__init__(joined(": ", [place, problem]))
        self.path = path
        self.problem = problem
        self.line = line
        self.is_bridged = False
        """The file's last good version is used meanwhile."""

    def __reduce__(self) -> tuple[type["FileError"], tuple[Path, str, int | None]]:
        return FileError, (self.path, self.problem, self.line)


class Load(Protocol):
    """Reads a file with `read`, and may stand in for a version that is broken."""

    def __call__(self, path: Path, read: Callable[[Path], T]) -> T: ...


def load_now(path: Path, read: Callable[[Path], T]) -> T:
    return read(path)


def read_text(path: Path) -> str:
    """Returns the file's text with `\\n` line ends, or "" if it is missing. Raises FileError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        problem = Text("cannot be read ({why}). Check what it is.", why=error.strerror)
        raise FileError(path, problem) from error
    if len(data) > MAX_FILE_BYTES:
        problem = Text(
            "is over {most} MB. Move some of it elsewhere.", most=MAX_FILE_BYTES // 10**6
        )
        raise FileError(path, problem)
    return decode(data, path)


def decode(data: bytes, path: Path, declared: str = "") -> str:
    """Decodes bytes as `read_text` would. `path` only names them in the error."""
    try:
        text = data.decode(encoding_of(data, declared))
    except (UnicodeDecodeError, LookupError):
        problem = Text("is not a text file. Save it as plain text, in UTF-8.")
        raise FileError(path, problem) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    # \x1a is the end-of-file mark of old Windows tools.
    return text.replace("\ufeff", "").rstrip("\x1a")


def fold(text: str) -> str:
    """Lowers the case and drops accents, for comparing. Unicode has no decomposition for ł."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def encoding_of(data: bytes, declared: str = "") -> str:
    """Returns the encoding, or "" for no text. `declared` is the one that a mail or page names."""
    # Loading chardet takes 0.2 s and 36 MiB, which Rada's own format must not cost.
    is_wide = data.count(b"\0") > len(data) // 25  # A stray NUL is only padding.
    is_utf8 = not is_wide and data.decode(errors="ignore").encode() == data
    if declared.lower() not in ("", "utf-8", "us-ascii") and (data.isascii() or not is_utf8):
        return declared
    if is_utf8:
        return "utf-8"
    import chardet

    # It weighs only the start, and a long statement's first accent may come late.
    if len(data) > 10_000 and not is_wide:
        accented = (line for line in data.splitlines() if not line.isascii())
        data = b"\n".join(islice(accented, 500))
    in_use = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    return chardet.detect(data, encoding_era=in_use, prefer_superset=True)["encoding"] or ""
