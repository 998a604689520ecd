"""A model that is asked again after a passing failure, and then gives way to its fallback."""

import asyncio
import logging

from bot.models.base import BadRequest, Model, ModelError, OnText, Reply, Request

log = logging.getLogger(__name__)

_WAITS = (0.5, 2.0, 5.0)
_LONGEST_WAIT = 60.0
# A person is waiting, so a failure that took this long is not repeated.
_GIVE_UP_AFTER = 100.0


class Retrying:
    def __init__(self, model: Model, fallback: Model | None = None) -> None:
        self._model = model
        self._fallback = fallback
        self._failures = 0
        """It counts failures in a row. A model that is known to be down gets one try at a time."""

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        try:
            return await self._own_reply(request, on_text)
        except ModelError as error:
            if self._fallback is None:
                raise
            log.warning("Using the fallback model, because %s", error)
            try:
                return await self._fallback.reply(request, on_text)
            except ModelError as second:
                # Waiting for the first model, repairing its request or mending its key may help.
                is_telling = error.may_pass or error.fix or isinstance(error, BadRequest)
                raise error if is_telling else second from None

    async def close(self) -> None:
        await self._model.close()

    async def _own_reply(self, request: Request, on_text: OnText) -> Reply:
        ask = self._model.reply if self._failures else self._retry
        try:
            reply = await ask(request, on_text)
        except ModelError as error:
            self._failures = self._failures + 1 if error.may_pass else 0
            error.in_a_row = self._failures
            raise
        self._failures = 0
        return reply

    async def _retry(self, request: Request, on_text: OnText) -> Reply:
        clock = asyncio.get_running_loop().time
        deadline = clock() + _GIVE_UP_AFTER
        for wait in _WAITS[:1] if self._fallback else _WAITS:
            try:
                return await self._model.reply(request, on_text)
            except ModelError as error:
                on_text("")
                wait = wait if error.wait is None else error.wait
                if not error.may_pass or wait > _LONGEST_WAIT or clock() + wait > deadline:
                    raise
                log.info("Asking again in %.1f s, because %s", wait, error)
            await asyncio.sleep(wait)
        return await self._model.reply(request, on_text)
