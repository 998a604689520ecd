"""A model may give its answer beside calls that only note things, which saves a second round.

With the answer it may give the journal's entry, which saves the closing's call.
"""

import json
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from bot.conversation import limits
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.last_question import ENTRY, GivenEntry
from bot.core.registry import Registry
from bot.core.tools import ANSWER, NOTIFY, PASS, Action, Tool, ToolContext, ToolError
from bot.gate.rules import Effects
from bot.models.base import AssistantMessage, ToolCall, ToolResult
from bot.support.languages import tr
from state.notes import Notes
from workspaces.boundaries import Level

SENT = "Sent."
AFTER_THE_TAP = "(The person has approved that, and it is done.)"
_NOTHING_DUE = "nothing due"
_NOT_RUN = (None, PROMPTS["waiting"], PROMPTS["not run"])


def answer(registry: Registry, context: ToolContext, text: str = "", entry: str = "") -> Action:
    """End your turn: what you wrote beside this call, or else `text`, is your answer. It may stand
    beside calls that only note or show things, and is sent if they work, or beside one that needs
    a tap. entry: always, if all is stored: 1-3 sentences for the shared journal on the whole
    conversation (facts, decisions, your advice), or NO_UPDATE.
    """
    talk = context.conversation
    is_done = text.strip(' ."').casefold() == _NOTHING_DUE or bool(context.results(NOTIFY))
    if talk.background and (limits.is_task(talk) or not is_done):
        raise ToolError("Not sent: nobody is waiting for an answer. Only `notify` reaches them.")
    if not may_stand([one for one in context.beside if one != (NOTIFY, True)], registry.tools()):
        raise ToolError("Not sent. Deal with the results beside it first, and then answer.")
    return Action(Effects(Level.READ), tr("answer"), lambda: SENT, is_internal=True)


def without_entry(message: AssistantMessage) -> tuple[AssistantMessage, str]:
    """The history never holds an entry, which would retell a message after its erasure."""
    for place, call in enumerate(message.calls):
        arguments = (call.valid_arguments() or {}) if call.name == ANSWER else {}
        if "entry" in arguments:
            entry = arguments.pop("entry")
            bare = replace(call, arguments=json.dumps(arguments, ensure_ascii=False))
            calls = (*message.calls[:place], bare, *message.calls[place + 1 :])
            return replace(message, calls=calls), entry.strip() if isinstance(entry, str) else ""
    return message, ""


def as_plain(message: AssistantMessage) -> AssistantMessage:
    """An answer that stands beside no other call is an ordinary reply."""
    if [call.name for call in message.calls] != [ANSWER]:
        return message
    text = text_of(message.calls[0], message)
    return AssistantMessage(text) if text else message


def keep_entry(notes: Notes, history: History, entry: str) -> None:
    if entry:
        notes.set(ENTRY, GivenEntry(entry, step=history.last_step), history.conversation.id)


def kept_entry(notes: Notes, history: History) -> str:
    """Returns "" if anything has happened since, such as a tap on Undo."""
    entry = notes.get(ENTRY, history.conversation.id)
    return entry.text if entry and entry.step == history.last_step else ""


def keep_until_tap(notes: Notes, history: History, entry: str, turn: int) -> None:
    given = GivenEntry(entry, turn=turn, messages=len(history.said()))
    notes.set(ENTRY, given if entry else None, history.conversation.id)


def entry_beside_card(notes: Notes, history: History) -> str:
    """It came with the last answer, and may speak of the card's steps as done."""
    entry = notes.get(ENTRY, history.conversation.id)
    return entry.text if entry and entry.turn and entry.messages == len(history.said()) else ""


def entry_after_tap(notes: Notes, history: History, turn: int) -> str:
    entry = notes.get(ENTRY, history.conversation.id)
    return entry.text if entry and entry.turn == turn else ""


def may_stand(beside: Sequence[tuple[str, bool]], tools: Mapping[str, Tool]) -> bool:
    return all(worked and is_plain(name, tools) for name, worked in beside)


def is_plain(name: str, tools: Mapping[str, Tool]) -> bool:
    """Says whether the model need not read its result."""
    return is_quiet(name, tools) or (name in tools and tools[name].has_plain_result)


def is_quiet(name: str, tools: Mapping[str, Tool]) -> bool:
    return name in (ANSWER, PASS) or (name in tools and tools[name].is_bookkeeping)


def in_order(calls: Sequence[ToolCall], tools: Mapping[str, Tool]) -> list[ToolCall]:
    """A pass comes first and the answer last. What only notes something waits for no card."""
    return sorted(
        calls, key=lambda c: (c.name != PASS, c.name == ANSWER, not is_quiet(c.name, tools))
    )


def given(history: History) -> str:
    """Returns the answer that the history ends with, if the model gave it by the tool."""
    message, outcomes = history.last_reply()
    for call, result in outcomes[-1:]:
        if message and call.name == ANSWER and not result.is_error:
            return text_of(call, message)
    return ""


def is_put_off(result: ToolResult) -> bool:
    return result.text == PROMPTS["beside the answer"]


def has_dropped_a_note(history: History) -> bool:
    """Says whether the model was told to make a call again beside its answer, and has not."""
    owed = Counter[str]()
    for call, result in history.outcomes_since_question():
        owed[call.name] = max(owed[call.name] + (1 if is_put_off(result) else -1), 0)
    return any(owed.values())


def is_signed_off(history: History) -> bool:
    """Says whether a heartbeat or a job has ended itself beside its notice or its notes."""
    outcomes = history.last_reply()[1][-1:] if history.conversation.background else []
    return any(call.name == ANSWER and not result.is_error for call, result in outcomes)


def was_whole(history: History, tools: Mapping[str, Tool]) -> bool:
    """Says whether the answer went out beside a card, whose calls have left nothing to add."""
    _, outcomes = history.last_reply()
    calls = [(call.name, not result.is_error) for call, result in outcomes]
    return (ANSWER, True) in calls[:-1] and may_stand(calls, tools)


def was_whole_earlier(
    history: History, late: Sequence[tuple[ToolCall, bool]], tools: Mapping[str, Tool]
) -> bool:
    """As `was_whole`, for the calls of a card that the person has tapped after writing again."""
    if any(call.name == PASS and worked for call, worked in late):
        return True
    if not late or not may_stand([(call.name, worked) for call, worked in late], tools):
        return False
    replies = (one for one, _ in history.with_words() if isinstance(one, AssistantMessage))
    beside = next((one.calls for one in replies if late[0][0] in one.calls), ())
    results = {call.id: result.text for call, result in history.outcomes()}
    others = [one for one in beside if one not in dict(late)]
    is_answered = any(one.name == ANSWER and results.get(one.id) == SENT for one in others)
    is_all_run = all(results.get(one.id) not in _NOT_RUN for one in others)
    return is_answered and is_all_run and may_stand([(one.name, True) for one in others], tools)


def shown(message: AssistantMessage, sent: Container[str]) -> str:
    """An answer that was given beside other calls stands in a call of its own."""
    calls = (call for call in message.calls if call.name == ANSWER and call.id in sent)
    return next((text_of(call, message) for call in calls), message.text)


def text_of(call: ToolCall, message: AssistantMessage) -> str:
    """With no text of its own, the call says that what stands beside it is the answer."""
    return str((call.valid_arguments() or {}).get("text") or message.text).strip()
