"""The time. It is passed in, so that a test can cross midnight without waiting for it."""

import time
from datetime import datetime, tzinfo


class Clock:
    def time(self) -> float:
        return time.time()

    def now(self, zone: tzinfo) -> datetime:
        return datetime.fromtimestamp(self.time(), zone)


class StoppedClock(Clock):
    def __init__(self, at: float) -> None:
        self._at = at

    def time(self) -> float:
        return self._at
