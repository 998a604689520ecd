"""Queues messages, each as part of the caller's transaction."""

import hashlib
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press, message_of
from bot.core.inbox_items import Event, dump_event
from bot.core.sections import Line
from bot.core.stamps import stamp_for
from bot.home.home import Home
from bot.memory.audience import is_heard, is_private
from bot.support.clock import Clock
from bot.support.languages import tr
from channels.base import Button, Outgoing, Plot, place_of
from state import files, payloads
from state.notes import Note
from state.queues import OutboxItem
from state.store import Store
from workspaces.persona import Persona
from workspaces.text import FileError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T")
S = TypeVar("S", bound="Struct | DataclassInstance")
"""Only a value with fields can be stored beside its message."""

RADA = "Rada"
"""This is the speaker of what no persona says."""

unprompted: ContextVar[bool] = ContextVar("unprompted", default=False)
"""It is set in a task whose messages the person did not ask for, and which therefore can wait."""
answering_in: ContextVar[str] = ContextVar("answering_in", default="")
"""It holds the thread of the message that the task answers, where the chat has loose threads."""
answering: ContextVar[str] = ContextVar("answering", default="")
"""It holds the key of the message that the task answers. Erasing that takes the answers too."""

_MOST_BUTTONS = 90
_SAID = Note("said", str)


class _Queued(Struct):
    is_unprompted: bool = False


@dataclass(eq=False, repr=False)
class Messenger:
    home: Home
    store: Store
    clock: Clock
    also_shown_in: Callable[[str], Sequence[str]] = lambda chat: ()
    """This names the other chats that get a copy of a notice to that one."""
    on_outcome: Callable[[str, Outgoing], None] = lambda tag, message: None
    """It hears of each edit in the transaction that queues it."""

    def send(
        self,
        chat: str,
        message: Outgoing,
        persona: str | None = None,
        tag: str | None = None,
        about: Sequence[Line] = (),
    ) -> None:
        """A reply to it goes to `persona`. `tag` names it for `show_outcome`.

        `about` is what it tells of, each with its audience, if Rada has written it from records.
        """
        if unprompted.get():
            self.ring(chat, message, persona, tag, about)
        else:
            stamp = self._stamp(chat, message, persona, about)
            self._queue(chat, message, persona=persona, tag=tag, stamp=stamp)

    def ring(
        self,
        chat: str,
        message: Outgoing,
        persona: str | None = None,
        tag: str | None = None,
        about: Sequence[Line] = (),
    ) -> None:
        """Works like `send`, for what answers no message, and so goes to the device in use too."""
        stamp = self._stamp(chat, message, persona, about)
        self._queue(chat, replace(message, notice="first"), persona=persona, tag=tag, stamp=stamp)
        copy = replace(message, notice="copy")
        for place in self.also_shown_in(chat):
            self._queue(place, copy, persona=persona, tag=tag, stamp=stamp)

    def say(
        self,
        chat: str,
        text: str,
        persona: Persona | None = None,
        buttons: Sequence[Button] = (),
        quiet: bool = False,
    ) -> None:
        """Buttons past what one message takes follow in further ones."""
        speaker = persona.title if persona else RADA
        name = persona.name if persona else None
        first = tuple(buttons[:_MOST_BUTTONS])
        self.send(chat, Outgoing(speaker, text, first, quiet=quiet), name)
        for start in range(_MOST_BUTTONS, len(buttons), _MOST_BUTTONS):
            more = tuple(buttons[start : start + _MOST_BUTTONS])
            self.send(chat, Outgoing(speaker, tr("More:"), more, quiet=True), name)

    def say_once(
        self, chat: str, subject: str, text: str, persona: Persona | None = None, version: str = ""
    ) -> None:
        """Says nothing if the last word on the subject was the same text, or the same version."""
        with self.store.db.transaction():
            digest = hashlib.sha256((version or text).encode()).hexdigest()[:16]
            if self.store.notes.set(_SAID, digest, subject):
                self.say(chat, text, persona)

    def forget_said(self, subject: str) -> None:
        self.store.notes.set(_SAID, None, subject)

    def attach(
        self,
        chat: str,
        persona: Persona | None,
        name: str,
        data: bytes,
        caption: str,
        plot: Plot | None = None,
    ) -> None:
        """Queues a copy, since a file may change or go before the outbox gets to it."""
        copy = self.home.run / "outgoing" / secrets.token_hex(6) / Path(name).name
        files.replace(copy, data)
        message = Outgoing(persona.title if persona else RADA, caption, file=str(copy), plot=plot)
        self.send(chat, message, persona.name if persona else None)

    def keep(
        self, chat: str, kind: ButtonKind[S], value: S, on: Outgoing | None = None, key: str = ""
    ) -> str:
        """Stores what a button stands for, and returns the row's ID."""
        payload = payloads.dump(value, message=payloads.dump(on) if on else "")
        return self.store.buttons.add(chat, kind.name, payload, self.clock.now(), key)

    def kept(self, chat: str, kind: ButtonKind[T], key: str) -> T | None:
        row = self.store.buttons.get(key)
        if row is None or (row.chat, row.kind) != (chat, kind.name):
            return None
        return payloads.load(row.payload, kind.payload)

    def offer(
        self,
        chat: str,
        message: Outgoing,
        kind: ButtonKind[S],
        value: S,
        labels: Mapping[str, str],
        persona: str | None = None,
        rings: bool = False,
    ) -> str:
        """Sends the message with a button for each verb, before its own.

        Returns the row's ID, which is its tag.
        """
        key = self.keep(chat, kind, value, on=message)
        buttons = tuple(Button(label, f"{verb}:{key}") for verb, label in labels.items())
        send = self.ring if rings else self.send
        send(chat, replace(message, buttons=(*buttons, *message.buttons)), persona, key)
        return key

    def update(self, key: str, value: Struct, message: Outgoing | None) -> None:
        """Makes the message's buttons stand for another value."""
        shown = payloads.dump(message) if message else ""
        self.store.buttons.change(key, payloads.dump(value, message=shown))

    def close(self, press: Press[T], outcome: str = "", tag: str = "") -> None:
        """Ends the message's buttons, and shows the outcome in their place."""
        self.store.buttons.remove(press.id)
        if press.on_close:
            press.on_close(outcome)
        elif press.message:
            self.show_outcome(press.chat, tag or press.id, press.message, outcome)

    def withdraw(self, chat: str, key: str, outcome: str = "") -> None:
        """Works like `close`, where there was no tap."""
        row = self.store.buttons.get(key)
        if row is None:
            return
        self.store.buttons.remove(key)
        if message := message_of(row.payload):
            self.show_outcome(chat, key, message, outcome or tr("Answered."), message.buttons)

    def show_outcome(
        self, chat: str, tag: str, message: Outgoing, outcome: str, buttons: tuple[Button, ...] = ()
    ) -> None:
        """Queues an edit of every copy sent with the tag: the outcome replaces its buttons."""
        edited = replace(message, outcome=outcome, buttons=buttons)
        self._queue(chat, edited, tag=tag, is_edit=True)
        self.on_outcome(tag, edited)

    def delete(self, chat: str, message: str) -> None:
        """Queues the deletion of a message of either side."""
        self.store.outbox.add(chat, "{}", False, deletes=message)

    def report_broken(self, chat: str, *more: FileError) -> None:
        """Reports `more`, and each file whose last good version is in use, once for each save."""
        for error in (*self.home.last_good.problems.values(), *more):
            text = phrases.file_broken(error)
            if error.is_bridged:
                text += " " + tr("Until then, its last good version stays in force.")
            self.say_once(chat, str(error.path), text, version=f"{error} {files.stamp(error.path)}")

    def enqueue(self, key: str, event: Event, lane: str | None = None) -> bool:
        """Puts the event into the inbox. Returns False if the key has been there before."""
        return self.store.inbox.add(key, lane or event.chat, dump_event(event), self.clock.now())

    def is_quiet(self) -> bool:
        hours = self.home.settings.quiet_hours
        return hours is not None and self.clock.now() in hours

    def hold_if_quiet(self, item: OutboxItem) -> bool:
        """An outage can carry what was queued in the evening into the quiet hours."""
        if item.parts_sent or not self.is_quiet():
            return False
        is_unprompted = payloads.load(item.payload, _Queued).is_unprompted
        if is_unprompted:
            self.store.outbox.hold(item)
        return is_unprompted

    def would_disturb(self, chat: str) -> bool:
        return self.is_quiet() or self.store.inbox.oldest(chat) is not None

    def _stamp(
        self, chat: str, message: Outgoing, persona: str | None, about: Sequence[Line]
    ) -> str:
        stamp = stamp_for(message.text, about)
        if not about:
            conversations = self.store.conversations
            stamp.is_trusted = persona is not None and conversations.is_trusted(chat, persona)
        talk = self.store.conversations.current(chat) if persona and not about else None
        is_kept = talk is not None and talk.persona == persona and not talk.shared
        if persona and (
            is_private(self.home, persona) or (is_kept and is_heard(self.home, persona))
        ):
            stamp.owners = {f"own:{persona}": []}
        return payloads.dump(stamp)

    def _queue(self, chat: str, message: Outgoing, **columns: object) -> None:
        is_held = unprompted.get() and self.would_disturb(chat)
        thread = answering_in.get()
        thread = thread if place_of(thread) == chat else ""
        payload = payloads.dump(message, is_unprompted=unprompted.get())
        self.store.outbox.add(
            chat, payload, is_held, thread=thread, source=answering.get(), **columns
        )
