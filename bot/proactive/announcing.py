"""A persona's notice: sent once, within a daily cap, and in view when the person answers."""

from datetime import datetime

from bot.events import dump_outgoing
from bot.services import Services
from channels.base import Incoming, Outgoing
from state.notices import Notice
from workspaces.persona import Persona

ASKS_NOTHING = "agenda "
"""Begins the key of a notice that should not take over a conversation."""

_TAG = "notice:"
_ANSWER_WITHIN = 24 * 3600


def was_sent(services: Services, persona: str, key: str) -> bool:
    return any(notice.key == key for notice in services.store.notices.of(persona, services.now()))


def is_capped(services: Services, persona: str) -> bool:
    now = services.now()
    sent = services.store.notices.of(persona, now)
    today = [
        n for n in sent if n.text and datetime.fromtimestamp(n.at, now.tzinfo).date() == now.date()
    ]
    return len(today) >= services.home.settings.daily_notices


def send(
    services: Services, chat: str, persona: Persona, text: str, key: str, is_untrusted: bool
) -> None:
    store = services.store
    with store.db.transaction():
        number = store.notices.add(chat, persona.name, services.now(), text, key, is_untrusted)
        store.outbox.add(
            chat, dump_outgoing(Outgoing(persona.title, text)), persona.name, f"{_TAG}{number}"
        )


def answered_persona(services: Services, message: Incoming) -> str | None:
    """Whoever's notice is the last thing in the chat is the one being answered."""
    persona, tag = services.store.outbox.last_sent(message.chat)
    if not tag.startswith(_TAG):
        return None
    is_talking = services.store.conversations.current(message.chat) is not None
    for notice in services.store.notices.of(persona, services.now()):
        if is_talking and notice.key.startswith(ASKS_NOTHING):
            continue
        # Telegram's times are whole seconds.
        if tag == f"{_TAG}{notice.id}" and -2 < message.sent_at - notice.at < _ANSWER_WITHIN:
            return persona
    return None


def take_unseen(services: Services, persona: str) -> list[Notice]:
    sent = services.store.notices.of(persona, services.now())
    unseen = [notice for notice in sent if notice.text and not notice.is_seen]
    for notice in unseen:
        services.store.notices.mark_seen(notice)
    return unseen[-3:]


def described(services: Services, notice: Notice, characters: int) -> str:
    at = datetime.fromtimestamp(notice.at, services.home.settings.timezone)
    return f"{at:%F %H:%M}: {notice.text[:characters]}"
