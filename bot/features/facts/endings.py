"""A fact with a last day leaves the Board for the Story once that day is over."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from bot.core.scheduler import Due
from bot.support.clock import Clock
from state.pages import Page
from state.store import Store
from workspaces.text import FileError


@dataclass(eq=False, repr=False)
class Endings:
    store: Store
    clock: Clock

    def plan(self) -> Iterator[Due]:
        for path in self._due():
            yield Due(self.clock.now(), partial(self._end, path))

    def catch_up(self) -> None:
        """A terminal, or a machine that does not serve, has no timer for it."""
        for path in list(self._due()):
            self._end(path)

    def _due(self) -> Iterator[Path]:
        today = str(self.clock.now().date())
        for path in self.store.pages.all():
            with suppress(FileError):
                if _first_end(self.store.pages.facts(path)) < today:
                    yield path

    def _end(self, path: Path) -> None:
        today = str(self.clock.now().date())

        def edit(page: Page) -> None:
            for row in page.rows():
                if row.topic and "" < row.until < today:
                    page.end(row)

        with suppress(FileError), self.store.db.transaction():
            self.store.pages.change(path, edit, "Move the facts that have ended to Story")
            self.store.markdown.new_edition()


@lru_cache(maxsize=256)
def _first_end(page: Page) -> str:
    return min((row.until for row in page.rows() if row.topic and row.until), default="9999")
