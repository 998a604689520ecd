"""Checks, by code, that a quote stands in a document that the advisor may read."""

from collections.abc import Iterator

from bot.core.shelf.card import Card
from bot.core.tools import ToolContext
from bot.memory import evidence
from bot.memory.audience import Audience
from state import shelf
from state.store import Store

_MOST_IN_VIEW = 30


def cited(store: Store, context: ToolContext, quote: str) -> tuple[Card, list[str]] | None:
    """Returns the document that holds the quote, and its text."""
    for card, shown in _candidates(store, context, quote):
        texts = context.texts_of(card)
        # Trying out quotes must not tell an advisor what a sensitive colleague's document says.
        if shown is not None and not evidence.is_quoted(quote, shown):
            continue
        if evidence.is_quoted(quote, texts) and not evidence.is_too_slight(quote, texts):
            return card, texts
    return None


def _candidates(
    store: Store, context: ToolContext, quote: str
) -> Iterator[tuple[Card, list[str] | None]]:
    """Yields those that this conversation has met, and then any with the words.

    A guarded one comes with what the advisor has been shown.
    """
    finder = context.shelf
    steps = "\n".join(step.payload for step in store.conversations.steps(context.conversation.id))
    met = list(dict.fromkeys(reversed(shelf.HANDLE.findall(steps))))[:_MOST_IN_VIEW]
    audience = Audience(context.paths.home, context.persona)

    def cards() -> Iterator[Card]:
        for digest in met:
            yield from finder.with_digest(digest)[:1]
        yield from finder.search(quote) if quote.strip() else ()

    for card in cards():
        is_guarded = all(audience.is_guarded(one.owner) for one in finder.with_digest(card.digest))
        yield card, context.results("recall", "read_file") if is_guarded else None
