"""Hands an event to a command, a button's handler, a question or a persona.

`route` and `route_messages` run in the transaction that begins or finishes the inbox item, so
each happens once.
"""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from bot.conversation.opener import Arrival
from bot.conversation.passing import Passer
from bot.core import phrases
from bot.core.buttons import ButtonHandler, Press, message_of
from bot.core.events import MessageArrived, StopAsked, Woken
from bot.core.feature import Call, Question
from bot.core.inbox_items import Resume, Stop, Wake
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.questions import Questions
from bot.core.received import Received
from bot.core.registry import Registry
from bot.memory.meaning import Meaning
from bot.models.base import well_formed
from bot.runtime.addressee import Addressee
from bot.runtime.commands import command_of, switch
from bot.support.languages import phrase, tr
from bot.support.markup import code, plain
from channels.base import Incoming, Tap
from state import payloads
from state.store import Store

_NOTHING_TO_STOP = phrase("There is nothing to stop.")
_UNKNOWN_COMMAND = phrase("There is no command {command}. /help lists them.")
_ADVISOR_GONE = phrase(
    "Nobody has read that, because its advisor has been renamed or removed. Choose an advisor, and "
    "send it again."
)


@dataclass(eq=False, repr=False)
class Dispatcher:
    store: Store
    messenger: Messenger
    personas: Personas
    questions: Questions
    passer: Passer
    registry: Registry
    meaning: Meaning

    async def prepare_message(self, message: Incoming, addressee: Addressee) -> None:
        """Does the slow part of a command or an answer, before the transaction."""
        await self.registry.emit_and_wait(MessageArrived(message))
        command = self.registry.command(command_of(message).word)
        question = self._question_for(addressee)
        if command and command.prepare:
            await command.prepare(message)
        elif addressee.question and question and question.prepare:
            await question.prepare(message, addressee.question.subject)
        if self.meaning.is_starting:
            await asyncio.to_thread(self.meaning.ask, 5, "missing")

    async def prepare_tap(self, tap: Tap) -> None:
        """Does the slow part of a tap, before the transaction."""
        if found := self._press(tap):
            handler, press = found
            if handler.first:
                await asyncio.to_thread(handler.first, press.value)
            if handler.prepare:
                await handler.prepare(press)

    def route(self, event: Tap | Wake | Resume | Stop, is_stopped: bool) -> int | None:
        """Gives the turn to run, or None if all is done. Raises FileError."""
        match event:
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

    def route_messages(self, batch: list[Received], addressee: Addressee) -> int | None:
        """Gives the turn to run, or None if all is done. Raises FileError."""
        first = batch[0]
        chat = first.message.chat
        is_gone = not self.personas.home.has_persona(addressee.persona)
        # Otherwise this may be the very answer that has renamed it, which no persona reads.
        if is_gone and (addressee.rule == "picker" or first.files):
            self.messenger.say(chat, _ADVISOR_GONE())
            return None
        for received in batch:
            self._hand_over_files(received, addressee.persona)
            self._acknowledge(received)
        batch = [received for received in batch if not received.is_empty]
        if not batch:
            return None
        awaited = addressee.question
        if awaited:
            self.questions.end(chat, awaited)
        word, rest = command_of(first.message)
        if word:
            rest = well_formed(f"{rest}\n{first.spoken}").strip()
            turn = self._take_command(
                word, Call([replace(first, text=rest), *batch[1:]]), addressee
            )
            interrupted = self.registry.questions.get(awaited.kind) if awaited else None
            if awaited and interrupted and interrupted.on_interrupted:
                is_free = not (turn or self.questions.peek(chat))
                interrupted.on_interrupted(chat, awaited.subject, is_free)
            return turn
        question = self._question_for(addressee)
        if awaited and question and question.is_answer(batch, awaited.subject):
            return question.on_answer(batch, awaited.subject)
        if is_gone:
            self.messenger.say(chat, _ADVISOR_GONE())
            return None
        self._turn_to(chat, addressee.persona)
        return self.passer.opener.for_messages(batch, Arrival(addressee.is_chosen))

    def _question_for(self, addressee: Addressee) -> Question | None:
        if addressee.question is None or not addressee.may_answer:
            return None
        return self.registry.questions.get(addressee.question.kind)

    def _turn_to(self, chat: str, persona: str) -> None:
        if self.personas.chosen(chat) != persona:
            self.personas.choose(chat, persona)

    def _acknowledge(self, received: Received) -> None:
        """Shows what was heard, and what could not be read."""
        chat = received.message.chat
        if received.spoken:
            self.messenger.say(chat, tr("🎤 {text}", text=plain(received.spoken)), quiet=True)
        if received.problems:
            self.messenger.say(chat, "\n\n".join(dict.fromkeys(received.problems)))

    def _hand_over_files(self, received: Received, persona: str) -> None:
        if self.registry.command(command_of(received.message).word):
            return
        for file in list(received.files):
            if file.take:
                note = file.take(received, file, persona)
                details = (*received.message.details, note)
                received.message = replace(received.message, details=details)
                received.files.remove(file)

    def _take_command(self, word: str, call: Call, addressee: Addressee) -> int | None:
        if addressee.rule == "name":
            message = None if call.batch[0].is_empty else call.batch[0].message
            is_plain_chat = not self.personas.topics.persona_of(call.chat)
            if message is None and is_plain_chat:
                turn = self.passer.ask_instead(call.chat, addressee.persona)
                if turn:
                    return turn
            is_here = switch(self.personas, self.messenger, call.chat, addressee.persona, message)
            return self.passer.opener.for_messages(call.batch) if is_here and message else None
        if addressee.rule == "picker":
            self._turn_to(call.chat, addressee.persona)
        if command := self.registry.command("help" if word == "start" else word):
            return command.run(call)
        self.messenger.say(call.chat, _UNKNOWN_COMMAND(command=code(f"/{word}")))
        return None

    def _take_tap(self, tap: Tap) -> int | None:
        if found := self._press(tap):
            handler, press = found
            return handler.on_press(press)
        if not tap.data[:1].isdigit():  # A menu's last step may have erased its row.
            self.messenger.say(tap.chat, phrases.CARD_CLOSED())
        return None

    def _press(self, tap: Tap) -> tuple[ButtonHandler, Press[Any]] | None:
        verb, _, key = tap.data.partition(":")
        handlers = self.registry.buttons
        if verb in handlers and handlers[verb].kind.payload is str:
            return handlers[verb], Press(tap, verb, key, key)
        row = self.store.buttons.get(key)
        if row is None or row.kind not in handlers:
            return None
        handler = handlers[row.kind]
        if row.chat != tap.chat and not handler.kind.works_anywhere:
            return None
        value = payloads.load(row.payload, handler.kind.payload)
        return handler, Press(tap, verb, key, value, message_of(row.payload))
