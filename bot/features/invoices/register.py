"""workspaces/<persona>/INVOICES.md: a row for each invoice, which people tick and annotate."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from bot.core.records.book import Collection
from bot.core.records.layout import Layout
from bot.core.records.record import Origin, Record
from bot.features.invoices.invoice import NUMBER
from state.logs import ID_PATTERN

NAME = "INVOICES.md"
_ROW = re.compile(
    r"(?P<start>[^\S\n]*(?:[-*+]|\d+[.)]) +(?:\[.\] *)?[~*_`=]*)"
    rf"(?P<number>{NUMBER})[~*_`=]* *·(?: *(?P<day>\d{{4}}-\d\d-\d\d))?"
    r"(?: *· *(?P<about>.*· due \d{4}-\d\d-\d\d))?(?P<rest>.*)"
)
_STAMP = re.compile(rf"(?: \(\[\[({ID_PATTERN})\]\]\))? ?\^([0-9a-f]{{8}})\b")


@dataclass(frozen=True, kw_only=True)
class Row(Record):
    """Its ID is the invoice's number."""

    day: date | None = None
    about: str = ""
    """The buyer, the total and the day on which it is due."""
    digest: str = ""
    """Of the draft that it was made from."""
    start: str = "- "
    """The bullet, with the person's tick."""
    note: str = ""
    """What the person has typed after it."""

    @property
    def words(self) -> str:
        return f"{self.about}\n{self.note}".strip()


class Register(Layout[Row]):
    title = "Invoices"
    texts = ("about", "note")
    together = ("day", "digest")

    def read(self, file: str, text: str) -> Sequence[Row | str]:
        pieces: list[Row | str] = []
        numbers = set()
        for line in re.findall(r".*\n", text):
            row = _row(Path(file).parent.name, line)
            # A second row with the same number is kept as it is typed.
            pieces.append(row if row and row.id not in numbers else line)
            numbers.add(row and row.id)
        return pieces

    def row(self, record: Row, old: Row | None, text: str) -> str:
        line = record.start + " · ".join(
            filter(None, (record.id, str(record.day or ""), record.about))
        )
        if record.origin.conversation:
            line += f" ([[{record.origin.conversation}]])"
        if record.digest:
            line += f" ^{record.digest}"
        return f"{line}{record.note}\n"


REGISTER = Collection("invoices", "workspaces/*/invoices.md", Register())


def _row(persona: str, line: str) -> Row | None:
    found = _ROW.match(line.replace("\xa0", " ").rstrip())
    if found is None:
        return None
    stamp = _STAMP.search(found["rest"])
    if not (found["day"] or stamp):
        return None  # It is a note, such as "Q4 · 8 EUR so far".
    return Row(
        id=found["number"],
        origin=Origin(persona, conversation=stamp[1] or "" if stamp else ""),
        typed=line,
        day=_day(found["day"]),
        about=found["about"] or "",
        digest=stamp[2] if stamp else "",
        start=found["start"],
        note=_STAMP.sub("", found["rest"], count=1),
    )


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text or "")
    return None
