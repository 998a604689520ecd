"""Routes an event to a command, a button's handler, a question or a persona.

`route` runs in the transaction that begins or finishes the inbox item, so it happens once.
"""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from bot.conversation.opener import Opener
from bot.core import phrases
from bot.core.announcer import Announcer
from bot.core.buttons import ButtonHandler, Press, message_of
from bot.core.events import MessageArrived, StopAsked, Woken
from bot.core.feature import Call
from bot.core.inbox_items import Event, Resume, Stop, Wake
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.questions import Awaited, Questions
from bot.core.received import Received
from bot.core.registry import Registry
from bot.memory.meaning import Meaning
from bot.models.base import well_formed
from bot.runtime.commands import command_of, switch
from bot.support.languages import phrase, tr
from bot.support.markup import code, plain
from channels.base import Incoming, Tap
from state import payloads
from state.store import Store

_NOTHING_TO_STOP = phrase("There is nothing to stop.")
_UNKNOWN_COMMAND = phrase("There is no command {command}. /help lists them.")


@dataclass(frozen=True)
class Dispatcher:
    store: Store
    messenger: Messenger
    personas: Personas
    questions: Questions
    announcer: Announcer
    opener: Opener
    registry: Registry
    meaning: Meaning

    async def prepare(self, event: Event) -> None:
        """The slow part of a command or a tap, before the transaction."""
        if isinstance(event, Incoming):
            await self.registry.emit_and_wait(MessageArrived(event))
            command = self.registry.command(command_of(event)[0])
            if command and command.prepare:
                self.questions.take(event.chat)
                await command.prepare(event)
            elif self._may_answer(event) and (awaited := self.questions.peek(event.chat)):
                question = self.registry.questions.get(awaited.kind)
                if question and question.prepare:
                    await question.prepare(event, awaited.subject)
            if self.meaning.is_starting:
                await asyncio.to_thread(self.meaning.ask, 5, "missing")
        elif isinstance(event, Tap) and (found := self._press(event)):
            handler, press = found
            if handler.first:
                await asyncio.to_thread(handler.first, press.value)
            if handler.prepare:
                await handler.prepare(press)

    def route(self, event: Event, batch: list[Received], is_stopped: bool) -> int | None:
        """The turn to run, or None if all is done. Raises FileError."""
        match event:
            case Incoming():
                return self._take_messages(batch)
            case Tap():
                return None if is_stopped else self._take_tap(event)
            case Wake():
                turns = self.registry.emit(Woken(event))
                return next(filter(None, turns), None)
            case Resume():
                return event.turn
            case Stop(chat, had_work):
                if not had_work:  # An answer that is under way is what the person means.
                    had_work = any(self.registry.emit(StopAsked(chat)))
                self.messenger.say(chat, phrases.STOPPED() if had_work else _NOTHING_TO_STOP())
                return None

    def reader_of(self, message: Incoming) -> str:
        """The persona that a message is for."""
        word = command_of(message)[0]
        named = self.personas.home.find_persona(word) if word else None
        picked = self.personas.home.find_persona(message.to) if message.to else None
        return named or picked or self._usual_reader(message)

    def _usual_reader(self, message: Incoming) -> str:
        addressee = None if command_of(message)[0] else self._addressee(message)
        return addressee or self.personas.chosen(message.chat)

    def _picked(self, message: Incoming) -> str | None:
        """The persona of the picker, where that overrules a reply, a notice or a question."""
        picked = self.personas.home.find_persona(message.to) if message.to else None
        is_deliberate = picked and (message.reply_to or picked != self._usual_reader(message))
        return picked if is_deliberate else None

    def _may_answer(self, message: Incoming) -> bool:
        """Whether it can be the answer to a question of Rada's own."""
        return not (command_of(message)[0] or self._picked(message))

    def _take_messages(self, batch: list[Received]) -> int | None:
        first, chat = batch[0], batch[0].message.chat
        for received in batch:
            self._hand_over_files(received)
            if received.spoken:
                self.messenger.say(chat, tr("🎤 {text}", text=plain(received.spoken)), quiet=True)
            if received.problems:
                self.messenger.say(chat, "\n\n".join(dict.fromkeys(received.problems)))
        if not (batch := [received for received in batch if not received.is_empty]):
            return None
        word, rest = command_of(first.message)
        awaited = None if self._is_prepared(word) else self.questions.take(chat)
        if picked := self._picked(first.message):
            self.personas.choose(chat, picked)
        if word:
            rest = well_formed(f"{rest}\n{first.spoken}").strip()
            return self._take_command(word, Call([replace(first, text=rest), *batch[1:]]))
        if picked:
            return self.opener.for_messages(batch)
        awaited = awaited or self._answered(first.message)
        question = self.registry.questions.get(awaited.kind) if awaited else None
        if awaited and question and question.is_answer(batch, awaited.subject):
            return question.on_answer(batch, awaited.subject)
        if (name := self._addressee(first.message)) and not self.personas.topics.persona_of(chat):
            self.personas.choose(chat, name)
        return self.opener.for_messages(batch)

    def _is_prepared(self, word: str) -> bool:
        """Such a command may have asked its question already."""
        return bool((command := self.registry.command(word)) and command.prepare)

    def _hand_over_files(self, received: Received) -> None:
        message, word = received.message, command_of(received.message)[0]
        if self.registry.command(word):
            return
        for file in list(received.files):
            if file.take:
                note = file.take(received, file, self.reader_of(message))
                received.message = replace(message, details=(*received.message.details, note))
                received.files.remove(file)

    def _take_command(self, word: str, call: Call) -> int | None:
        if command := self.registry.command("help" if word == "start" else word):
            return command.run(call)
        if (name := self.personas.home.find_persona(word)) is None:
            self.messenger.say(call.chat, _UNKNOWN_COMMAND(command=code(f"/{word}")))
            return None
        message = None if call.batch[0].is_empty else call.batch[0].message
        is_here = switch(self.personas, self.messenger, call.chat, name, message)
        return self.opener.for_messages(call.batch) if is_here and message else None

    def _take_tap(self, tap: Tap) -> int | None:
        if found := self._press(tap):
            return found[0].on_press(found[1])
        if not tap.data[:1].isdigit():  # A menu's last step may have erased its row.
            self.messenger.say(tap.chat, phrases.CARD_CLOSED())
        return None

    def _press(self, tap: Tap) -> tuple[ButtonHandler, Press[Any]] | None:
        verb, _, key = tap.data.partition(":")
        handlers, row = self.registry.buttons, self.store.buttons.get(key)
        if verb in handlers and handlers[verb].kind.payload is str:
            return handlers[verb], Press(tap, verb, key, key)
        if row and row.chat == tap.chat and (handler := handlers.get(row.kind)):
            value = payloads.load(row.payload, handler.kind.payload)
            return handler, Press(tap, verb, key, value, message_of(row.payload))
        return None

    def _answered(self, message: Incoming) -> Awaited | None:
        outbox, chat = self.store.outbox, message.chat
        tag = (
            outbox.tag_of(chat, message.reply_to) if message.reply_to else outbox.last_sent(chat)[1]
        )
        row = self.store.buttons.get(tag) if tag else None
        return Awaited(row.kind, row.id, 0) if row else None

    def _addressee(self, message: Incoming) -> str | None:
        if message.reply_to:
            speaker = self.store.outbox.speaker_of(message.chat, message.reply_to)
        else:
            speaker = self.announcer.answered_persona(message.chat, message.sent_at)
        return speaker if speaker and self.personas.home.has_persona(speaker) else None
