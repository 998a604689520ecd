"""Asks silently whether an open thing is done, where the person has given a sign that it is.

Otherwise it would go on ringing after they have dealt with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial

from msgspec import Struct

from bot.core.events import MarkedDone, SeemsDone, TurnEnded
from bot.core.open_things import OpenThing
from bot.core.scheduler import THIS_MACHINE, Due
from bot.features.agenda.matters import (
    is_mainly_for,
    is_meant,
    is_same_matter,
    is_spoken_of,
    words_of,
    words_said,
)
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
    at: float
    keys: list[str]


_WAITING = Note(ASKED, dict[str, _Waiting])
"""It is kept by chat."""
PAIRED = Note("asked-after-a-tap", list[str])
"""These have been asked about, since they seem done. Each is asked about only once."""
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
        """An advisor cannot close a deadline that is kept from it, and may not after a card."""
        if not (ended.subject or ended.sent):
            return
        unseen = self.teller.kept_from(ended.persona)
        if not (unseen or ended.had_a_card or ended.sent or self.teller.any_needs_tap):
            return
        words = self._telling_words(ended.subject)
        if ended.had_a_card:
            today = self._agenda.clock.now().date()
            unseen = [o for o in self._agenda.deadlines() if o in unseen or o.noted != today]
        meant = [one for one in unseen if is_meant(one.text, words)]
        meant += self._perhaps_done_by(ended.sent) if ended.sent else []
        things = {one.key: one for one in meant if self._may_show(one)}
        # The card, such as a mail's, may have done what was still to do at the last question.
        self._ask(ended.chat, tr("Is this done?"), [*things.values()], ended.had_a_card)
        if self.teller.any_needs_tap and not ended.had_a_card:
            language = self._agenda.home.settings.language
            waiting = (one for one in self._agenda.pressing() if one.needs_tap)
            spoken_of = [o for o in waiting if is_spoken_of(o.details or o.text, words, language)]
            self._ask(ended.chat, tr("Do you mean this?"), spoken_of)

    def _perhaps_done_by(self, sent: str) -> list[OpenThing]:
        """A mail names its matter, even if the last message only said "yes"."""
        today = self._agenda.clock.now().date()
        single = (one for one in self._agenda.all() if one.choices and not one.note)
        earlier = (one for one in single if one.noted != today and not one.is_routine)
        due = (one for one in earlier if one.is_deadline or (one.day or date.max) < today)
        return [one for one in due if is_same_matter(sent, one.text)]

    def _telling_words(self, text: str) -> set[str]:
        """The household's names stand in too many matters to tell one from another."""
        return words_said(text) - words_of(" ".join(self._agenda.home.household.names))

    def on_sign(self, sign: SeemsDone) -> None:
        things = self._agenda.all()
        paired = {one.key for one in things}.intersection(self._notes.get(PAIRED) or ())
        if sign.key not in paired:
            self._notes.set(PAIRED, [*sorted(paired), sign.key])
            self._ask(sign.chat, tr("Is this done?"), [o for o in things if o.key == sign.key])

    def on_done(self, done: MarkedDone) -> None:
        """One matter can be open as a deadline, and as the person's own reminder or promise."""
        things = self._agenda.all()
        paired = {one.key for one in things}.intersection(self._notes.get(PAIRED) or ())
        keys = [one.key for one in things if one.key not in paired and self._is_twin(one, done)]
        if keys:
            waiting = self._notes.get(_WAITING) or {}
            earlier = waiting[done.chat].keys if done.chat in waiting else []
            at = self._agenda.clock.time() + _AFTER_A_TAP
            self._notes.set(_WAITING, waiting | {done.chat: _Waiting(at, keys + earlier)})
            self._notes.set(PAIRED, [*sorted(paired), *keys])

    def plan(self) -> Iterator[Due]:
        for chat, waiting in (self._notes.get(_WAITING) or {}).items():
            at = datetime.fromtimestamp(waiting.at, self._agenda.clock.now().tzinfo)
            yield Due(at, partial(self._ask_of_others, chat), machine=THIS_MACHINE)

    def _ask_of_others(self, chat: str) -> None:
        waiting = self._notes.get(_WAITING) or {}
        keys = waiting.pop(chat).keys if chat in waiting else []
        self._notes.set(_WAITING, waiting or None)
        things = [one for one in self._agenda.all() if one.key in keys]
        self._ask(chat, tr("Is this done too?"), things)

    def _is_twin(self, thing: OpenThing, done: MarkedDone) -> bool:
        """Two of one kind, such as instalments or the steps of a job, are meant to be two."""
        if (thing.is_deadline or thing.is_offered) == done.is_deadline:
            return False
        is_single = bool(thing.choices) and not thing.note
        may_show = thing.owner == done.origin.owner or self._may_show(thing)
        own, deadline = (thing.text, done.text) if done.is_deadline else (done.text, thing.text)
        return is_single and is_mainly_for(own, deadline) and may_show

    def _may_show(self, thing: OpenThing) -> bool:
        """A chance word must not bring a secret to the screen."""
        return is_public(self._agenda.home, thing.owner)

    def _ask(
        self, chat: str, question: str, things: list[OpenThing], is_news: bool = False
    ) -> None:
        if not things:
            return
        now = self._agenda.clock.time()
        earlier = self._notes.get(_SHOWN) or {}
        shown = {key: at for key, at in earlier.items() if now - at < _PAUSE}
        if new := [one for one in things if is_news or one.key not in shown][:_MOST]:
            self._notes.set(_SHOWN, shown | {one.key: now for one in new})
            self.lister.send(chat, question, new, quiet=True)
