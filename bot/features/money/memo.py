"""Keeps large books as they were last sorted, so that the next question need not sort them again.

It is derived, and goes with each change to the books and with each erasure.
"""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from bot.features.money.entries import Entry, stamp_of
from state import files

FEWEST = 20_000
"""Smaller books are sorted in less time than a child process takes to start."""
_FOLDER = "run/money"
_MOST_FILES = 4


def place(root: Path, *reader: object) -> Path:
    """Names the file for the books as they are now, as that reader sees them."""
    code = [files.stamp(one) for one in sorted(Path(__file__).parent.glob("*.py"))]
    digest = hashlib.sha256(ascii((reader, code)).encode()).hexdigest()[:16]
    return root / _FOLDER / f"{stamp_of(root)}-{digest}"


def read(path: Path) -> tuple[list[Entry], Any] | None:
    with suppress(OSError, EOFError, pickle.UnpicklingError, msgspec.DecodeError):
        packed, rest = pickle.loads(path.read_bytes())
        return msgspec.msgpack.decode(packed, type=list[Entry]), rest
    return None


def write(path: Path, entries: list[Entry], rest: object) -> None:
    with suppress(OSError):
        files.replace(path, pickle.dumps((msgspec.msgpack.encode(entries), rest)), mode=0o600)
    prune(path.parents[2])


def prune(root: Path, keeps_current: bool = True) -> None:
    """Looks at the books after any write, so that none from before an erasure can stay."""
    with suppress(OSError):
        found = sorted((root / _FOLDER).iterdir(), key=lambda one: -one.stat().st_mtime)
        current = f"{stamp_of(root)}-"
        kept = [one for one in found if keeps_current and one.name.startswith(current)]
        for path in set(found) - set(kept[:_MOST_FILES]):
            path.unlink(missing_ok=True)
