"""A thread for each persona, and where its messages go when that thread cannot be used."""

import asyncio
from dataclasses import replace

from bot import notices
from bot.services import Services
from channels.base import (
    Channel,
    ChatId,
    Exposed,
    Incoming,
    Misplaced,
    Rejected,
    SendError,
    Tap,
    place_of,
)


def persona_of(services: Services, chat: str) -> str:
    """Empty in a plain chat, and in a topic that the person made."""
    name = services.store.db.note(f"topic-of:{chat}") if "/" in chat else ""
    return name if services.home.has_persona(name) else ""


def topic_of(services: Services, chat: str, persona: str) -> ChatId | None:
    """The persona's thread in the same place as the chat."""
    return ChatId(services.store.db.note(f"topic:{place_of(chat)}:{persona}")) or None


def chat_for(services: Services, phone: ChatId, persona: str) -> ChatId:
    """Where a persona writes first: its thread in the place of the last /topics, or `phone`."""
    place, _, owner = services.store.db.note("topics").partition(" ")
    is_in_use = owner in services.home.settings.owners and not phone.startswith("terminal:")
    return (is_in_use and topic_of(services, place, persona)) or phone


async def create(services: Services, channel: Channel, chat: ChatId, owner: str) -> None:
    """Makes those that are missing. Safe to repeat."""
    db, made = services.store.db, 0
    for name, title in services.home.titles().items():
        while not topic_of(services, chat, name):
            try:
                topic = await channel.open_topic(chat, title)
            except (Rejected, SendError) as error:
                if wait := type(error) is SendError and error.retry_after:
                    await asyncio.sleep(wait)
                    continue
                services.say(chat, notices.NO_TOPICS(reason=notices.code(error)))
                return
            with db.transaction():
                db.set_note(f"topic:{place_of(chat)}:{name}", topic)
                db.set_note(f"topic-of:{topic}", name)
                db.set_note("topics", f"{place_of(chat)} {owner}")
                services.say(topic, notices.TOPIC_OPENED(persona=title), quiet=True)
            made += 1
    db.set_note("topics", f"{place_of(chat)} {owner}")
    services.say(chat, notices.TOPICS_MADE(count=made))


def divert(services: Services, chat: str, error: Misplaced) -> None:
    """Tells the person once a day of a group that others can read. Forgets a deleted topic."""
    db = services.store.db
    with db.transaction():
        db.set_note(f"diverted:{chat}", error.instead)
        if isinstance(error, Exposed):
            subject, today = f"exposed:{place_of(chat)}", f"{services.now():%F}"
            services.say_once(error.instead, subject, notices.EXPOSED(), version=today)
        elif (name := persona_of(services, chat)) and topic_of(services, chat, name) == chat:
            db.set_note(f"topic:{place_of(chat)}:{name}", "")


def in_personas_topic(services: Services, event: Incoming | Tap) -> Incoming | Tap:
    """The channel cannot tell a thread that Rada made from one that a client opened by itself."""
    if event.thread and services.store.db.note(f"topic-of:{event.thread}"):
        return replace(event, chat=ChatId(event.thread), thread="")
    return event


def in_own_chat(services: Services, tap: Tap) -> Tap:
    """A tap on a diverted message belongs to the chat for which that was written."""
    store, subject = services.store, tap.data.partition(":")[2]
    approval = store.approvals.get(subject)
    own = approval.chat if approval else store.offers.chat_of(subject)
    is_diverted = own and tap.chat in (place_of(own), store.db.note(f"diverted:{own}"))
    return replace(tap, chat=ChatId(own)) if is_diverted else tap
