"""Makes one call to a model: within the context, under the spend ceiling, and written down."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from bot.conversation import character, repairs
from bot.conversation.compaction import COMPACT_AT, compacted
from bot.conversation.history import History
from bot.conversation.picture_fitter import PictureFitter
from bot.conversation.prompt import CORRECTION, Prompt, Window, correction_key
from bot.conversation.spend import Spend
from bot.core import failures, phrases
from bot.core.messenger import Messenger
from bot.documents.base import without_export_links
from bot.documents.scans import BY_OCR
from bot.home.home import Home
from bot.models import replies, tokens, toolbox
from bot.models.base import (
    Abandoned,
    BadRequest,
    ContextTooLong,
    Message,
    ModelError,
    OnText,
    Reply,
    Request,
    UserMessage,
    ignore_text,
)
from bot.models.pool import ModelPool
from bot.support.clock import Clock
from bot.support.languages import phrase
from bot.support.markup import code
from bot.support.waits import until_stored
from state.conversations import Conversation
from state.db import Unavailable
from state.store import Store
from state.usage import Cause

log = logging.getLogger(__name__)

_TOOL_REFUSED = phrase("The model's server refuses {tools}, so I am doing without.")


@dataclass(eq=False, repr=False)
class Asker:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    models: ModelPool
    spend: Spend
    _pictures: PictureFitter = field(default_factory=PictureFitter, init=False)

    async def ask(
        self,
        prompt: Prompt,
        history: History,
        cause: Cause,
        on_text: OnText = ignore_text,
        last: UserMessage | None = None,
        max_tokens: int = 0,
    ) -> Reply:
        """`last` ends this request without joining the history. Raises ModelError."""
        window = prompt.window
        conversation = history.conversation
        system = prompt.system(conversation)
        has_failed_before = history.has_failed_before()
        free = window.room - prompt.fixed_tokens(conversation)

        async def send(
            messages: tuple[Message, ...], on_text: OnText = ignore_text, max_tokens: int = 0
        ) -> Reply:
            request = Request(system, messages, prompt.tools, max_tokens, history.repeats() > 1)
            return await self.call(window, conversation, cause, request, on_text)

        async def answer(history: History) -> Reply:
            reply = await send(history.messages() + ((last,) if last else ()), on_text, max_tokens)
            # Tries cost tokens here, so the first refusal stands. A second may be the first's echo.
            if reply.ending == "refused" and not last and has_failed_before:
                raise failures.declined(reply, BadRequest)
            return reply

        async def compact(room: int) -> bool:
            if shorter := await compacted(history, window, room, send):
                history.adopt(shorter)
            return shorter is not None

        is_periodic = self.home.settings.memory.character == "compaction"
        if not last and history.tokens() * window.factor > free * COMPACT_AT:
            self.spend.check(cause)
            while await compact(free) and history.tokens() * window.factor > free:
                pass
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
                if refused := repairs.refused_tools(error, prompt.tools):
                    prompt.tools = tuple(tool for tool in prompt.tools if tool not in refused)
                    names = code(", ".join(tool.name for tool in refused))
                    text = _TOOL_REFUSED(tools=names) + failures.details(self.home, error)
                    self.messenger.say_once(conversation.chat, f"tools:{names}", text, version="1")
                    continue
                if not repairs.may_help(error):
                    raise
                trials = repairs.trials(history, window, send)
                if reply := await self._repair(history, trials, answer, error):
                    return reply
                raise

    async def call(
        self, window: Window, talk: Conversation, cause: Cause, request: Request, on_text: OnText
    ) -> Reply:
        """The reply comes normalised. Raises ModelError."""
        request = _without_export_links(request)
        estimated = tokens.estimate_request(request)
        self.spend.check(cause, int(estimated * window.factor))
        # The estimate is cautious, so a request that is only a little over gets its chance.
        if estimated * window.factor > window.size * 1.2:
            raise ContextTooLong
        on_abandoned = partial(self._count_abandoned, window, talk, cause, estimated)
        request = replace(await self._pictures.fitted(request), on_abandoned=on_abandoned)
        reply = await self.models.get(window.model).reply(toolbox.as_sent(request), on_text)
        usage = tokens.of_reply(reply, estimated)
        # A picture's price differs widely between servers, and says nothing about text.
        is_telling = reply.usage and not any(map(repairs.has_pictures, request.messages))

        def record() -> None:
            store = self.store
            with store.db.transaction(is_repeatable=True):
                self.spend.record(cause, reply.model, usage, window.model, talk)
                factor = is_telling and tokens.correction(estimated, usage.input)
                if factor:
                    store.notes.set(CORRECTION, factor, correction_key(window.model))

        await until_stored(record)
        return replies.normalise(reply, request.tools)

    def _count_abandoned(
        self, window: Window, talk: Conversation, cause: Cause, estimated: int, answer: Abandoned
    ) -> None:
        usage = tokens.of_abandoned(answer, estimated)
        with suppress(Unavailable):  # A stop cannot wait for a full disk.
            self.spend.record(cause, answer.model, usage, window.model, talk)

    async def _repair(
        self,
        history: History,
        trials: AsyncIterator[tuple[History, bool]],
        answer: Callable[[History], Awaitable[Reply]],
        refusal: ModelError,
    ) -> Reply | None:
        """Keeps the first history that the server takes. If it takes none, nothing is changed."""
        tried = [history.messages()]
        async for trial, loses_words in trials:
            if trial.messages() in tried:
                continue
            tried.append(trial.messages())
            try:
                reply = await answer(trial)
            except ModelError as error:
                if repairs.may_help(error):
                    continue
                raise
            if refusal.may_pass:  # It may have been an outage after all, which has just ended.
                with suppress(ModelError):
                    return await answer(history)
            log.info("The server took %s at try %d.", history.conversation.id, len(tried))
            with self.store.db.transaction():
                had_pictures = repairs.has_new_pictures(tried[0])
                is_blind = had_pictures and not repairs.has_new_pictures(tried[-1])
                if is_blind and BY_OCR not in tried[-1][-1].text:
                    self.messenger.say(history.conversation.chat, phrases.CANNOT_SEE())
                history.adopt(trial)
            return replace(reply, lost_history=loses_words)
        return None


def _without_export_links(request: Request) -> Request:
    """Such a link may have been pasted, printed by a command, or recalled from a log."""
    texts = ((one, without_export_links(one.text)) for one in request.messages)
    messages = (one if text == one.text else replace(one, text=text) for one, text in texts)
    return replace(request, system=without_export_links(request.system), messages=tuple(messages))
