"""The clock is passed in, so that a test can cross midnight without waiting for it."""

import time
from collections.abc import Callable
from datetime import datetime, tzinfo


class Clock:
    def __init__(self, zone: Callable[[], tzinfo], source: Callable[[], float] = time.time) -> None:
        """`zone` is asked each time, since the person may change theirs."""
        self._zone = zone
        self._source = source

    def time(self) -> float:
        return self._source()

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.time(), self._zone())
