"""Repairs a history that a server refuses, without reading its often misleading reasons."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TypeGuard

from bot.conversation import compaction, envelope
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.prompt import Window
from bot.models.base import (
    AssistantMessage,
    BadRequest,
    Message,
    ModelError,
    ToolResult,
    ToolSpec,
    UserMessage,
)


def may_help(error: ModelError) -> bool:
    # Local servers and gateways answer so to a history that the model's template cannot render.
    return isinstance(error, BadRequest) or (error.status in (500, 502) and error.in_a_row >= 3)


async def trials(
    history: History, window: Window, send: compaction.Send
) -> AsyncIterator[tuple[History, bool]]:
    """Yields histories, from the one that loses least to one with only the newest message.

    With each comes whether it drops words that no summary stands for.
    """
    if has_new_pictures(history.messages()):
        yield history.rewritten(_without_pictures), False
    yield history.rewritten(_without_reasoning), False
    plain = history.rewritten(_with_calls_as_text)
    yield plain, False
    yield plain.rewritten(_without_pictures), False
    yield history.rewritten(_withheld, only=history.unanswered()), True
    size = int(plain.tokens() * window.factor)
    if shorter := await compaction.compacted(plain, window, size, send):
        yield shorter, False
    yield plain.rewritten(_without_result), False
    if cut := plain.cut_for(0):
        yield plain.shortened(cut, compaction.without_a_model(plain, cut, 600)), True
        plain = plain.shortened(cut, PROMPTS["no notes"])
        yield plain, True
    yield plain.rewritten(_without_pictures).rewritten(_without_result), bool(cut)


def refused_tools(error: ModelError, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """Returns the tools of MCP servers that the refusal names, or points to by their place."""
    if not isinstance(error, BadRequest):
        return []
    places = re.findall(r"(?:tools\W|declarations\[)(\d+)", error.said)
    return [
        tool
        for at, tool in enumerate(tools)
        if "__" in tool.name and (tool.name in error.said or str(at) in places[-1:])
    ]


def has_new_pictures(messages: Sequence[Message]) -> bool:
    """Says whether a message that the model has not answered yet has pictures."""
    unanswered = takewhile(lambda m: not isinstance(m, AssistantMessage), reversed(messages))
    return any(map(has_pictures, unanswered))


def has_pictures(message: Message) -> TypeGuard[UserMessage]:
    return isinstance(message, UserMessage) and bool(message.pictures)


def _without_pictures(message: Message) -> Message:
    if isinstance(message, ToolResult):
        return replace(message, pictures=())
    if not has_pictures(message):
        return message
    text = f"{envelope.context(PROMPTS['blind'])}\n{message.text}"
    return replace(message, text=text, pictures=())


def _without_reasoning(message: Message) -> Message:
    return replace(message, reasoning="") if isinstance(message, AssistantMessage) else message


def _with_calls_as_text(message: Message) -> Message:
    if not isinstance(message, AssistantMessage):
        return message
    return replace(message, reasoning="", as_text=bool(message.calls))


def _without_result(message: Message) -> Message:
    return _withheld(message) if isinstance(message, ToolResult) else message


def _withheld(message: Message) -> Message:
    if isinstance(message, UserMessage):
        return UserMessage(envelope.context(PROMPTS["withheld"]))
    if isinstance(message, ToolResult):
        return replace(message, text=PROMPTS["no result"])
    return _without_reasoning(message)
