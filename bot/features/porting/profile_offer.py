"""What an imported USER.md says enters the profile only by a tap, and marked with its origin."""

import json
import re
from collections.abc import Iterator

from bot.core.events import TurnStart
from bot.core.fact_review import REVIEW, ForeignFile, Proposed, Review, Reviews
from state import payloads
from state.notes import Note
from state.pages import one_line
from state.store import Store
from workspaces.frontmatter import without_comments

USER_NOTES = "knowledge/USER.md"
WAITING = Note("profile-offer", str)
"""For a persona that was just imported, it says where its USER.md came from."""

_ITEM = r"(?:[-*+] )?(?:\*\*([^*]+?)(?::\*\*|\*\*:|\*\*(?= +\S)))?(.*)"
_NO_FACT = r"\W*|[_*]\(.*\)[_*]|\(Imported from .*|#.*"


def offer_profile(reviews: Reviews, start: TurnStart) -> list[str]:
    """Shows the card once, at the first message to that persona. The model is told nothing."""
    store = reviews.store
    persona = start.persona
    origin = store.notes.get(WAITING, persona.name)
    if start.conversation.background or not origin:
        return []
    store.notes.set(WAITING, None, persona.name)
    facts = list(_facts(store.markdown.read(persona.folder / USER_NOTES)))
    if facts and persona.shared_memory:
        review = Review("", facts, file=ForeignFile(origin, persona.name))
        reviews.show(start.conversation.chat, review)
    return []


def migrate_cards(store: Store) -> None:
    """Turns a waiting card of the earlier kind `profile` into a review."""
    for row in store.buttons.all():
        if row.kind == "profile":
            old = json.loads(row.payload)
            facts = [Proposed(topic or "", text) for topic, text in old["rows"]]
            review = Review("", facts, file=ForeignFile(old["origin"], old["persona"]))
            payload = payloads.dump(review, message=old.get("message", ""))
            store.buttons.change(row.id, payload, REVIEW.name)


def _facts(notes: str) -> Iterator[Proposed]:
    text = re.sub(r"\[\[|\]\]", "", without_comments(notes))
    for line in text.split("\n"):
        item = re.fullmatch(_ITEM, one_line(line))
        if item and not re.fullmatch(_NO_FACT, item[2].strip()):
            yield Proposed(item[1] or "", item[2].strip())
