"""What a channel declares, so that Rada can set it up, pair, check and run it."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Generic, Literal, Protocol, TypeVar

import httpx
from msgspec import Struct

from channels.base import Channel, ChatId
from common.text import Text

S = TypeVar("S")
S_co = TypeVar("S_co", covariant=True)

PAIRING_MINUTES = 15


class Connection(Struct, frozen=True):
    name: str
    """This is the `channel` of its addresses."""
    channel: Channel
    owners: Callable[[], Sequence[str]]
    """Gives the senders that are the person. The same ID on another channel is a stranger."""
    chat_with: Callable[[str], ChatId | None]
    """Says where Rada may write first to that owner."""
    add_owner: Callable[[str], None] | None = None
    """It is called for a sender who has the pairing code."""
    is_passive: bool = False
    """Nothing rings there, so Rada writes first there only if it has no other way."""
    is_unattended: bool = False
    """Nothing rings there either, and it may be a window that nobody looks at."""
    rings: Callable[[], Literal["never", "too", "instead"]] = lambda: "never"
    """Says whether a passive one can ring just now: beside the main chat, or in its place."""


class Machine(Protocol):
    """This much is there even before the home has a rada.yaml."""

    @property
    def root(self) -> Path:
        """This is the home's folder."""

    def secret(self, name: str) -> str:
        """Reads the environment, and then .env. Gives "" if neither has it."""

    def save_secret(self, name: str, value: str) -> None: ...

    def transport(self, url: str) -> httpx.AsyncBaseTransport:
        """Gives a way to that server which follows the person's proxy settings."""


class Host(Machine, Protocol[S_co]):
    """This is all that a channel sees of its home."""

    @property
    def settings(self) -> S_co:
        """This is the channel's section of rada.yaml. It follows hand edits."""

    @property
    def is_guests(self) -> bool:
        """A guest's connection only sends. The host's receives for the whole household."""

    def guests(self) -> Sequence[str]:
        """Gives the senders of this channel that are guests of the household."""

    def time(self) -> float: ...

    def note(self, name: str, key: str = "") -> str:
        """Gives what `keep_note` has stored, or ""."""

    def keep_note(self, name: str, value: str, key: str = "") -> None:
        """The value is on disk on return. An empty one removes the note."""

    def new_pairing_code(self) -> str:
        """Whoever sends `/start <code>` within PAIRING_MINUTES becomes an owner."""

    def add_owner(self, owner: str) -> None:
        """Adds to the list `owners` in the channel's section of rada.yaml."""


class Findings(Protocol):
    def ok(self, text: str) -> None: ...

    def problem(self, text: str) -> None: ...


Confirm = Callable[[str], bool]


class ChannelKind(Struct, Generic[S], frozen=True):
    name: str
    """Its section of rada.yaml has this name too."""
    settings: type[S]
    """This is a Struct with a default for each key. `workspaces.typed` reads it."""
    missing: Callable[[Machine], str]
    """Says how to set the channel up, or gives "" if it is. Only then is it run and checked."""
    connect: Callable[[Host[S]], AbstractAsyncContextManager[Connection]]
    check: Callable[[Host[S], Findings], Awaitable[None]] | None = None
    """`rada doctor` and /status run it."""
    pair: Callable[[Host[S], Confirm | None], None] | None = None
    """`rada pair` runs it, with None where nobody can be asked. It raises ChannelError."""
    set_up: Callable[[Machine, bool], str] | None = None
    """`rada init` runs it, saying whether it may ask. It gives its section of a new rada.yaml."""
    link: Callable[[Host[S], str], Awaitable[str]] | None = None
    """It gives an address that sends `/start` with that code. It raises ChannelError."""
    for_guest: Callable[[S, str], S] | None = None
    """It makes the settings of that sender's home from the host's. A household needs both."""


class Section(Protocol):
    """The reader of one key of a channel's settings is given this."""

    def text(self, key: str) -> str: ...

    def texts(self, key: str, separator: str) -> tuple[str, ...]: ...

    def url(self, key: str) -> str: ...

    def error(self, key: str, problem: str) -> Exception: ...


def read_port(section: Section, key: str, least: int = 1) -> tuple[str, int]:
    """Reads a host and a port to listen on."""
    found = re.fullmatch(r"(?:\[?(.+?)\]?:)?([0-9]{1,5})", section.text(key))
    if found is None or not least <= int(found[2]) < 65536:
        raise section.error(key, Text("is not a port. Write 8081, or 127.0.0.1:8081."))
    return found[1] or "127.0.0.1", int(found[2])
