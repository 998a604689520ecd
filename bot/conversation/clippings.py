"""Makes a file of a forward, a contact or a place, so that it can stand on the shelf."""

import re
from datetime import date, datetime

from msgspec import Struct

from bot.core.received import Received
from bot.models.base import well_formed
from bot.support.languages import tr
from state.pages import one_line

_CONTACT = "a contact: "
_PLACE = "a place: "
_LOCATION = "a location"
_VCARD = "BEGIN:VCARD"
_TITLE = 60
_LABEL_WORDS = 8
"""A shorter caption of a forwarded file only names it, and is on that file's card."""


class Clipping(Struct, frozen=True):
    title: str
    suffix: str
    text: str
    kind: str
    parties: tuple[str, ...] = ()
    day: date | None = None

    @property
    def name(self) -> str:
        stem = one_line(re.sub(r"[^\w -]", " ", self.title)).strip(" -")[:40].strip()
        return f"{stem or 'message'}{self.suffix}"


def clipping_of(received: Received, now: datetime) -> Clipping | None:
    """A live location comes again as an edit at every step, and only its start is kept."""
    message = received.message
    described = "" if message.edited else well_formed(message.described)
    if described.startswith(_CONTACT):
        return _contact(described.removeprefix(_CONTACT))
    if described.startswith(_PLACE):
        place = described.removeprefix(_PLACE)
        return Clipping(_short(place.rpartition(", at ")[0]), ".txt", f"{place}\n", tr("place"))
    if described.startswith(_LOCATION):
        return Clipping(tr("A location"), ".txt", f"{described}\n", tr("place"))
    is_a_label = bool(received.files) and len(received.text.split()) < _LABEL_WORDS
    if not (message.forwarded and received.text.strip()) or is_a_label:
        return None
    author = one_line(well_formed(message.author))
    written = datetime.fromtimestamp(message.written_at, now.tzinfo) if author else None
    heading = f"{author}, {written:%F %R}\n" if author else ""
    text = well_formed("\n".join(filter(None, (heading, received.text, *message.details))))
    title = f"{author[:_TITLE]}: {_short(received.text)}" if author else _short(received.text)
    day = written.date() if written else None
    return Clipping(title, ".txt", f"{text}\n", tr("forward"), (author,) if author else (), day)


def _contact(facts: str) -> Clipping:
    """The channel gives the names, the number, and then any vCard."""
    head, mark, rest = facts.partition(_VCARD)
    *names, number = head.rstrip(", ").split(", ")
    name = _short(" ".join(names) or number)
    vcard = (mark + rest).strip().splitlines()
    if not vcard:
        escaped = re.sub(r"([\\,;])", r"\\\1", name)
        vcard = [_VCARD, "VERSION:3.0", f"N:;{escaped};;;", f"FN:{escaped}", "END:VCARD"]
    if re.sub(r"\D", "", number) not in re.sub(r"\D", "", rest):
        vcard.insert(-1, f"TEL:{one_line(number)}")
    return Clipping(name, ".vcf", "\n".join([*vcard, ""]), tr("contact"), (name,))


def _short(text: str) -> str:
    line = one_line(text[: 4 * _TITLE])
    return line if len(line) <= _TITLE else f"{line[:_TITLE].rstrip()}…"
