"""What `rada doctor` finds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.models.base import ModelError
from bot.support.proxies import BadProxy
from channels.base import ChannelError
from state.db import DatabaseError
from workspaces.text import FileError

_KNOWN = (FileError, DatabaseError, ChannelError, ModelError, BadProxy)


class Report:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self.problems = 0

    def ok(self, text: str) -> None:
        print("ok     ", self._redact(text))

    def note(self, text: str) -> None:
        print("note   ", self._redact(text))

    def problem(self, text: str) -> None:
        self.problems += 1
        print("PROBLEM", self._redact(text))

    @contextmanager
    def catching(self, *more: type[Exception]) -> Iterator[None]:
        known: tuple[type[Exception], ...] = (*_KNOWN, *more)
        try:
            yield
        except known as error:
            self.problem(str(error))
