"""A restored home holds back outward work, since it cannot know that this is still wanted."""

from collections.abc import Mapping
from typing import Protocol


class Hold(Protocol):
    """A hold covers one kind of such work. Each method runs in a transaction."""

    @property
    def kind(self) -> str:
        """The kind's name is stored, so it never changes."""

    def hold(self) -> Mapping[str, str]:
        """Stops all of it. Gives a line of Markdown for each piece, by a key of its own."""

    def release(self, key: str, chat: str) -> int | None:
        """The person wants it after all. Returns a turn to run, if any."""

    def drop(self, key: str) -> None:
        """The person does not want it."""
