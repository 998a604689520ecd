"""The read set is the profile, the persona's Board and the head of the stream, in a budget."""

import heapq
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from bot.home.model_settings import ModelSettings
from bot.memory import digests
from bot.memory.audience import Audience
from bot.memory.corrections import Marker
from state.logs import id_order
from state.pages import Page, Pages, Row
from state.store import Store
from state.stream import EXCERPT, Entry
from workspaces.persona import Persona
from workspaces.text import FileError

Count = Callable[[str], int]

_USUAL_PAGES = 3000
_EXCERPT_MESSAGES = 8
_EXCERPT_CHARACTERS = 500
_DIGESTED_MONTHS = 12
_MOST_TOPICS = 100
_LEAST_DIGEST = 80
_LONGEST_DIGEST = 250
_DIGESTS = "# Earlier months, in brief"
_CONFIDED = "[Told in private: put it in no entry, pass or shared note.]"
OLDER_LEFT_OUT = "(Older entries are left out. `recall` finds them, by words, a period or a link.)"


@dataclass(frozen=True)
class Part:
    name: str
    text: str
    over: int = 0
    """This many tokens were left out."""
    file: str = ""


class Budget(Protocol):
    """A budget tells what a persona's context has room for."""

    model: ModelSettings
    room: int

    def count(self, text: str) -> int: ...

    def page_limit(self) -> int: ...

    def fits_soul(self, text: str) -> bool: ...

    def result_characters(self) -> int: ...

    def is_in_identity(self, text: str) -> bool: ...

    def shows_instructions(self, instructions: str) -> bool: ...


def take(
    store: Store,
    audience: Audience,
    budget: int,
    count: Count,
    stream_cap: int,
    besides: str = "",
) -> list[Part]:
    """`besides` is the conversation that reads it."""
    persona = audience.asker
    page = store.pages.of(persona.name)
    topics = _topics(store, audience, min(budget, stream_cap) // 8, count)
    whole = store.pages.board(page)
    board = titled("Your board", _readable(whole, audience.may_read_own))
    if not persona.shared_memory:
        return [Part("topics", topics), fit("board", board, page, budget - count(topics), count)]
    with suppress(FileError):
        board = Marker(store, audience).board(board, _rows_in(whole))
    board = _with_secrets_marked(board, _rows_in(whole), audience)
    shared = _readable(store.pages.board(store.pages.profile), audience.may_read_row)
    profile = titled("The person's profile", shared)
    # The stream keeps a fifth, and the two pages share the rest evenly where both are long.
    for_pages = budget * 4 // 5
    for_profile = max(for_pages // 2, for_pages - count(board))
    first = fit("profile", profile, store.pages.profile, for_profile, count)
    second = fit("board", board, page, for_pages - count(first.text), count)
    pages = count(first.text) + count(second.text)
    # Long pages say much of what the stream would, so they take up to half of its room.
    crowding = min(max(pages - _USUAL_PAGES, 0), stream_cap // 2)
    room = min(budget - pages, stream_cap - crowding) - count(topics)
    stream = Part("stream", _stream(store, audience, besides, room, count) if room > 0 else "")
    return [first, second, Part("topics", topics), stream]


def pages_of(pages: Pages, persona: Persona) -> list[Path]:
    own = pages.of(persona.name)
    return [pages.profile, own] if persona.shared_memory else [own]


def oldest_month(stream: Part) -> str:
    """Returns how far back the head of the stream goes, or "" if nothing is left out."""
    if not stream.text.endswith(OLDER_LEFT_OUT):
        return ""
    months = re.findall(r"\n(?:## .*?|\[\[)(\d{4}-\d\d)(?:-\d\dT|\]\])", stream.text)
    return str(min(months, default=""))


def prepare_digests(store: Store) -> None:
    """Runs in a thread, so that the first message need not wait for the digests."""
    for month in store.stream.months()[: _DIGESTED_MONTHS + 2]:
        with suppress(FileError):
            digests.lines_of(store.stream, month)


def page_limit(budget: int) -> int:
    """Returns a page's sure share, less its title."""
    return max(budget * 2 // 5 - 20, 0)


def titled(title: str, text: str) -> str:
    return f"# {title}\n{text}" if text else ""


def fit(name: str, text: str, file: Path, budget: int, count: Count) -> Part:
    """Cuts at a whole line, and says so."""
    size = count(text)
    if size <= budget:
        return Part(name, text)
    lines = text.split("\n")

    def note(left_out: int) -> str:
        return (
            f"(The last {left_out} lines of {file.name} did not fit and are left out. "
            "`recall` finds them.)"
        )

    room = budget - count(note(len(lines)))
    kept = 0
    for line in lines:
        room -= count(line + "\n")
        if room < 0:
            break
        kept += 1
    text = "\n".join([*lines[:kept], note(len(lines) - kept)])
    return Part(name, text if count(text) <= budget else "", size - budget, str(file))


def excerpt(store: Store, conversation: str) -> str:
    """Returns the person's own words, to stand in for a stream entry that is not written yet."""
    try:
        whole = store.logs.persons_words(conversation)
    except FileError:
        whole = [step.said for step in store.conversations.steps(conversation) if step.said]
    said = [words if len(words) <= _EXCERPT_CHARACTERS else _shortened(words) for words in whole]
    lines = [f'"{words}"' for words in said]
    extra = len(lines) - _EXCERPT_MESSAGES
    if extra > 0:
        lines[2 : 2 + extra] = [f"({extra} more messages)"]
    return f"{EXCERPT} {' '.join(lines)}" if lines else ""


def _topics(store: Store, audience: Audience, room: int, count: Count) -> str:
    """Names the newest topics of Details, so that a change replaces a fact and makes no second."""
    pages = store.pages
    profile = pages.profile
    rows = [
        (row.sources[:1], row.topic, path == profile, row.text)
        for path in pages_of(pages, audience.asker)
        for row in pages.facts(path).rows(("details",))[-_MOST_TOPICS:]
        if row.topic and not (row.about or row.document)
    ]
    title = "Details, which `recall` of the topic shows whole"
    room -= count(titled(title, "…"))
    topics = []
    for _, topic, is_shared, text in sorted(rows, reverse=True):
        if audience.may_read_row(text) if is_shared else audience.may_read_own(text):
            room -= count(f"{topic}; ")
            if room < 0:
                topics.append("…")
                break
            topics.append(topic)
    return titled(title, "; ".join(topics)) if topics != ["…"] else ""


def _readable(board: str, may_read: Callable[[str], bool]) -> str:
    hidden = [row.text for row in _rows_in(board) if not may_read(row.text)]
    for text in hidden:
        board = f"{board}\n".replace(f"{text.strip()}\n", "").rstrip()
    return board


def _with_secrets_marked(board: str, rows: list[Row], audience: Audience) -> str:
    """The advisor has them in its open conversations too, where it writes for the others."""
    for row in rows:
        if audience.is_confided(row.text):
            board = board.replace(row.text.strip(), f"{row.text.strip()} {_CONFIDED}")
    return board


@lru_cache(maxsize=16)
def _rows_in(board: str) -> list[Row]:
    return Page(board).rows()


def _shortened(words: str) -> str:
    half = _EXCERPT_CHARACTERS // 2
    return f"{words[:half]} […] {words[-half:]}"


def _entries(store: Store, besides: str) -> Iterable[Entry]:
    unwritten = []
    for talk in store.conversations.without_entry():
        words = "" if talk.id == besides else excerpt(store, talk.id)
        if words:
            unwritten.append(Entry(f"{talk.id} · {talk.persona}", words))

    def order(entry: Entry) -> tuple[str, int]:
        # One without an ID was added by hand, and stays where it is.
        return id_order(entry.conversation or "9999")

    unwritten.sort(key=order, reverse=True)
    return heapq.merge(unwritten, store.stream.entries(), key=order, reverse=True)


def _stream(store: Store, audience: Audience, besides: str, budget: int, count: Count) -> str:
    """Returns all of it if that fits, or else the newest entries and the months' digests."""
    title = "Recent conversations with the advisors, newest first"
    room = budget - count(titled(title, f"{_DIGESTS}\n\n{OLDER_LEFT_OUT}")) - 2
    kept: list[tuple[Entry, int]] = []
    marker = Marker(store, audience)
    for entry in _entries(store, besides):
        if audience.may_find(entry.owner):
            marked = marker.entry(entry)
            size = count(f"{marked}\n\n")
            kept.append((marked, size))
            room -= size
            if room < 0:
                break
    older: list[str] = []
    if room < 0:
        first_out = kept[-1][0]
        while kept and (room < 0 or (room < budget // 3 and len(kept) > 1)):
            first_out, size = kept.pop()
            room += size
        if months := _digests(store, audience, first_out.conversation or "9999", room, count):
            older.append("\n".join([_DIGESTS, *months]))
        older.append(OLDER_LEFT_OUT)
    text = titled(title, "\n\n".join([*(str(entry) for entry, _ in kept), *older]))
    return text if count(text) <= budget else ""


def _digests(store: Store, audience: Audience, newest: str, room: int, count: Count) -> list[str]:
    """Returns the digests of the conversation `newest` and those before it."""
    last = id_order(newest)
    marker = Marker(store, audience)

    def shows(entry: Entry) -> bool:
        is_older = id_order(entry.conversation) <= last
        return is_older and audience.may_find(entry.owner)

    most = max(min(_DIGESTED_MONTHS, room // _LEAST_DIGEST), 0)
    months = store.stream.months_from(newest, most)
    found = []
    for number, month in enumerate(months):
        share = min(room // (len(months) - number), _LONGEST_DIGEST) - 1
        with suppress(FileError):  # `rada check` reports it.
            lines = digests.lines_of(store.stream, month)
            if text := digests.digest(month.stem, lines, shows, marker.marked, share, count):
                found.append(text)
                room -= count(text) + 1
    return found
