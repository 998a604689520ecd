"""Which waiting messages make one turn. It waits only where there is a sign of more."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from bot.core.inbox_items import load_event
from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.runtime.commands import command_of
from channels.base import Incoming
from state.queues import InboxItem
from state.store import Store

ALBUM_WAIT, PASTE_WAIT, FORWARDS_WAIT = 3.0, 1.5, 1.0
_ONE_GO = 2
"""Seconds, of the whole ones that Telegram dates a message in."""
_FULL_ALBUM, _FULL_TEXT = 10, 4096
_MOST_ITEMS = 60
_MANY, _OLD, _NEXT_PAGE_WAIT = 10, 60, 1.0


@dataclass(frozen=True)
class Gatherer:
    store: Store
    personas: Personas
    registry: Registry
    _settled: dict[str, int] = field(default_factory=dict)
    """Each chat's newest item, when no more came."""

    async def gather(
        self, first: InboxItem, message: Incoming, stop: asyncio.Event
    ) -> tuple[list[InboxItem], list[Incoming]]:
        """The items, and their messages with each album and each cut text made one again."""
        if message.follows_on:
            await self._until_all_have_come(message, stop)
        items, messages, newest = [first], [message], message
        deadline = time.monotonic() + self._patience(message)
        while len(items) < _MOST_ITEMS:
            if (item := self.store.inbox.oldest(message.chat, after=items[-1].id)) is None:
                if stop.is_set() or time.monotonic() >= deadline:
                    break
                await asyncio.sleep(0.02)
                continue
            if not isinstance(event := load_event(item.payload), Incoming):
                break
            if _is_next_part(newest, event):
                messages[-1] = _joined(messages[-1], newest, event)
            elif self._goes_with(message, event):
                messages.append(event)
            else:
                break
            items.append(item)
            newest, deadline = event, time.monotonic() + self._patience(messages[-1])
        return items, messages

    def is_continued(self, item: InboxItem, message: Incoming) -> bool:
        """Whether the lane's next was sent in one go with it, as a comment and its forward are."""
        following = self.store.inbox.oldest(message.chat, after=item.id)
        new = load_event(following.payload) if following else None
        return isinstance(new, Incoming) and _is_one_go(message, new) and not command_of(new)[0]

    def has_more_for(self, persona: str, last: InboxItem, chat: str) -> bool:
        """Whether more of a backlog goes to the persona's conversation, for one answer to all."""
        current = persona
        while item := self.store.inbox.oldest(chat, after=last.id):
            last, event = item, load_event(item.payload)
            if not isinstance(event, Incoming) or not event.follows_on or item.turn:
                continue
            word, rest = command_of(event)
            if word == "new" and current == persona:
                return False
            if word and (named := self._named(word)):
                current = named
            elif word:
                continue
            elif event.to:
                current = self._named(event.to) or current
            elif event.reply_to:
                current = self.store.outbox.speaker_of(chat, event.reply_to) or current
            if current == persona and (rest or not word):
                return True
        return False

    async def _until_all_have_come(self, message: Incoming, stop: asyncio.Event) -> None:
        """A backlog comes in pages. Its signs are its age, or its length."""
        inbox, chat = self.store.inbox, message.chat
        count, newest = 0, 0
        while (count, newest) != (now := inbox.waiting(chat)) and count < _MANY:
            count, newest = now
            await asyncio.sleep(0.002)  # The rest of its page is being stored.
        is_backlog = count >= _MANY or time.time() - message.sent_at > _OLD
        while is_backlog and newest != self._settled.get(chat) and not stop.is_set():
            self._settled[chat] = newest
            await asyncio.sleep(_NEXT_PAGE_WAIT)
            newest = inbox.waiting(chat)[1]

    def _named(self, word: str) -> str | None:
        return None if self.registry.command(word) else self.personas.home.find_persona(word)

    def _takes_forwards(self, message: Incoming) -> bool:
        command = self.registry.command(command_of(message)[0])
        return command is not None and command.takes_forwards

    def _patience(self, message: Incoming) -> float:
        if message.album:
            return ALBUM_WAIT if len(message.files) < _FULL_ALBUM else 0
        if message.is_cut:
            return PASTE_WAIT
        return FORWARDS_WAIT if self._takes_forwards(message) else 0

    def _goes_with(self, first: Incoming, new: Incoming) -> bool:
        """It came during a turn, or was forwarded in the same go, and is for the same persona."""
        if self._takes_forwards(first):
            return new.forwarded and _is_one_go(first, new)
        if (
            command_of(first)[0]
            or command_of(new)[0]
            or first.to != new.to
            or not (new.follows_on or _is_one_go(first, new))
        ):
            return False
        one, other = (self.store.outbox.speaker_of(m.chat, m.reply_to or "") for m in (first, new))
        return other in (None, one or self.personas.chosen(first.chat))


def _is_one_go(first: Incoming, new: Incoming) -> bool:
    is_prompt = new.sent_at - first.sent_at <= _ONE_GO
    return is_prompt and (first.forwarded or new.forwarded) and not new.edited


def _is_next_part(last: Incoming, new: Incoming) -> bool:
    if last.album:
        return new.album == last.album
    is_alike = new.forwarded == last.forwarded and not (new.edited or new.files or new.described)
    is_prompt = new.sent_at - last.sent_at <= 3
    # A part may begin with a path, which only looks like a command.
    return last.is_cut and is_alike and is_prompt and (new.is_cut or not command_of(new)[0])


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
