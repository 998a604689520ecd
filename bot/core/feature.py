"""What a feature can add to Rada. CONTRIBUTING.md has a worked example."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from bot.core.buttons import ButtonHandler
from bot.core.events import Listener
from bot.core.formats import Format
from bot.core.holds import Hold
from bot.core.pages import Page
from bot.core.received import File, Received
from bot.core.records.book import Book
from bot.core.records.view import View
from bot.core.report import Report
from bot.core.scheduler import Chore as Chore
from bot.core.scheduler import Timer
from bot.core.screens import Menu
from bot.core.tools import Tool, ToolContext
from bot.documents.base import LargeTable, Table
from bot.home.model_settings import ModelSettings
from bot.home.settings import Setting
from bot.models.base import ModelError
from channels.base import ChatId, Incoming
from state.conversations import Conversation
from state.notes import Note
from workspaces.persona import Persona


class Call(Struct, frozen=True):
    """A chat command, as it was sent."""

    batch: Sequence[Received]
    """The first holds the text after the command. Others are forwards that came with it."""

    @property
    def chat(self) -> ChatId:
        return self.batch[0].message.chat

    @property
    def text(self) -> str:
        return self.batch[0].text


class Command(Struct, frozen=True):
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
    is_listed: Callable[[], bool] = lambda: True
    """It is left out of /help and the menu where it has no use."""


class Question(Struct, frozen=True):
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
    on_interrupted: Callable[[str, str, bool], None] | None = None
    """A command came in place of the answer. It gets the chat, the subject, and whether the next
    message is still free for it.
    """


class Upload(Struct, frozen=True):
    """Takes a kind of file that the person sends, in the place of the persona."""

    claims: Callable[[Path], bool]
    """It runs in a thread."""
    take: Callable[[Received, File, str], str]
    """In a transaction, with the persona that it was sent to. Gives a note for the model."""


class Migration(Struct, frozen=True):
    """Brings what an earlier release has stored into its present form, once for each home."""

    name: str
    run: Callable[[], None]
    """It runs in a transaction, and again if a kill comes before that ends."""


class Work(Protocol):
    """A turn that the model works on. All that it has done is stored, so it can be run again."""

    conversation: Conversation
    title: str
    model: ModelSettings
    error: ModelError | None
    is_passed: bool
    """Another turn has taken its inbox item over, so it is not settled."""

    @property
    def is_untouched(self) -> bool:
        """Nothing has come of it, so a newer turn may take its place."""

    async def run(self, stop: asyncio.Event) -> None: ...

    def draft(self) -> str: ...

    def pause(self) -> None:
        """It will wait for its model. Part of the caller's transaction, as `settle` is."""

    def settle(self) -> None: ...


@dataclass(frozen=True)
class Feature:
    tools: Sequence[Tool] = ()
    tools_for: Callable[[Persona], Sequence[Tool]] | None = None
    """Those that are known only at run time."""
    ordinary_tools: Sequence[Tool] = ()
    """Every persona that shares memory has these, where its boundaries do not give it more."""
    commands: Sequence[Command] = ()
    buttons: Sequence[ButtonHandler] = ()
    questions: Sequence[Question] = ()
    menus: Mapping[str, Menu] = field(default_factory=dict)
    pages: Sequence[Page] = ()
    upload: Upload | None = None
    books: Sequence[Book[Any]] = ()
    """Its collections, which get checks, merging, renaming, erasing and Undo from the core."""
    common_books: Sequence[Book[Any]] = ()
    """Its collections in household/. They get Undo, and are no part of the home."""
    views: Sequence[View[Any]] = ()
    formats: Sequence[Format] = ()
    """Its files that are no collection."""
    timers: Sequence[Timer] = ()
    migrations: Sequence[Migration] = ()
    persona_notes: Sequence[Note[Any]] = ()
    """Its notes whose keys begin with a persona's name, and so follow a rename."""
    tables: Mapping[str, Callable[[ToolContext, str], Table | LargeTable]] = field(
        default_factory=dict
    )
    """For `query_table`, by what stands before the colon in its path."""
    chores: Sequence[Chore] = ()
    settings: Sequence[Setting[Any]] = ()
    speakers: Mapping[str, Callable[[int], Work]] = field(default_factory=dict)
    """Runs the turns of conversations that have this name in place of a persona's."""

    check: Callable[[Report], Awaitable[None] | None] | None = None
    check_persona: Callable[[Persona, Report], None] | None = None
    holds: Sequence[Hold] = ()
    """Its kinds of outward work, which wait for a new tap after a restore."""
    listeners: Sequence[Listener] = ()
