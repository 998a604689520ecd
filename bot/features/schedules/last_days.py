"""A notice that names a last day, and gets no answer, comes once more shortly before that day."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from msgspec import Struct

from bot.core.announcer import Announcer
from bot.core.events import MessageArrived, OpenWanted, TurnStart, WordsErased
from bot.core.registry import Registry
from bot.core.scheduler import THIS_MACHINE, Due
from bot.core.time_words import full_date
from bot.core.topics import Topics
from bot.core.unanswered import Unanswered, key_for
from bot.support.languages import tr
from bot.support.wording import paragraphs
from state.notes import Note, Notes
from state.stems import main_stems

_AHEAD = timedelta(days=4)
"""That leaves two working days, also across a weekend."""
_PAUSE = timedelta(days=3)
"""What was told so lately needs no second telling."""
_COVERED_FROM = timedelta(days=14)
_MORNING = time(9)
_MOST = 20


class Told(Struct, frozen=True):
    text: str
    due: date
    key: str
    """`Unanswered` counts it under this."""
    is_untrusted: bool


TOLD = Note("notices-with-a-day", list[Told])


@dataclass(eq=False, repr=False)
class LastDays:
    notes: Notes
    announcer: Announcer
    unanswered: Unanswered
    topics: Topics
    registry: Registry

    def keep(self, persona: str, text: str, due: date, is_untrusted: bool) -> None:
        if due - _AHEAD - _PAUSE <= self.announcer.clock.now().date():
            return
        # Two bills may end with the same question, so each is counted by a key of its own.
        key = key_for(persona, text, str(due))
        self.unanswered.ask(persona, [key])
        others = (one for one in self.notes.get(TOLD, persona) or () if one.key != key)
        self.notes.set(TOLD, [*others, Told(text, due, key, is_untrusted)][-_MOST:], persona)

    def plan(self) -> Iterator[Due]:
        zone = self.announcer.clock.now().tzinfo
        for persona, told in self.notes.by_key(TOLD).items():
            for due in sorted({one.due for one in told}):
                at = datetime.combine(due - _AHEAD, _MORNING, zone)
                yield Due(at, partial(self._tell_again, persona, due), machine=THIS_MACHINE)

    def notes_for(self, start: TurnStart) -> list[str]:
        """Asked what is due, a persona must know of the bills that it has told of."""
        talk = start.conversation
        told = () if talk.background else self.notes.get(TOLD, talk.persona) or ()
        lines = {f"You told of this, due {one.due}: {one.text[:300]}": one for one in told}
        new = [line for line in lines if not start.is_known(line)]
        if any(lines[line].is_untrusted for line in new):
            self.announcer.store.conversations.mark_untrusted(talk.id)
        return new

    async def on_message(self, event: MessageArrived) -> None:
        """A reply answers the notice that it quotes, however late it is."""
        if quoted := main_stems(event.message.quoted):
            waiting = (one for told in self.notes.all(TOLD) for one in told)
            self.unanswered.reset([one.key for one in waiting if _shown_stems(one) <= quoted])

    def erase(self, erased: WordsErased) -> None:
        def stays(one: Told) -> bool:
            is_in_an_entry = any(one.text in entry for entry in erased.entries)
            return erased.edit(one.text) == one.text and not is_in_an_entry

        for persona, told in self.notes.by_key(TOLD).items():
            self.notes.set(TOLD, list(filter(stays, told)) or None, persona)

    def _tell_again(self, name: str, due: date) -> None:
        """A job may have told of one bill every day, so all for a day comes as one message."""
        waiting = self.notes.get(TOLD, name) or []
        self.notes.set(TOLD, [one for one in waiting if one.due != due] or None, name)
        home = self.announcer.home
        today = self.announcer.clock.now().date()
        main = self.topics.channels.main_chat()
        unanswered = (one for one in waiting if one.due == due and self.unanswered.count(one.key))
        told = [one for one in unanswered if not self._is_covered(one)]
        if main and told and home.has_persona(name) and today <= due:
            heading = tr("The last day for this is {day}:", day=full_date(due, today))
            text = paragraphs(*(one.text for one in told))
            self.announcer.send(
                self.topics.chat_for(main, name),
                home.persona(name),
                f"{heading}\n{text}",
                key_for(text, "again"),
                any(one.is_untrusted for one in told),
            )

    def _is_covered(self, told: Told) -> bool:
        """The person may have made a reminder or a promise of it since."""
        stems = main_stems(told.text)
        things = (one for some in self.registry.emit(OpenWanted()) for one in some)
        near = (
            one for one in things if one.day and told.due - _COVERED_FROM <= one.day <= told.due
        )
        return any(len(stems & main_stems(one.text)) > 1 for one in near)


def _shown_stems(told: Told) -> set[str]:
    """A quotation has a link's words, but not its address."""
    return main_stems(re.sub(r"\]\(\S*\)", "]", told.text))
