"""The services of one home. A feature's function gets them, and hands on those that it needs."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from bot.conversation.cards import Cards
from bot.conversation.closer import Closer
from bot.conversation.model_call import Asker
from bot.conversation.opener import Opener
from bot.conversation.prompt import Prompts
from bot.conversation.spend import Spend
from bot.core.announcer import Announcer
from bot.core.channels import Channels
from bot.core.colleagues import Colleagues
from bot.core.commits import Committer
from bot.core.common import Common
from bot.core.edits import Editor
from bot.core.egress import Resolve
from bot.core.erasing.eraser import Eraser
from bot.core.journal import Journal
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.records.book import Book, Collection
from bot.core.records.record import R
from bot.core.registry import Registry
from bot.core.scheduler import Scheduler
from bot.core.shelf.keeper import Keeper
from bot.core.skill_approvals import SkillApprovals
from bot.core.topics import Topics
from bot.core.undo import Notebook
from bot.home.home import Home
from bot.memory.recall import Recall
from bot.models.pool import ModelPool
from bot.support.clock import Clock
from state.store import Store

T = TypeVar("T")


class Context(Protocol):
    # The home, and what is stored in it.
    home: Home
    store: Store
    clock: Clock
    editor: Editor
    journal: Journal
    notebook: Notebook
    shelf: Keeper
    common: Common
    scheduler: Scheduler
    committer: Committer
    eraser: Eraser
    recall: Recall
    registry: Registry
    resolve: Resolve

    # Talking to the person.
    messenger: Messenger
    announcer: Announcer
    channels: Channels
    topics: Topics
    menus: Menus
    cards: Cards
    colleagues: Colleagues

    # Talking to a model.
    personas: Personas
    skills: SkillApprovals
    prompts: Prompts
    opener: Opener
    asker: Asker
    closer: Closer
    models: ModelPool
    spend: Spend

    def migrate(self) -> None:
        """For a shell command that changes records. A running Rada has done it at its start."""

    def book(self, collection: Collection[R]) -> Book[R]:
        """Opens a collection, once for all features. Its own lists it in `books`."""

    def part(self, make: Callable[["Context"], T]) -> T:
        """Builds a part once, for its own feature and those that require that one."""
