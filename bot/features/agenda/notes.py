"""Tells an advisor of the deadlines that are near, or that a message is about.

A stranger's sentences stay out of its prompt. It knows such a deadline by its day and sums, by
words that the prompt or the message has anyway, and by the person's reminders and promises.
"""

import re
from dataclasses import dataclass, field

from bot.core.events import TurnStart
from bot.core.open_things import OpenThing
from bot.features.agenda.matters import is_meant, is_same_matter, words_said
from bot.features.agenda.things import Agenda
from bot.memory.audience import Audience
from state.stems import main_stems
from workspaces.persona import Persona

_TOLD = 8
_SEARCHED = 1000


@dataclass(eq=False, repr=False)
class Teller:
    agenda: Agenda
    any_needs_tap: bool = True
    """It says how things stood when the last turn began, which saves a second look at its end."""
    _finds_all: set[str] = field(default_factory=set)
    """These personas could find every near deadline when their last turn began."""

    def notes_for(self, start: TurnStart) -> list[str]:
        pressing = self.agenda.pressing()
        self.any_needs_tap = any(one.needs_tap for one in pressing)
        deadlines = [one for one in pressing if one.is_deadline]
        audience = Audience(self.agenda.home, start.persona)
        seen = [one for one in deadlines if audience.may_find(one.owner)]
        hidden = [one for one in deadlines if not audience.may_find(one.owner)]
        guarded = self._searchable(start.persona, hidden)
        self._finds_all.discard(start.persona.name)
        if len(guarded) == len(hidden):
            self._finds_all.add(start.persona.name)
        if not (seen or guarded):
            return []
        horizon = self.agenda.horizon()
        near = [one for one in seen if one.day and one.day <= horizon]
        lines = {one.key: one.with_keywords(start.is_known) for one in near[-_TOLD:]}
        untrusted = [one for one in seen if one.is_untrusted]
        # Of a sensitive colleague's document, it learns no more than its search would show.
        words = words_said(start.text) if guarded else set()
        meant = [one for one in guarded if one.is_untrusted and is_meant(one.text, words)]
        echoes = [(one, _echo(start.text, one.text)) for one in (*meant, *untrusted)]
        for one, echo in [pair for pair in echoes if pair[1]][:_TOLD]:
            told = lines.get(one.key) or one.as_deadline
            lines[one.key] = f"{told}. It has these words of their message: {echo}"
        for one, own in self._twins(untrusted, audience) if start.is_fresh else ():
            told = lines.get(one.key) or one.as_deadline
            lines[one.key] = f"{told}. It may be the same matter as their own: {own.text[:200]}"
        return [line for line in dict.fromkeys(lines.values()) if not start.is_known(line)]

    def kept_from(self, persona: Persona) -> list[OpenThing]:
        """Returns the near deadlines that it is never told of."""
        if persona.name in self._finds_all:
            return []
        deadlines = self.agenda.deadlines()
        found = self._searchable(persona, deadlines)
        return [one for one in deadlines if one not in found]

    def _searchable(self, persona: Persona, things: list[OpenThing]) -> list[OpenThing]:
        """One that cannot close a deadline has no use for a sensitive colleague's."""
        can_close = persona.boundaries.grants("promise")
        audience = Audience(self.agenda.home, persona, is_searching=can_close)
        return [one for one in things if audience.may_find(one.owner)]

    def _twins(
        self, deadlines: list[OpenThing], audience: Audience
    ) -> list[tuple[OpenThing, OpenThing]]:
        things = self.agenda.all() if deadlines else []
        own = [one for one in things if not (one.is_untrusted or one.is_routine)]
        seen = [one for one in own if audience.may_find(one.owner)]
        pairs = ((deadline, one) for deadline in deadlines for one in seen)
        return [pair for pair in pairs if is_same_matter(pair[0].text, pair[1].text)][:_TOLD]


def _echo(message: str, text: str) -> str:
    stems = main_stems(text)
    words = dict.fromkeys(re.findall(r"\w{3,}", message[:_SEARCHED]))
    return ", ".join(
        [word for word in words if (main_stems(word) | words_said(word)) & stems][:_TOLD]
    )
