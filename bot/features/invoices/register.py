"""workspaces/<persona>/INVOICES.md: a row for each invoice, which people tick and annotate."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from bot.core.formats import Format
from bot.features.invoices.invoice import NUMBER

NAME = "INVOICES.md"
_ROW = re.compile(
    r"(?m)^[^\S\n]*(?:[-*+]|\d+[.)]) +(?:\[.\] *)?[~*_`=]*"
    rf"(?P<about>(?P<number>{NUMBER})[~*_`=]* *·(?: *(?P<day>\d{{4}}-\d\d-\d\d))?"
    r"(?:.*· due \d{4}-\d\d-\d\d)?)(?:.*\^(?P<digest>[0-9a-f]{8})\b)?"
)


@dataclass(frozen=True)
class Row:
    number: str
    day: date | None
    digest: str


def rows(register: str) -> list[Row]:
    return [
        Row(found["number"], _day(found["day"]), found["digest"] or "")
        for found in _ROW.finditer(register)
        if found["day"] or found["digest"]  # Any other is a note, such as "Q4 · 8 EUR so far".
    ]


def with_row(register: str, number: str, about: str, digest: str) -> str:
    """A correction leaves the row's tick, and the person's notes in it, as they are."""
    for found in _ROW.finditer(register):
        if found["number"] == number and "· due " in found["about"]:
            rest = register[found.end("about") :]
            if found["digest"]:
                rest = rest.replace(f"^{found['digest']}", f"^{digest}", 1)
            return register[: found.start("about")] + about + rest
    above = register.rstrip() + "\n" if register.strip() else "# Invoices\n\n"
    return f"{above}- {about} ^{digest}\n"


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text or "")
    return None


FORMAT = Format("workspaces/*/invoices.md")
