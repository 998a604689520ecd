"""The shelf has each document in a folder that is named by its digest, with a card beside it.

    state/documents/2027-03/3fa2c1d9e0ab1234/lease.pdf
    state/documents/2027-03/3fa2c1d9e0ab1234/3fa2c1d9e0ab1234.md

A card has a part for each audience that the document was sent to, and then its text.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from state.files import DIGEST_LENGTH
from state.logs import ID_PATTERN
from state.pages import one_line
from state.stems import main_stems

FOLDER = "state/documents"
PREFIX = "document:"
"""A path that begins so names a document: by some of its words, or by its handle."""
RECEIVED = "artifacts/received"
"""Earlier releases kept sent files here, in each persona's folder. Such a path still finds one."""
CARD_NAME = "[0-9a-f]" * DIGEST_LENGTH + ".md"
WHOLE_TEXT = "## Text\n"
PART_OF_TEXT = "## Text, in part\n"

_DIGEST = rf"[0-9a-f]{{{DIGEST_LENGTH}}}"
HANDLE = re.compile(rf"{PREFIX}({_DIGEST})\b")
_INSIDE = re.compile(rf"(?:conflicts/[^/]+/)?{FOLDER}/[^/]+/({_DIGEST})/[^/]+")
_TEXT = re.compile(r"(?im)^##\sText(,\sin\spart)?[^\S\n]*\n")
_TITLE = re.compile(r"(?m)^(?=#(?:[^\S\n]|$))")
_FIELD = re.compile(r"(?i)\s*[-*+]\s+(file|kind|date|party|deadline|note|sent):\s*(.*)")
_STAMP = re.compile(r"\(to ([^()]+)\)(?: \^([0-9a-f]{6}))?")
_FENCE = re.compile(r"(?s)\s*(`{3,})\n(.*)\n\1\s*")


class Part(NamedTuple):
    """A part describes the document as it was sent to one audience."""

    title: str
    fields: list[tuple[str, str]]
    persona: str | None
    """It is None where the stamp cannot be read, and "" where the document is for all."""
    is_private: bool
    conversation: str
    id: str

    def values(self, key: str) -> list[str]:
        return [value for name, value in self.fields if name == key and value]

    def value(self, key: str) -> str:
        return next(iter(self.values(key)), "")

    @property
    def owner(self) -> str:
        return owner_of("?" if self.persona is None else self.persona, self.is_private)


class Sections(NamedTuple):
    """Joined again, these are the card."""

    above: str
    parts: list[str]
    heading: str
    body: str

    @property
    def text(self) -> str:
        fenced = _FENCE.fullmatch(self.body)
        return fenced[2] if fenced else self.body.strip()

    @property
    def is_whole(self) -> bool:
        return bool(self.heading) and "," not in self.heading


def sections(card: str) -> Sections:
    """Nothing under the text's heading is read as a field, since a stranger has written it."""
    found = _TEXT.search(card)
    start, end = found.span() if found else (len(card), len(card))
    above, *parts = _TITLE.split(card[:start])
    return Sections(above, parts, card[start:end], card[end:])


def part_in(lines: str) -> Part:
    title, *rest = lines.split("\n")
    fields = list(filter(None, map(field_in, rest)))
    stamps = (_STAMP.search(value) for key, value in fields if key == "sent")
    stamp = next(filter(None, stamps), None)
    if stamp is None:
        return Part(one_line(title[1:]), fields, None, True, "", "")
    persona, *notes = (note.strip() for note in stamp[1].split(","))
    link = re.search(ID_PATTERN, stamp[1])
    is_private = any("private" in note.lower() for note in notes)
    persona = "" if persona == "-" else persona
    conversation = link[0] if link else ""
    return Part(one_line(title[1:]), fields, persona, is_private, conversation, stamp[2] or "")


def field_in(line: str) -> tuple[str, str] | None:
    found = _FIELD.fullmatch(line)
    return (found[1].lower(), one_line(found[2])) if found else None


def with_text(card: str, text: str, is_whole: bool) -> str:
    """The fence keeps an editor from loading the pictures that a stranger's text may name."""
    own = sections(card)
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    body = f"\n{fence}\n{text.strip()}\n{fence}\n" if text.strip() else ""
    return "".join([own.above, *own.parts, WHOLE_TEXT if is_whole else PART_OF_TEXT, body])


def owner_of(persona: str, is_private: bool) -> str:
    if is_private:
        return f"own:{persona}"
    return f"file:{persona}" if persona else "shared:"


def day_in(value: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(value[:10])
    return None


def handle(digest: str, name: str) -> str:
    return f"{PREFIX}{digest}/{name}"


def without_handle(path: str) -> str:
    """Returns a handle's file name, for the person. Any other path stays as it is."""
    return path.partition("/")[2] or path if HANDLE.match(path) else path


def names_document(path: str) -> bool:
    return path.strip().lower().startswith(PREFIX)


def name_key(words: str) -> str:
    """Gives the same key for "The lease" and "leases"."""
    return PREFIX + " ".join(sorted(main_stems(words)))


def name_keys(title: str, name: str) -> set[str]:
    return {name_key(one) for one in (title, name, Path(name).stem)} - {PREFIX}


def digest_in(path: str) -> str:
    """Returns "" for a path that is neither a document nor a card."""
    found = _INSIDE.fullmatch(path)
    return found[1] if found else ""


def is_card(path: str) -> bool:
    return path.endswith(f"/{digest_in(path)}.md") and bool(digest_in(path))


def card_in(folder: str) -> str:
    return f"{folder}/{folder.rpartition('/')[2]}.md"


def month_of(folder: str) -> str:
    """Returns the month's folder for a document's own. Any other folder stands for itself."""
    return folder.rpartition("/")[0] if digest_in(card_in(folder)) else folder


def folder_of(home: Path, digest: str) -> str:
    """Returns "" if the shelf lacks that document."""
    return next(folders_of(home, digest), "")


def folders_of(home: Path, digest: str) -> Iterator[str]:
    """There are two only if two machines were sent the same file in different months."""
    with suppress(OSError):
        for month in sorted((home / FOLDER).iterdir()):
            if os.path.isdir(f"{month}/{digest}"):  # noqa: PTH112 (it does not raise)
                yield f"{FOLDER}/{month.name}/{digest}"


def files_beside(card: Path) -> Iterator[Path]:
    """A link is passed over, since it could lead anywhere."""
    with suppress(OSError):
        for path in sorted(card.parent.iterdir()):
            is_other = path.name[0] == "." or path.name.startswith(card.stem)
            if not (is_other or path.is_symlink()) and path.is_file():
                yield path
