"""Waiting for work that may be stopped, or for a disk that is full."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from functools import lru_cache
from typing import TypeVar

from state.files import is_disk_trouble

log = logging.getLogger(__name__)

T = TypeVar("T")


async def cancel_on(stop: asyncio.Event, work: Coroutine[object, object, T]) -> T | None:
    """The work's result, or None once it has been cancelled because `stop` was set."""
    working, stopping = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait((working, stopping), return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        stopping.cancel()
        if working.cancel():
            await asyncio.wait([working], timeout=5)


async def recover(error: Exception, what: str, seconds: float) -> None:
    """Logs the failure, and waits before the next try. A full disk is said once a minute."""
    if not is_disk_trouble(error):
        log.error("%s failed, and will be tried again.", what, exc_info=error)
        await asyncio.sleep(seconds)
        return
    _warn(str(error), int(time.monotonic() // 60))
    await asyncio.sleep(1)


async def retry_on_full_disk(write: Callable[[], T]) -> T:
    """Waits out a full disk, to record what has been sent or paid for and must not be redone."""
    while True:
        try:
            return write()
        except Exception as error:
            if not is_disk_trouble(error):
                raise
            await recover(error, "A write", 1)


@lru_cache(maxsize=8)
def _warn(reason: str, minute: int) -> None:
    log.error("Rada cannot write to its disk (%s). All work waits until it can.", reason)


def first_error(error: BaseException) -> BaseException:
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
