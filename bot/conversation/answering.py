"""A model may give its answer beside calls that only note things, which saves a second round."""

from collections.abc import Container, Mapping, Sequence

from bot.conversation.history import History
from bot.core.registry import Registry
from bot.core.tools import ANSWER, PASS, Action, Tool, ToolContext, ToolError
from bot.gate.rules import Effects
from bot.models.base import AssistantMessage, ToolCall
from bot.support.languages import tr
from workspaces.boundaries import Level

SENT = "Sent."
AFTER_THE_TAP = "(The person has approved that, and it is done.)"


def answer(registry: Registry, context: ToolContext, text: str = "") -> Action:
    """Give your whole answer beside calls that only note things, such as
    remember, track or update_list. It is sent if they all work. Beside a call that may need the
    person's tap, use it for the rest of your answer. With no other call, just write.
    """
    if context.conversation.background:
        raise ToolError("Not sent: nobody is waiting for an answer. Only `notify` reaches them.")
    if not may_stand(context.beside, registry.tools()):
        raise ToolError("Not sent. Deal with the results beside it first, and then answer.")
    return Action(Effects(Level.READ), tr("answer"), lambda: SENT, is_internal=True)


def may_stand(beside: Sequence[tuple[str, bool]], tools: Mapping[str, Tool]) -> bool:
    return all(has_worked and is_quiet(name, tools) for name, has_worked in beside)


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


def was_whole(history: History, tools: Mapping[str, Tool]) -> bool:
    """Says whether the answer went out beside a card, whose calls have now only noted things."""
    _, outcomes = history.last_reply()
    calls = [(call.name, not result.is_error) for call, result in outcomes]
    return (ANSWER, True) in calls[:-1] and may_stand(calls, tools)


def shown(message: AssistantMessage, sent: Container[str]) -> str:
    """An answer that was given beside other calls stands in a call of its own."""
    calls = (call for call in message.calls if call.name == ANSWER and call.id in sent)
    return next((text_of(call, message) for call in calls), message.text)


def text_of(call: ToolCall, message: AssistantMessage) -> str:
    """With no text of its own, the call says that what stands beside it is the answer."""
    return str((call.valid_arguments() or {}).get("text") or message.text).strip()
