"""Turns that wait for their model. They step out of their lane, so commands and taps go on."""

import asyncio
import logging
from dataclasses import dataclass, field

from bot.core import failures
from bot.core.messenger import Messenger
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.models.base import ModelError
from bot.support.clock import Clock
from bot.support.languages import phrase
from state.notes import Note
from state.queues import InboxItem
from state.store import Store

log = logging.getLogger(__name__)

_LONGEST_WAIT = 30.0
_LONGEST_ASKED_WAIT = 3600.0
_BILLED_TRIES = 8
_SAY_AGAIN_AFTER = 6 * 3600
_TOLD = Note("outage", float)
_OUTAGE = phrase(
    "I cannot answer yet, because {reason}. Your message is kept, and I will answer it by myself "
    "when the model is back. /stop ends the wait."
)


@dataclass
class _Wait:
    tries: int = 0
    billed: int = 0
    is_over: bool = False
    timer: asyncio.TimerHandle | None = None
    models: set[ModelSettings] = field(default_factory=set)
    """These have failed since the last release."""


class Outages:
    """The turns are stored. The waits are not: a restart tries each at once."""

    def __init__(self, home: Home, store: Store, clock: Clock, messenger: Messenger) -> None:
        self._home = home
        self._clock = clock
        self._messenger = messenger
        self._inbox = store.inbox
        self._notes = store.notes
        self._waits: dict[str, _Wait] = {}

    def defer(self, chat: str, item: InboxItem, model: ModelSettings, error: ModelError) -> bool:
        """It is part of the caller's transaction, and gives False if waiting would not help."""
        wait = self._waits.setdefault(chat, _Wait())
        wait.tries += 1
        if error.was_billed:
            wait.billed += 1
        if not error.may_pass or wait.billed > _BILLED_TRIES:
            return False
        seconds = min(2.0 ** min(wait.tries, 10), _LONGEST_WAIT)
        if error.was_billed:
            seconds = 2.0 ** (wait.billed + 1)
        self._wake_in(chat, max(seconds, min(error.wait or 0, _LONGEST_ASKED_WAIT)))
        wait.models.add(model)
        self._inbox.defer(item)
        self._tell(chat, error, is_new=item.turn is None)
        return True

    def must_wait(self, chat: str, model: ModelSettings) -> bool:
        """Says whether an earlier turn waits for that model, and has to be answered first."""
        return chat in self._waits and model in self._waits[chat].models

    def step_back(self, chat: str, item: InboxItem) -> None:
        """Lets what waits in the lane go first."""
        self._inbox.defer(item)
        self._waits.setdefault(chat, _Wait()).is_over = True

    def release(self, chat: str) -> bool:
        """Puts the chat's deferred turns back into its lane. Gives False if it has none."""
        wait = self._waits.get(chat)
        if wait is None:
            return False
        released = self._inbox.release(chat)
        wait.is_over = False
        wait.models.clear()
        return released

    def retry_now(self, chat: str) -> bool:
        """A new turn calls this, since it must not overtake those that met an outage."""
        return chat in self._waits and self._waits[chat].tries > 0 and self.release(chat)

    def release_if_due(self, chat: str) -> bool:
        return chat in self._waits and self._waits[chat].is_over and self.release(chat)

    def turn_ended(self, chat: str) -> None:
        if not self._inbox.has_unfinished_turn(chat):
            wait = self._waits.pop(chat, None)
            if wait and wait.timer:
                wait.timer.cancel()
            self._notes.set(_TOLD, None, chat)

    def close(self) -> None:
        for wait in self._waits.values():
            if wait.timer:
                wait.timer.cancel()

    def _wake_in(self, chat: str, seconds: float) -> None:
        def wake() -> None:
            wait.is_over = True
            self._inbox.on_added(chat)

        wait = self._waits[chat]
        if wait.timer:
            wait.timer.cancel()
        wait.timer = asyncio.get_running_loop().call_later(seconds, wake)

    def _tell(self, chat: str, error: ModelError, is_new: bool) -> None:
        """Says it once, and again only for a new message hours later."""
        now = self._clock.time()
        told = self._notes.get(_TOLD, chat)
        if told is None or (is_new and now - told > _SAY_AGAIN_AFTER):
            log.info("%s waits for its model, because %s", chat, error)
            self._notes.set(_TOLD, now, chat)
            text = _OUTAGE(reason=failures.reason(self._home, error))
            self._messenger.say(chat, text + failures.details(self._home, error))
