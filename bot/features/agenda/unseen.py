"""Shows the person a deadline that they speak of to an advisor that may not see it.

That advisor cannot close it, so it would go on ringing after the person has said that it is met.
"""

import re
from dataclasses import dataclass
from datetime import timedelta

from bot.core.events import TurnEnded
from bot.core.names import names_in
from bot.core.open_things import OpenThing
from bot.features.agenda.messages import Lister
from bot.features.agenda.things import Agenda
from bot.memory.audience import Audience, is_public
from bot.support.languages import tr
from state.notes import Note
from state.stems import main_stems

_SHOWN = Note("unseen-shown", dict[str, float])
"""For the key of each deadline, it holds when that was last shown so."""
_PAUSE = timedelta(days=3).total_seconds()
_SEARCHED = 2000
_MOST = 3
_WORD = re.compile(r"[^\W\d_]{3,}")
_INITIALS = re.compile(r"(?<!\d )\b[A-Z]{3,5}\b(?! ?\d)")
"""It matches MOT and ZUS, but no currency beside its sum."""


@dataclass(eq=False, repr=False)
class Unseen:
    agenda: Agenda
    lister: Lister

    def show(self, ended: TurnEnded) -> None:
        if self.agenda.sees_all.get(ended.persona.name):
            return
        words = _stems(ended.subject[:_SEARCHED])
        deadlines = self.agenda.deadlines() if words else []
        home = self.agenda.home
        audience = Audience(home, ended.persona)
        unseen = (one for one in deadlines if not audience.may_find(one.owner))
        # A chance word must not bring a secret to the screen.
        meant = [one for one in unseen if is_public(home, one.owner) and _is_meant(one, words)]
        if not meant:
            return
        notes = self.lister.messenger.store.notes
        now = self.agenda.clock.time()
        shown = {key: at for key, at in (notes.get(_SHOWN) or {}).items() if now - at < _PAUSE}
        if new := [one for one in meant if one.key not in shown][:_MOST]:
            notes.set(_SHOWN, shown | {one.key: now for one in new})
            self.lister.send(ended.chat, tr("Is this done?"), new, quiet=True)


def _is_meant(deadline: OpenThing, words: set[str]) -> bool:
    """It takes a name, or two other words."""
    names = names_in(deadline.text) | _stems(" ".join(_INITIALS.findall(deadline.text)))
    return len(words & _stems(deadline.text)) > 1 or not words.isdisjoint(names)


def _stems(text: str) -> set[str]:
    return main_stems(" ".join(_WORD.findall(text)))
