"""Builds the parts, once. Only `app` and `cli` see them all: each other gets those it needs."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

from bot.api.context import Context
from bot.conversation.always import Always
from bot.conversation.cards import Cards
from bot.conversation.closer import Closer
from bot.conversation.filer import Filer
from bot.conversation.model_call import Asker
from bot.conversation.opener import Opener
from bot.conversation.passing import Passer
from bot.conversation.prompt import Prompts
from bot.conversation.quotes import Quotes
from bot.conversation.spend import Spend
from bot.core.announcer import Announcer
from bot.core.channels import Channels
from bot.core.colleagues import Colleagues
from bot.core.commits import Committer
from bot.core.common import Common
from bot.core.edits import Editor
from bot.core.egress import Resolve
from bot.core.erasing.eraser import Eraser
from bot.core.events import ShuttingDown
from bot.core.feature import Work
from bot.core.journal import Journal
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.core.persona_rename import finish_rename
from bot.core.personas import Personas
from bot.core.questions import Questions
from bot.core.records.book import Book, Collection
from bot.core.records.record import R
from bot.core.registry import Registry
from bot.core.scheduler import Scheduler
from bot.core.shelf.keeper import CardBook, Keeper
from bot.core.skill_approvals import SkillApprovals
from bot.core.topics import Topics
from bot.core.undo import Notebook
from bot.home.home import Home
from bot.memory.recall import Recall
from bot.models.pool import ModelPool
from bot.runtime.turn import Turn
from bot.support import languages, net
from bot.support.clock import Clock
from state.notes import Note
from workspaces.text import FileError

log = logging.getLogger(__name__)
_MIGRATED = Note("migrated", bool)

T = TypeVar("T")


class Parts:
    def __init__(
        self,
        home: Home,
        source: Callable[[], float] = time.time,
        resolve: Resolve = net.resolve,
        models: ModelPool | None = None,
    ) -> None:
        """`source` tells the time, `resolve` looks up names, and a guest gets the host's `models`.

        Raises FileError.
        """
        self.home, self.resolve = home, resolve
        self.store = store = home.open_store()
        self.clock = clock = Clock(lambda: home.settings.timezone, source)
        languages.follow(lambda: home.settings.language)
        self.models = models or ModelPool(home)
        self._owns_models = models is None
        self.recall = Recall(home, store)

        self.registry = registry = Registry(home.persona_names)
        self.channels = Channels(store.notes)
        self.messenger = messenger = Messenger(home, store, clock, self.channels.also_shown_in)
        self.committer = Committer(home, store, messenger, lambda: registry.formats)
        self.eraser = Eraser(home, store, messenger, registry, self.recall, self.committer)
        self._books: dict[str, Book[Any]] = {}
        self._made: dict[object, object] = {}
        self.common = Common(home, store)
        self.notebook = Notebook(messenger, registry)
        self.scheduler = Scheduler(home, store, clock, messenger, self.channels)
        self.journal = Journal(home, store, clock)
        self.questions = Questions(store.notes, clock)
        self.editor = Editor(home, store)
        self.menus = Menus(messenger, self.questions, self.editor, registry)
        self.colleagues = Colleagues(home, messenger, registry)
        self.announcer = Announcer(home, store, clock, messenger)
        self.topics = Topics(home, store, clock, messenger, self.channels)
        self.skills = SkillApprovals(home, store)
        self.personas = personas = Personas(home, store, self.topics, self.skills)

        self.spend = Spend(home, store, clock, messenger)
        always = Always(home, store, clock, messenger)
        self.cards = Cards(home, store, clock, messenger, registry, always)
        self.shelf = Keeper(home, store, CardBook(home, store))
        quotes = Quotes(home, store, registry)
        self.filer = Filer(
            home, store, clock, messenger, quotes, self.notebook, self.shelf, self.cards
        )
        self.prompts = prompts = Prompts(home, store, clock, messenger, registry)
        self.asker = Asker(home, store, clock, messenger, self.models, self.spend)
        self.opener = Opener(home, store, clock, messenger, personas, prompts, self.filer, registry)
        self.passer = Passer(self.opener, self.notebook)
        self.closer = Closer(
            home, store, clock, personas, prompts, self.asker, self.cards, registry
        )

    def book(self, collection: Collection[R]) -> Book[R]:
        if collection.name not in self._books:
            self._books[collection.name] = Book(collection, self.home, self.store.markdown)
        return self._books[collection.name]

    def part(self, make: Callable[[Context], T]) -> T:
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])

    def catch_up(self) -> None:
        """Brings the home up to this release, and finishes a long change that a kill cut short."""
        self.migrate()
        self.eraser.resume()
        try:
            finish_rename(self.home, self.store, self.registry)
        except (FileError, OSError) as error:
            log.warning("A rename waits for the next start. %s", error)

    def migrate(self) -> None:
        """Runs the features' migrations that this home has not had."""
        notes = self.store.notes
        for feature in self.registry.features:
            for migration in feature.migrations:
                if notes.get(_MIGRATED, migration.name):
                    continue
                try:
                    with self.store.db.transaction():
                        if notes.set(_MIGRATED, True, migration.name):
                            migration.run()
                except FileError as error:
                    log.warning(
                        "The migration %s waits for the next start. %s", migration.name, error
                    )

    def work(self, turn: int) -> Work:
        """The stored turn, ready to run."""
        name = self.store.conversations.get(self.store.turns.get(turn).conversation).persona
        for feature in self.registry.features:
            if name in feature.speakers:
                return feature.speakers[name](turn)
        talking = (self.store, self.clock, self.messenger, self.personas, self.prompts, self.asker)
        return Turn(*talking, self.cards, self.colleagues, self.registry, self.passer, turn)

    async def aclose(self) -> None:
        await self.eraser.close()
        self.recall.close()
        if self._owns_models:
            await self.models.close()
        await self.registry.emit_and_wait(ShuttingDown())
        self.store.db.close()
        languages.follow(lambda: "en")
