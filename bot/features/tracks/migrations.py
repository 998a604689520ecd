"""Gives the entries' waiting Undo buttons their present form."""

from contextlib import suppress

from msgspec import Struct

from bot.core.records.book import change_of
from bot.core.undo import Notebook
from bot.features.tracks.book import Tracks
from bot.features.tracks.series import TRACKS
from state import payloads
from workspaces.text import FileError


class _Tracked(Struct):
    name: str
    cells: dict[str, str]


def adopt_buttons(tracks: Tracks, notebook: Notebook) -> None:
    for row in notebook.messenger.store.buttons.holding("tracked"):
        tracked = payloads.load(row.payload, _Tracked)
        file = tracks.file_of(tracked.name)
        found = []
        with suppress(FileError):
            entries = tracks.entries(file)
            found = [one for one in entries if tracked.cells.items() <= one.cells.items()]
        notebook.adopt(row, [change_of(TRACKS, file, None, one) for one in found[:1]])
