"""The stream has one entry for each conversation, newest first, in a file for each month."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from pathlib import Path

from state.logs import ID_PATTERN, id_order
from state.markdown import MarkdownFiles

EXCERPT = "The person said:"
"""This begins an entry that is the person's own words."""
_MONTH = re.compile(r"\d{4}-\d\d\.md")
_HEADING = re.compile(r"^[^\S\n]{0,3}##(?!#)[^\S\n]*(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    heading: str
    text: str

    @cached_property
    def conversation(self) -> str:
        """Returns "" for an entry that was added by hand without an ID."""
        found = re.search(ID_PATTERN, self.heading, re.IGNORECASE)
        return found[0].upper() if found else ""

    @property
    def persona(self) -> str:
        return self.heading.partition(" · ")[2].strip()

    @cached_property
    def owner(self) -> str:
        """The owner says who may see it."""
        return f"{'excerpt' if self.text.startswith(EXCERPT) else 'entry'}:{self.persona}"

    def __str__(self) -> str:
        return f"## {self.heading}\n{self.text}".strip() if self.heading else self.text


class Stream:
    def __init__(self, markdown: MarkdownFiles) -> None:
        self._markdown = markdown
        self._folder = markdown.home / "state" / "stream"

    def months(self, since: str = "") -> list[Path]:
        """Lists the months' files, newest first, back to the month `since`."""
        return list(self._months(since))

    def months_from(self, newest: str, count: int) -> list[Path]:
        """Returns that month and those before it."""
        return list(islice((month for month in self._months("") if month.stem <= newest), count))

    def entries(self, since: str = "") -> Iterator[Entry]:
        """Yields the newest first, and reads only as many months as the caller gets through."""
        for age, month in enumerate(self._months(since)):
            # Keeping the last good text of every month would hold years in memory.
            read = self._markdown.read_or_last if age < 3 else self._markdown.read
            yield from _parsed(read(month))

    def read(self, month: Path) -> list[Entry]:
        return parse(self._markdown.read(month))

    def entry(self, conversation: str) -> Entry | None:
        entries = parse(self._markdown.read_or_last(self.month_of(conversation)))
        return next((entry for entry in entries if entry.conversation == conversation), None)

    def add(self, conversation: str, persona: str, text: str) -> None:
        """Puts the entry in its place by time, and leaves all else as it is. Safe to repeat."""
        self._markdown.change(
            self.month_of(conversation),
            lambda month: inserted(month, conversation, persona, text),
            f"Close {conversation} with {persona}",
        )

    def remove(self, conversation: str) -> None:
        self._markdown.change(
            self.month_of(conversation),
            lambda month: rewrite(month, lambda name, entry: "" if name == conversation else entry),
            f"Take {conversation} out of the journal",
        )

    def _months(self, since: str) -> Iterator[Path]:
        names = os.listdir(self._folder) if self._folder.is_dir() else []  # noqa: PTH208
        for name in sorted(names, reverse=True):
            if name >= since and _MONTH.fullmatch(name):
                yield self._folder / name

    def month_of(self, conversation: str) -> Path:
        return self._folder / f"{conversation[:7]}.md"


def inserted(month: str, conversation: str, persona: str, text: str) -> str:
    places = {Entry(h[1], "").conversation: h.start() for h in _HEADING.finditer(month)}
    if conversation in places:
        return month
    body = re.sub(r"(?m)^(?!#\w)(?:[^\S\n]*#)+", "", "\n".join(text.strip().splitlines()))
    entry = Entry(f"{conversation} · {persona}", body.strip())
    order = id_order(conversation)
    older = (at for other, at in places.items() if other and id_order(other) < order)
    at = min(older, default=len(month))
    before = f"{month[:at].rstrip()}\n\n" if month[:at].strip() else ""
    return f"{before}{entry}\n\n{month[at:]}"


def renamed(month: str, old: str, new: str) -> str:
    own = re.compile(rf"(?m)^(## {ID_PATTERN} · ){re.escape(old)}[^\S\n]*$")
    return own.sub(lambda heading: heading[1] + new, month)


def rewrite(month: str, change: Callable[[str, str], str]) -> str:
    """`change` gets each entry's ID and its text, heading included."""
    headings = list(_HEADING.finditer(month))
    edges = [0, *(heading.start() for heading in headings), len(month)]
    names = ["", *(Entry(heading[1], "").conversation for heading in headings)]
    return "".join(
        change(name, month[a:b]) for name, (a, b) in zip(names, pairwise(edges), strict=True)
    )


def parse(month: str) -> list[Entry]:
    """Text above the first heading, other than a title, is an entry too."""
    above, *pieces = _HEADING.split(month)
    note = re.sub(r"^\s*# .*", "", above).strip()
    entries = [Entry("", note)] if note else []
    for heading, text in zip(pieces[::2], pieces[1::2], strict=True):
        entries.append(Entry(heading.strip(), text.strip()))
    return entries


# Each new conversation reads the same few months.
_parsed = lru_cache(maxsize=6)(parse)
