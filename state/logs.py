"""Each conversation has an ID, which names its Markdown log."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from state import files
from state.files import replace, stamp, sync_folder

ID_PATTERN = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:-\d+)?"
PERSON = "me"
ATTACHMENT = "attachment"
FORWARDED = "forwarded"
ERASED = "[erased]"
"""This stands where a sentence or an entry was."""
ERASED_SOURCE = "an erased conversation"
CHAIR = "chair"
"""This speaker sums up a conversation of several."""
OPINION = "opinion"
"""In a conversation of several, this stands before a member's name."""
NOTICE = "notice sent"
"""This speaker has told the person of a deadline, unasked."""
IMPORTED = "_imported"
"""This is the persona of an old chat that is no one advisor's. No real one has `_` first."""
# These lines stand under a log's title, where they outlast a change to the persona.
PRIVATE = "Kept from the other advisors."
LOCAL = "Kept on a local model."
_ORIGIN = re.compile(r"^Imported from ([^:\n]+): ?(.*)$", re.MULTILINE)

_HEADING = re.compile(r"^## \d\d:\d\d:\d\d · (.*)$", re.MULTILINE)


def id_order(conversation: str) -> tuple[str, int]:
    """Sorts IDs by time, with `-10` after `-9`."""
    return conversation[:19], int(conversation[20:] or 1)


def in_home(conversation: str) -> str:
    """Returns the path of its log, from the home."""
    return f"state/conversations/{conversation[:7]}/{conversation}.md"


class Head(NamedTuple):
    persona: str
    mark: str = ""
    origin: str = ""
    """An imported conversation comes from this program."""
    title: str = ""


class Entry(NamedTuple):
    id: str
    """It is the entry's time, and its number among those of that second."""
    speaker: str
    body: str


def mark_for(is_shared: bool, is_local: bool) -> str:
    if not is_shared:
        return PRIVATE
    return LOCAL if is_local else ""


def title(conversation: str, head: Head) -> str:
    origin = f"Imported from {head.origin}: {' '.join(head.title.split())}" if head.origin else ""
    notes = "".join(f"\n{line.rstrip()}\n" for line in (head.mark, origin) if line)
    return f"# {conversation} · {head.persona}\n{notes}"


def head_of(log: str) -> Head:
    above = _HEADING.split(log, maxsplit=1)[0]
    mark = next((mark for mark in (PRIVATE, LOCAL) if f"\n{mark}" in above), "")
    origin = _ORIGIN.search(above)
    return Head(persona_in(log), mark, *(origin.groups() if origin else ()))


def _start_of(entries: bytes, log: bytes) -> int:
    """Returns where the entries belong. A try that was cut short may have written some of them."""
    heading = entries[: entries.find(b"\n", 1) + 1]
    at = log.find(heading, max(len(log) - len(entries), 0))
    while at >= 0 and not entries.startswith(log[at:]):
        at = log.find(heading, at + 1)
    return at if at >= 0 else len(log)


def entry(now: datetime, speaker: str, text: str) -> str:
    """Nothing in `text` can pass for a further entry."""
    text = re.sub(r"\r\n?", "\n", text)
    if speaker == PERSON:
        body = "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
    else:
        body = _HEADING.sub(lambda heading: "\\" + heading[0], text)
    return f"\n## {now:%H:%M:%S} · {speaker}\n\n{body}\n"


class Logs:
    def __init__(self, folder: Path, read: Callable[[Path], str]) -> None:
        self._folder = folder
        self._read = read
        # Each new conversation asks for those of every other that is open.
        self._words = lru_cache(maxsize=64)(self._read_words)

    def path(self, conversation: str) -> Path:
        return self._folder / conversation[:7] / f"{conversation}.md"

    def append(self, conversation: str, text: str, known_size: int) -> int:
        """Returns the new size. Safe to repeat: what lies past `known_size` is not added again."""
        path = self.path(conversation)
        data = text.encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size != known_size:
            found = path.read_bytes()
            if len(found) < known_size or not data.startswith(found[known_size:]):
                # Erased from, or edited by hand and perhaps saved in another encoding.
                replace(path, self._read(path))
                known_size = _start_of(data, path.read_bytes())
        with path.open("a+b") as file:
            file.seek(known_size)
            file.write(data.removeprefix(file.read()))
            file.flush()
            os.fsync(file.fileno())
            size = os.fstat(file.fileno()).st_size
        if known_size == 0:
            sync_folder(path.parent)
        return size

    def text(self, conversation: str) -> str:
        return self._read(self.path(conversation))

    def all(self) -> list[Path]:
        return sorted(self._folder.glob("*/*.md"))

    def since(self, moment: datetime) -> list[Path]:
        """Returns those begun since then, oldest first."""
        first = f"{moment:%Y-%m-%dT%H-%M-%S}"
        months = (month for month in self._folder.glob("*") if month.name >= first[:7])
        found = (path for month in months for path in month.glob("*.md"))
        return sorted(p for p in found if p.stem >= first and re.fullmatch(ID_PATTERN, p.stem))

    def talks(self, until: str) -> Iterator[str]:
        """Yields the IDs of those in which the person wrote, newest first, from `until` down."""
        months = [one for one in self._folder.glob("*") if one.name <= until]
        for month in sorted(months, reverse=True):
            stems = (path.stem for path in month.glob("*.md"))
            names = [stem for stem in stems if re.fullmatch(ID_PATTERN, stem)]
            for name in sorted(names, key=id_order, reverse=True):
                if name <= until and name[:7] == month.name and self.persons_words(name):
                    yield name

    def persona_of(self, conversation: str) -> str:
        return persona_in(self.text(conversation))

    def persons_words(self, conversation: str) -> list[str]:
        version = stamp(f"{self._folder}/{conversation[:7]}/{conversation}.md")
        return list(self._words(conversation, version))

    def _read_words(self, conversation: str, version: str) -> list[str]:
        said = (body for speaker, body in entries(self.text(conversation)) if speaker == PERSON)
        return [" ".join(words.split()) for words in said if words not in ("", ERASED)]


def persona_in(log: str) -> str:
    return log.lstrip().partition("\n")[0].partition(" · ")[2].strip()


def renamed(log: str, persona: str) -> str:
    """Rewrites the log as if another persona had had the conversation."""
    old = re.escape(persona_in(log))
    own = re.compile(rf"(?m)^(# {ID_PATTERN} · |## [\d:]+ · ){old}[^\S\n]*$")
    return own.sub(lambda heading: heading[1] + persona, log)


def entries(log: str) -> list[tuple[str, str]]:
    """Returns each speaker, with what they said."""
    pieces = _HEADING.split(log)
    return [
        (speaker, re.sub(r"(?m)^> ?", "", body).strip() if speaker == PERSON else body.strip())
        for speaker, body in zip(map(str.strip, pieces[1::2]), pieces[2::2], strict=True)
    ]


def numbered_entries(log: str) -> list[Entry]:
    names = _entry_ids(log)
    return [Entry(name, *entry) for name, entry in zip(names, entries(log), strict=True)]


def without_entries(log: str, gone: Collection[str]) -> str:
    """Their headings stay, so that the other entries keep their IDs."""
    headings = list(_HEADING.finditer(log))
    ends = [*(heading.start() for heading in headings[1:]), len(log)]
    for name, heading, end in reversed(list(zip(_entry_ids(log), headings, ends, strict=False))):
        if name in gone:
            mark = f"> {ERASED}" if heading[1].strip() == PERSON else ERASED
            gap = "\n" if end < len(log) else ""
            log = f"{log[: heading.end()]}\n\n{mark}\n{gap}{log[end:]}"
    return log


def as_private(log: str) -> str:
    """Returns the log with the mark that keeps it from the other advisors."""
    if head_of(log).mark == PRIVATE:
        return log
    first, _, rest = log.lstrip().partition("\n")
    return f"{first}\n\n{PRIVATE}\n{rest}"


def as_shared(log: str) -> str:
    return log.replace(f"\n{PRIVATE}\n", "", 1) if head_of(log).mark == PRIVATE else log


def _entry_ids(log: str) -> list[str]:
    seen = Counter[str]()
    names = []
    for heading in _HEADING.finditer(log):
        time = heading[0][3:11]
        seen[time] += 1
        names.append(f"{time}/{seen[time]}")
    return names


def recalled_from(conversations: Collection[str]) -> re.Pattern[str]:
    """Matches what recall or the journal has put into a prompt of those conversations."""
    names = "|".join(sorted(conversations)) or "(?!)"
    to_a_blank_line = r"(?:(?!\n\n|</context>|</untrusted>)[\s\S])*"
    return re.compile(rf"(?m)^(?:\([^\n]*\[\[|## )(?:{names})(?!-\d){to_a_blank_line}")


def head_at(home: Path, conversation: str) -> Head:
    """Reads only the log's first lines. One that is missing has no persona."""
    path = f"{home}/{in_home(conversation)}"
    return _head_in(path, stamp(path))


@lru_cache(maxsize=1024)
def _head_in(path: str, version: str) -> Head:
    with suppress(OSError), Path(path).open(encoding="utf-8-sig", errors="replace") as log:
        return head_of(log.read(600))
    return Head("")


def has_talked(home: Path, persona: str) -> bool:
    """Says whether any log is that persona's."""
    months = sorted(home.glob("state/conversations/*"), reverse=True)
    return any(persona.lower() in _personas_in(month, files.stamp(month)) for month in months)


@lru_cache(maxsize=256)
def _personas_in(month: Path, stamp: str) -> frozenset[str]:
    found = set()
    for path in month.glob("*.md"):
        with suppress(OSError), path.open(encoding="utf-8", errors="replace") as log:
            found.add(persona_in(log.read(300)).lower())
    return frozenset(found)
