"""The tools that share a thing and withdraw one, and keeping a shared account up to date."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from msgspec import Struct

from bot.api.context import Context
from bot.core.common import readers_of, tag_of
from bot.core.common_events import AccountsAsked, AccountWanted
from bot.core.edits import version_of
from bot.core.names import named_by
from bot.core.records.rows import Row, as_text
from bot.core.shelf.card import Card, has_whole_text, text_in
from bot.core.tools import Action, ToolContext, ToolError, Trace
from bot.features.household.rows import WITHDRAW, WITHDRAW_LABEL, SharedView, with_marks
from bot.features.household.rules import ONLY_BY_TAP, bound, require_reader
from bot.features.household.things import ACCOUNT, DOCUMENT, THINGS, Things, kind_of
from bot.gate.rules import Effects
from bot.support.children import ChildError
from bot.support.languages import phrase, tr
from bot.support.markup import block, code
from state import files, shelf
from state.notes import Note
from state.pages import one_line
from workspaces.boundaries import Level
from workspaces.text import FileError, fold

log = logging.getLogger(__name__)

LONGEST_FACT = 500
MOST_THINGS = 1000
_PUBLISHED = Note("household-account", str)
_WHOLE_FILE = phrase("The whole file {name}, under the title {title}.")
_WHOLE_ACCOUNT = phrase(
    "Every payment and balance of the account {name}, also from later statements. Your categories "
    "and notes stay with you."
)


class _Offer(Struct, frozen=True):
    row: Row
    details: str
    """The card shows these."""
    prepare: Callable[[], Awaitable[None]] | None = None


@dataclass(eq=False, repr=False)
class Sharer:
    rada: Context
    things: Things
    views: Sequence[SharedView]

    def share_with_household(
        self,
        context: ToolContext,
        fact: str = "",
        document: str = "",
        account: str = "",
        people: tuple[str, ...] = (),
    ) -> Action:
        """Share one thing with the household, when the person asks to: a fact, a message or a
        question as a whole sentence, a document by its words, or an account of the books.
        people: only these.
        """
        require_reader(context)
        common = self.things.common
        if sum(bool(one.strip()) for one in (fact, document, account)) != 1:
            raise ToolError("Give one of `fact`, `document` and `account`.")
        if len(self.things.own()) >= MOST_THINGS:
            raise ToolError(f"A person shares up to {MOST_THINGS:,} things. Withdraw some.")
        readers = common.find(people)
        blank = common.new_row(context, "", readers)
        if document.strip():
            offer = self._document(context, blank, document)
        elif account.strip():
            offer = self._account(context, blank, account)
        else:
            offer = _fact(blank, fact)
        twin = self._twin_of(offer.row)
        if twin and set(readers) <= set(readers_of(twin)):
            raise ToolError("That is shared with them already.")
        row = with_marks(twin, *offer.row.marks) if twin else offer.row
        trace = Trace()
        return Action(
            Effects(Level.WRITE, asks_because=ONLY_BY_TAP()),
            tr("share this with {names}", names=common.names(readers)),
            partial(self._put, context.chat, row, trace),
            offer.details,
            is_internal=True,
            trace=trace,
            prepare=None if twin else offer.prepare,
            subject=bound(row),
            sends=fact,
        )

    def withdraw_shared(self, context: ToolContext, what: str) -> Action:
        """Take back a thing, a request, a question or a view that the person has shared."""
        require_reader(context)
        own = [(view, row) for view in self.views for row in view.own()]
        found = named_by(what, own, lambda pair: pair[1].text)
        if len(found) != 1:
            raise ToolError("`what` must fit one of the person's own. read_household lists them.")
        ((view, row),) = found

        def run() -> str:
            view.withdraw(row)
            return "Withdrawn."

        why = tr("the others' copies are erased with it, which cannot be undone")
        effects = Effects(Level.WRITE, asks_because=why)
        return Action(effects, tr("withdraw this"), run, block(row.text), is_internal=True)

    def stale_accounts(self) -> list[tuple[Row, str]]:
        """Returns the person's shared accounts whose copies are behind, each with its version."""
        own = [one for one in self.things.own() if kind_of(one) == ACCOUNT]
        versions = self._accounts() if own else {}
        pairs = ((one, versions.get(one.text, "gone")) for one in own)
        notes = self.rada.store.notes
        return [(one, now) for one, now in pairs if notes.get(_PUBLISHED, tag_of(one)) != now]

    async def update_accounts(self) -> None:
        for row, version in self.stale_accounts():
            table = self.things.table_of(row)
            table.unlink(missing_ok=True)  # An old copy would give wrong sums in silence.
            made = await self._packed(row.text)
            if made and self.things.find(row.file, row.id):
                files.replace(table, made[0])
            self.rada.store.notes.set(_PUBLISHED, version, tag_of(row))

    async def _packed(self, account: str) -> Sequence[bytes]:
        if account not in self._accounts():
            return []
        try:
            return await self.rada.registry.emit_and_wait(AccountWanted(account))
        except (ChildError, FileError) as error:
            log.warning("A shared account could not be read. %s", error)
            return []

    def _accounts(self) -> Mapping[str, str]:
        answers = self.rada.registry.emit(AccountsAsked())
        return {name: version_of(stamp) for some in answers for name, stamp in some.items()}

    def _put(self, chat: str, row: Row, trace: Trace) -> str:
        row = replace(row, file=THINGS.pattern)
        self.things.book.put(row)
        step = next(one for _, one in self.things.choices(row) if one[-1] == WITHDRAW)
        trace.buttons = (self.rada.menus.button(chat, WITHDRAW_LABEL(), step),)
        return "Shared. Rada shows it to them, and their advisors can read it."

    def _document(self, context: ToolContext, blank: Row, words: str) -> _Offer:
        card = context.card(words if shelf.names_document(words) else shelf.PREFIX + words)
        row = with_marks(replace(blank, text=as_text(card.title)), f"{DOCUMENT} {card.digest}")
        details = _WHOLE_FILE(name=code(card.name), title=code(row.text))
        return _Offer(row, details, partial(asyncio.to_thread, self._copy, card, row))

    def _account(self, context: ToolContext, blank: Row, written: str) -> _Offer:
        if not context.persona.keeps_books:
            raise ToolError(
                "Only an advisor that keeps the books can share an account. Pass it on."
            )
        names = {fold(name): name for name in self._accounts()}
        name = names.get(fold(written.strip()))
        if name is None:
            raise ToolError(f"`account` must be one of: {', '.join(names.values()) or 'none'}.")
        row = with_marks(replace(blank, text=name), ACCOUNT)
        return _Offer(row, _WHOLE_ACCOUNT(name=code(name)))

    def _twin_of(self, new: Row) -> Row | None:
        def identity(row: Row) -> tuple[str, str]:
            return kind_of(row), self.things.digest_of(row) or fold(row.text)

        twins = (one for one in self.things.own() if one.id != new.id)
        return next((one for one in twins if identity(one) == identity(new)), None)

    def _copy(self, card: Card, row: Row) -> None:
        """The card stays at home, since it has the person's note and an advisor's name."""
        root = self.rada.home.root
        path = card.path(root)
        if path is None:
            raise ToolError("The person has deleted that document's file.")
        rest = "" if has_whole_text(root, card.file) else "\n(That is only a part of its text.)"
        files.replace(self.things.folder_of(row) / "document" / path.name, path.read_bytes())
        files.replace(self.things.text_of(row), text_in(root, card.file) + rest)


def _fact(blank: Row, written: str) -> _Offer:
    text = as_text(one_line(written))
    if len(text) > LONGEST_FACT:
        raise ToolError(f"`fact` takes up to {LONGEST_FACT} characters.")
    return _Offer(replace(blank, text=text), block(text))
