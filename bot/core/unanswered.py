"""Counts how often each question has gone unanswered, so that none is asked for ever.

Only digests are kept, and for far longer than notices are: a monthly question counts too.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from msgspec import Struct

from bot.core.events import Listener, MessageArrived, TurnEnded, TurnStart, on
from bot.support.clock import Clock
from state.notes import Note, Notes
from state.stems import main_stems
from workspaces.text import fold

ENOUGH = 2
"""A question that has gone unanswered so often is not sent again unchanged."""
_ANSWER_WITHIN = timedelta(days=1)
_KEPT_FOR = timedelta(days=800)
_MOST = 500
_SENTENCE_END = re.compile(r"(?<=[.!?])[*_”\"')]*\s+|(?<=[。！？])")
_ASKS = re.compile(r"[?？](?!\w)")


class _Asked(Struct):
    persona: str
    count: int
    at: float
    is_awaited: bool = True
    """The person has not written to the persona since."""
    is_answered: bool | None = None
    """It is set while the persona has a message in hand, which it may yet pass on."""


_ASKED = Note("unanswered", dict[str, _Asked])


def questions_in(persona: str, text: str) -> list[str]:
    """Returns a key for each question. "How did it go?" is known by the line that it stands in."""
    keys = []
    for line in text.splitlines():
        for sentence in filter(_ASKS.search, _SENTENCE_END.split(line)):
            question = sentence if len(main_stems(sentence)) > 1 else line
            keys.append(key_for(persona, *re.findall(r"[^\W_]+", fold(question))))
    return list(dict.fromkeys(keys))


def key_for(*words: str) -> str:
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]


@dataclass(eq=False, repr=False)
class Unanswered:
    notes: Notes
    clock: Clock

    def listeners(self) -> list[Listener]:
        """Each feature that asks has these, and a message that is heard twice does no harm."""
        return [
            on(TurnStart, self._on_turn),
            on(TurnEnded, self._on_turn_ended),
            on(MessageArrived, self._on_message),
        ]

    def count(self, key: str) -> int:
        asked = self._all().get(key)
        return asked.count if asked else 0

    def is_ignored(self, keys: Sequence[str]) -> bool:
        return any(self.count(key) >= ENOUGH for key in keys)

    def ask(self, persona: str, keys: Sequence[str]) -> None:
        """Counts the questions as sent."""
        known = self._all()
        for key in keys:
            before = known.pop(key).count if key in known else 0
            known[key] = _Asked(persona, before + 1, self.clock.time())
        self._save(known)

    def hold_back(self, persona: str, keys: Sequence[str]) -> None:
        """An answer to what is sent in their place will count for the ignored ones too."""
        self.ask(persona, [key for key in keys if self.count(key) >= ENOUGH])

    def reset(self, keys: Sequence[str]) -> None:
        self._save({key: one for key, one in self._all().items() if key not in keys})

    def _on_turn(self, start: TurnStart) -> list[str]:
        """The next message to whoever asked is the answer, unless it is late or a question."""
        if start.conversation.background:
            return []
        known = self._all()
        is_statement = not start.text.rstrip().endswith("?")
        for one in known.values():
            is_in_time = self.clock.time() - one.at < _ANSWER_WITHIN.total_seconds()
            is_its_turn = one.persona == start.persona.name and one.is_awaited
            one.is_answered = (is_statement and is_in_time) if is_its_turn else None
        self._save(known)
        return []

    def _on_turn_ended(self, ended: TurnEnded) -> None:
        """Only now is it known that the message was not for a colleague."""
        known = self._all()
        for key, one in list(known.items()):
            if one.persona == ended.persona.name and one.is_answered is not None:
                if one.is_answered:
                    del known[key]
                one.is_awaited = False
                one.is_answered = None
        self._save(known)

    async def _on_message(self, event: MessageArrived) -> None:
        """A reply answers the questions in what it quotes, however late it is."""
        if quoted := event.message.quoted:
            personas = {one.persona for one in self._all().values()}
            self.reset([key for name in personas for key in questions_in(name, quoted)])

    def _all(self) -> dict[str, _Asked]:
        return self.notes.get(_ASKED) or {}

    def _save(self, known: dict[str, _Asked]) -> None:
        oldest = self.clock.time() - _KEPT_FOR.total_seconds()
        kept = [(key, one) for key, one in known.items() if one.at > oldest][-_MOST:]
        self.notes.set(_ASKED, dict(kept) or None)
