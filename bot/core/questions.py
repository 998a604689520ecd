"""Rada can ask a question of its own, which the chat's next message answers."""

from dataclasses import dataclass

from msgspec import Struct

from bot.support.clock import Clock
from state.notes import Note, Notes

_SECONDS = 600


class Awaited(Struct, array_like=True, frozen=True):
    kind: str
    subject: str
    until: float


_AWAITED = Note("awaiting", Awaited)


@dataclass(eq=False, repr=False)
class Questions:
    notes: Notes
    clock: Clock

    def expect(self, chat: str, kind: str, subject: str) -> None:
        """The answer goes to the feature's `Question` of that kind."""
        self.notes.set(_AWAITED, Awaited(kind, subject, self.clock.time() + _SECONDS), chat)

    def take(self, chat: str) -> Awaited | None:
        """It is asked once: whatever comes next ends the wait."""
        awaited = self.peek(chat)
        self.notes.set(_AWAITED, None, chat)
        return awaited

    def end(self, chat: str, question: Awaited) -> None:
        """Ends the wait for that question, unless a newer one has taken its place."""
        if self.notes.get(_AWAITED, chat) == question:
            self.notes.set(_AWAITED, None, chat)

    def peek(self, chat: str) -> Awaited | None:
        awaited = self.notes.get(_AWAITED, chat)
        return awaited if awaited and self.clock.time() < awaited.until else None
