"""One call to a model: within the context, under the spend ceiling, and written down."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable

from bot import notices, spend
from bot.lanes import patiently
from bot.memory.compaction import COMPACT_AT, compacted
from bot.models import replies, tokens
from bot.models.base import (
    ContextTooLong,
    Message,
    ModelError,
    OnText,
    Reply,
    Request,
    Usage,
    UserMessage,
    ignore_text,
)
from bot.services import Services
from bot.turns import character, repairs
from bot.turns.history import History
from bot.turns.prompt import Prompt, Window, correction_key
from state.conversations import Conversation
from state.usage import Cause

log = logging.getLogger(__name__)


async def ask(
    services: Services,
    prompt: Prompt,
    history: History,
    cause: Cause,
    on_text: OnText = ignore_text,
    last: UserMessage | None = None,
    max_tokens: int = 0,
) -> Reply:
    """`last` ends this request without joining the history. Raises ModelError."""
    window, conversation = prompt.window, history.conversation
    system = prompt.system(conversation)
    free = window.room - prompt.fixed_tokens(conversation)

    async def send(
        messages: tuple[Message, ...], on_text: OnText = ignore_text, max_tokens: int = 0
    ) -> Reply:
        request = Request(system, messages, prompt.tools, max_tokens, history.repeats() > 1)
        return await call(services, window, conversation, cause, request, on_text)

    async def answer(history: History) -> Reply:
        return await send(history.messages() + ((last,) if last else ()), on_text, max_tokens)

    async def compact(room: int) -> bool:
        if shorter := await compacted(history, window, room, send):
            history.adopt(shorter)
        return shorter is not None

    is_periodic = services.home.settings.character == "compaction"
    if not last and history.tokens() * window.factor > free * COMPACT_AT:
        spend.check(services, cause)
        await compact(free)
    elif not last and is_periodic and history.turns_in_view() > character.EVERY:
        await compact(int(history.tokens() * window.factor))
    while True:
        try:
            return await answer(history)
        except ModelError as error:
            # The server may have less room than the settings say.
            free = min(free, int(history.tokens() * window.factor))
            if isinstance(error, ContextTooLong) and await compact(free):
                continue
            trials = repairs.trials(history, window, send)
            if repairs.may_help(error) and (
                reply := await _repair(services, history, trials, answer)
            ):
                return reply
            raise


async def _repair(
    services: Services,
    history: History,
    trials: AsyncIterator[History],
    answer: Callable[[History], Awaitable[Reply]],
) -> Reply | None:
    """Keeps the first history that the server takes. If it takes none, nothing is changed."""
    tried = [history.messages()]
    async for trial in trials:
        if trial.messages() in tried:
            continue
        tried.append(trial.messages())
        try:
            reply = await answer(trial)
        except ModelError as error:
            if repairs.may_help(error):
                continue
            raise
        log.info("The server took %s at try %d.", history.conversation.id, len(tried))
        with services.store.db.transaction():
            if repairs.has_new_pictures(tried[0]) and not repairs.has_new_pictures(tried[-1]):
                services.say(history.conversation.chat, notices.CANNOT_SEE())
            history.adopt(trial)
        return reply
    return None


async def call(
    services: Services,
    window: Window,
    conversation: Conversation,
    cause: Cause,
    request: Request,
    on_text: OnText = ignore_text,
) -> Reply:
    """The reply comes normalised. Raises ModelError."""
    estimated = tokens.estimate_request(request)
    spend.check(services, cause, int(estimated * window.factor))
    # The estimate is cautious, so a request that is only a little over gets its chance.
    if estimated * window.factor > window.size * 1.2:
        raise ContextTooLong
    reply = await services.models.get(window.model).reply(request, on_text)
    usage = reply.usage or Usage(estimated, 0, tokens.estimate_message(reply.message))
    counts = (usage.input, usage.cached, usage.output)
    cost = spend.cost(window.model, reply.model, usage)
    has_pictures = any(map(repairs.has_pictures, request.messages))
    # A picture's price differs widely between servers, and says nothing about text.
    factor = reply.usage and not has_pictures and tokens.correction(estimated, usage.input)

    def record() -> None:
        store, persona = services.store, conversation.persona
        with store.db.transaction():
            store.usage.add(
                services.now(), persona, cause, reply.model, counts, cost, conversation.id
            )
            if factor:
                store.db.set_note(correction_key(window.model), str(factor))

    await patiently(record)
    return replies.normalise(reply, request.tools)
