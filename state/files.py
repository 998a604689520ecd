"""Writes files so that a crash or a second process cannot tear them."""

import fcntl
import hashlib
import itertools
import os
import secrets
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

DIGEST_LENGTH = 16


def replace(
    path: Path, text: str | bytes, mode: int | None = None, expecting: str | None = None
) -> str:
    """On return the whole text is on disk; until then the old file is. Keeps links and the mode.

    Returns the new stamp, or "" with nothing written if the file's stamp is no longer `expecting`.
    """
    given = path
    path = Path(os.path.realpath(given))
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and path.exists():
        mode = path.stat().st_mode & 0o777
    draft = path.with_name(f".rada-{secrets.token_hex(6)}.tmp")
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666)
        with os.fdopen(descriptor, "wb") as file:
            if mode is not None:
                os.fchmod(descriptor, mode)
            file.write(text if isinstance(text, bytes) else text.encode())
            file.flush()
            os.fsync(descriptor)
        written = stamp(draft)
        if expecting is not None and stamp(given) != expecting:
            return ""
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)
    return written


def as_saved(path: Path, text: str) -> str:
    """Keeps a table's line ends, and gives it the mark by which a spreadsheet reads UTF-8."""
    if path.suffix.lower() != ".csv" or not (text and path.exists()):
        return text
    data = path.read_bytes()
    is_plain_utf8 = data.decode(errors="ignore").encode() == data and not data.startswith(BOM_UTF8)
    if b"\r\n" in data:
        text = text.replace("\n", "\r\n")
    return text if is_plain_utf8 else f"\ufeff{text}"


def digest(data: bytes) -> str:
    """It is the start of git's ID for the same content, so that one digest finds every copy."""
    blob = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    blob.update(data)
    return blob.hexdigest()[:DIGEST_LENGTH]


def numbered(stem: str, suffix: str = "") -> Iterator[str]:
    """Yields the name, then `stem-2` and so on without end, for finding one that is free."""
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in itertools.count(2))


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def stamp(path: Path | str) -> str:
    """Returns a text that changes whenever the file does, or "" if there is no file."""
    for look in (os.stat, os.lstat):
        try:
            status = look(path)
        except OSError:
            continue
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    return ""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for the lock. The system frees it when its holder dies."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def try_lock(path: Path) -> IO[str] | None:
    """Returns the lock, held until it is closed, or None if somebody has it."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    file = path.open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
