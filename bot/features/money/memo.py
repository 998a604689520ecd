"""Keeps large books as they were last read and sorted, so that the next question need not do that.

It is derived. What a change has outdated goes at once, and all of it goes with an erasure.
"""

import hashlib
import pickle
import shutil
from contextlib import suppress
from decimal import Decimal
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from bot.features.money.entries import Entry, stamp_of
from bot.features.money.records import PAYMENTS
from state import files

FEWEST = 20_000
"""Smaller books are sorted in less time than a child process takes to start."""
_FOLDER = "run/money"
_MONTHS = "months-"
_MOST_KEPT = 4
_TEXTS = ("day", "currency", "account", "payee", "text", "category", "statements", "ruled")


def place(root: Path, *reader: object) -> Path:
    """Names the file for the books as they are now, as that reader sees them."""
    return root / _FOLDER / f"{stamp_of(root)}-{_with_code(reader)}"


def months_place(root: Path, *reader: object) -> Path:
    """Names the folder for the months as that reader has read them."""
    return root / _FOLDER / f"{_MONTHS}{_with_code(reader)}"


def name_of(month: Path) -> str:
    """Another name follows each change to the file."""
    return _digest(month.parts[-2:], files.stamp(month))


def read(path: Path) -> tuple[list[Entry], Any] | None:
    with suppress(OSError, EOFError, pickle.UnpicklingError, msgspec.DecodeError):
        packed, rest = pickle.loads(path.read_bytes())
        return msgspec.msgpack.decode(packed, type=list[Entry]), rest
    return None


def write(path: Path, entries: list[Entry], rest: object) -> None:
    with suppress(OSError):
        files.replace(path, pickle.dumps((msgspec.msgpack.encode(entries), rest)), mode=0o600)


def read_month(path: Path) -> list[Entry] | None:
    with suppress(OSError):
        data = path.read_bytes()
        if data[:16] == _checksum(data[16:]):
            amounts, days, *others = pickle.loads(data[16:])
            return list(map(Entry, days, map(Decimal, amounts.split()), *others))
    return None


def write_month(path: Path, entries: list[Entry]) -> None:
    """Hundreds of safe writes would take seconds, so a checksum finds one that was cut short."""
    amounts = " ".join(map(str, map(attrgetter("amount"), entries)))
    data = pickle.dumps([amounts, *(list(map(attrgetter(name), entries)) for name in _TEXTS)])
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(_checksum(data) + data)


def drop(root: Path) -> None:
    shutil.rmtree(root / _FOLDER, ignore_errors=True)


def prune(root: Path) -> None:
    """Looks at the books after any write, so that none from before an erasure can stay."""
    with suppress(OSError):
        found = sorted((root / _FOLDER).iterdir(), key=_age)
        starts = (f"{stamp_of(root)}-", _MONTHS)
        kept = [[x for x in found if x.name.startswith(one)][:_MOST_KEPT] for one in starts]
        months = set(map(name_of, PAYMENTS.format.files(root)))
        for path in found:
            if any(path in some for some in kept):
                outdated = [one for one in path.glob("*") if one.name not in months]
            else:
                outdated = [path]
            for one in outdated:
                _remove(one)


def _age(path: Path) -> float:
    """Another process may have removed it meanwhile."""
    with suppress(OSError):
        return -path.stat().st_mtime
    return 0


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _with_code(reader: object) -> str:
    return _digest(reader, [files.stamp(one) for one in sorted(Path(__file__).parent.glob("*.py"))])


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
