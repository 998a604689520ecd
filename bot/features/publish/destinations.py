"""A destination sends a post once, and says whether a further try is safe."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from bot.core.tools import ToolContext, ToolError
from bot.home.settings import Setting
from common.text import Text
from workspaces.typed import Invalid, Positive, Url, Variable


class NotNow(ToolError):
    """It was not taken, or cannot be taken twice, so it is tried again."""


class Keys(Struct, frozen=True):
    mastodon: Url = ""
    key_env: Variable = "MASTODON_TOKEN"
    characters: Positive = 500
    tool: str = ""
    text: str = "text"
    pictures: str = ""
    """This and `text` name the tool's arguments."""
    arguments: dict[str, str] = {}

    def __post_init__(self) -> None:
        if bool(self.mastodon) == ("." in self.tool):
            problem = Text("give either `mastodon: https://…` or `tool: server.tool`.")
            raise Invalid("tool", problem)


DESTINATIONS = Setting[dict[str, Keys]]("publish", dict[str, Keys], {})


class Content(Struct, frozen=True):
    text: str
    pictures: Sequence[Path]
    key: str = ""

    async def files(self) -> list[tuple[str, bytes]]:
        return [(one.name, await asyncio.to_thread(one.read_bytes)) for one in self.pictures]


class Destination(Protocol):
    @property
    def address(self) -> str: ...

    @property
    def repeatable_for(self) -> float:
        """For so many seconds, a second request with the same key posts nothing more."""

    def check(self, context: ToolContext, content: Content) -> None:
        """It runs before the card is shown. Raises ToolError."""

    async def prepare(self, context: ToolContext, content: Content) -> None:
        """Does all that can fail while nothing is uncertain. Raises ToolError."""

    async def send(self, context: ToolContext, content: Content) -> str:
        """Gives the post's address. Raises ToolError, NotNow or Uncertain."""
