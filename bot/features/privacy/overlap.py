"""Finds what a text has in common with things that are private or sensitive."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from bot.core.events import TextWouldLeave
from bot.core.registry import Registry
from bot.home.home import Home
from bot.memory import values
from bot.memory.audience import is_private, is_sensitive
from bot.memory.own_names import everyday_names, own_name
from bot.memory.recall import Recall
from bot.support import rarity
from bot.support.languages import tr
from bot.support.markup import plain
from state import logs
from state.pages import Row
from state.search_query import Hit, Matcher, Scope
from state.stems import main_stems
from state.store import Store

_MOST_TERMS = 60
MOST_PASSAGES = 200
_PLAIN_NUMBER = re.compile(r"\d\d?|(19|20)\d\d|100|.*[:-].*")


@dataclass(eq=False, repr=False)
class Overlap:
    home: Home
    store: Store
    recall: Recall
    registry: Registry

    async def warning(self, event: TextWouldLeave) -> str:
        self.store.conversations.write_logs()
        is_closed = cache(self._is_closed)
        records = [
            f"{record.summary}\n{record.words}"
            for book in self.registry.shared_books
            for record in book.all()
            if record.origin.is_private or is_closed(record.origin.persona)
        ]
        shared = await asyncio.to_thread(lambda: list(self._shared(event, "\n".join(records))))
        if not shared:
            return ""
        words = ", ".join(f"“{plain(word)}”" for word in list(dict.fromkeys(shared))[:5])
        return tr("⚠️ It shares {words} with something private or sensitive.", words=words)

    def _names(self) -> set[str]:
        """Returns the stems of the person's names and the household's, which give nothing away."""
        pages = self.store.pages
        others = main_stems(" ".join(self.home.household.names))
        rows = pages.read(pages.profile).rows()
        return own_name(rows) | everyday_names(filter(self._was_told_openly, rows)) | others

    def _was_told_openly(self, row: Row) -> bool:
        heads = (logs.head_at(self.home.root, source) for source in row.sources)
        return not any(one.mark == logs.PRIVATE or self._is_closed(one.persona) for one in heads)

    def _shared(self, event: TextWouldLeave, records: str) -> Iterator[str]:
        text = event.text
        self.recall.catch_up(patience=5)
        owners = self.recall.index.owners()
        closed = {name for name in owners if self._is_closed(name.partition(":")[2])}
        scope = Scope(
            tuple(owners[one] for one in owners if one in closed or one.startswith("own:"))
        )
        matcher = Matcher(self.recall.index)

        def is_secret(hit: Hit) -> bool:
            return hit.kind != "instruction" if hit.owner in closed else is_said_in_private(hit)

        noted = main_stems(records)
        names = self._names() | main_stems(event.known)
        known = figures(event.known)
        for word in rarity.rare_words(text, self.home.settings.language, rarity.TELLING)[
            :_MOST_TERMS
        ]:
            for stem in list(main_stems(word) - names)[:1]:
                if stem in noted or any(
                    map(is_secret, matcher.holding({stem}, scope, MOST_PASSAGES))
                ):
                    yield word
        for figure, written in list(figures(text).items())[:_MOST_TERMS]:
            hits = matcher.with_digits(figure.replace(".", ""), scope, MOST_PASSAGES)
            texts = (records, *(hit.text for hit in hits if is_secret(hit)))
            if figure not in known and any(figure in figures(one) for one in texts):
                yield written

    def _is_closed(self, persona: str) -> bool:
        """Says whether all that the persona was told is private or sensitive."""
        is_name = bool(persona) and "/" not in persona
        return is_name and (is_sensitive(self.home, persona) or is_private(self.home, persona))


def is_said_in_private(hit: Hit) -> bool:
    """The person's words have their advisor alone for an owner only in a private conversation."""
    return hit.kind == "said" and hit.source.endswith("the person said")


def figures(text: str) -> dict[str, str]:
    """Returns each telling number, with the way that it is written."""
    numbers = (one for one in values.tokens(text) if one.is_number)
    found = {figure: one.written for one in numbers for figure in one.terms}
    return {figure: form for figure, form in found.items() if not _PLAIN_NUMBER.fullmatch(figure)}
