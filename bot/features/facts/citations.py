"""Checks, by code, that a quote stands in a document that the advisor may read."""

import re
from collections.abc import Iterator

from bot.core.shelf.card import Card, text_in
from bot.core.tools import ToolContext
from bot.memory import evidence
from bot.memory.audience import Audience
from bot.support.languages import tr
from state import shelf
from state.pages import Cited
from state.stems import main_stems
from state.store import Store

_MOST_IN_VIEW = 30
_NO_TEXT = 200
"""A scan has only its pages' marks on its card, until its words have been read."""
_NUMBER = re.compile(r"(?m)^TEL[^:\n]*:(.+)")
_NAME = re.compile(r"(?m)^FN:([^\r\n]+)")
_PLAIN_NAME = re.compile(r"(?m)^FN:((?:[^\W\d_]{1,20}[.'’-]? ?){1,4})\r?$")
"""It has too few words for a stranger to give an order in."""
_TITLE = re.compile(r"\w+\.|\b(?:Dr|Mrs?|Ms|MUDr|Ing|Pani?)\b")
_PLAIN_NUMBER = re.compile(r"[\d +()-]{3,24}")
_PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".heic", ".tif", ".tiff")


def cited(store: Store, context: ToolContext, quote: str) -> tuple[Card, list[str]] | None:
    """Returns the document that holds the quote, and its text."""
    for card, shown in _candidates(store, context, quote):
        texts = context.texts_of(card)
        if card.name.endswith(".vcf"):  # The advisor was shown its name and number in one line.
            names = _NAME.findall(texts[0])[:1]
            numbers = _NUMBER.findall(texts[0])
            texts += [f"a contact: {name}, {number}" for name in names for number in numbers]
        # Trying out quotes must not tell an advisor what a sensitive colleague's document says.
        if shown is not None and not evidence.is_quoted(quote, shown):
            continue
        if evidence.is_quoted(quote, texts) and not evidence.is_too_slight(quote, texts):
            return card, texts
    return None


def as_source(card: Card) -> Cited:
    """A forward's title is its sender and its first words, until an advisor gives it another."""
    is_forward = any(card.title.startswith(f"{one}: ") for one in card.parties[:1])
    if is_forward and card.name.endswith(".txt") and card.kind == tr("forward"):
        return Cited(card.title, card.digest, "forward")
    return Cited(card.title, card.digest, "contact" if card.name.endswith(".vcf") else "")


def pictures_in_view(store: Store, context: ToolContext) -> list[Card]:
    """Returns the pictures and the scans that this conversation has met, the newest first."""
    root = context.paths.home.root
    cards = (card for one in _met(store, context) for card in context.shelf.with_digest(one)[:1])
    return [
        card
        for card in cards
        if card.name.lower().endswith(_PICTURES)
        or (card.name.lower().endswith(".pdf") and len(text_in(root, card.file)) < _NO_TEXT)
    ]


def contact_named(store: Store, context: ToolContext, text: str) -> str:
    """Returns the name and number of the one contact in view that the text speaks of."""
    cards = (card for one in _met(store, context) for card in context.shelf.with_digest(one)[:1])
    matches: dict[str, int] = {}
    for whole in (context.texts_of(card)[0] for card in cards if card.name.endswith(".vcf")):
        if name := _PLAIN_NAME.search(whole):
            numbers = (one.strip() for one in _NUMBER.findall(whole))
            contact = ", ".join([name[1], *list(filter(_PLAIN_NUMBER.fullmatch, numbers))[:1]])
            matches[contact] = len(main_stems(_TITLE.sub("", name[1])) & main_stems(text))
    most = max(matches.values(), default=0)
    best = [contact for contact, count in matches.items() if count == most]
    return best[0] if most and len(best) == 1 else ""


def _met(store: Store, context: ToolContext) -> list[str]:
    steps = "\n".join(step.payload for step in store.conversations.steps(context.conversation.id))
    return list(dict.fromkeys(reversed(shelf.HANDLE.findall(steps))))[:_MOST_IN_VIEW]


def _candidates(
    store: Store, context: ToolContext, quote: str
) -> Iterator[tuple[Card, list[str] | None]]:
    """Yields those that this conversation has met, and then any with the words.

    A guarded one comes with what the advisor has been shown.
    """
    finder = context.shelf
    met = _met(store, context)
    audience = Audience(context.paths.home, context.persona)

    def cards() -> Iterator[Card]:
        for digest in met:
            yield from finder.with_digest(digest)[:1]
        yield from finder.search(quote) if quote.strip() else ()

    for card in cards():
        is_guarded = all(audience.is_guarded(one.owner) for one in finder.with_digest(card.digest))
        yield card, context.results("recall", "read_file") if is_guarded else None
