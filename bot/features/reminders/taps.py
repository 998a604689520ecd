"""What the person did with their last reminders, for the advisors to see."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct, structs

from bot.core.events import TurnStart
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.support.clock import Clock
from state.notes import Note, Notes

_KEPT, _SHOWN, _SECONDS = 50, 7, 7 * 86400


class _Tap(Struct):
    persona: str
    text: str
    at: float
    is_snoozed: bool


_TAPS = Note("reminders:taps", list[_Tap])


@dataclass(frozen=True)
class Taps:
    home: Home
    notes: Notes
    clock: Clock

    def add(self, persona: str, text: str, is_snoozed: bool) -> None:
        self.notes.set(
            _TAPS, [*self._all(), _Tap(persona, text, self.clock.time(), is_snoozed)][-_KEPT:]
        )

    def notes_for(self, start: TurnStart) -> list[str]:
        """Another advisor's count as words that the person told it."""
        if not (taps := [tap for tap in self._all() if tap.at > self.clock.time() - _SECONDS]):
            return []
        audience, zone = Audience(self.home, start.persona), self.home.settings.timezone
        lines = [
            f"On {datetime.fromtimestamp(tap.at, zone):%F %H:%M} the person tapped "
            f"{'Snooze' if tap.is_snoozed else 'Done'} on the reminder: {tap.text[:200]}"
            for tap in taps
            if audience.may_find(f"said:{tap.persona}")
        ]
        return [line for line in lines[-_SHOWN:] if not start.is_known(line)]

    def erase(self, edit: Callable[[str], str]) -> None:
        self.notes.set(_TAPS, [structs.replace(tap, text=edit(tap.text)) for tap in self._all()])

    def _all(self) -> list[_Tap]:
        return self.notes.get(_TAPS) or []
