"""Memory attaches news from the journal to a message, and a few things recalled."""

from collections.abc import Iterator

from bot.core.events import ForWhoeverAnswers, TurnStart
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.memory.corrections import Marker
from bot.memory.recall import Recall
from bot.memory.results import is_untrusted
from bot.models.pool import can_summarise
from bot.support import templates
from bot.support.clock import Clock
from state.notes import Note
from state.store import Store

MET = Note("met", bool)

_FIRST_MEETING = templates.load(__file__)["first meeting"]


def memory_notes(
    home: Home, store: Store, clock: Clock, recall: Recall, start: TurnStart
) -> Iterator[str]:
    persona = start.persona
    conversation = start.conversation
    if conversation.background:
        return
    if start.is_fresh and _is_first_meeting(store, start):
        yield ForWhoeverAnswers(_FIRST_MEETING)
    # A read set that has just been taken holds all that there is room for.
    has_news = persona.shared_memory and not start.is_fresh
    closed = has_news and store.conversations.recently_closed(conversation.news_at)
    if closed:
        store.conversations.mark_news_seen(conversation.id, clock.now())
        new = (store.stream.entry(one.id) for one in closed)
        audience = Audience(home, persona)
        marker = Marker(store, audience)
        seen = (marker.entry(entry) for entry in new if entry and audience.may_find(entry.owner))
        if entries := [str(entry) for entry in seen if not start.is_known(str(entry).strip())]:
            yield from ("New in the journal:", *entries)
    # While other chats wait, the index is used as it is.
    looks_first = start.is_fresh and len(store.inbox.lanes()) < 3
    hits = recall.for_message(
        persona, start.text, start.budget, start.is_known, looks_first, conversation.shared
    )
    for hit in filter(is_untrusted, hits):
        if hit.owner.startswith("wiki:"):
            store.conversations.mark_attached(conversation.id)
        else:
            store.conversations.mark_untrusted(conversation.id)
    yield from recall.as_notes(persona, hits)


def _is_first_meeting(store: Store, start: TurnStart) -> bool:
    """It is true once for a home. The weakest models cannot both talk and remember."""
    if start.persona.is_heard and can_summarise(start.budget.model) and not store.notes.get(MET):
        store.notes.set(MET, True)
        return not (store.stream.months() or store.pages.board(store.pages.profile))
    return False
