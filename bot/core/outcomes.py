"""An advisor hears once what has become of a thing, and not in every conversation after that."""

from collections.abc import Iterable

from bot.core.events import ToldOnce, TurnStart
from bot.core.records.record import id_for
from state.notes import Note, Notes

Told = Note[list[str]]
"""For each persona, it holds digests of the lines that it has been given."""


def untold(notes: Notes, told: Told, start: TurnStart, lines: Iterable[str]) -> list[str]:
    """A heartbeat gets them too, and leaves them for the next talk with the person."""
    name = start.persona.name
    digests = {id_for(line): line for line in lines}
    known = notes.get(told, name) or ()
    new = [line for key, line in digests.items() if key not in known and not start.is_known(line)]
    if start.conversation.background:
        return new
    notes.set(told, list(digests) or None, name)
    return list(map(ToldOnce, new))
