"""Folds a long conversation's older part into a summary. Its log stays whole."""

import logging
from collections.abc import Awaitable, Callable

from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.prompt import Window
from bot.memory import evidence
from bot.models.base import Message, ModelError, Reply, UserMessage
from bot.models.pool import can_summarise
from bot.models.tokens import estimate_message

log = logging.getLogger(__name__)

COMPACT_AT = 0.85
"""A conversation is compacted when it takes this share of the room in the context."""


Send = Callable[[tuple[Message, ...]], Awaitable[Reply]]


async def compacted(history: History, window: Window, free: int, send: Send) -> History | None:
    """Returns None if there is nothing older to fold. `free` is what the system message leaves."""
    cut = history.cut_for(int(free / window.factor / 3))
    if cut is None:
        return None
    # What is more than the model can read at once, as a backlog may be, is folded in stages.
    if sum(map(estimate_message, history.messages(before=cut))) * window.factor > free * 1.1:
        cut = history.cut_after(int(free / window.factor * 0.8)) or cut
    characters = min(max(free // 2, 300), 3000)
    summary = ""
    if can_summarise(window.model):
        order = UserMessage(PROMPTS["compacting"].format(words=characters // 8))
        try:
            reply = await send((*history.messages(before=cut), order))
            if not (reply.message.calls or reply.has_broken_call) and reply.ending == "complete":
                summary = evidence.without_unverified(reply.message.text, history.said())
        except ModelError as error:
            if error.may_pass and error.status not in (500, 502):
                raise  # The turn waits for the model, and can have a real summary then.
            log.info("Compacting without a summary, because %s", error)
    if not summary or len(summary) > 2 * characters:
        summary = without_a_model(history, cut, characters)
    return history.shortened(cut, summary)


def without_a_model(history: History, cut: int, characters: int) -> str:
    """Returns the last summary's beginning, and the end of what the person has said since."""
    earlier = history.summary[: characters // 2]
    said = " | ".join(words[:200] for words in history.said(before=cut))
    return f"{earlier}\nThe person's latest words before that: …{said[-characters // 2 :]}".strip()
