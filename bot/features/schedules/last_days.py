"""A notice that names a last day, and gets no answer, comes once more shortly before that day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from msgspec import Struct

from bot.core.announcer import Announcer
from bot.core.events import OpenWanted, WordsErased
from bot.core.registry import Registry
from bot.core.scheduler import THIS_MACHINE, Due
from bot.core.time_words import full_date
from bot.core.topics import Topics
from bot.core.unanswered import Unanswered, key_for
from bot.support.languages import tr
from state.notes import Note, Notes
from state.stems import main_stems

_AHEAD = timedelta(days=4)
"""That leaves two working days, also across a weekend."""
_COVERED_FROM = timedelta(days=14)
_MORNING = time(9)
_MOST = 20


class Told(Struct, frozen=True):
    text: str
    due: date
    questions: tuple[str, ...]
    is_untrusted: bool


TOLD = Note("notices-with-a-day", list[Told])


@dataclass(eq=False, repr=False)
class LastDays:
    notes: Notes
    announcer: Announcer
    unanswered: Unanswered
    topics: Topics
    registry: Registry

    def keep(
        self, persona: str, text: str, due: date, questions: Sequence[str], is_untrusted: bool
    ) -> None:
        if due - _AHEAD <= self.announcer.clock.now().date():
            return
        if not questions:  # An answer counts, even where nothing was asked.
            questions = [key_for(persona, text)]
            self.unanswered.ask(persona, questions)
        told = [
            *(self.notes.get(TOLD, persona) or ()),
            Told(text, due, (*questions,), is_untrusted),
        ]
        self.notes.set(TOLD, told[-_MOST:], persona)

    def plan(self) -> Iterator[Due]:
        zone = self.announcer.clock.now().tzinfo
        for persona, told in self.notes.by_key(TOLD).items():
            for one in told:
                at = datetime.combine(one.due - _AHEAD, _MORNING, zone)
                yield Due(at, partial(self._tell_again, persona, one), machine=THIS_MACHINE)

    def erase(self, erased: WordsErased) -> None:
        def stays(one: Told) -> bool:
            is_in_an_entry = any(one.text in entry for entry in erased.entries)
            return erased.edit(one.text) == one.text and not is_in_an_entry

        for persona, told in self.notes.by_key(TOLD).items():
            self.notes.set(TOLD, list(filter(stays, told)) or None, persona)

    def _tell_again(self, name: str, told: Told) -> None:
        waiting = self.notes.get(TOLD, name) or []
        self.notes.set(TOLD, [one for one in waiting if one != told] or None, name)
        home = self.announcer.home
        today = self.announcer.clock.now().date()
        main = self.topics.channels.main_chat()
        if not (main and told in waiting and home.has_persona(name) and today <= told.due):
            return
        if any(map(self.unanswered.count, told.questions)) and not self._is_covered(told):
            heading = tr("The last day for this is {day}:", day=full_date(told.due, today))
            self.announcer.send(
                self.topics.chat_for(main, name),
                home.persona(name),
                f"{heading}\n{told.text}",
                key_for(told.text, "again"),
                told.is_untrusted,
            )

    def _is_covered(self, told: Told) -> bool:
        """The person may have made a reminder or a promise of it since."""
        stems = main_stems(told.text)
        things = (one for some in self.registry.emit(OpenWanted()) for one in some)
        near = (
            one for one in things if one.day and told.due - _COVERED_FROM <= one.day <= told.due
        )
        return any(len(stems & main_stems(one.text)) > 1 for one in near)
