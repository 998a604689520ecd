"""What to try when a server refuses a history. Its words are not needed, and often misleading."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from itertools import takewhile

from bot.models.base import (
    AssistantMessage,
    BadRequest,
    Message,
    ModelError,
    ToolResult,
    UserMessage,
)
from bot.turn import compaction, envelope
from bot.turn.envelope import PROMPTS
from bot.turn.history import History
from bot.turn.prompt import Window


def may_help(error: ModelError) -> bool:
    if isinstance(error, BadRequest):
        return not error.fix or error.status == 403
    # Local servers answer 500 to a history that their chat template cannot render.
    return error.status == 500 and error.in_a_row >= 3


async def trials(history: History, window: Window, send: compaction.Send) -> AsyncIterator[History]:
    """From the one that loses least to the one that keeps only the newest message."""
    if has_new_pictures(history.messages()):
        yield history.rewritten(_without_pictures)
    yield history.rewritten(_without_reasoning)
    plain = history.rewritten(_with_calls_as_text)
    yield plain
    yield plain.rewritten(_without_pictures)
    size = int(plain.tokens() * window.factor)
    if shorter := await compaction.compacted(plain, window, size, send):
        yield shorter
    if cut := plain.cut_for(0):
        yield plain.shortened(cut, compaction.without_a_model(plain, cut, 600))
        plain = plain.shortened(cut, PROMPTS["no notes"])
        yield plain
    yield plain.rewritten(_without_pictures).rewritten(_without_result)


def has_new_pictures(messages: Sequence[Message]) -> bool:
    """In a message that the model has not answered yet."""
    unanswered = takewhile(lambda m: not isinstance(m, AssistantMessage), reversed(messages))
    return any(map(has_pictures, unanswered))


def has_pictures(message: Message) -> bool:
    return isinstance(message, UserMessage) and bool(message.pictures)


def _without_pictures(message: Message) -> Message:
    if not has_pictures(message):
        return message
    return UserMessage(f"{envelope.context(PROMPTS['blind'])}\n{message.text}")


def _without_reasoning(message: Message) -> Message:
    return replace(message, reasoning="") if isinstance(message, AssistantMessage) else message


def _with_calls_as_text(message: Message) -> Message:
    if not isinstance(message, AssistantMessage):
        return message
    return replace(message, reasoning="", as_text=bool(message.calls))


def _without_result(message: Message) -> Message:
    return (
        replace(message, text=PROMPTS["no result"]) if isinstance(message, ToolResult) else message
    )
