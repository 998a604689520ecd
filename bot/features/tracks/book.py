"""The series of one home, and how their numbers are shown."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from bot.core.names import name_for, stem_for
from bot.core.records.book import Book, Change
from bot.features.tracks.series import Entry, plain_number
from bot.support.languages import local_number
from bot.support.markup import plain
from workspaces.persona import Persona
from workspaces.text import FileError

_JUMP = Decimal("1.8")
"""A steady series that changes by this factor has likely changed its unit."""


@dataclass(eq=False, repr=False)
class Tracks:
    book: Book[Entry]

    def files(self) -> dict[str, str]:
        return {name_for(path.stem): f"state/tracks/{path.name}" for path in self.book.paths()}

    def file_of(self, series: str) -> str:
        return self.files().get(name_for(series), f"state/tracks/{stem_for(series)}.csv")

    def entries(self, file: str) -> list[Entry]:
        """Returns those that can be read, the oldest first. Raises FileError."""
        return list(self.book.worked_out(readable, file))

    def mend(self, old: Entry, new: Entry | None) -> list[Change]:
        """Puts the new one in the old one's place. None removes it."""
        return self.book.put(replace(new, id=old.id)) if new else self.book.remove(old)

    def all_seen_by(self, persona: Persona) -> Iterator[tuple[str, list[Entry]]]:
        for file in self.files().values():
            with suppress(FileError):  # `rada check` reports it.
                if entries := self.book.worked_out_for(persona, readable, file):
                    yield stem_for(Path(file).stem), entries


def readable(entries: list[Entry]) -> list[Entry]:
    whole = (one for one in entries if not one.is_broken)
    # Thousands of tuples as keys would set off the garbage collector.
    return sorted(whole, key=lambda one: one.day + one.time)


def amount(value: Decimal, unit: str) -> str:
    number = f"{value.normalize() + 0:,f}" if abs(value) >= 10_000 else plain_number(value)
    return plain(f"{local_number(number)} {unit}")


def shown(entry: Entry) -> str:
    return (
        plain(f"{entry.figures} {entry.unit}") if entry.lower else amount(entry.number, entry.unit)
    )


def with_note(entry: Entry) -> str:
    return f"{shown(entry)} {plain(entry.note)}".rstrip()


def title_of(file: str) -> str:
    return plain(Path(file).stem.replace("-", " "))


def in_brief(one: Entry) -> str:
    return " ".join(f"{one.figures} {one.unit} on {one.day}".split())


def is_a_jump(earlier: list[Entry], value: Decimal) -> bool:
    last = [one.number for one in earlier[-5:]]
    if len(last) < 2 or min(last) <= 0 or max(last) > min(last) * Decimal("1.15"):
        return False
    return not last[-1] / _JUMP < value < last[-1] * _JUMP
