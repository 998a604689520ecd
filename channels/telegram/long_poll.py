"""Receives updates by long polling."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from channels.base import Rejected, SendError
from channels.telegram.api import BadToken, BotApi, Conflict
from channels.telegram.updates import KINDS

log = logging.getLogger(__name__)

Take = Callable[[dict[str, Any], bool], Awaitable[None]]
"""It is told whether the update is one of a backlog, and has stored it on return."""
_GRACE = 5
_BACKLOG = 12  # An album has ten.


async def poll(api: BotApi, seconds: int, take: Take) -> None:
    offset = None
    while True:
        batch = await insist(
            api,
            "getUpdates",
            once={"offset": offset},
            patience=seconds + _GRACE,
            timeout=seconds,
            allowed_updates=list(KINDS),
        )
        # Once confirmed, an offset can only do harm: the next ID may be lower.
        offset = None
        for update in batch:
            await take(update, len(batch) >= _BACKLOG)
            offset = update["update_id"] + 1


async def insist(
    api: BotApi, method: str, once: dict[str, Any] | None = None, **parameters: Any
) -> Any:
    """Waits out every failure but a bad token, and says each once.

    `once` goes with the first try alone: a failed poll may have confirmed its offset.
    """
    wait = 0.25
    said = ""
    while True:
        try:
            return await api.call(method, **(once or {}), **parameters)
        except BadToken:
            raise
        except (SendError, Rejected) as error:
            if str(error) != said:
                said = str(error)
                log.warning("%s Trying again.", said.rstrip(".") + ".")
            once = None
            wait = min(wait * 2, 30 if isinstance(error, Conflict) else 8)
            await asyncio.sleep(getattr(error, "retry_after", None) or wait)
