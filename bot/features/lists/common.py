"""The household's lists: all can change them, and each item says who added it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.core.common import SOURCE, Common, author_of, tag_of
from bot.core.common_events import SharedThing, Withdrawn
from bot.core.events import TurnStart
from bot.core.messenger import Messenger
from bot.core.pages import Item
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import Row
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.undo import Notebook
from bot.features.lists.book import Lists, Update, key_of, title_of
from bot.features.lists.trail import Trail
from bot.features.lists.view import ListView, Place
from bot.features.lists.wording import receipt, too_many
from bot.gate.rules import Effects
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from state import files
from state.conversations import Conversation
from state.notes import Note
from state.stems import main_stems
from workspaces.boundaries import Level
from workspaces.persona import Persona
from workspaces.text import fold

_LONGEST_NAME = 30
"""A name stands in the others' prompts, so it has no room for a sentence."""
_TICKED_TOLD = 10
_JOINED = Note("household-list", bool)
"""The person has put something on the list of this key by a tap."""
_SEEN_BY = phrase("everybody in the household sees that list: {names}")
_HOW = (
    "The household has these lists in common: {names}. update_list with household=true changes "
    "them, and everybody sees that, so keep a surprise or anything private off them. With no "
    "change it shows the person the list, so it may stand beside your answer."
)
_SHOWN = "The person has this list now, with buttons. Do not repeat it."
_FIRST_ADDITION = (
    "The person's next addition to {which} waits for their tap, so give it a call of its own, and "
    "do not say that it is done."
)
_TWO_CALLS = (
    "Nothing was changed. The addition waits for a tap, and the rest must not be lost with it: "
    "make one call with `done` and `remove`, and then another with `add`."
)


@dataclass(eq=False, repr=False)
class CommonLists:
    lists: Lists
    own: Lists
    common: Common
    notebook: Notebook
    trail: Trail

    def keys(self) -> set[str]:
        return set(self.lists.files_by_list()) if self.common.exists else set()

    def has(self, name: str) -> bool:
        return key_of(name) in self.keys()

    def update(
        self, context: ToolContext, name: str, update: Update, add: list[str], own: list[Row]
    ) -> Action:
        """With nothing to change in a list that is not in common, the person's `own` go there."""
        if not context.persona.shared_memory:
            raise ToolError("You share no memory, and so have no part in the household.")
        if len(name) > _LONGEST_NAME:
            raise ToolError(f"A household list's name takes up to {_LONGEST_NAME} characters.")
        is_whole = not (add or update.missed or self.has(name))
        moved = [one for one in own if one.is_open] if is_whole else []
        file = self.lists.files_of(name)[0]
        origin = Origin(self.common.me, False, context.conversation.id)
        seed = id_for(self.common.me, context.new_id())
        update.add(add or [one.text for one in moved], file, origin, seed)
        if self.lists.is_too_long(name, update):
            raise too_many()
        said = receipt(file, update, sign="👥")
        is_change = bool(update.added or update.ticked or update.removed)
        asks = bool(update.added) and not self._is_plainly_wanted(context, name, update.added)
        if asks and (update.ticked or update.removed):
            raise ToolError(_TWO_CALLS)
        why = _SEEN_BY(names=self.common.names(self.common.others)) if asks else ""
        items = "\n".join(f"- {'' if o.is_open else '✓ '}{plain(o.text)}" for o in update.added)
        return Action(
            Effects(Level.WRITE if is_change else Level.READ, asks_because=why),
            tr("put this on the household's list {name}", name=plain(title_of(file))),
            partial(self._apply, context, name, update, Update(own, removed=moved), said),
            items or said,
            is_internal=True,
            source="" if all(map(self.common.is_mine, update.items)) else SOURCE,
            sends=items if asks else "",
        )

    def lacking(self, name: str, texts: list[str], since: str) -> list[str]:
        """Returns those that are not on the list, and were not added from that conversation on."""
        items = self.lists.items(name) if self.has(name) else []
        there = [one for one in items if one.is_open or one.origin.conversation >= since]
        known = {fold(one.text) for one in there}
        return [one for one in texts if fold(one) not in known]

    def notes_for(self, start: TurnStart) -> list[str]:
        """Only the names are told, since other people have written the items."""
        if not (self.common.exists and start.persona.shared_memory):
            return []
        titles = [title_of(path.name)[:_LONGEST_NAME] for path in self.lists.book.paths()[:12]]
        is_open = _is_open(start.persona, start.conversation)
        joined = [one for one in titles if is_open and self._has_joined(one)]
        which = f"any but {_quoted(joined)}" if joined else "any of them"
        note = _HOW.format(names=_quoted(titles) or "none yet")
        note += " " + _FIRST_ADDITION.format(which=which)
        return [] if start.is_known(note) else [note]

    def shared(self) -> list[SharedThing]:
        return self.trail.with_gone(self._own_things())

    def follow(self) -> None:
        self.trail.follow(self._own_things())

    def withdraw(self, event: Withdrawn) -> None:
        self.trail.forget(event.tags)
        for one in filter(self.common.is_mine, self.lists.book.all()):
            if tag_of(one) in event.tags:
                self.lists.book.remove(one)

    def _own_things(self) -> Iterator[SharedThing]:
        for one in filter(self.common.is_mine, self.lists.book.all()):
            yield SharedThing(tag_of(one), one.text, one.origin.conversation)

    def _apply(
        self, context: ToolContext, name: str, update: Update, moving: Update, said: str
    ) -> str:
        notebook = self.notebook
        changes = self.lists.apply(update) + self.own.apply(moving)
        if update.added:
            notebook.messenger.store.notes.set(_JOINED, True, key_of(name))
            self.follow()
        if changes:
            words = " ".join(one.text for one in (*update.added, *update.ticked)[:50])
            touched = (*update.ticked, *update.removed)
            theirs = (one for one in touched if not self.common.is_mine(one))
            tags = [self.common.seen(tag_of(one)) for one in theirs]
            notebook.announce(context, said, changes, notebook.request(context, words), tags=tags)
        missed = (f"Not changed, since it fits no item or several: {one}" for one in update.missed)
        return "\n".join([*missed, *self._described(context, name)])

    def _is_plainly_wanted(self, context: ToolContext, name: str, added: list[Row]) -> bool:
        """After the first tap, what the person has just said needs no other. All else does."""
        is_open = _is_open(context.persona, context.conversation)
        said = main_stems("".join(context.said[-1:]))
        is_said = all(main_stems(one.text) and main_stems(one.text) <= said for one in added)
        return self._has_joined(name) and self.has(name) and is_open and is_said

    def _has_joined(self, name: str) -> bool:
        return bool(self.notebook.messenger.store.notes.get(_JOINED, key_of(name)))

    def _described(self, context: ToolContext, name: str) -> Iterator[str]:
        items = self.lists.items(name)
        waiting = [one for one in items if one.is_open]
        ticked = [one for one in items if not one.is_open][-_TICKED_TOLD:]
        yield f"The household's list {name}, {len(waiting)} open:"
        room = context.budget.result_characters() - 1000
        for one in (*waiting, *ticked):
            line = f"{'-' if one.is_open else 'Ticked off:'} {self.common.told(one, one.text)}"
            room -= len(line) + 1
            if room < 0:
                yield "(There are more, which /lists shows.)"
                return
            yield line


def _is_open(persona: Persona, talk: Conversation) -> bool:
    return talk.shared and persona.is_heard and not persona.is_sensitive


def _quoted(titles: list[str]) -> str:
    return ", ".join(f'"{one}"' for one in titles)


class CommonView(ListView):
    sign = "👥"

    def __init__(self, ours: CommonLists, messenger: Messenger) -> None:
        super().__init__(ours.lists, messenger)
        self._ours = ours
        self._common = ours.common
        self._known: list[str] = []

    def shown_by(self, reading: Action, context: ToolContext, name: str) -> Action:
        """No prompt has the others' items, so Rada shows them and the answer need not wait."""
        if context.conversation.background or context.conversation.persona != context.persona.name:
            return reading

        def run() -> str:
            told = str(reading.run())
            self.send(context.chat, Place(key_of(name)), quiet=True)  # The answer rings.
            return f"{_SHOWN}\n{told}"

        return replace(reading, run=run, speaks=True)

    def item(self, record: Row) -> Item:
        return Item(plain(record.text[:100]), note=self._common.name_of(author_of(record)))

    def edited(self, record: Row, values: Sequence[str]) -> Row:
        """The new words are those of whoever has typed them."""
        new = super().edited(record, values)
        return new if new == record else replace(new, origin=self.origin_for([]))

    def origin_for(self, items: list[Row]) -> Origin:
        return Origin(self._common.me)

    def heading(self, items: list[Row]) -> str:
        return tr("{name} (household)", name=super().heading(items))

    def tags_of(self, record: Row) -> list[str]:
        return [] if self._common.is_mine(record) else [self._common.seen(tag_of(record))]

    def is_behind(self) -> bool:
        return self._common.exists and self._stamps() != self._known

    def catch_up(self) -> None:
        stamps = self._stamps()
        with self.messenger.store.db.transaction():
            self.refresh_all()
            self._ours.follow()
        self._known = stamps

    def _stamps(self) -> list[str]:
        return list(map(files.stamp, self.book.paths()))
