"""Gives each persona a thread, and diverts its messages when that thread cannot be used."""

import asyncio
from dataclasses import dataclass, replace

from msgspec import Struct

from bot.core.channels import Channels
from bot.core.messenger import Messenger
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase
from bot.support.markup import code
from channels.base import (
    Address,
    ChatId,
    Exposed,
    HasTopics,
    Incoming,
    Misplaced,
    Rejected,
    SendError,
    Tap,
    place_of,
)
from state.notes import Note
from state.store import Store

_TOPIC_OPENED = phrase("This is the topic of {persona}.")
_TOPICS_MADE = phrase("Each advisor has a topic, and writes there. New ones: {count}.")
_NO_TOPICS = phrase(
    "I cannot make topics here ({reason}). Turn on the bot's threaded mode in @BotFather, or make"
    " it an admin that may manage topics in a forum group of your own."
)
_EXPOSED = phrase(
    "I do not speak in a group that is public, or has a member who is not you. What I would send "
    "there comes here."
)


class _Place(Struct, array_like=True):
    chat: str
    owner: str


_TOPIC = Note("topic", str)
_PERSONA = Note("topic-of", str)
_PLACE = Note("topics", _Place)
_DIVERTED = Note("diverted", str)


@dataclass(eq=False, repr=False)
class Topics:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    channels: Channels

    def persona_of(self, chat: str) -> str:
        """Gives "" in a plain chat, and in a topic that the person made."""
        name = self.store.notes.get(_PERSONA, chat) if Address.parse(chat).topic else None
        return name if name and self.home.has_persona(name) else ""

    def topic_of(self, chat: str, persona: str) -> ChatId | None:
        """Gives the persona's thread in the same place as the chat."""
        topic = self.store.notes.get(_TOPIC, f"{place_of(chat)}:{persona}")
        return ChatId(topic) if topic else None

    def chat_for(self, main: ChatId, persona: str) -> ChatId:
        """A persona writes first in its thread beside the last /topics, or else in `main`."""
        place = self.store.notes.get(_PLACE)
        channels = self.channels
        if place is None or channels.of(place.chat) is not channels.of(main):
            return main
        topic = self.topic_of(place.chat, persona)
        return topic if topic and channels.is_owner(place.chat, place.owner) else main

    async def create(self, message: Incoming) -> None:
        """Makes the topics that are missing. It is safe to repeat."""
        chat = message.chat
        notes = self.store.notes
        channel = self.channels.channel(chat)
        place = _Place(place_of(chat), message.sender)
        made = 0
        for name, title in self.home.titles().items():
            while not self.topic_of(chat, name):
                try:
                    if not isinstance(channel, HasTopics):
                        raise Rejected("this channel has none")
                    topic = await channel.open_topic(chat, title)
                except (Rejected, SendError) as error:
                    if type(error) is SendError and error.retry_after:
                        await asyncio.sleep(error.retry_after)
                        continue
                    self.messenger.say(chat, _NO_TOPICS(reason=code(error)))
                    return
                with self.store.db.transaction():
                    notes.set(_TOPIC, topic, f"{place.chat}:{name}")
                    notes.set(_PERSONA, name, topic)
                    notes.set(_PLACE, place)
                    self.messenger.say(topic, _TOPIC_OPENED(persona=title), quiet=True)
                made += 1
        notes.set(_PLACE, place)
        self.messenger.say(chat, _TOPICS_MADE(count=made))

    def divert(self, chat: str, error: Misplaced) -> None:
        """Tells the person once a day of a group that others can read. Forgets a deleted topic."""
        with self.store.db.transaction():
            self.store.notes.set(_DIVERTED, error.instead, chat)
            name = self.persona_of(chat)
            if isinstance(error, Exposed):
                subject = f"exposed:{place_of(chat)}"
                today = f"{self.clock.now():%F}"
                self.messenger.say_once(error.instead, subject, _EXPOSED(), version=today)
            elif name and self.topic_of(chat, name) == chat:
                self.store.notes.set(_TOPIC, None, f"{place_of(chat)}:{name}")

    def in_own_chat(self, event: Incoming | Tap) -> Incoming | Tap:
        """Moves it to a persona's thread, or a tap on a diverted message to where that belongs."""
        # A channel cannot tell a thread that Rada made from one that a client opened by itself.
        if event.thread and self.store.notes.get(_PERSONA, event.thread):
            event = replace(event, chat=ChatId(event.thread), thread="")
        if not isinstance(event, Tap):
            return event
        key = event.data.partition(":")[2]
        row = self.store.approvals.get(key) or self.store.buttons.get(key)
        if row is None:
            return event
        is_diverted = event.chat in (place_of(row.chat), self.store.notes.get(_DIVERTED, row.chat))
        # A notice, and a card that /pending shows, may stand in another channel too.
        is_copy = event.chat in dict(self.store.outbox.tagged(key)) and self.channels.of(row.chat)
        return replace(event, chat=ChatId(row.chat)) if is_diverted or is_copy else event
