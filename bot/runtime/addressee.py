"""Decides who a message is for: once, before its turn opens, by the first rule that fits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct, structs

from bot.core.announcer import ANSWER_WITHIN, Announcer, is_notice
from bot.core.events import ConfidantWanted
from bot.core.personas import Personas
from bot.core.questions import Awaited, Questions
from bot.core.received import again
from bot.core.registry import Registry
from bot.core.stamps import Stamp
from bot.runtime.commands import command_of
from bot.support.waits import until_stored
from channels.base import Incoming
from state import payloads
from state.notes import Note
from state.queues import SentMessage
from state.store import Store


class Addressee(Struct, frozen=True):
    persona: str
    """It is empty if the sender picked one who is gone. Nobody else may read the message then."""
    rule: Literal[
        "name", "edit", "picker", "topic", "reply", "asker", "subject", "notice", "current"
    ]
    question: Awaited | None = None
    """Rada's own question that was open. The message ends the wait, whether or not it answers."""
    may_answer: bool = False
    """The message goes to that question first, and to the persona only if it is no answer."""
    is_chosen: bool = False
    """The person has said whom it is for, so that persona does not pass it on."""


class _Decision(Struct):
    message: str
    addressee: Addressee


# A chat's messages are taken one at a time, so each chat has at most one.
_DECISION = Note("addressee", _Decision)

Rule = Callable[[Incoming], Addressee | None]


@dataclass(eq=False, repr=False)
class Addressees:
    store: Store
    personas: Personas
    questions: Questions
    announcer: Announcer
    registry: Registry

    async def decide(self, message: Incoming) -> Addressee:
        """The result is stored on return, and until `forget` the message gets the same one."""
        stored = self.store.notes.get(_DECISION, message.chat)
        if stored and stored.message == message.key:
            return stored.addressee
        rules = (
            self._by_name,
            self._by_edit,
            self._by_picker,
            self._by_topic,
            self._by_reply,
            self._by_asker,
            self._by_subject,
            self._by_notice,
        )
        addressee = self._with_question(message, self._first_of(rules, message))
        await until_stored(lambda: self._keep(message, addressee))
        return addressee

    def _keep(self, message: Incoming, addressee: Addressee) -> None:
        with self.store.db.transaction(is_repeatable=True):
            self.store.notes.set(_DECISION, _Decision(message.key, addressee), message.chat)

    def forget(self, chat: str) -> None:
        """Drops the chat's decision, as part of the transaction that acts on it."""
        self.store.notes.set(_DECISION, None, chat)

    def foresee(self, message: Incoming, current: str) -> Addressee:
        """Says whom a message will go to once `current` has answered the one before it.

        No notice counts, since that answer will then be the last thing in the chat.
        """
        rules = (self._by_name, self._by_edit, self._by_picker, self._by_topic, self._by_reply)
        return self._first_of(rules, message, current)

    def unpicked(self, message: Incoming) -> str:
        """Gives the persona that a message goes to if it names and picks nobody."""
        rules = (self._by_topic, self._by_reply, self._by_asker, self._by_notice)
        return self._first_of(rules, message).persona

    def _first_of(self, rules: Sequence[Rule], message: Incoming, current: str = "") -> Addressee:
        for rule in rules:
            if addressee := rule(message):
                return addressee
        return Addressee(current or self.personas.chosen(message.chat, message.sent_at), "current")

    def _by_name(self, message: Incoming) -> Addressee | None:
        """The message begins with a persona's command, such as /health."""
        word = command_of(message).word
        if not word or self.registry.command(word):
            return None
        name = self.personas.home.find_persona(word)
        return Addressee(name, "name") if name else None

    def _by_edit(self, message: Incoming) -> Addressee | None:
        """The message is a new version of one that a persona has read."""
        if not message.first_key:
            return None
        reader_of = self.store.conversations.reader_of
        name = reader_of(again(message.first_key)) or reader_of(message.first_key)
        return Addressee(name, "edit") if self.personas.home.has_persona(name) else None

    def _by_picker(self, message: Incoming) -> Addressee | None:
        """The channel has a picker. It may also show a command, as it does the council."""
        if not message.to:
            return None
        name = self.personas.home.find_persona(message.to)
        if name is None and self.registry.command(message.to):
            return None
        return Addressee(name or "", "picker")

    def _by_topic(self, message: Incoming) -> Addressee | None:
        """The chat is a persona's own topic."""
        name = self.personas.topics.persona_of(message.chat)
        return Addressee(name, "topic") if name else None

    def _by_reply(self, message: Incoming) -> Addressee | None:
        """The message replies to one of a persona's."""
        if not message.reply_to or command_of(message).word:
            return None
        name = self.store.outbox.speaker_of(message.chat, message.reply_to) or ""
        return Addressee(name, "reply") if self.personas.home.has_persona(name) else None

    def _by_asker(self, message: Incoming) -> Addressee | None:
        """A persona's question is still open, whatever has come after it."""
        if message.reply_to or command_of(message).word:
            return None
        name = next((one.persona for one in self._open_questions(message)), None) or ""
        return Addressee(name, "asker") if self.personas.home.has_persona(name) else None

    def _open_questions(self, message: Incoming) -> Iterator[SentMessage]:
        for one in self.personas.sent_since_heard(message.chat):
            # Telegram's times are whole seconds.
            is_recent = -2 < message.sent_at - one.at < ANSWER_WITHIN
            is_tapped = one.tag and not is_notice(one.tag) and not self.store.buttons.get(one.tag)
            if is_recent and one.stamp and payloads.load(one.stamp, Stamp).asks and not is_tapped:
                yield one

    def _by_subject(self, message: Incoming) -> Addressee | None:
        """The message begins a conversation on something that was told in private."""
        chat = message.chat
        if self.personas.still_talking(chat, message.sent_at) or self.personas.pinned(chat):
            return None
        if command_of(message).word:
            return None
        names = self.registry.emit(ConfidantWanted(message.text))
        name = next(filter(self.personas.home.has_persona, filter(None, names)), None)
        return Addressee(name, "subject") if name else None

    def _by_notice(self, message: Incoming) -> Addressee | None:
        """A persona's notice is the last thing in the chat."""
        if message.reply_to or command_of(message).word:
            return None
        unanswered = self.personas.sent_since_heard(message.chat)
        name = self.announcer.answered_persona(message.chat, message.sent_at, unanswered) or ""
        return Addressee(name, "notice") if self.personas.home.has_persona(name) else None

    def _with_question(self, message: Incoming, addressee: Addressee) -> Addressee:
        # A picker stays where it was put, so only one that was moved overrules a question.
        is_moved = addressee.rule == "picker" and addressee.persona != self.unpicked(message)
        is_named = addressee.rule in ("name", "edit", "picker", "topic", "reply")
        return structs.replace(
            addressee,
            question=self.questions.peek(message.chat) or self._offer_answered_by(message),
            may_answer=not (is_moved or command_of(message).word),
            is_chosen=is_named or addressee.persona == self.personas.pinned(message.chat),
        )

    def _offer_answered_by(self, message: Incoming) -> Awaited | None:
        """A message with buttons is a question too, if it is replied to or is the last one."""
        if message.reply_to:
            tag = self.store.outbox.tag_of(message.chat, message.reply_to)
        else:
            _, tag = self.store.outbox.last_sent(message.chat)
            if not self._takes_words(tag):
                tag = next((one.tag for one in self._open_questions(message)), None) or ""
        row = self.store.buttons.get(tag) if tag else None
        return Awaited(row.kind, row.id, 0) if row else None

    def _takes_words(self, tag: str) -> bool:
        row = self.store.buttons.get(tag) if tag else None
        return row is not None and row.kind in self.registry.questions
