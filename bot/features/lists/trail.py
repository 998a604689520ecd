"""Remembers what the person has put on the lists in common, from which anybody can remove it.

The others' homes may still hold copies of it, and the person's erasing must reach those.
"""

from collections.abc import Collection, Iterable

from msgspec import Struct

from bot.core.common_events import SharedThing
from state.notes import Note, Notes


class _Put(Struct):
    text: str
    conversation: str


_PUT = Note("household-listed", _Put)


class Trail:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    def follow(self, present: Iterable[SharedThing]) -> None:
        for one in present:
            self._notes.set(_PUT, _Put(one.words, one.conversation), one.tag)

    def with_gone(self, present: Iterable[SharedThing]) -> list[SharedThing]:
        things = list(present)
        tags = {one.tag for one in things}
        for tag, put in self._notes.by_key(_PUT).items():
            if tag not in tags:
                things.append(SharedThing(tag, put.text, put.conversation))
        return things

    def forget(self, tags: Collection[str]) -> None:
        for tag in tags:
            self._notes.set(_PUT, None, tag)
