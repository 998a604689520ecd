"""Asks silently whether an open thing is done, where the person has given a sign that it is.

Otherwise it would go on ringing after they have dealt with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from msgspec import Struct

from bot.core.events import MarkedDone, TurnEnded
from bot.core.open_things import OpenThing
from bot.core.scheduler import THIS_MACHINE, Due
from bot.features.agenda.matters import is_meant, is_same_matter, words_of
from bot.features.agenda.messages import Lister
from bot.features.agenda.notes import Teller
from bot.memory.audience import is_public
from bot.support.languages import tr
from state.notes import Note

ASKED = "done-too"
_PAUSE = timedelta(hours=20).total_seconds()
_AFTER_A_TAP = 60
"""The next taps may close the others too."""
_MOST = 3


class _Waiting(Struct):
    chat: str
    at: float
    keys: list[str]


_WAITING = Note(ASKED, _Waiting)
_SHOWN = Note("unseen-shown", dict[str, float])
"""For the key of each thing, it holds when the person was last asked."""


@dataclass(eq=False, repr=False)
class Asker:
    teller: Teller
    lister: Lister

    def __post_init__(self) -> None:
        self._agenda = self.lister.agenda
        self._notes = self.lister.messenger.store.notes

    def on_turn_ended(self, ended: TurnEnded) -> None:
        """An advisor cannot close a deadline that is kept from it."""
        unseen = self.teller.kept_from(ended.persona)
        words = words_of(ended.subject) if unseen else set()
        meant = [one for one in unseen if self._may_show(one) and is_meant(one.text, words)]
        self._ask(ended.chat, tr("Is this done?"), meant)

    def on_done(self, done: MarkedDone) -> None:
        """One matter can be open as a deadline, and as the person's own reminder or promise."""
        own = done.origin.owner
        shown = [one for one in self._agenda.all() if one.owner == own or self._may_show(one)]
        # Two things of their own, such as the steps of one job, are meant to be two.
        others = (one for one in shown if one.is_deadline or one.is_offered or done.is_deadline)
        single = (one for one in others if not one.note and one.choices)
        if keys := [one.key for one in single if is_same_matter(done.text, one.text)]:
            before = self._notes.get(_WAITING)
            at = self._agenda.clock.time() + _AFTER_A_TAP
            self._notes.set(
                _WAITING, _Waiting(done.chat, at, keys + (before.keys if before else []))
            )

    def plan(self) -> Iterator[Due]:
        if waiting := self._notes.get(_WAITING):
            at = datetime.fromtimestamp(waiting.at, self._agenda.clock.now().tzinfo)
            yield Due(at, partial(self._ask_of_others, waiting), machine=THIS_MACHINE)

    def _ask_of_others(self, waiting: _Waiting) -> None:
        self._notes.set(_WAITING, None)
        things = [one for one in self._agenda.all() if one.key in waiting.keys]
        self._ask(waiting.chat, tr("Is this done too?"), things)

    def _may_show(self, thing: OpenThing) -> bool:
        """A chance word must not bring a secret to the screen."""
        return is_public(self._agenda.home, thing.owner)

    def _ask(self, chat: str, question: str, things: list[OpenThing]) -> None:
        if not things:
            return
        now = self._agenda.clock.time()
        earlier = self._notes.get(_SHOWN) or {}
        shown = {key: at for key, at in earlier.items() if now - at < _PAUSE}
        if new := [one for one in things if one.key not in shown][:_MOST]:
            self._notes.set(_SHOWN, shown | {one.key: now for one in new})
            self.lister.send(chat, question, new, quiet=True)
