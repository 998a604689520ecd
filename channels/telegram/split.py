"""Styled text as messages that fit Telegram's limits, each under its speaker's name."""

import unicodedata
from collections.abc import Iterator

from msgspec import Struct

from channels.render import Span, Styled

MAX_UNITS = 4096
# Telegram keeps about 100 entities of a message, and drops the rest without a word.
MAX_ENTITIES = 90


class Entity(Struct, frozen=True):
    """Positions count UTF-16 units."""

    type: str
    offset: int
    length: int
    detail: str = ""

    def fields(self) -> dict[str, object]:
        fields = {"type": self.type, "offset": self.offset, "length": self.length}
        if self.detail:
            fields["language" if self.type == "pre" else "url"] = self.detail
        return fields


class Part(Struct, frozen=True):
    text: str
    entities: tuple[Entity, ...]

    def fields(self) -> dict[str, object]:
        """Gives it as the Bot API takes it."""
        return {"text": self.text, "entities": [entity.fields() for entity in self.entities]}


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(speaker: str, body: Styled) -> list[Part]:
    """Only the white space at a cut is lost. A span that is cut goes on in the next part."""
    header = f"{speaker}\n" if speaker else ""
    spans = sorted(body.spans, key=lambda span: (span.start, -span.end))
    parts = []
    for start, end in _ranges(body.text, spans, MAX_UNITS - units(header)):
        text = header + body.text[start:end].rstrip()
        entities = [Entity("bold", 0, units(speaker))] if speaker else []
        for span in spans:
            left = max(span.start - start, 0) + len(header)
            right = min(span.end - start + len(header), len(text))
            if left < right:
                offset = units(text[:left])
                length = units(text[left:right])
                entities.append(Entity(span.style, offset, length, span.detail))
        if len(text) > len(header):
            parts.append(Part(text, tuple(entities)))
    return parts or [Part(speaker, ())]


def _ranges(text: str, spans: list[Span], room: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        fitting = text[start : start + room].encode("utf-16-le")[: 2 * room]
        limit = start + len(fitting.decode("utf-16-le", errors="ignore"))
        ahead = [span for span in spans if span.end > start]
        if len(ahead) > MAX_ENTITIES:
            limit = min(limit, max(ahead[MAX_ENTITIES].start, start + 1))
        end = limit if limit == len(text) else _cut(text, ahead, start, limit, room)
        yield start, end
        start = end
        while text[start : start + 1] == "\n":
            start += 1


def _cut(text: str, spans: list[Span], start: int, limit: int, room: int) -> int:
    for span in spans:
        crosses = span.style == "pre" and start < span.start < limit < span.end
        if crosses and units(text[span.start : span.end]) <= room:
            return span.start
    half = (start + limit) // 2
    for separator, earliest in (("\n\n", half), ("\n", start + 1), (". ", half), (" ", half)):
        at = text.rfind(separator, earliest, limit)
        if at >= 0:
            return at + len(separator)
    for at in range(limit, max(half, start), -1):
        if not _joins(text, start, at):
            return at
    return limit


def _joins(text: str, start: int, at: int) -> bool:
    """Says whether the characters around `at` show as one: an accent, a family, a flag."""
    after = text[at]
    if "\u200d" in (text[at - 1], after) or unicodedata.category(after).startswith("M"):
        return True
    if "\U0001f3fb" <= after <= "\U0001f3ff" or "\U000e0020" <= after <= "\U000e007f":
        return True
    flag_letters = "".join(map(chr, range(0x1F1E6, 0x1F200)))
    before = text[start:at]
    return after in flag_letters and (len(before) - len(before.rstrip(flag_letters))) % 2 == 1
