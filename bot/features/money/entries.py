"""Reads the books in bulk, in a child process."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import repeat
from pathlib import Path
from sys import intern

from msgspec import Struct

from bot.features.money.records import FOLDER, IMPORTS, PAYMENT_FORM, Import, ids_in
from bot.features.money.sheets import Sheet
from common.text import Text
from workspaces.text import MAX_FILE_BYTES, FileError, read_text


class Entry(Struct, gc=False, eq=False, array_like=True, omit_defaults=True):
    day: str
    amount: Decimal
    currency: str
    account: str
    payee: str
    text: str
    category: str = ""
    statements: tuple[str, ...] = ()
    """It is empty if the person has typed or told the payment."""
    ruled: str = ""
    """The rules would give it this category."""
    kind: str = ""
    """Sorting sets it to `spending`, `income` or `transfer`."""
    id: str = ""
    file: str = ""


@dataclass
class Stored:
    entries: list[Entry] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    """These are the statements whose rows can be read, the oldest first."""
    listed: set[str] = field(default_factory=set)
    """These are the IDs of all statements."""
    problems: list[FileError] = field(default_factory=list)


def read_imports(root: Path) -> Stored:
    stored = Stored()
    for path in IMPORTS.format.files(root):
        file = str(path.relative_to(root))
        try:
            found = IMPORTS.layout.records(file, read_text(path))
        except FileError as error:
            stored.problems.append(FileError(Path(file), error.problem, error.line))
            continue
        stored.listed.update(one.id for one in found)
        stored.imports += (replace(one, file=file) for one in found if not one.problem)
        stored.problems += (FileError(Path(file), one.problem) for one in found if one.problem)
    stored.imports.sort(key=lambda one: (one.first, one.last))
    return stored


def read_entries(path: Path, root: Path, stored: Stored, to_change: bool = False) -> list[Entry]:
    """Returns every row of a month that can be read, whether or not its statement is listed.

    With `to_change`, each row also gets its ID and file. A problem is added to `stored`.
    """
    names = ["date", "amount", "currency", "payee", "text", "category", "statements"]
    if to_change:
        names.append("id")
    file = str(path.relative_to(root))
    try:
        columns = Sheet(PAYMENT_FORM, file, _text_of(path)).columns(*names)
    except FileError as error:
        stored.problems.append(FileError(Path(file), error.problem, error.line))
        return []
    lists = {one: tuple(ids_in(one)) for one in set(columns["statements"])}
    amounts = columns["amount"]
    entries = map(
        Entry,
        map(intern, columns["date"]),
        map(Decimal, amounts if all(amounts) else (one or "NaN" for one in amounts)),
        _currencies(columns["currency"], path.parent.name, stored),
        repeat(intern(path.parent.name)),
        map(intern, columns["payee"]),
        columns["text"],
        columns["category"],
        map(lists.__getitem__, columns["statements"]),
        *((repeat(""), repeat(""), columns["id"], repeat(file)) if to_change else ()),
    )
    if all(amounts) and all(columns["date"]):
        return list(entries)
    problem = Text("a row's date or amount cannot be read. `rada check` names it.")
    stored.problems.append(FileError(Path(file), problem))
    return [one for one in entries if one.day and one.amount.is_finite()]


def _text_of(path: Path) -> str:
    """Rada's own form needs no look at its encoding, which takes five times as long."""
    with suppress(OSError, UnicodeDecodeError):
        data = path.read_bytes() if path.stat().st_size <= MAX_FILE_BYTES else b"\0"
        if not any(odd in data for odd in (b"\0", b"\r", b"\x1a", b"\xef")):
            return data.decode()
    return read_text(path)


def _currencies(written: Sequence[str], account: str, stored: Stored) -> Iterable[str]:
    """A row that is typed without one has its account's."""
    if written and written[0].isupper() and written.count(written[0]) == len(written):
        return repeat(intern(written[0]))
    usual = Counter(filter(None, written))
    usual.update(one.currency for one in stored.imports if one.account == account)
    fallback = max(usual, key=usual.__getitem__, default="?")
    return [intern((one or fallback).upper()) for one in written]


def stamp_of(root: Path) -> str:
    """Returns a text that changes whenever a file of the books does, or "" if there is none."""
    stamps = []
    for folder, _, names in os.walk(root / FOLDER, followlinks=True):
        for name in names:
            try:
                status = os.stat(f"{folder}/{name}")  # noqa: PTH116 (thrice as quick)
            except OSError:
                continue
            stamps.append((folder, name, status.st_ino, status.st_size, status.st_mtime_ns))
    return hashlib.sha256(ascii(sorted(stamps)).encode()).hexdigest()[:16] if stamps else ""
