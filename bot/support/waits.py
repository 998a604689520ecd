"""Waits for work that may be stopped, or for a disk that is full."""

import asyncio
import errno
import logging
import time
from collections.abc import Callable, Coroutine
from functools import lru_cache
from typing import TypeVar

from state.db import Held, Unavailable, cannot_write

log = logging.getLogger(__name__)

T = TypeVar("T")
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


async def cancel_on(stop: asyncio.Event, work: Coroutine[object, object, T]) -> T | None:
    """Returns the work's result. If `stop` is set first, it cancels the work and returns None."""
    working = asyncio.create_task(work)
    stopping = asyncio.create_task(stop.wait())
    try:
        await asyncio.wait((working, stopping), return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        stopping.cancel()
        if working.cancel():
            await asyncio.wait([working], timeout=5)


def is_passing(error: Exception) -> bool:
    """Says whether a write may work later: the disk is full, or the database is held or mended."""
    is_full = isinstance(error, OSError) and error.errno in _FULL
    return is_full or isinstance(error, Unavailable) or cannot_write(error)


async def recover(error: Exception, what: str, seconds: float) -> None:
    """Logs the failure, and waits before the next try. One that passes is said once a minute."""
    if not is_passing(error):
        log.error("%s failed, and will be tried again.", what, exc_info=error)
        await asyncio.sleep(seconds)
        return
    _warn(str(error), int(time.monotonic() // 60))
    await asyncio.sleep(0.02 if isinstance(error, Held) else 1)


async def until_stored(write: Callable[[], T]) -> T:
    """Waits out what passes, to record what has been sent or paid for and must not be redone."""
    while True:
        try:
            return write()
        except Exception as error:
            if not is_passing(error):
                raise
            await recover(error, "A write", 1)


@lru_cache(maxsize=8)
def _warn(reason: str, minute: int) -> None:
    log.error("All work waits until Rada can write again. %s", reason)


def first_error(error: BaseException) -> BaseException:
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
