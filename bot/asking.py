"""One call to a model: within the context, under the spend ceiling, and written down."""

from bot import character, spend
from bot.history import History
from bot.memory.compaction import COMPACT_AT, compact
from bot.models import tokens
from bot.models.base import (
    ContextTooLong,
    Message,
    OnText,
    Reply,
    Request,
    Usage,
    UserMessage,
    ignore_text,
)
from bot.prompt import Prompt, correction_key
from bot.services import Services
from state.usage import Cause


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
    window, system = prompt.window, prompt.system(history.conversation)
    fixed = tokens.estimate_request(Request(system, (), prompt.tools))
    free = window.room - int(fixed * window.factor)

    async def call(
        messages: tuple[Message, ...], on_text: OnText = ignore_text, max_tokens: int = 0
    ) -> Reply:
        estimated = fixed + sum(map(tokens.estimate_message, messages))
        spend.check(services, cause, int(estimated * window.factor))
        # The estimate is cautious, so a request that is only a little over gets its chance.
        if estimated * window.factor > window.size * 1.2:
            raise ContextTooLong
        request = Request(
            system, messages, prompt.tools, max_tokens, words_only=history.repeats() > 1
        )
        reply = await services.models.get(window.model).reply(request, on_text)
        usage = reply.usage or Usage(estimated, 0, tokens.estimate_message(reply.message))
        with services.store.db.transaction():
            counts, persona = (
                (usage.input, usage.cached, usage.output),
                history.conversation.persona,
            )
            cost = spend.cost(window.model, reply.model, usage)
            services.store.usage.add(services.now(), persona, cause, reply.model, counts, cost)
            if reply.usage and (factor := tokens.correction(estimated, usage.input)):
                services.store.db.set_note(correction_key(window.model), str(factor))
        return reply

    spend.check(services, cause)
    is_periodic = services.home.settings.character == "compaction"
    if not last and history.tokens() * window.factor > free * COMPACT_AT:
        await compact(history, window, free, call)
    elif not last and is_periodic and history.turns_in_view() > character.EVERY:
        await compact(history, window, int(history.tokens() * window.factor), call)
    while True:
        try:
            return await call(history.messages() + ((last,) if last else ()), on_text, max_tokens)
        except ContextTooLong:
            # The server has less room than the settings say.
            free = min(free, int(history.tokens() * window.factor))
            if not await compact(history, window, free, call):
                raise
