"""An advisor remembers its private conversations, and must not retell them in the journal."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from bot.core.events import EntryWritten
from bot.core.registry import Registry
from bot.features.privacy.overlap import MOST_PASSAGES, figures, is_said_in_private
from bot.home.home import Home
from bot.memory.audience import is_confided
from bot.memory.recall import Recall
from bot.support import dates, rarity
from state.pages import Row
from state.search_query import Hit, Matcher, Scope
from state.stems import main_stems, sentence_pattern
from state.store import Store

_SENTENCE = sentence_pattern(gap=r"(?:(?<!\b\d\.)(?<!\b\d\d\.)\s|\s(?=[A-ZČĎŇŘŠŤŽÚŁŚŹŻ]))")
"""It goes on after the day of "14. 5. 2027" or "14. května"."""
_RETOLD = 3
"""A sentence with this many words of one private passage retells it."""


@dataclass(eq=False, repr=False)
class Retelling:
    home: Home
    store: Store
    recall: Recall
    registry: Registry

    async def private_sentences(self, event: EntryWritten) -> list[str]:
        talk = event.conversation
        said = "\n".join(one.words for one in self.store.conversations.sources(talk.id))
        records = [
            record.typed
            for book in self.registry.shared_books
            for record in book.all()
            if record.origin.owner == f"own:{talk.persona}"
        ]
        return await asyncio.to_thread(
            lambda: list(self._retold(event.text, talk.persona, said, records))
        )

    def _retold(self, entry: str, persona: str, said: str, records: list[str]) -> Iterator[str]:
        """What the person has said in this conversation is no secret any more."""
        self.recall.catch_up(patience=5)
        owner = self.recall.index.owners().get(f"own:{persona}")
        if owner is None:
            return
        scope = Scope((owner,))
        for sentence in _SENTENCE.findall(entry):
            if (
                self._has_words(sentence, said, scope)
                or self._has_figure(sentence, said, scope, records)
                or self._has_day(sentence, said, scope, records)
            ):
                yield sentence

    def _has_words(self, sentence: str, said: str, scope: Scope) -> bool:
        stems = main_stems(sentence) - main_stems(said)
        passages = filter(is_said_in_private, self._holding(stems, scope))
        shared = [stems & main_stems(hit.text) for hit in passages]
        if not shared:
            return False
        rare = main_stems(" ".join(rarity.rare_words(sentence, self.home.settings.language)))
        return any(len(some) >= _RETOLD or some & rare for some in shared)

    def _has_figure(self, sentence: str, said: str, scope: Scope, records: list[str]) -> bool:
        matcher = Matcher(self.recall.index)
        for figure in figures(sentence).keys() - figures(said).keys():
            hits = matcher.with_digits(figure.replace(".", ""), scope, MOST_PASSAGES)
            if any(figure in figures(one) for one in (*records, *self._secrets(hits))):
                return True
        return False

    def _has_day(self, sentence: str, said: str, scope: Scope, records: list[str]) -> bool:
        """Many things fall on one day, so the secret must share a word with the sentence too."""
        days = dates.days_in(sentence) - dates.days_in(said)
        if not days:
            return False
        stems = {one for one in main_stems(sentence) if one.isalpha()}
        stems -= {one for one in stems if dates.month_named(one)}
        texts = (*records, *self._secrets(self._holding(stems, scope)))
        return any(days & dates.days_in(one) and stems & main_stems(one) for one in texts)

    def _holding(self, stems: set[str], scope: Scope) -> list[Hit]:
        matcher = Matcher(self.recall.index)
        found = (hit for stem in stems for hit in matcher.holding({stem}, scope, MOST_PASSAGES))
        return list(set(found))

    def _secrets(self, hits: list[Hit]) -> Iterator[str]:
        """A row's own date is the day on which it was told, and no part of the secret."""
        for hit in hits:
            if is_confided(self.home, f"{hit.path} {hit.source} {hit.text}"):
                yield Row("board", hit.text).claim
