"""state/commitments.md: a task list that people may edit, with a promise in each item."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from bot.core.formats import Erasing, Format
from bot.documents.cells import moment
from state.logs import ID_PATTERN
from state.merges import union
from state.pages import comparable, one_line
from workspaces import cron
from workspaces.text import FileError

Status = Literal["open", "done", "dropped"]
_MARKS: dict[Status, str] = {"open": " ", "done": "x", "dropped": "-"}
_ITEM = re.compile(r"\s*(?:(?:[-*+•–]|\d{1,3}[.)](?! ?\d+\.))\s+|[-*+•]?\s*(?=\\?\[.?\\?\]))")
_HEAD = re.compile(
    r"(?:\[(?P<mark>.?)\] ?)?"
    r"(?:(?P<day>\d{1,4}[-./] ?\d\d?[-./] ?\d{2,4}(?!\d)|\d{4}-\d\d?-\d\d?)"
    r"(?:[ T,]+(?P<at>\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?))?[ :,–-]*)?",
    re.IGNORECASE,
)
_ID = re.compile(r" ?\^([0-9a-f]{6})$", re.IGNORECASE)
_NOTES = re.compile(
    r" ?\(by (?P<persona>(?:(?!\(by )[^,])+?)(?P<private>, private)?"
    rf"(?:, \[\[(?P<source>{ID_PATTERN})\]\])?(?:, closed (?P<closed>[\d-]{{10}}))?\)$",
    re.IGNORECASE,
)
_CRON = re.compile(r" ?`([^`]+)`$")
_QUOTE = re.compile(r'(?:^| )["“„]([^"]*)["”“]$')
_EXAMPLE = "Write it like: - [ ] 2027-03-11 Call the bank."


@dataclass(frozen=True)
class Promise:
    id: str
    text: str
    day: date | None
    """None in a row whose date cannot be read."""
    at: time | None = None
    quote: str = ""
    persona: str = ""
    source: str = ""
    is_private: bool = False
    cron: str = ""
    status: Status = "open"
    closed: date | None = None

    @property
    def due(self) -> str:
        return f"{self.day or ''} {f'{self.at:%H:%M}' if self.at else ''}".strip()

    @property
    def words(self) -> str:
        return self.quote or self.text

    @property
    def owner(self) -> str:
        """As a passage's."""
        return (
            f"{'own' if self.is_private else 'entry' if self.persona else 'shared'}:{self.persona}"
        )

    def __str__(self) -> str:
        notes = (
            f"by {self.persona or '-'}",
            "private" if self.is_private else "",
            self.source and f"[[{self.source}]]",
            f"closed {self.closed}" if self.closed else "",
        )
        parts = (
            f"- [{_MARKS[self.status]}]",
            self.due,
            self.text,
            self.quote and f'"{self.quote}"',
            self.cron and f"`{self.cron}`",
            f"({', '.join(filter(None, notes))}) ^{self.id}",
        )
        return " ".join(filter(None, parts))


class Block(NamedTuple):
    line: int
    text: str
    promise: Promise | None


def id_for(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:6]


def as_field(text: str) -> str:
    """So that no words can be read back as another part of the row."""
    return re.sub(r'["“”„`]', "'", one_line(text)).replace("[[", "[ [").replace("<!--", "<! --")


@lru_cache(maxsize=4)
def blocks(text: str) -> tuple[Block, ...]:
    """Every line is in one. A row that an editor has wrapped is one block."""
    found: list[tuple[int, str, bool]] = []
    is_comment = False
    for number, line in enumerate(text.rstrip("\n").split("\n") if text else (), start=1):
        is_item = bool(_ITEM.match(line)) and not is_comment
        is_comment = line.rfind("<!--") > line.rfind("-->") or (is_comment and "-->" not in line)
        is_open = bool(found) and found[-1][2] and not _ID.search(found[-1][1].rstrip())
        if is_open and not is_item and line.strip() and line.lstrip()[0] not in "#<":
            found[-1] = (found[-1][0], f"{found[-1][1]}\n{line}", True)
        else:
            found.append((number, line, is_item))
    seen, result = Counter[str](), []
    for number, lines, is_item in found:
        if promise := _promise(lines) if is_item else None:
            seen[promise.id] += 1
            if seen[promise.id] > 1:  # A row was copied to make another.
                promise = replace(promise, id=id_for(promise.id, promise.text, promise.due))
        result.append(Block(number, lines, promise))
    return tuple(result)


def parse(text: str) -> list[Promise]:
    return [block.promise for block in blocks(text) if block.promise]


def rewritten(text: str, change: Callable[[Promise], Promise | None]) -> str:
    """All that `change` leaves alone stays as it was typed."""
    lines, is_changed = [], False
    for _, written, old in blocks(text):
        new = old and change(old)
        is_changed |= new != old
        lines += [written] if new == old else [str(new)] if new else []
    return "".join(f"{line}\n" for line in lines) if is_changed else text


def added(text: str, promise: Promise) -> str:
    return f"{text.rstrip()}\n{promise}\n" if text.strip() else f"# Promises\n\n{promise}\n"


def _promise(lines: str) -> Promise | None:
    rest = one_line(_ITEM.sub("", lines, count=1).replace("\u200b", ""))
    rest = re.sub(r"\\([\[\]^])", r"\1", rest)  # Some editors escape these on saving.
    head = _HEAD.match(rest)
    assert head
    rest, tails, remark = rest[head.end() :], [], ""
    if typed_after := re.fullmatch(r"(.*\) \^[0-9a-f]{6})( .*[^)])", rest):
        rest, remark = (rest, "") if _ID.search(rest) else typed_after.groups()
    for pattern in (_ID, _NOTES, _CRON, _QUOTE):
        tail = pattern.search(rest)
        if tail and pattern is _CRON and not _is_cron(tail[1]):
            tail = None
        rest = rest[: tail.start()] if tail else rest
        tails.append(tail)
    name, notes, repeats, quote = tails
    if not (text := (rest + remark).strip() or (quote[1] if quote else "")):
        return None
    days = set(moment(f"{head['day']} {head['at'] or ''}".strip()).values())
    due = days.pop() if len(days) == 1 else None
    mark, about = (head["mark"] or "").strip(), notes.groupdict("") if notes else {}
    return Promise(
        name[1].lower() if name else id_for(comparable(text), str(due)),
        text,
        due.date() if isinstance(due, datetime) else due,
        due.time() if isinstance(due, datetime) else None,
        quote[1] if quote else "",
        "" if about.get("persona") == "-" else about.get("persona", ""),
        about.get("source", "").upper(),
        bool(about.get("private")),
        repeats[1] if repeats else "",
        "open" if not mark else "dropped" if mark in "-~–" else "done",
        moment(about.get("closed", "")).get("day"),
    )


def _is_cron(line: str) -> bool:
    try:
        return bool(cron.next_firing(line, datetime.fromisoformat("2001-01-01T00:00Z")))
    except ValueError:
        return False


def problems(path: Path, text: str) -> Iterator[FileError]:
    for line, _, promise in blocks(text):
        if promise and promise.status == "open" and promise.day is None:
            problem = "this promise has no date with just one reading, so it is never asked about."
            yield FileError(path, f"{problem} {_EXAMPLE}", line)


def erase(path: Path, text: str, erasing: Erasing) -> str:
    def kept(one: Promise) -> Promise | None:
        words = f"{one.text}\n{one.quote}"
        is_told = erasing.redact(words, one.source in erasing.sources) != words
        return None if is_told or (one.source and one.source == erasing.conversation) else one

    return erasing.redact(rewritten(text, kept))


def rename(path: Path, text: str, old: str, new: str) -> str:
    return rewritten(text, lambda one: replace(one, persona=new) if one.persona == old else one)


def merge(base: str, ours: str, theirs: str) -> str:
    """Of a row that both have changed, the closed version stays, or else the later one."""

    def parts(text: str) -> list[Promise | str]:
        return [block.promise or block.text for block in blocks(text)]

    wanted = union(parts, base, ours, theirs)
    rows = (part for part in wanted if isinstance(part, Promise))
    best = {one.id: one for one in sorted(rows, key=lambda p: (p.status != "open", p.due, str(p)))}
    lines = []
    for _, written, promise in blocks(theirs):
        if promise and (winner := best.pop(promise.id, None)):
            lines.append(written if winner == promise else str(winner))
        elif not promise and (written in wanted or not written.strip()):
            lines.append(written)
    for _, written, promise in blocks(ours):
        if (
            best.get(promise.id) == promise
            if promise
            else written in wanted and written not in lines
        ):
            lines.append(written)
    return "".join(f"{line}\n" for line in lines)


FORMAT = Format("state/commitments.md", problems, erase, rename, merge)
