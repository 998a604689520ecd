"""Collects what `rada doctor` finds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.models.base import ModelError
from bot.support.proxies import BadProxy
from channels.base import ChannelError
from common.text import text_of
from state.db import DatabaseError
from workspaces.text import FileError

_KNOWN = (FileError, DatabaseError, ChannelError, ModelError, BadProxy)


def _print(kind: str, text: str) -> None:
    print(f"{kind:7}", text)


class Report:
    def __init__(
        self, redact: Callable[[str], str], show: Callable[[str, str], None] = _print
    ) -> None:
        self._redact = redact
        self._show = show
        self.problems = 0

    def ok(self, text: str) -> None:
        self._show("ok", self._redact(text))

    def note(self, text: str) -> None:
        self._show("note", self._redact(text))

    def problem(self, text: str) -> None:
        self.problems += 1
        self._show("PROBLEM", self._redact(text))

    @contextmanager
    def catching(self, *more: type[Exception]) -> Iterator[None]:
        known: tuple[type[Exception], ...] = (*_KNOWN, *more)
        try:
            yield
        except known as error:
            self.problem(text_of(error))
