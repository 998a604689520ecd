"""Gives goals the numbers of a series, or those of its entries that have one note."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from bot.core.events import SeriesWanted
from bot.core.names import name_for
from bot.core.readings import Reading, Readings
from bot.features.tracks import kinds
from bot.features.tracks.book import Tracks, readable
from bot.features.tracks.series import Entry
from workspaces.text import FileError


@dataclass(eq=False, repr=False)
class Supplier:
    tracks: Tracks
    _made: dict[str, tuple[list[list[Entry]], Readings]] = field(default_factory=dict)
    """Each answer is kept with the files' entries that it was made from."""

    def on_wanted(self, event: SeriesWanted) -> Readings | None:
        """`spending/coffee` is a note of a series. So is `coffee`, if no series has that name."""
        if event.source != "track":
            return None
        series, _, note = event.name.replace(":", "/").partition("/")
        files = self.tracks.files()
        if name_for(series) in files:
            sources = [files[name_for(series)]]
        else:
            sources = [] if note else list(files.values())
            note = series
        sheets = []
        for file in sources:
            with suppress(FileError):  # `rada check` reports it.
                sheets.append(self.tracks.book.in_file(file))
        known = self._made.get(event.name)
        if known is None or list(map(id, known[0])) != list(map(id, sheets)):
            self._made[event.name] = sheets, _readings(series, name_for(note), sheets)
        return self._made[event.name][1]


def _readings(series: str, note: str, sheets: list[list[Entry]]) -> Readings:
    entries = [one for sheet in sheets for one in sheet]
    if note:
        notes = {text for text in {one.note for one in entries} if _is_same(name_for(text), note)}
        entries = [one for one in entries if one.note in notes]
    entries = readable(entries)
    readings = [
        Reading(date.fromisoformat(one.day), one.number, one.origin.owner, one.unit)
        for one in entries
    ]
    return Readings(readings, kind=kinds.kind_of(series, entries))


def _is_same(one: str, other: str) -> bool:
    return one.removesuffix("s") == other.removesuffix("s")
