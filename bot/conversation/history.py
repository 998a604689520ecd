"""Keeps a conversation's messages valid: each call has its result right after it."""

import math
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import takewhile

from bot.conversation import envelope
from bot.conversation.envelope import PROMPTS
from bot.conversation.last_question import ENTRY
from bot.models.base import (
    AssistantMessage,
    Message,
    ToolCall,
    ToolResult,
    UserMessage,
    dump_message,
    load_message,
)
from bot.models.text_tools import as_plain_message
from bot.models.tokens import estimate_message
from bot.support.clock import Clock
from state.conversations import Conversation
from state.store import Store


class History:
    def __init__(self, store: Store, clock: Clock, conversation: str) -> None:
        self._store = store
        self._clock = clock
        self._conversations = store.conversations
        self.conversation: Conversation = self._conversations.get(conversation)
        self._first_step = self.conversation.first_step
        self.summary = self.conversation.summary
        steps = self._conversations.steps(conversation)
        self._steps = [(step.id, load_message(step.payload)) for step in steps]
        self._said = {step.id: step.said for step in steps if step.said}

    def add(self, message: Message, said: str = "") -> int:
        """Returns its step. A user's message first closes the calls that are still open."""
        if isinstance(message, UserMessage):
            self.close_open_calls()
        payload = dump_message(message)
        now = self._clock.now()
        step = self._conversations.add_step(self.conversation.id, payload, now, said)
        self._steps.append((step, message))
        if said:
            self._said[step] = said
        return step

    @property
    def last_step(self) -> int:
        return self._steps[-1][0] if self._steps else 0

    def last_reply(self) -> tuple[AssistantMessage | None, list[tuple[ToolCall, ToolResult]]]:
        """Returns the model's reply that the history ends with, and its calls that have results."""
        results: list[ToolResult] = []
        for _, message in reversed(self._steps):
            if isinstance(message, UserMessage):
                break
            if isinstance(message, AssistantMessage):
                calls = {call.id: call for call in message.calls}
                return message, [(calls[one.call], one) for one in results if one.call in calls]
            results.insert(0, message)
        return None, []

    def exchange_before(self, step: int) -> tuple[str, str]:
        """Returns the person's last words before that step, and the last answer."""
        earlier = (message for number, message in reversed(self._steps) if number < step)
        answers = (
            one.text for one in earlier if isinstance(one, AssistantMessage) and not one.calls
        )
        return "".join(self.said(before=step)[-1:]), next(answers, "")

    def said(self, before: float = math.inf) -> list[str]:
        """Returns the person's own messages, compacted ones too."""
        return [words for step, words in self._said.items() if step < before]

    def with_words(self) -> list[tuple[Message, str]]:
        """Returns every message, compacted ones too, each with the person's own words in it."""
        return [(message, self._said.get(step, "")) for step, message in self._steps]

    def question(self) -> str:
        """Returns the person's newest message, or several that were answered together."""
        words: list[str] = []
        for step, message in reversed(self._steps):
            if words and not isinstance(message, UserMessage):
                break
            if step in self._said:
                words.insert(0, self._said[step])
        return "\n".join(words)

    def has_called_since_question(self) -> bool:
        asked = max(self._said, default=0)
        return any(
            isinstance(message, AssistantMessage) and message.calls
            for step, message in self._steps
            if step > asked
        )

    def turns_in_view(self) -> int:
        return sum(step >= self._first_step for step in self._said)

    def log(self, speaker: str, text: str) -> None:
        self._conversations.log(self.conversation.id, self._clock.now(), speaker, text)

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

    def unanswered(self) -> range:
        """Returns the steps of the turns that failed just before the newest message."""
        answers = (s for s, m in self._steps if isinstance(m, AssistantMessage) and not m.calls)
        return range(max(answers, default=0) + 1, max(self._said, default=0))

    def has_failed_before(self) -> bool:
        unanswered = self.unanswered()
        return any(step in unanswered for step in self._said)

    def rewritten(
        self, rewrite: Callable[[Message], Message], only: range | None = None
    ) -> "History":
        """Returns a copy to try on a server. Nothing is stored until it is adopted."""
        trial = copy(self)
        trial._steps = [(s, rewrite(m) if only is None or s in only else m) for s, m in self._steps]
        return trial

    def shortened(self, first_step: int, summary: str) -> "History":
        """Returns a copy, like `rewritten`, in which the summary stands for the earlier steps."""
        pending = self._store.approvals.pending(self.conversation.chat)
        calls = [call for approval in pending for call in load_calls(approval.call)]
        waiting = [
            f"Still waiting for a tap: {call.name} {call.arguments[:200]}"
            for call in calls
            if ids_of(call)[0] in self._call_ids()
        ]
        trial = self.rewritten(lambda message: message)
        trial._first_step = first_step
        trial.summary = "\n".join([summary, *waiting])
        return trial

    def adopt(self, trial: "History") -> None:
        with self._store.db.transaction():
            for (step, old), (_, new) in zip(self._steps, trial._steps, strict=True):
                if new != old:
                    self._conversations.rewrite_step(step, dump_message(new))
            self._conversations.compact(self.conversation.id, trial._first_step, trial.summary)
        self._steps = trial._steps
        self._first_step = trial._first_step
        self.summary = trial.summary

    def held_texts(self) -> list[str]:
        """Returns what led up to this turn's written calls, as far as those have worked."""
        texts: list[str] = []
        failed = set()
        for _, message in reversed(self._steps):
            if isinstance(message, UserMessage):
                break
            if isinstance(message, ToolResult):
                if message.is_error:
                    failed.add(message.call)
            elif message.is_held and failed.isdisjoint(call.id for call in message.calls):
                texts.insert(0, message.text)
        return texts

    def repeats(self) -> int:
        """Returns how often the newest calls have been made in a row, with the same arguments."""
        made = []
        for _, message in reversed(self._steps):
            if isinstance(message, UserMessage):
                break
            if isinstance(message, AssistantMessage):
                made.append([(call.name, call.arguments) for call in message.calls])
        return len(list(takewhile(lambda calls: calls == made[0], made)))

    def outcomes(self) -> list[tuple[ToolCall, ToolResult]]:
        """Returns each call that has its result, compacted ones too."""
        messages = [message for _, message in self._steps]
        calls = {c.id: c for m in messages if isinstance(m, AssistantMessage) for c in m.calls}
        return [
            (calls[m.call], m) for m in messages if isinstance(m, ToolResult) and m.call in calls
        ]

    def outcomes_since_question(self) -> list[tuple[ToolCall, ToolResult]]:
        asked = max(self._said, default=0)
        later = (message for step, message in self._steps if step > asked)
        calls = {c.id for m in later if isinstance(m, AssistantMessage) for c in m.calls}
        return [pair for pair in self.outcomes() if pair[0].id in calls] if calls else []

    def results(self, *tools: str) -> list[str]:
        return [
            one.text for call, one in self.outcomes() if call.name in tools and not one.is_error
        ]

    def is_in_view(self, text: str) -> bool:
        """Says whether a message or a result that has not been compacted holds the text."""
        shown = envelope.as_text(text)
        kept = (one for step, one in self._steps if step >= self._first_step)
        return any(shown in one.text for one in kept if not isinstance(one, AssistantMessage))

    def has_calls(self) -> bool:
        return bool(self._call_ids())

    def with_usable_ids(self, message: AssistantMessage) -> AssistantMessage:
        return with_usable_ids(message, self._call_ids())

    def messages(self, before: float = math.inf) -> tuple[Message, ...]:
        """Returns the messages as they go to the model."""
        kept = [message for step, message in self._steps if self._first_step <= step < before]
        if self._first_step:
            note = (
                f"Your notes on the earlier messages; `recall` [[{self.conversation.id}]] has all:"
            )
            opening = [UserMessage(envelope.context(note, self.summary))]
            if kept and not isinstance(kept[0], UserMessage):
                # The cut fell inside a turn, whose request must stay in view.
                asked = (
                    m for s, m in self._steps if s < self._first_step and isinstance(m, UserMessage)
                )
                opening += list(asked)[-1:]
            kept[:0] = opening
        return tuple(
            _as_sent(_in_order([*kept, *(self._stand_ins() if before == math.inf else ())]))
        )

    def tokens(self) -> int:
        return sum(map(estimate_message, self.messages()))

    def cut_for(self, tokens: int) -> int | None:
        """Returns the step from which about so many tokens are left, or None if nothing can go.

        The cut never parts a call from its result. It falls inside a turn only if that is too long.
        """
        kept = [(step, message) for step, message in self._steps if step >= self._first_step]
        between_turns = None
        inside_turn = None
        size = 0
        for step, message in reversed(kept[1:]):
            size += estimate_message(message)
            fits = size <= tokens
            if isinstance(message, UserMessage) and (fits or not (between_turns or inside_turn)):
                between_turns = step
            elif isinstance(message, AssistantMessage) and (fits or not inside_turn):
                inside_turn = step
        return between_turns or inside_turn

    def cut_after(self, tokens: int) -> int | None:
        """Returns the last message before which about so many tokens fit, if there is one."""
        size = 0
        cut = None
        for step, message in (pair for pair in self._steps if pair[0] >= self._first_step):
            if size > tokens:
                break
            if size and isinstance(message, UserMessage):
                cut = step
            size += estimate_message(message)
        return cut

    def _call_ids(self) -> set[str]:
        messages = (message for _, message in self._steps if isinstance(message, AssistantMessage))
        return {call.id for message in messages for call in message.calls}

    def _stand_ins(self) -> list[ToolResult]:
        calls = self.open_calls()
        if not calls:
            return []
        pending = self._store.approvals.pending(self.conversation.chat)
        waiting = {one for a in pending for call in load_calls(a.call) for one in ids_of(call)}
        return [
            ToolResult(call.id, PROMPTS["waiting"] if call.id in waiting else PROMPTS["not run"])
            for call in calls
        ]


def _in_order(messages: list[Message]) -> list[Message]:
    """Calls may be made out of their order. Some servers pair them with results by place alone."""
    for at, message in enumerate(messages):
        if isinstance(message, AssistantMessage) and len(message.calls) > 1:
            places = {call.id: number for number, call in enumerate(message.calls)}
            following = messages[at + 1 : at + 1 + len(places)]
            results = [one for one in following if isinstance(one, ToolResult)]
            if len(results) == len(following):
                results.sort(key=lambda one: places.get(one.call, 0))
                messages[at + 1 : at + 1 + len(results)] = results
    return messages


def _as_sent(messages: Sequence[Message]) -> Iterator[Message]:
    as_text = False
    pictures: tuple[str, ...] = ()
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        if isinstance(message, AssistantMessage):
            as_text = message.as_text
        yield as_plain_message(message) if as_text else message
        if isinstance(message, ToolResult):
            pictures += message.pictures
        if pictures and not isinstance(following, ToolResult):
            yield UserMessage(envelope.context(PROMPTS["pictures"]), pictures)
            pictures = ()


def with_usable_ids(message: AssistantMessage, taken: set[str]) -> AssistantMessage:
    """Servers give no ID, or the same one every time. The message's IDs are added to `taken`."""
    calls = []
    for call in message.calls:
        if call.id in taken or not re.fullmatch("[!-~]{1,200}", call.id):
            call = replace(call, id=secrets.token_hex(5)[:9])
        taken.add(call.id)
        calls.append(call)
    return replace(message, calls=tuple(calls))


def dump_calls(calls: Sequence[ToolCall]) -> str:
    return dump_message(AssistantMessage("", tuple(calls)))


def load_calls(payload: str) -> tuple[ToolCall, ...]:
    message = load_message(payload)
    assert isinstance(message, AssistantMessage)
    return message.calls


def ids_of(call: ToolCall) -> list[str]:
    """A plan that code has made of several calls has their IDs, with spaces between."""
    return call.id.split(" ")


def tell(store: Store, clock: Clock, chat: str, conversation: str, note: str) -> bool:
    """Adds a note about a tap. Returns False if the conversation has ended, or waits for a card."""
    store.notes.set(ENTRY, None, conversation)  # The tap may have outdated it.
    current = store.conversations.current(chat)
    if current is None or current.id != conversation:
        return False
    history = History(store, clock, conversation)
    if history.open_calls():
        return False
    history.add(UserMessage(envelope.context(note)))
    history.log("rada", note)
    store.db.after_commit(store.conversations.write_logs)
    return True
