"""Keeps every number that has been issued, apart from the registers that people edit.

A line holds no name and no amount, so erasing never has a reason to touch it.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from bot.core.formats import Format
from bot.features.invoices import register, series
from bot.features.invoices.invoice import NUMBER
from bot.features.invoices.register import REGISTER
from bot.home.home import HOME_ID, Home
from common.folders import named, subfolders
from state import files
from state.store import Store
from workspaces.persona import ARCHIVE
from workspaces.text import FileError, read_text

FILE = "state/invoice-numbers.txt"
PDFS = "artifacts/invoices"
_TITLE = "# Every invoice number that has been issued. Rada gives none of them again.\n"
_LINE = re.compile(rf"(?m)^({NUMBER}) (\d{{4}}-\d\d-\d\d)(?: ([0-9a-f]{{8}}))?[^\S\n]*$")


class Issued(Struct, frozen=True):
    number: str
    day: date
    digest: str = ""
    """This is the digest of the draft that it was made from, where that is known."""

    def __str__(self) -> str:
        return f"{self.number} {self.day} {self.digest}".rstrip()

    @property
    def parsed(self) -> series.Number:
        return series.parse(self.number, self.day)


@dataclass(eq=False, repr=False)
class IssuedNumbers:
    home: Home
    store: Store

    def all(self) -> list[Issued]:
        """Returns the oldest first, with a further entry for each correction. Raises FileError."""
        kept = _parse(read_text(self.home.root / FILE))
        if copy := self._copy_outside():
            kept = list(dict.fromkeys([*kept, *_parse(read_text(copy))]))
        workspaces = self.home.workspaces
        seen = {one.number.lower() for one in kept}
        for folder in (*subfolders(workspaces), *subfolders(workspaces / ARCHIVE)):
            with suppress(FileError):
                kept += [one for one in self.made_in(folder) if one.number.lower() not in seen]
                seen = {one.number.lower() for one in kept}
        return kept

    def made_in(self, folder: Path) -> list[Issued]:
        """Returns what a persona's register and its PDFs show, oldest first. Raises FileError."""
        today = datetime.now(self.home.settings.timezone).date()
        rows = REGISTER.layout.records("", read_text(named(folder, register.NAME)))
        listed = [Issued(row.id, row.day or today, row.digest) for row in rows]
        numbers = {one.number for one in listed}
        unlisted = [one for one in self._pdfs(folder) if one.number not in numbers]
        return [*unlisted, *listed]

    def catch_up(self) -> None:
        """Takes in the numbers that so far only a register or a PDF shows."""
        self._save(self.all(), "Keep the invoices' numbers")

    def add(self, issued: Issued) -> None:
        earlier = [one for one in self.all() if one != issued]
        self._save([*earlier, issued], f"Issue the invoice {issued.number}")

    def release(self, issued: Issued) -> None:
        """Takes back a number that was reserved, and that no invoice got."""
        self._save([one for one in self.all() if one != issued], f"Release {issued.number}")

    def _save(self, issued: list[Issued], message: str) -> None:
        if not (issued or (self.home.root / FILE).exists()):
            return
        text = _written(issued)
        self.store.markdown.change(self.home.root / FILE, lambda old: text, message)
        with suppress(OSError):  # The first invoice after a restore asks in any case.
            copy = self._copy_outside()
            if copy and read_text(copy) != text:
                files.replace(copy, text, mode=0o600)

    def _copy_outside(self) -> Path | None:
        """A restore takes the whole home back in time, but not this file."""
        name = self.store.notes.get(HOME_ID)
        folder = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
        return folder / "rada" / f"invoice-numbers-{name}.txt" if name else None

    def _pdfs(self, folder: Path) -> Iterator[Issued]:
        zone = self.home.settings.timezone
        for path in sorted((folder / PDFS).glob("*.pdf")):
            # A sent or renamed file may lie there too, but it was not drawn by Rada.
            if re.fullmatch(NUMBER, path.stem) and _is_own_pdf(path):
                yield Issued(path.stem, datetime.fromtimestamp(path.stat().st_mtime, zone).date())


def _is_own_pdf(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return b"ReportLab" in file.read(100)
    return False


def _parse(text: str) -> list[Issued]:
    found = []
    for number, day, digest in _LINE.findall(text):
        with suppress(ValueError):
            found.append(Issued(number, date.fromisoformat(day), digest))
    return found


def _written(issued: list[Issued]) -> str:
    return _TITLE + "".join(f"{one}\n" for one in issued)


def merge(base: str, ours: str, theirs: str) -> str:
    """Keeps every number of either side, even one that the other has deleted."""
    return _written(list(dict.fromkeys([*_parse(theirs), *_parse(ours)])))


FORMAT = Format(FILE, merge=merge, is_permanent=True)
