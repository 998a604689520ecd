"""A persona's notice is sent once, within a daily cap, and is in view when the person answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from bot.core.events import ToldOnce
from bot.core.messenger import Messenger
from bot.core.sections import Line
from bot.home.home import Home
from bot.support.clock import Clock
from channels.base import Button, Outgoing
from state.conversations import Conversation
from state.notices import Notice
from state.queues import SentMessage
from state.stems import main_stems
from state.store import Store
from workspaces.persona import Persona

ASKS_NOTHING = "agenda "
"""This begins the key of a notice that should not take over a conversation."""

_TAG = "notice:"
_OFFER = "offer "
ANSWER_WITHIN = 24 * 3600
_SEARCHED = 2000


@dataclass(eq=False, repr=False)
class Announcer:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger

    def sent_by(self, persona: str) -> list[Notice]:
        """Returns the notices of the last days, oldest first."""
        return self.store.notices.of(persona, self.clock.now())

    def was_sent(self, persona: str, key: str) -> bool:
        return any(notice.key == key for notice in self.sent_by(persona))

    def is_capped(self, persona: str) -> bool:
        now = self.clock.now()
        counted = (n for n in self.sent_by(persona) if n.text and not n.key.startswith(_OFFER))
        days = [datetime.fromtimestamp(n.at, now.tzinfo).date() for n in counted]
        return days.count(now.date()) >= self.home.settings.limits.daily_notices

    def send(
        self,
        chat: str,
        persona: Persona,
        text: str,
        key: str,
        is_untrusted: bool,
        about: Sequence[Line] = (),
        aside: str = "",
        buttons: tuple[Button, ...] = (),
        quiet: bool = False,
    ) -> None:
        """With no text, only the key is recorded. Only the persona is told `aside`."""
        with self.store.db.transaction():
            now = self.clock.now()
            name = persona.name
            number = self.store.notices.add(chat, name, now, text + aside, key, is_untrusted)
            if text:
                about = [*about, Line(text, f"quote:{name}", is_untrusted=is_untrusted)]
                message = Outgoing(persona.title, text, buttons, quiet=quiet)
                self.messenger.ring(chat, message, name, f"{_TAG}{number}", about)

    def offered(self, chat: str, persona: str, text: str, key: str) -> None:
        """Notes a message from `Messenger.offer`, which awaits an answer while it has buttons."""
        self.store.notices.add(chat, persona, self.clock.now(), text, _OFFER + key, False)

    def answered_persona(
        self, chat: str, sent_at: float, unanswered: Sequence[SentMessage]
    ) -> str | None:
        """Whoever's notice is the last thing in the chat is the one being answered.

        What its persona has sent after it, such as a draft, is part of it, unless the person has
        written since. `unanswered` is what has come after their last message, newest first.
        """
        persona, tag = self.store.outbox.last_sent(chat)
        own = takewhile(lambda one: one.persona == persona, unanswered)
        tags = [tag, *(one.tag for one in own if one.tag and is_notice(one.tag))]
        return persona if any(self._awaits(chat, persona, one, sent_at) for one in tags) else None

    def _awaits(self, chat: str, persona: str, tag: str, sent_at: float) -> bool:
        if not tag or not (tag.startswith(_TAG) or self.store.buttons.get(tag)):
            return False
        is_talking = self.store.conversations.current(chat) is not None
        for notice in self.sent_by(persona):
            if is_talking and notice.key.startswith(ASKS_NOTHING):
                continue
            # Telegram's times are whole seconds.
            is_it = tag == f"{_TAG}{notice.id}" or notice.key == _OFFER + tag
            if is_it and -2 < sent_at - notice.at < ANSWER_WITHIN:
                return True
        return False

    def unseen_notes(self, conversation: Conversation, message: str) -> list[str]:
        """Tells the persona, once, what it has sent since it last had a chat."""
        unseen = [n for n in self.sent_by(conversation.persona) if n.text and not n.is_seen]
        unseen = [one for one in unseen if not one.is_untrusted or self._may_be_meant(one, message)]
        for notice in unseen:
            self.store.notices.mark_seen(notice)
        shown = self.shown(conversation, unseen[-3:], 1500)
        return [ToldOnce(f"You wrote first, on {text}") for text in shown]

    def _may_be_meant(self, notice: Notice, message: str) -> bool:
        """A stranger's text makes later steps need a tap, so it waits for a message about it."""
        shared = main_stems(notice.text) & main_stems(message[:_SEARCHED])
        return self.clock.time() - notice.at < ANSWER_WITHIN or any(map(str.isalpha, shared))

    def shown(self, conversation: Conversation, sent: list[Notice], characters: int) -> list[str]:
        if any(notice.is_untrusted for notice in sent):
            self.store.conversations.mark_untrusted(conversation.id)
        zone = self.home.settings.timezone
        return [
            f"{datetime.fromtimestamp(n.at, zone):%F %H:%M}: {_cut(n.text, characters)}"
            for n in sent
        ]


def is_notice(tag: str) -> bool:
    return tag.startswith(_TAG)


def _cut(text: str, characters: int) -> str:
    """Keeps the end too, which may name the file that has the rest."""
    end = characters // 8
    return text if len(text) <= characters else f"{text[: characters - end]} […] {text[-end:]}"
