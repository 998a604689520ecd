"""Turns a finished conversation into its stream entry."""

import logging
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta

from bot.core.personas import Personas
from bot.home.home import Home
from bot.memory import evidence, read_set
from bot.models.base import ModelError, UserMessage
from bot.models.pool import can_summarise
from bot.support.clock import Clock
from bot.turn.asking import Asker
from bot.turn.envelope import PROMPTS
from bot.turn.history import History
from bot.turn.prompt import Prompts
from state import files
from state.conversations import Conversation
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)

_TRIES = 5
_ENTRY_CHARACTERS = 1500


@dataclass(frozen=True)
class Closer:
    home: Home
    store: Store
    clock: Clock
    personas: Personas
    prompts: Prompts
    asker: Asker

    async def close_next(self) -> Conversation | None:
        """None if none is due, or another process is at it."""
        if (lock := files.try_lock(self.home.run / "closing.lock")) is None:
            return None
        with lock:
            for conversation in self.store.conversations.due_to_close(self.clock.now())[:1]:
                await self._try_to_close(conversation, at_once=False)
                return conversation
        return None

    async def close_all(self) -> None:
        """Those that were put off too. If the model fails, the person's own words stand."""
        with files.locked(self.home.run / "closing.lock"):
            for conversation in self.store.conversations.due_to_close(None):
                await self._try_to_close(conversation, at_once=True)

    async def _try_to_close(self, conversation: Conversation, at_once: bool) -> None:
        try:
            await self._close(conversation, at_once)
        except (ModelError, FileError, OSError) as error:
            log.info("%s stays open for now, because %s", conversation.id, error)
            wait = timedelta(minutes=4 ** min(conversation.close_failures, _TRIES))
            self.store.conversations.postpone_closing(conversation, self.clock.now() + wait)

    async def _close(self, conversation: Conversation, at_once: bool) -> None:
        store = self.store
        store.conversations.write_log(conversation.id)
        words = read_set.excerpt(store, conversation.id)
        # With no usable entry from the model, the person's own words stand.
        entry = words
        # They do too after untrusted text, which could steer what the model writes for all to read.
        if words and conversation.close_failures < _TRIES and not conversation.has_read_untrusted:
            with suppress(ModelError) if at_once else nullcontext():
                written = await self._ask_for_entry(conversation)
                entry = words if written is None else written
        with store.db.transaction():
            if not store.conversations.steps(conversation.id):
                return  # `rada forget` has erased it meanwhile.
            if entry:
                store.stream.add(conversation.id, conversation.persona, entry)
            store.conversations.mark_closed(conversation, self.clock.now())
            store.commits.later(f"Keep the log of {conversation.id}")

    async def _ask_for_entry(self, conversation: Conversation) -> str | None:
        """Empty for "no update", and None for an answer that is no entry."""
        prompt = self.prompts.of(self.personas.get(conversation.persona))
        if not can_summarise(prompt.window.model):
            return None
        history = History(self.store, self.clock, conversation.id)
        reply = await self.asker.ask(
            prompt, history, "closing", last=UserMessage(PROMPTS["closing"])
        )
        text, has_calls = reply.message.text, reply.message.calls or reply.has_broken_call
        if has_calls or reply.ending != "complete" or len(text) > _ENTRY_CHARACTERS:
            return None
        return "" if reply.declines else evidence.without_unverified(text, history.said()) or None
