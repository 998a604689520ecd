"""Turns a finished conversation into its stream entry."""

import logging
from contextlib import nullcontext, suppress
from datetime import timedelta

from bot.memory import evidence, read_set
from bot.models.base import ModelError, UserMessage
from bot.models.pool import can_summarise
from bot.services import Services
from bot.turns import envelope
from bot.turns.asking import ask
from bot.turns.history import History
from bot.turns.prompt import Prompt
from state import files
from state.conversations import Conversation
from workspaces.text import FileError

log = logging.getLogger(__name__)

_TRIES = 5
_ENTRY_CHARACTERS = 1500


async def close_next(services: Services) -> Conversation | None:
    """None if none is due, or another process is at it."""
    lock = files.try_lock(services.home.run / "closing.lock")
    if lock is None:
        return None
    with lock:
        for conversation in services.store.conversations.due_to_close(services.now())[:1]:
            await _try_to_close(services, conversation, at_once=False)
            return conversation
    return None


async def close_all(services: Services) -> None:
    """Those that were put off too. If the model fails, the person's own words stand."""
    with files.locked(services.home.run / "closing.lock"):
        for conversation in services.store.conversations.due_to_close(None):
            await _try_to_close(services, conversation, at_once=True)


async def _try_to_close(services: Services, conversation: Conversation, at_once: bool) -> None:
    try:
        await _close(services, conversation, at_once)
    except (ModelError, FileError, OSError) as error:
        log.info("%s stays open for now, because %s", conversation.id, error)
        wait = timedelta(minutes=4 ** min(conversation.close_failures, _TRIES))
        services.store.conversations.postpone_closing(conversation, services.now() + wait)


async def _close(services: Services, conversation: Conversation, at_once: bool) -> None:
    store = services.store
    store.conversations.write_log(conversation.id)
    words = read_set.excerpt(store, conversation.id)
    # With no usable entry from the model, the person's own words stand.
    entry = words
    # They do too after untrusted text, which could steer what the model writes for all to read.
    if words and conversation.close_failures < _TRIES and not conversation.has_read_untrusted:
        with suppress(ModelError) if at_once else nullcontext():
            written = await _ask_for_entry(services, conversation)
            entry = words if written is None else written
    with store.db.transaction():
        if not store.conversations.steps(conversation.id):
            return  # `rada forget` has erased it meanwhile.
        if entry:
            store.stream.add(conversation.id, conversation.persona, entry)
        store.conversations.mark_closed(conversation, services.now())
        services.commit_later(f"Keep the log of {conversation.id}")


async def _ask_for_entry(services: Services, conversation: Conversation) -> str | None:
    """Empty for "no update", and None for an answer that is no entry."""
    prompt = Prompt(services, services.persona(conversation.persona))
    if not can_summarise(prompt.window.model):
        return None
    history = History(services, conversation.id)
    reply = await ask(services, prompt, history, "closing", last=UserMessage(envelope.CLOSING))
    text, has_calls = reply.message.text, reply.message.calls or reply.has_broken_call
    if has_calls or reply.ending != "complete" or len(text) > _ENTRY_CHARACTERS:
        return None
    return "" if reply.declines else evidence.without_unverified(text, history.said()) or None
