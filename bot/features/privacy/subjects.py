"""Notices when the person comes back to something that they have told in private."""

import calendar
import logging
import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from bot.core.wishes import KEPT_PRIVATE
from bot.home.home import Home
from bot.memory.audience import is_confided
from bot.memory.recall import Recall
from bot.support import rarity
from state import logs
from state.conversations import Conversation
from state.notes import Note
from state.pages import one_line
from state.search_query import Hit, Matcher, Scope
from state.stems import main_stems
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)

RETURNED = Note("private-again", bool)
"""That conversation is private only for its subject, so what else it holds is no new secret."""
SWEPT = Note("private-after", int)
"""So many messages of that conversation came before its secret, and are no subject of it."""
_LONGEST = 2000
_MOST_PASSAGES = 400
_CALENDAR = {name.lower() for name in (*calendar.day_name, *calendar.month_name)}


@dataclass(eq=False, repr=False)
class Subjects:
    home: Home
    store: Store
    recall: Recall

    def confidants(self, text: str) -> list[str]:
        """Names the personas that were told of the text's subject in private, the latest first."""
        stems = main_stems(text[:_LONGEST])
        if len(stems) < 2 or not self.store.notes.has_any(KEPT_PRIVATE):
            return []
        try:
            return self.recall.indexer.mending(lambda: self._confidants(text[:_LONGEST], stems))
        except (sqlite3.Error, OSError, FileError) as error:
            log.warning("The search index failed: %s", error)
            return []

    def is_on_board(self, talk: Conversation, text: str) -> bool:
        """Says whether it has two words of a secret fact, and not only the commonest ones."""
        pages = self.store.pages
        stems = set(filter(str.isalpha, main_stems(text[:_LONGEST])))
        stems -= main_stems(" ".join(_CALENDAR))
        with suppress(FileError):  # Its prompt then has no Board either.
            rows = pages.read(pages.of(talk.persona)).rows(("board",))
            secrets = (one for one in rows if is_confided(self.home, one.text))
            shared = (stems & main_stems(one.claim_with_topic) for one in secrets)
            weights = cache(partial(_weights, text[:_LONGEST], self.home.settings.language))
            return any(len(some) > 1 and not some.isdisjoint(weights()) for some in shared)
        return False

    def _confidants(self, text: str, stems: set[str]) -> list[str]:
        self.recall.indexer.glance()
        owners = self.recall.index.owners()
        own = tuple(number for name, number in owners.items() if name.startswith("own:"))
        matcher = Matcher(self.recall.index)
        hits = matcher.holding(stems, Scope(own, answers=False), _MOST_PASSAGES)
        shared = Scope(tuple(set(owners.values()) - set(own)))
        # The word lists are loaded only for a text that may be on such a subject.
        weights = cache(partial(_weights, text, self.home.settings.language))

        def is_same_subject(hit: Hit) -> bool:
            """Words that have been said together in the open do not count."""
            in_both = stems & main_stems(hit.text)
            if len(in_both) < 2:
                return False
            common = {stem: zipf for stem, zipf in weights().items() if stem in in_both}
            return _is_telling(common) and not matcher.has_together(common, shared)

        confided = sorted(filter(self._is_confided, hits), reverse=True)
        names = (hit.owner.partition(":")[2] for hit in confided if is_same_subject(hit))
        return list(dict.fromkeys(names))

    def _is_confided(self, hit: Hit) -> bool:
        """What an agent with no shared memory hears is its own too, but is no secret."""
        name = re.search(logs.ID_PATTERN, hit.source)
        if hit.kind != "said" or name is None:
            return False
        notes = self.store.notes
        if not notes.get(KEPT_PRIVATE, name[0]) or notes.get(RETURNED, name[0]):
            return False
        swept = notes.get(SWEPT, name[0])
        earlier = self.store.logs.persons_words(name[0])[:swept] if swept else []
        return not any(one_line(hit.text) in one_line(one) for one in earlier)


def _weights(text: str, language: str) -> dict[str, float]:
    """Returns the Zipf value of each stem that could tell a subject."""
    return {
        stem: zipf
        for word, zipf in rarity.content_words(text, language).items()
        for stem in main_stems(word)
        if zipf < rarity.COMMON and word not in _CALENDAR
    }


def _is_telling(weights: dict[str, float]) -> bool:
    """It takes a name and one more word, or a telling word and two."""
    rarest = rarity.UNLISTED if len(weights) == 2 else rarity.TELLING
    return len(weights) > 1 and min(weights.values()) < rarest
