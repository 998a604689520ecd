"""Which waiting messages make one turn. It waits only where there is a sign of more."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bot.core.inbox_items import load_event
from bot.core.registry import Registry
from bot.runtime.addressee import Addressees
from bot.runtime.commands import command_of
from channels.base import Incoming
from state.queues import InboxItem
from state.store import Store

ALBUM_WAIT = 3.0
PASTE_WAIT = 1.5
FORWARDS_WAIT = 1.0
_ONE_GO = 2
"""Messages this many seconds apart were sent together. Telegram counts whole seconds."""
_FULL_ALBUM = 10
_FULL_TEXT = 4096
_MOST_ITEMS = 60
_BACKLOG_LENGTH = 10
_BACKLOG_AGE = 60
_NEXT_PAGE_WAIT = 1.0


@dataclass
class Gathered:
    items: list[InboxItem]
    messages: list[Incoming]
    """Each album and each cut text is one message again."""
    newest: Incoming
    deadline: float
    """Until then, more may come."""


@dataclass(eq=False, repr=False)
class Gatherer:
    store: Store
    addressees: Addressees
    registry: Registry
    _settled: dict[str, int] = field(default_factory=dict)
    """It holds each chat's newest item at the time when no more came."""

    async def first_message(
        self, item: InboxItem, message: Incoming, stop: asyncio.Event
    ) -> Gathered:
        """Gathers all its parts, since any photo of an album may hold the caption."""
        if message.follows_on:
            await self._until_all_have_come(message, stop)
        gathered = Gathered([item], [message], message, time.monotonic() + self._patience(message))
        await self._extend(gathered, stop, lambda new: False)
        return gathered

    async def add_followers(self, gathered: Gathered, persona: str, stop: asyncio.Event) -> None:
        """Adds the messages that the persona can answer together with the first."""
        first = gathered.messages[0]
        await self._extend(gathered, stop, lambda new: self._goes_with(first, new, persona))

    def is_continued(self, item: InboxItem, message: Incoming) -> bool:
        """Says whether the lane's next came in one go with it, as a comment and its forward do."""
        following = self.store.inbox.oldest(message.chat, after=item.id)
        new = load_event(following.payload) if following else None
        return isinstance(new, Incoming) and _is_one_go(message, new) and not command_of(new).word

    def has_more_for(self, persona: str, last: InboxItem, chat: str) -> bool:
        """Says whether more of a backlog goes to the persona, who can then answer all at once."""
        current = persona
        while item := self.store.inbox.oldest(chat, after=last.id):
            last = item
            event = load_event(item.payload)
            if not isinstance(event, Incoming) or not event.follows_on or item.turn:
                continue
            word, rest = command_of(event)
            if word == "new" and current == persona:
                return False
            addressee = self.addressees.foresee(event, current)
            if not addressee.persona or (word and addressee.rule != "name"):
                continue
            current = addressee.persona
            if current == persona and (rest or not word):
                return True
        return False

    async def _extend(
        self, gathered: Gathered, stop: asyncio.Event, accepts: Callable[[Incoming], bool]
    ) -> None:
        messages = gathered.messages
        while len(gathered.items) < _MOST_ITEMS:
            item = self.store.inbox.oldest(messages[0].chat, after=gathered.items[-1].id)
            if item is None:
                if stop.is_set() or time.monotonic() >= gathered.deadline:
                    return
                await asyncio.sleep(0.02)
                continue
            event = load_event(item.payload)
            if not isinstance(event, Incoming):
                return
            if _is_next_part(gathered.newest, event):
                messages[-1] = _joined(messages[-1], gathered.newest, event)
            elif accepts(event):
                messages.append(event)
            else:
                return
            gathered.items.append(item)
            gathered.newest = event
            gathered.deadline = time.monotonic() + self._patience(messages[-1])

    async def _until_all_have_come(self, message: Incoming, stop: asyncio.Event) -> None:
        """A backlog comes in pages. Its signs are its age, or its length."""
        inbox = self.store.inbox
        chat = message.chat
        count = newest = 0
        while count < _BACKLOG_LENGTH and (count, newest) != inbox.waiting(chat):
            count, newest = inbox.waiting(chat)
            await asyncio.sleep(0.002)  # The rest of its page is being stored.
        is_backlog = count >= _BACKLOG_LENGTH or time.time() - message.sent_at > _BACKLOG_AGE
        while is_backlog and newest != self._settled.get(chat) and not stop.is_set():
            self._settled[chat] = newest
            await asyncio.sleep(_NEXT_PAGE_WAIT)
            _, newest = inbox.waiting(chat)

    def _takes_forwards(self, message: Incoming) -> bool:
        command = self.registry.command(command_of(message).word)
        return command is not None and command.takes_forwards

    def _patience(self, message: Incoming) -> float:
        if message.album:
            return ALBUM_WAIT if len(message.files) < _FULL_ALBUM else 0
        if message.is_cut:
            return PASTE_WAIT
        return FORWARDS_WAIT if self._takes_forwards(message) else 0

    def _goes_with(self, first: Incoming, new: Incoming, persona: str) -> bool:
        """It came during a turn, or was forwarded in the same go, and is for the same persona."""
        if self._takes_forwards(first):
            return new.forwarded and _is_one_go(first, new)
        if command_of(first).word or command_of(new).word:
            return False
        if not (new.follows_on or _is_one_go(first, new)):
            return False
        return self.addressees.foresee(new, persona).persona == persona


def _is_one_go(first: Incoming, new: Incoming) -> bool:
    is_prompt = new.sent_at - first.sent_at <= _ONE_GO
    return is_prompt and (first.forwarded or new.forwarded) and not new.edited


def _is_next_part(last: Incoming, new: Incoming) -> bool:
    if last.album:
        return new.album == last.album
    is_alike = new.forwarded == last.forwarded and not (new.edited or new.files or new.described)
    is_prompt = new.sent_at - last.sent_at <= 3
    # A part may begin with a path, which only looks like a command.
    return last.is_cut and is_alike and is_prompt and (new.is_cut or not command_of(new).word)


def _joined(whole: Incoming, last: Incoming, new: Incoming) -> Incoming:
    """Telegram drops the white space at a cut, unless the cut fell in the middle of a word."""
    is_mid_word = len(last.text.encode("utf-16-le", "surrogatepass")) >= 2 * _FULL_TEXT
    return replace(
        whole,
        text=("" if is_mid_word else "\n").join(filter(None, (whole.text, new.text))),
        files=tuple(dict.fromkeys(whole.files + new.files)),
        details=tuple(dict.fromkeys(whole.details + new.details)),
        is_unreadable=whole.is_unreadable or new.is_unreadable,
        is_cut=new.is_cut,
    )
