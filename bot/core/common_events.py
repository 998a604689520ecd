"""The events by which features take part in a household."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct

from bot.core.events import Event


class SharedThing(Struct, frozen=True):
    tag: str
    words: str
    conversation: str = ""
    """It was shared in this one."""
    digest: str = ""
    """It is a copy of this document of the shelf."""


class SharedAsked(Event[Iterable[SharedThing]], frozen=True):
    """An erasure is planned. An answer is what this person has put into household/."""


class Withdrawn(Event[None], frozen=True):
    """Happens in a transaction. A listener takes this person's things of those tags away."""

    tags: Collection[str]


class AccountsAsked(Event[Mapping[str, str]], frozen=True):
    """An answer has each account of the books, with a text that changes when its payments do."""


class AccountWanted(Event[bytes], frozen=True):
    """Awaited. An answer is that account as a packed table, with none of the person's own words."""

    name: str


class DecidedTogether(Event[bool], frozen=True):
    """Happens in a transaction. The feature that keeps decisions shows it, and answers True."""

    chat: str
    question: str
    summary: str
    options: Sequence[str]
    message: str
    tags: tuple[str, str]
    """These are the question's and the summary's."""
