"""A weak model will say "I'll remind you" and call nothing, so such a reply gets a footnote."""

from collections.abc import Sequence
from dataclasses import replace

from bot.models import cued
from bot.models.base import Message, Model, OnText, Reply, Request, ToolResult, UserMessage
from bot.support.languages import phrase

_NOTHING_DONE = phrase("_(The model used no tool, so nothing has been set, saved or changed.)_")


class Footnoted:
    def __init__(self, model: Model) -> None:
        self._model = model

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        reply = await self._model.reply(request, on_text)
        if _awaits_a_change(request.messages):
            return replace(reply, footnote=_NOTHING_DONE())
        return reply

    async def close(self) -> None:
        await self._model.close()


def _awaits_a_change(messages: Sequence[Message]) -> bool:
    """Says whether the person's last words ask for a change, and no tool has run since."""
    for message in reversed(messages):
        if isinstance(message, ToolResult):
            return False
        # Rada's own request to try again has no words of the person's.
        if isinstance(message, UserMessage) and cued.words_of(message):
            return cued.asks_for_a_change(cued.words_of(message)[:2000])
    return False
