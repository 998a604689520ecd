"""A log's exchange is one message of the person's, with its files and the answers to it."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from state import logs
from state.logs import ATTACHMENT, FORWARDED, PERSON, Entry

_PERSONS_SIDE = (PERSON, FORWARDED, ATTACHMENT)
_FOR_GOOD = re.compile(r'"for_good": ?true')
_TOPIC = re.compile(r'"topic": ?"((?:[^"\\]|\\.)*)"')
_FILE = re.compile(
    r"`+ ?((?:artifacts/received|document:[0-9a-f]+)/[^`]+?) ?`+(?: \((\d+) bytes, ([0-9a-f]+)\))?"
)


class Exchange(Struct, frozen=True):
    message: list[Entry]
    answers: list[Entry]
    """Messages that were sent together share these."""

    @property
    def entries(self) -> list[Entry]:
        return [*self.message, *self.answers]

    @property
    def words(self) -> str:
        return "\n".join(one.body for one in self.message)

    @property
    def to_erase(self) -> list[str]:
        """Returns what the person has asked to have erased, as the advisor has named it."""
        calls = (one.body.partition("\n")[0] for one in self.answers if one.speaker == "tool")
        own = (one for one in calls if one.startswith("forget ") and _FOR_GOOD.search(one))
        return [found[1] for one in own if (found := _TOPIC.search(one))]


class SentFile(Struct, frozen=True):
    path: str
    """It is a document's handle, or in an earlier release's log from the persona's folder."""
    content: tuple[int, str] | None
    """A log from an earlier release does not have it."""


def exchanges_in(log: str) -> list[Exchange]:
    found: list[Exchange] = []
    for entry in logs.numbered_entries(log):
        last = found[-1] if found else None
        if entry.speaker not in _PERSONS_SIDE:
            if last:
                last.answers.append(entry)
        elif last is None or last.answers:
            found.append(Exchange([entry], []))
        elif entry.speaker == PERSON and any(one.speaker == PERSON for one in last.message):
            found.append(Exchange([entry], last.answers))
        else:
            last.message.append(entry)
    return [one for one in found if any(entry.body != logs.ERASED for entry in one.message)]


def chosen(exchanges: Sequence[Exchange], holds: Callable[[str], bool]) -> list[Exchange]:
    return [one for one in exchanges if holds(one.words)]


def sent_files(entries: Sequence[Entry]) -> Iterator[SentFile]:
    for entry in entries:
        found = _FILE.match(entry.body) if entry.speaker == ATTACHMENT else None
        if found:
            yield SentFile(found[1], (int(found[2]), found[3]) if found[2] else None)


def is_persons(entry: Entry) -> bool:
    return entry.speaker in _PERSONS_SIDE
