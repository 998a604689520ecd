"""The series as an advisor reads them: as a table, and in lines beside a message."""

from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path

from bot.core.events import TurnStart
from bot.core.names import name_for, stem_for
from bot.core.tools import ToolContext, ToolError
from bot.documents.base import Column, Table
from bot.features.tracks import kinds, sums, units
from bot.features.tracks.book import Tracks, in_brief, readable
from bot.features.tracks.series import Entry, plain_number
from bot.home.home import Home
from bot.memory.audience import Audience
from state.stems import main_stems
from workspaces.persona import Persona
from workspaces.text import FileError

_MOST_PLACES = 18
_MOST_NAMED = 3
_MOST_ENTRIES = 12
_SEARCHED = 1000
_MAY_LACK = (
    "You do not see numbers told to a sensitive advisor, so leave sums to a colleague, or say "
    "that yours may lack some."
)
"""It is said whether or not there are any, so that it gives nothing away."""


def table(home: Home, tracks: Tracks, context: ToolContext, series: str) -> Table:
    seen = tracks.book.seen_by(context.persona, tracks.file_of(series))
    if not seen:
        known = ", ".join(name for name, _ in tracks.all_seen_by(context.persona)) or "none"
        raise ToolError(f"There is no series {series}. There are: {known}.")
    notes = [f"Not read, so tell the person: {one.problem}" for one in seen if one.is_broken]
    if context.persona.can_publish:
        notes.insert(0, _MAY_LACK)
    entries = readable(seen)
    used = sorted({one.unit for one in entries} - {""})
    if not all(units.is_same(used[0], other) for other in used):
        notes.append(f"Its units differ ({', '.join(used)}): never add across them.")
    places = max((len(one.value.partition(".")[2]) for one in entries), default=0)
    audience = Audience(home, context.persona)
    columns = [
        Column("date", "DATE", [one.day for one in entries]),
        Column("time", "VARCHAR", [one.time for one in entries]),
        Column("value", f"DECIMAL(36,{min(places, _MOST_PLACES)})", [one.value for one in entries]),
        Column("unit", "VARCHAR", [one.unit for one in entries]),
        Column("quote", "VARCHAR", [_quote(one, audience) for one in entries]),
        Column("note", "VARCHAR", [one.note for one in entries]),
    ]
    if any(one.lower for one in entries):
        columns.append(Column("lower", "DOUBLE", [one.lower for one in entries]))
    if entries and units.adds_up(entries[-1].unit) and not kinds.adds_up(series, entries):
        notes.append("It is a level, like a balance: take the newest, and never add entries up.")
    return Table(name_for(series), columns, notes[:20])


def briefing(tracks: Tracks, persona: Persona, today: date) -> list[str]:
    """Names the series, so that a number goes to the one that exists, in its unit."""
    found = sorted(tracks.all_seen_by(persona), key=lambda pair: pair[1][-1].day)[-12:]
    listed = "; ".join(_told(name, entries, today) for name, entries in found)
    lower = ", lower" if any(entries[-1].lower for _, entries in found) else ""
    line = f"Tracked (columns date, time, value{lower}, unit, note): {listed}."
    return [f"{line} {_MAY_LACK}" if persona.can_publish else line] if found else []


def notes_for(tracks: Tracks, start: TurnStart) -> list[str]:
    """Gives the entries of each series that a message names, so that the answer needs no query."""
    files = tracks.files() if start.text and not start.conversation.background else {}
    said = main_stems(start.text[:_SEARCHED]) if files else set()
    named = [file for name, file in files.items() if not said.isdisjoint(main_stems(name))]
    lines = []
    for file in named[:_MOST_NAMED]:
        with suppress(FileError):  # `rada check` reports it.
            seen = tracks.book.seen_by(start.persona, file)
            # Only the table says what is wrong with a file, and no secret comes unasked.
            is_whole = not any(one.is_broken for one in seen)
            has_secrets = start.conversation.shared and any(one.origin.is_private for one in seen)
            if seen[1:] and is_whole and not has_secrets:
                lines.append(_in_full(stem_for(Path(file).stem), readable(seen)))
    return [line for line in lines if not start.is_known(line)]


def _in_full(name: str, entries: list[Entry]) -> str:
    newest = entries[-_MOST_ENTRIES:]
    count = (
        f"all {len(entries)}" if newest == entries else f"the last {len(newest)} of {len(entries)}"
    )
    line = f"track:{name} before this message, {count}: {'; '.join(map(in_brief, newest))}."
    unit = entries[-1].unit
    if any(one.lower or not units.is_same(one.unit, unit) for one in entries):
        return line
    if kinds.adds_up(name, entries):
        total = sum((one.number for one in entries), Decimal())
        return f"{line} Sum since {entries[0].day}: {plain_number(total)}."
    change = entries[-1].number - entries[0].number
    return f"{line} Change since {entries[0].day}: {plain_number(change)}."


def _told(name: str, entries: list[Entry], today: date) -> str:
    totals = sums.recent(entries, today) if kinds.adds_up(name, entries) else ""
    return f"track:{name}, last {in_brief(entries[-1])}" + (f". {totals}" if totals else "")


def _quote(entry: Entry, audience: Audience) -> str:
    """The person's words to another advisor have a narrower audience than the number."""
    persona = entry.origin.persona
    return entry.quote if not persona or audience.may_find(f"said:{persona}") else ""
