"""The books of one home: who may read what, and an overview that follows each change."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Self

from bot.api.context import Context
from bot.core.events import PaymentsKnown
from bot.core.records.book import Book
from bot.core.tools import Refused, ToolContext
from bot.documents import document_reader
from bot.features.money import expenses, memo, overview
from bot.features.money.entries import stamp_of
from bot.features.money.ledger import Scope
from bot.features.money.overview import Overview
from bot.features.money.records import FOLDER, IMPORTS, PAYMENTS, Import, Payment
from bot.features.money.rules import RULES, Rule
from bot.features.tracks.book import Tracks
from bot.features.tracks.series import TRACKS
from bot.home.home import COUNCIL
from bot.memory.audience import BOOKS, Audience, is_public
from bot.support.languages import retold
from common.text import Text
from state import files
from workspaces.persona import Persona
from workspaces.text import FileError


@dataclass(eq=False, repr=False)
class Books:
    rada: Context
    payments: Book[Payment]
    imports: Book[Import]
    rules: Book[Rule]
    tracks: Tracks
    overview: Overview = field(default_factory=Overview)
    """It is the newest that has been worked out. `refresh` brings it up to date."""
    new_unknown: list[tuple[str, Decimal, str]] = field(default_factory=list)
    """The last import had these payees with no category, which the overview may not show yet."""
    _made_from: object = None
    _making: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    def of(cls, rada: Context) -> Self:
        tracks = Tracks(rada.book(TRACKS))
        return cls(rada, rada.book(PAYMENTS), rada.book(IMPORTS), rada.book(RULES), tracks)

    @property
    def root(self) -> Path:
        return self.rada.home.root

    def scope(self, reader: Persona | None = None, is_for_all: bool = False) -> Scope:
        """With no reader it is the person's own, but with `is_for_all` it has no private talk."""
        may_see: Callable[[str], bool] = (
            partial(is_public, self.rada.home) if is_for_all else lambda owner: True
        )
        may_see = cache(Audience(self.rada.home, reader).may_find if reader else may_see)
        imports = self.imports.all()
        shown = {
            one.id for one in imports if not (reader or is_for_all) or may_see(one.origin.owner)
        }
        rules = []
        problems = []
        try:
            rules = [one for one in self.rules.in_file(RULES.pattern) if may_see(one.origin.owner)]
        except FileError as error:
            problems.append(error)
        problems += [FileError(Path(RULES.pattern), one.problem) for one in rules if one.problem]
        told = expenses.told(self.tracks, {one.category for one in rules}, may_see)
        hidden = frozenset({one.id for one in imports} - shown)
        return Scope(self.root, self.rada.clock.now().date(), hidden, rules, list(told), problems)

    def overview_scope(self) -> Scope:
        return replace(self.scope(), told=self.scope(is_for_all=True).told)

    def owner(self) -> str:
        """Says who may see what the overview shows. One private record in it narrows all."""
        records = (*self.imports.all(), *self.rules.all())
        origins = {(one.origin.owner, one.origin.persona) for one in records}
        private = {name for owner, name in origins if not is_public(self.rada.home, owner)}
        return f"own:{' '.join(sorted(private))}" if private else BOOKS

    @property
    def is_stale(self) -> bool:
        return self._made_from != self._sources()

    async def refresh(self) -> Overview:
        async with self._making:
            sources = self._sources()
            if sources != self._made_from:
                await self._make()
                self._made_from = sources
        return self.overview

    async def _make(self) -> None:
        memo.prune(self.root)
        if not (self.root / FOLDER).exists():
            self.overview = Overview()
            return
        scope = self.overview_scope()
        language = self.rada.home.settings.language
        try:
            made = await document_reader.in_child(Path(FOLDER), overview.make, scope, language)
        except FileError as error:
            self.overview = Overview(warnings=[retold(error)])
            return
        self.overview = made
        if not self.rada.home.is_server:
            return
        with self.rada.store.db.transaction():
            self.rada.registry.emit(PaymentsKnown(made.received, made.since, made.first))

    def forget(self) -> None:
        """Drops all that has been worked out, since it may hold words that are being erased."""
        memo.drop(self.root)
        self.overview = Overview()
        self.new_unknown = []
        self._made_from = None

    def _sources(self) -> object:
        stamp = stamp_of(self.root)
        if not stamp:
            return None
        series = [
            files.stamp(self.root / one) for one in expenses.files(self.tracks, self._sorts())
        ]
        return stamp, series, self.rada.home.settings.language, self.rada.clock.now().date()

    def _sorts(self) -> set[str]:
        return {one.category for one in self.rules.all()}


def reads_books(persona: Persona, is_on_council: bool) -> bool:
    """On a council, every advisor may read the books who cannot publish."""
    return persona.keeps_books or (is_on_council and persona.is_heard and not persona.can_publish)


def require_reader(context: ToolContext) -> None:
    persona = context.persona
    if persona.can_publish:
        raise Refused(Text("A persona that can publish or send mail never reads the books."))
    if not reads_books(persona, context.conversation.persona == COUNCIL):
        raise Refused(
            Text(
                "Only the finance and business advisors read the books. `books: true` in a "
                "persona's AGENTS.md adds it to them."
            )
        )
