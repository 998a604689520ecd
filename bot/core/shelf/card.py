"""A document's card is a record for each audience that the document was sent to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from bot.core.records.book import Collection
from bot.core.records.layout import Heading, Layout
from bot.core.records.record import NOBODY, Origin, Record, id_for
from common.text import Text
from state import shelf
from state.pages import one_line
from workspaces.text import FileError, read_text

_DEADLINE = re.compile(r'(\d{4}-\d\d-\d\d):? ?(.*?)(?: "(.*)")?')


class Deadline(NamedTuple):
    day: date
    what: str
    quote: str = ""
    """These are the document's own words, where `what` is not."""


@dataclass(frozen=True, kw_only=True)
class Card(Record):
    title: str = ""
    name: str = ""
    """The file was sent under this name."""
    kind: str = ""
    day: date | None = None
    """The document itself bears this date."""
    parties: tuple[str, ...] = ()
    deadlines: tuple[Deadline, ...] = ()
    note: str = ""
    """The person wrote this with it."""
    sent: date | None = None

    @property
    def words(self) -> str:
        deadlines = (f"{one.what} {one.quote}".strip() for one in self.deadlines)
        return "\n".join(filter(None, (self.title, *self.parties, *deadlines, self.note)))

    @property
    def digest(self) -> str:
        return shelf.digest_in(self.file)

    @property
    def handle(self) -> str:
        """A tool takes this in the place of a path."""
        return shelf.handle(self.digest, self.name)

    @property
    def owner(self) -> str:
        """Says who may see it, for `Audience.may_find`."""
        return shelf.owner_of(self.origin.persona, self.origin.is_private)

    @property
    def is_described(self) -> bool:
        return self.title != self.name

    def path(self, home: Path) -> Path | None:
        """Returns the document itself, unless the person has deleted it."""
        beside = list(shelf.files_beside(home / self.file))
        return next((one for one in beside if one.name == self.name), next(iter(beside), None))


class CardLayout(Layout[Card]):
    def read(self, file: str, text: str) -> Sequence[Card | str]:
        own = shelf.sections(text)
        pieces: list[Card | str] = [
            *own.above.splitlines(keepends=True),
            *map(_card, own.parts),
            Heading(own.heading),
            own.body,
        ]
        return [piece for piece in pieces if piece]

    def row(self, record: Card, old: Card | None, text: str) -> str:
        """A field that has not changed stays as it was typed, as do the person's own lines."""
        lines = old.typed.rstrip().split("\n")[1:] if old else []
        before = _fields(old) if old else {}
        fields = _fields(record)
        for number, (key, values) in enumerate(fields.items()):
            if values != before.get(key):
                own = [n for n, line in enumerate(lines) if _key_of(line) == key]
                later = [n for n, line in enumerate(lines) if _key_of(line) in [*fields][number:]]
                at = next(iter(own or later), len(lines))
                lines = [line for n, line in enumerate(lines) if n not in own]
                lines[at:at] = [f"- {key.title()}: {value}" for value in values if value]
        return "\n".join([f"# {record.title}", *lines, "\n"])

    def added(self, text: str, records: Sequence[Card]) -> str:
        own = shelf.sections(text if text.endswith("\n") or not text else f"{text}\n")
        rows = [one.typed or self.row(one, None, text) for one in records]
        return "".join([own.above, *own.parts, *rows, own.heading, own.body])


DOCUMENTS = Collection(
    "documents", f"{shelf.FOLDER}/*/*/{shelf.CARD_NAME}", CardLayout(), is_large=True
)


def cards_in(home: Path, file: str) -> list[Card]:
    """It needs no database, so any thread may call it. A card that cannot be read is nobody's."""
    return [replace(_card(part), file=file) for part in _sections(home, file).parts]


def text_in(home: Path, file: str) -> str:
    return _sections(home, file).text


def has_whole_text(home: Path, file: str) -> bool:
    return _sections(home, file).is_whole


def _sections(home: Path, file: str) -> shelf.Sections:
    try:
        return shelf.sections(read_text(home / file))
    except FileError:
        return shelf.sections("")


def _card(lines: str) -> Card:
    part = shelf.part_in(lines)
    deadlines = list(map(_deadline, part.values("deadline")))
    problem = ""
    if part.persona is None:
        problem = Text(
            "I cannot read whose this document is, so no advisor sees it. Add a line like: "
            "- Sent: 2027-03-11 (to coach)"
        )
    elif not all(deadlines):
        problem = Text("a deadline has no date. Write it like: - Deadline: 2027-03-11 Give notice")
    persona = NOBODY if part.persona is None else part.persona
    return Card(
        id=part.id or id_for(part.title, part.conversation),
        origin=Origin(persona, part.is_private, part.conversation),
        title=part.title,
        name=part.value("file"),
        kind=part.value("kind"),
        day=shelf.day_in(part.value("date")),
        parties=tuple(part.values("party")),
        deadlines=tuple(filter(None, deadlines)),
        note=part.value("note"),
        sent=shelf.day_in(part.value("sent")),
        typed=lines,
        problem=problem,
    )


def _deadline(value: str) -> Deadline | None:
    found = _DEADLINE.fullmatch(value)
    day = shelf.day_in(value)
    return Deadline(day, found[2], found[3] or "") if found and day else None


def _key_of(line: str) -> str:
    field = shelf.field_in(line)
    return field[0] if field else ""


def _fields(card: Card) -> dict[str, list[str]]:
    origin = card.origin
    notes = (
        f"to {origin.persona or '-'}",
        "private" if origin.is_private else "",
        f"[[{origin.conversation}]]" if origin.conversation else "",
    )
    return {
        "file": [card.name],
        "kind": [card.kind],
        "date": [str(card.day or "")],
        "party": list(card.parties),
        "deadline": list(map(_written, card.deadlines)),
        "note": [card.note],
        "sent": [f"{card.sent or ''} ({', '.join(filter(None, notes))}) ^{card.id}".strip()],
    }


def _written(deadline: Deadline) -> str:
    what = deadline.what.replace('"', "'")
    quote = f'"{deadline.quote}"' if deadline.quote else ""
    return one_line(f"{deadline.day} {what} {quote}")
