"""workspaces/<persona>/PUBLISHED.md: what went where. The persona can only read it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from msgspec import Struct

from bot.core.records.book import Collection
from bot.core.records.layout import Layout
from bot.core.records.record import Origin, Record
from bot.features.publish.posts import Post
from state.logs import ID_PATTERN
from state.pages import one_line

NAME = "PUBLISHED.md"
_SECTION = re.compile(r"(?m)^(?=##[^\S\n])")
_QUOTED = re.compile(r"(?m)^[^\S\n]*>[^\S\n]?(.*)\n")
_PICTURE = re.compile(r"(?m)^[-*+] Picture: (.*)\n")
_SOURCE = re.compile(rf"(?m)^[-*+] From: \[\[({ID_PATTERN})\]\]\n")
_PLACE = re.compile(r"(?m)^[-*+] (?!Picture: )(.*?) ?\(([^\n]+?)\): (\w+),? ?(.*)\n")


class Place(Struct, frozen=True):
    name: str
    address: str
    state: str
    more: str
    """Its link, or what went wrong."""


@dataclass(frozen=True, kw_only=True)
class Entry(Record):
    when: str = ""
    text: str = ""
    pictures: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()

    @property
    def words(self) -> str:
        return self.text


class Register(Layout[Entry]):
    title = "Published"

    def read(self, file: str, text: str) -> Sequence[Entry | str]:
        head, *sections = _SECTION.split(text)
        entries = (_entry(Path(file).parent.name, section) for section in sections)
        return [*re.findall(r".*\n", head), *entries]

    def row(self, record: Entry, old: Entry | None, text: str) -> str:
        lines = [f"## {record.when} · {record.id}", ""]
        lines += [f"> {line}".rstrip() for line in record.text.split("\n")] + [""]
        lines += [f"- Picture: {name}" for name in record.pictures]
        for one in record.places:
            more = f", {one.more}" if one.more else ""
            lines.append(f"- {one.name} ({one.address}): {one.state}{more}")
        if record.origin.conversation:
            lines.append(f"- From: [[{record.origin.conversation}]]")
        notes = _tidied(old.typed).partition("\n")[2] if old else ""
        for known in (_QUOTED, _PICTURE, _SOURCE, _PLACE):
            notes = known.sub("", notes)
        if notes.strip():
            lines += ["", notes.strip("\n")]
        return "\n".join(lines) + "\n\n"

    def added(self, text: str, records: Sequence[Entry]) -> str:
        """The newest stands first."""
        head, *sections = _SECTION.split(text.strip() or f"# {self.title}")
        new = [one.typed or self.row(one, None, text) for one in records]
        return "".join(f"{part.rstrip()}\n\n" for part in (head, *new, *sections) if part)


REGISTER = Collection("posts", "workspaces/*/published.md", Register())


def file_of(persona: str) -> str:
    return f"workspaces/{persona}/{NAME}"


def entry_of(post: Post, zone: tzinfo) -> Entry:
    places = (
        Place(one.name, one.address, one.state, one_line(one.url or one.problem))
        for one in post.targets
    )
    return Entry(
        id=post.id,
        origin=Origin(post.persona, conversation=post.conversation),
        file=file_of(post.persona),
        when=f"{datetime.fromtimestamp(post.at, zone):%F %H:%M}",
        text="\n".join(line.rstrip() for line in post.text.splitlines()),
        pictures=tuple(Path(picture).name for picture in post.pictures),
        places=tuple(places),
    )


def is_same(one: str, other: str) -> bool:
    return one.split() == other.split()


def is_in(text: str, draft: str) -> bool:
    return " ".join(text.split()) in " ".join(draft.split())


def _entry(persona: str, section: str) -> Entry:
    tidy = _tidied(section)
    heading = tidy.partition("\n")[0]
    source = _SOURCE.search(tidy)
    return Entry(
        id=heading.split()[-1],
        origin=Origin(persona, conversation=source[1] if source else ""),
        typed=section,
        when=heading.removeprefix("## ").rpartition(" · ")[0],
        text="\n".join(line.rstrip() for line in _QUOTED.findall(section)),
        pictures=tuple(_PICTURE.findall(tidy)),
        places=tuple(Place(*found) for found in _PLACE.findall(tidy)),
    )


def _tidied(section: str) -> str:
    return re.sub(r"(?m) +$", "", section.replace("\xa0", " "))
