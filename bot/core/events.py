"""What happens in Rada, as typed events that a feature can listen to.

An event's parameter is the type of a listener's answer. A listener may be a coroutine function only
where the event says that it is awaited.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from bot.core.inbox_items import Wake
from bot.core.sections import Section
from bot.core.tools import ToolContext
from bot.memory.read_set import Budget
from bot.models.base import ModelError
from channels.base import Button, Incoming
from state.conversations import Conversation
from workspaces.persona import Persona
from workspaces.schedule import Heartbeat

Answer = TypeVar("Answer")


class Event(Generic[Answer]):
    """Something that has happened, or that Rada wants the features' word on."""


Kind = TypeVar("Kind", bound=Event[Any])


@dataclass(frozen=True)
class Listener:
    kind: type[Event[Any]]
    handle: Callable[[Any], Any]


def on(kind: type[Kind], handle: Callable[[Kind], object | Awaitable[object]]) -> Listener:
    return Listener(kind, handle)


@dataclass(frozen=True)
class MessageArrived(Event[None]):
    """Awaited before anything else is done with the message, and again after a crash."""

    message: Incoming


@dataclass(frozen=True)
class TurnStart(Event[Iterable[str]]):
    """Happens in the opening transaction. An answer is notes for the model."""

    persona: Persona
    conversation: Conversation
    text: str
    """The person's words, or the task of a heartbeat or a job."""
    budget: Budget
    is_known: Callable[[str], bool]
    """Says whether a passage is in the prompt already."""
    is_fresh: bool
    """The read set has just been taken."""


@dataclass(frozen=True)
class Briefing(Event[Iterable[str]]):
    """A persona begins a conversation, or its opinion on a council. An answer is notes for it."""

    persona: Persona


@dataclass(frozen=True)
class TurnRuns(Event[None]):
    """Awaited each time a turn is run, before its model is asked."""

    persona: Persona
    chat: str
    stop: asyncio.Event


@dataclass(frozen=True)
class TurnEnded(Event[None]):
    """Happens in the transaction that ends a chat's turn."""

    persona: Persona
    chat: str
    answer: str
    """Empty if the turn was stopped, failed or waits for a tap."""


@dataclass(frozen=True)
class Woken(Event[int | None]):
    """A persona is to speak unasked. The feature that caused it answers with the turn."""

    wake: Wake


@dataclass(frozen=True)
class WakeEnded(Event[None]):
    """Happens in the transaction that ends a heartbeat's, a job's or a task's turn."""

    conversation: Conversation
    has_answered: bool
    error: ModelError | None
    has_spoken: bool


@dataclass(frozen=True)
class NewsWanted(Event[bool]):
    """Awaited. An answer says whether something has come that the heartbeat watches."""

    persona: str
    heartbeat: Heartbeat


@dataclass(frozen=True)
class FileWillChange(Event[None]):
    """A tool is about to write this text. A listener that objects raises ToolError."""

    context: ToolContext
    path: Path
    text: str


@dataclass(frozen=True)
class ToolNamed(Event[str]):
    """Boundaries name a server's tool. An answer says what is wrong with that name, if anything."""

    name: str


@dataclass(frozen=True)
class StopAsked(Event[bool]):
    """/stop came with no answer under way. An answer says whether the listener stopped anything."""

    chat: str


@dataclass(frozen=True)
class PendingAsked(Event[bool]):
    """The person sent /pending. An answer says whether the listener has shown anything."""

    chat: str
    persona: Persona


@dataclass(frozen=True)
class DayWanted(Event[Section]):
    """Awaited. An answer is a part of the morning brief."""


@dataclass(frozen=True)
class WeekWanted(Event[Section]):
    """An answer is a part of the review, which covers the time from `since` until now."""

    since: datetime


@dataclass(frozen=True)
class Paired(Event[Sequence[Button]]):
    """A new device belongs to the person. An answer is buttons for the welcome."""


@dataclass(frozen=True)
class MemoryChanged(Event[None]):
    """Awaited after a closing or a sync."""

    chat: str
    """Where to tell the person of anything."""


@dataclass(frozen=True)
class SyncWanted(Event[str]):
    """Awaited when the other machines must learn of a change now. An answer says what failed."""


@dataclass(frozen=True)
class WordsErased(Event[None]):
    """Happens in an erasure's transaction, for words that a feature keeps in the database."""

    edit: Callable[[str], str]
    """Gives a text without the erased words."""


@dataclass(frozen=True)
class Restored(Event[None]):
    """Happens once, at the first start of a home that was restored from a backup."""


@dataclass(frozen=True)
class Renamed(Event[None]):
    """Happens in the transaction that gives a persona's rows in the database its new name."""

    old: str
    new: str


@dataclass(frozen=True)
class ShuttingDown(Event[None]):
    """Awaited as the process ends."""
