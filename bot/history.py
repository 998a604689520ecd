"""A conversation's messages, kept valid: each call has its result right after it."""

import re
import secrets
from dataclasses import replace
from itertools import takewhile

from bot import envelope
from bot.models.base import (
    AssistantMessage,
    Message,
    ToolCall,
    ToolResult,
    UserMessage,
    dump_message,
    load_message,
)
from bot.services import Services
from state.conversations import Conversation

_WAITING = "Not run yet: it waits for the person's tap on its card. Do not call it again."
_NOT_RUN = "Not run: it was stopped, or its approval lapsed."


class History:
    def __init__(self, services: Services, conversation: str) -> None:
        self._services = services
        self._conversations = services.store.conversations
        self.conversation: Conversation = self._conversations.get(conversation)
        self._first_step = self.conversation.first_step
        self._steps = [
            (step.id, load_message(step.payload))
            for step in self._conversations.steps(conversation)
        ]

    def add(self, message: Message, said: str = "") -> None:
        """Part of the caller's transaction. A user's message first closes the calls still open."""
        if isinstance(message, UserMessage):
            self.close_open_calls()
        payload, now = dump_message(message), self._services.now()
        step = self._conversations.add_step(self.conversation.id, payload, now, said)
        self._steps.append((step, message))

    def log(self, speaker: str, text: str) -> None:
        self._conversations.log(self.conversation.id, self._services.now(), speaker, text)

    def open_calls(self) -> list[ToolCall]:
        answered = set()
        for _, message in reversed(self._steps):
            if not isinstance(message, ToolResult):
                calls = message.calls if isinstance(message, AssistantMessage) else ()
                return [call for call in calls if call.id not in answered]
            answered.add(message.call)
        return []

    def close_open_calls(self) -> None:
        for result in self._stand_ins():
            self.add(result)

    def repeats(self) -> int:
        """How often the newest calls have been made in a row, with the same arguments."""
        made = []
        for _, message in reversed(self._steps):
            if isinstance(message, UserMessage):
                break
            if isinstance(message, AssistantMessage):
                made.append([(call.name, call.arguments) for call in message.calls])
        return len(list(takewhile(lambda calls: calls == made[0], made)))

    def has_calls(self) -> bool:
        return bool(self._call_ids())

    def with_usable_ids(self, message: AssistantMessage) -> AssistantMessage:
        """Servers give no ID, or the same one every time, or one that another server refuses."""
        taken, calls = self._call_ids(), []
        for call in message.calls:
            if call.id in taken or not re.fullmatch(r"[\w-]{1,40}", call.id, re.ASCII):
                call = replace(call, id=secrets.token_hex(5)[:9])
            taken.add(call.id)
            calls.append(call)
        return replace(message, calls=tuple(calls))

    def messages(self) -> tuple[Message, ...]:
        """As they go to the model."""
        kept = [message for step, message in self._steps if step >= self._first_step]
        if self._first_step:
            note = f"Earlier messages no longer fit. `recall` [[{self.conversation.id}]] has them."
            kept.insert(0, UserMessage(envelope.context(note)))
        return (*kept, *self._stand_ins())

    def drop_older_half(self) -> bool:
        """Cuts before a user's message, so no result loses its call. False if none can go."""
        starts = [
            step
            for step, message in self._steps
            if step >= self._first_step and isinstance(message, UserMessage)
        ]
        if len(starts) < 2:
            return False
        self._first_step = starts[len(starts) // 2]
        self._conversations.drop_steps_before(self.conversation.id, self._first_step)
        return True

    def _call_ids(self) -> set[str]:
        messages = (message for _, message in self._steps if isinstance(message, AssistantMessage))
        return {call.id for message in messages for call in message.calls}

    def _stand_ins(self) -> list[ToolResult]:
        if not (calls := self.open_calls()):
            return []
        pending = self._services.store.approvals.pending(self.conversation.chat)
        waiting = {load_call(approval.call) for approval in pending}
        return [ToolResult(call.id, _WAITING if call in waiting else _NOT_RUN) for call in calls]


def dump_call(call: ToolCall) -> str:
    return dump_message(AssistantMessage("", (call,)))


def load_call(payload: str) -> ToolCall:
    message = load_message(payload)
    assert isinstance(message, AssistantMessage)
    return message.calls[0]
