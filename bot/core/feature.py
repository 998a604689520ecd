"""What a feature can add to Rada. CONTRIBUTING.md has a worked example."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from bot.core.buttons import ButtonHandler
from bot.core.events import Wake
from bot.core.formats import Format
from bot.core.holds import Hold
from bot.core.pages import Page
from bot.core.received import File, Received
from bot.core.report import Report
from bot.core.screens import Menu
from bot.core.tools import Tool, ToolContext
from bot.documents.base import Table
from bot.home.model_settings import ModelSettings
from bot.home.settings import Setting
from bot.memory.read_set import Budget
from bot.models.base import ModelError
from channels.base import Button, ChatId, Incoming
from state.conversations import Conversation
from workspaces.persona import Persona
from workspaces.schedule import Heartbeat


@dataclass(frozen=True)
class Call:
    """A chat command, as it was sent."""

    batch: Sequence[Received]
    """The first holds the text after the command. Others are forwards that came with it."""

    @property
    def chat(self) -> ChatId:
        return self.batch[0].message.chat

    @property
    def text(self) -> str:
        return self.batch[0].text


@dataclass(frozen=True)
class Command:
    name: str
    about: Callable[[], str]
    run: Callable[[Call], int | None]
    """In a transaction. Returns a turn to run, if any."""
    place: int = 50
    """In the menu."""
    prepare: Callable[[Incoming], Awaitable[None]] | None = None
    """Runs first, outside the transaction, and again after a crash."""
    takes_forwards: bool = False
    """It waits a moment for them."""
    in_menu: bool = False
    """Else only /help lists it. The menu has to stay short."""
    values: str = ""
    """A pattern. An advisor's answer that names it with such a value gets a button for it."""


@dataclass(frozen=True)
class Question:
    """Takes the next message after `Questions.expect`, or the answer to a message with buttons.

    That is a reply to it, or any message while it is the last in the chat. A message from
    `Messenger.offer` has its buttons' kind for the question's, and their key for the subject.
    """

    kind: str
    is_answer: Callable[[Sequence[Received], str], bool]
    on_answer: Callable[[Sequence[Received], str], int | None]
    """Each is given the messages and the question's subject."""
    prepare: Callable[[Incoming, str], Awaitable[None]] | None = None
    """As a command's."""


@dataclass(frozen=True)
class Upload:
    """Takes a kind of file that the person sends, in the place of the persona."""

    claims: Callable[[Path], bool]
    """It runs in a thread."""
    take: Callable[[Received, File, str], str]
    """In a transaction, with the persona that it was sent to. Gives a note for the model."""


@dataclass(frozen=True)
class Chore:
    """Background work. After a failure it is logged, and run again."""

    run: Callable[[], Awaitable[None] | None]
    seconds: float = 0.5
    """Between two runs."""
    per_persona: bool = False
    """It looks at every persona, so in a home with very many it runs less often."""
    is_punctual: bool = False
    """It keeps its pace while Rada is idle."""


@dataclass(frozen=True)
class TurnStart:
    persona: Persona
    conversation: Conversation
    text: str
    """The person's words, or the task of a heartbeat or a job."""
    budget: Budget
    is_known: Callable[[str], bool]
    """Whether a passage is in the prompt already."""
    is_fresh: bool
    """The read set has just been taken."""


class Work(Protocol):
    """A turn that the model works on. All that it has done is stored, so it can be run again."""

    conversation: Conversation
    title: str
    model: ModelSettings
    error: ModelError | None

    @property
    def is_untouched(self) -> bool:
        """Nothing has come of it, so a newer turn may take its place."""

    async def run(self, stop: asyncio.Event) -> None: ...

    def draft(self) -> str: ...

    def pause(self) -> None:
        """It will wait for its model. Part of the caller's transaction, as `settle` is."""

    def settle(self) -> None: ...


@dataclass(frozen=True)
class Line:
    text: str
    """Markdown."""
    owner: str = "shared:"
    """As a passage's: which personas may see it."""
    is_minor: bool = False
    """It is not worth a message by itself."""


@dataclass(frozen=True)
class Section:
    """A feature's part of the morning brief or of the weekly review."""

    title: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class Feature:
    tools: Sequence[Tool] = ()
    tools_for: Callable[[Persona], Sequence[Tool]] | None = None
    """Those that are known only at run time."""
    why_not_a_tool: Callable[[str], str] | None = None
    """Says what is wrong with the name of such a tool, or gives ""."""
    commands: Sequence[Command] = ()
    buttons: Sequence[ButtonHandler] = ()
    questions: Sequence[Question] = ()
    menus: Mapping[str, Menu] = field(default_factory=dict)
    pages: Sequence[Page] = ()
    upload: Upload | None = None
    formats: Sequence[Format] = ()
    tables: Mapping[str, Callable[[ToolContext, str], Table]] = field(default_factory=dict)
    """For `query_table`, by what stands before the colon in its path."""
    today: Callable[[], Awaitable[Section] | Section] | None = None
    week: Callable[[datetime], Section] | None = None
    """From that moment until now."""
    chores: Sequence[Chore] = ()
    settings: Sequence[Setting[Any]] = ()
    speakers: Mapping[str, Callable[[int], Work]] = field(default_factory=dict)
    """Runs the turns of conversations that have this name in place of a persona's."""

    check: Callable[[Report], Awaitable[None] | None] | None = None
    check_persona: Callable[[Persona, Report], None] | None = None
    erase: Callable[[Callable[[str], str]], None] | None = None
    """Rewrites the person's words in its own tables with the given function."""
    rebuild: Callable[[str, Sequence[str]], None] | None = None
    """After damage to the database, with the main chat and the tables that may lack rows."""
    on_restore: Callable[[], None] | None = None
    """Runs once, at the first start of a home that was restored from a backup."""
    holds: Sequence[Hold] = ()
    """Its kinds of outward work, which wait for a new tap after a restore."""
    sync: Callable[[], Awaitable[str]] | None = None
    """Exchanges the home's files with the other machines now. Gives what went wrong, or ""."""
    close: Callable[[], Awaitable[None]] | None = None

    on_message: Callable[[Incoming], Awaitable[None] | None] | None = None
    """Sees each of the person's messages first, outside a transaction, and again after a crash."""
    on_turn_start: Callable[[TurnStart], Iterable[str]] | None = None
    """In the opening transaction. Gives notes for the model, to go before the message."""
    briefing: Callable[[Persona], Iterable[str]] | None = None
    """Notes for a persona as it begins: a conversation, or its opinion on a council."""
    before_model: Callable[[Persona, str, asyncio.Event], Awaitable[None]] | None = None
    """Each time a turn is run, with its chat and its stop."""
    after_answer: Callable[[Persona, str], None] | None = None
    """In the transaction that ends a chat's turn, with the chat."""
    on_spoken: Callable[[Persona, str, str], None] | None = None
    """With the chat and the text of a persona's answer, once that is queued."""
    on_wake: Callable[[Wake], int | None] | None = None
    after_wake: Callable[[Conversation, bool, ModelError | None, bool], None] | None = None
    """With whether the turn answered, its error, and whether it spoke."""
    on_memory_changed: Callable[[str], Awaitable[None]] | None = None
    """After a closing or a sync, with a chat to tell."""
    on_stop: Callable[[str], bool] | None = None
    """For /stop in a chat with no answer under way. Says whether it has stopped anything."""
    news: Callable[[str, Heartbeat], Awaitable[bool]] | None = None
    """Whether something that a persona's heartbeat watches has come since its last beat."""
    check_writing: Callable[[ToolContext, Path, str], None] | None = None
    """With the text that a file is about to get. Raises ToolError."""
    on_pending: Callable[[str, Persona], bool] | None = None
    """For /pending. Says whether it has shown anything."""
    welcome: Callable[[], Sequence[Button]] | None = None
