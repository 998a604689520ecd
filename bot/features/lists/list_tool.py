"""The `update_list` tool, and what advisors are told of the lists."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from bot.core.events import CardExpired, TurnStart
from bot.core.names import named_by
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import COPIED, Row, as_text
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.undo import Notebook
from bot.features.lists.book import (
    LONGEST_ITEM,
    MOST_ITEMS,
    Lists,
    Update,
    by_list,
    key_of,
    title_of,
)
from bot.features.lists.common import CommonLists, CommonView
from bot.features.lists.wording import receipt, too_many
from bot.gate.rules import Effects
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from state.pages import one_line
from workspaces.boundaries import Level
from workspaces.persona import Persona
from workspaces.text import FileError, fold

_LISTS_TOLD = 12
_CHARACTERS_TOLD = 900
"""The items of all lists together take no more of a prompt."""
_TICKED_TOLD = 10
_MAY_LACK = "You do not see items told to a sensitive advisor. The person's /lists has them all."
"""It is said whether or not there are any, so that it gives nothing away."""
_ALSO_OURS = "This is the person's own list. The household has another of that name."
_NO_HOUSEHOLD = "There is no household yet, so this list is the person's alone. Tell them."
_THERE_ALREADY = phrase("⌛ Expired. This has come on the list since.")
_KEPT_APART = phrase(
    "⌛ No tap came, so this is on your own list {name}, which the others do not see."
)


class _Glance(NamedTuple):
    title: str
    newest: str
    """This is the last conversation that added to it."""
    waiting: int
    ticked: int
    whole: str
    """It is empty if an item may be a stranger's text."""


@dataclass(eq=False, repr=False)
class Keeper:
    lists: Lists
    notebook: Notebook
    ours: CommonLists
    our_view: CommonView

    def update_list(
        self,
        context: ToolContext,
        name: str,
        add: tuple[str, ...] = (),
        done: tuple[str, ...] = (),
        remove: tuple[str, ...] = (),
        household: bool = False,
    ) -> Action:
        """Change or read a list that all advisors share, like shopping or to-do. A task with a day
        is a promise.
        """
        if not key_of(name) or len(name) > 60:
            raise ToolError("Nothing was changed: `name` takes 1 to 60 characters, like shopping.")
        if max(map(len, (add, done, remove))) > MOST_ITEMS:
            raise too_many()
        if any(len(text) > LONGEST_ITEM for text in (*add, *done, *remove)):
            raise ToolError(f"Nothing was changed: an item takes up to {LONGEST_ITEM} characters.")
        own = self._seen(context.persona, name)
        is_also_ours = self.ours.has(name)
        # Reading and ticking tell the others nothing, so they need not be asked for by name.
        is_own = bool(add or (own and remove)) or _is_for_own(own, _tidy(done))
        is_ours = self.ours.common.exists and (household or (is_also_ours and not is_own))
        update = Update(self.ours.lists.items(name) if is_ours else own)
        for words in _tidy(remove):
            update.remove(words)
        adding = _tidy(add)
        for words in _tidy(done):
            update.tick(words, adding)
        if is_ours:
            action = self.ours.update(context, name, update, adding, own)
            is_a_look = is_also_ours and not (add or done or remove)
            return self.our_view.shown_by(action, context, name) if is_a_look else action
        file = self.lists.files_of(name)[0]
        origin = Origin.of(context.persona, context.conversation)
        update.add(adding, file, origin, context.new_id())
        if context.conversation.has_read_untrusted:
            update.mark_copied(context.said)
        if self.lists.is_too_long(name, update):
            raise too_many()
        is_change = bool(update.added or update.ticked or update.removed)
        notes = [f"Not changed, since it fits no item or several: {one}" for one in update.missed]
        source = "a list" if _has_copied(update.items) else ""
        if notes and not is_change:
            listed = "Read the list for its items." if source else self._described(context, name)
            raise ToolError("\n".join([*notes, listed]))
        said = receipt(file, update)
        if household:
            said += "\n" + tr("There is no household yet, so this list is yours alone.")
        elif is_also_ours:
            said += "\n" + tr("That is your own list, and not the household's.")
            notes.append(_ALSO_OURS)

        def run() -> str:
            changes = self.lists.apply(update)
            if changes or household:
                wish = self.notebook.request(context, " ".join((*add, *done, *remove)[:50]))
                self.notebook.announce(context, said, changes, wish)
            told = [*notes, _NO_HOUSEHOLD] if household else notes
            told = [*told, _MAY_LACK] if context.persona.can_publish else told
            return "\n".join([*told, self._described(context, name)])

        effects = Effects(Level.WRITE if is_change else Level.READ)
        return Action(effects, tr("change this list"), run, said, is_internal=True, source=source)

    def keep_unshared(self, expired: CardExpired) -> str:
        """What has got no tap for the household's list goes on the person's own."""
        talk, arguments = expired.conversation, expired.arguments
        name, add, done = map(arguments.get, ("name", "add", "done"))
        is_ours = expired.tool == self.update_list.__name__ and arguments.get("household")
        if not (is_ours and isinstance(name, str) and isinstance(add, list) and add):
            return ""
        messenger = self.notebook.messenger
        try:
            persona = messenger.home.persona(talk.persona)
            update = Update(self._seen(persona, name))
            seed = id_for(talk.id, expired.call)
            file = self.lists.files_of(name)[0]
            ticked = list(map(fold, _tidy(list(map(str, done))))) if isinstance(done, list) else []
            needed = [one for one in _tidy(list(map(str, add))) if fold(one) not in ticked]
            missing = self.ours.lacking(name, needed, since=talk.id)
            if not missing:
                return _THERE_ALREADY() if needed else ""
            update.add(missing, file, Origin.of(persona, talk), seed)
            if talk.has_read_untrusted:
                said = messenger.store.conversations.sources(talk.id)
                update.mark_copied([one.words for one in said])
            would_ask = persona.boundaries.confirm_above < Level.WRITE
            if would_ask or self.lists.is_too_long(name, update):
                return ""
            self.lists.apply(update)
        except FileError:
            return ""
        return _KEPT_APART(name=plain(title_of(file)))

    def notes_for(self, start: TurnStart) -> list[str]:
        """Names the lists, so that an item goes to one that exists. A short one is told whole."""
        lists = self._glances(start.persona)
        room = _CHARACTERS_TOLD
        newest = sorted(lists, key=lambda one: one.newest)[::-1][:_LISTS_TOLD]
        in_common = self.ours.keys() if newest else set()
        lines = []
        for one in newest:
            whose = "Their own list" if key_of(one.title) in in_common else "The list"
            line = f"{whose} {one.title} has {one.waiting} open and {one.ticked} ticked"
            if one.whole and len(one.whole) <= min(room, _CHARACTERS_TOLD // 2):
                room -= len(one.whole)
                line += f": {one.whole}"
            lines.append(f"{line}.")
        return [line for line in lines if not start.is_known(line)]

    def _glances(self, persona: Persona) -> Iterator[_Glance]:
        """Each turn asks, and a list may have a thousand items."""
        book = self.lists.book
        for files in self.lists.files_by_list().values():
            with suppress(FileError):
                if len(files) == 1:
                    yield from book.worked_out_for(persona, _glance, files[0])
                else:
                    yield from _glance([one for f in files for one in book.seen_by(persona, f)])

    def _seen(self, persona: Persona, name: str) -> list[Row]:
        book = self.lists.book
        files = self.lists.files_of(name)
        return [one for file in files for one in book.seen_by(persona, file)]

    def _described(self, context: ToolContext, name: str) -> str:
        items = self._seen(context.persona, name)
        if not items:
            others = by_list(self.lists.book.seen_by(context.persona)).values()
            names = ", ".join(title_of(some[0].file) for some in others) or "none"
            return f"The list {name} is empty. Other lists: {names}."
        waiting = [f"- {one_line(one.text)}" for one in items if one.is_open]
        lines = [f"{title_of(items[0].file)}, {len(waiting)} open:"]
        room = context.budget.result_characters() - 1000
        for line in waiting:
            room -= len(line) + 1
            if room < 0:
                lines.append(f"({len(waiting) - len(lines) + 1} more, which /lists shows.)")
                break
            lines.append(line)
        own = (one for one in items if COPIED not in one.marks)
        if ticked := [one.text[:60] for one in own if one.status == "done"][-_TICKED_TOLD:]:
            lines.append(f"Ticked off, so no longer on it: {'; '.join(ticked)}")
        return "\n".join(lines)


def _glance(items: list[Row]) -> list[_Glance]:
    """An empty list has none."""
    if not items:
        return []
    texts = [one_line(one.text) for one in items if one.is_open]
    whole = "" if _has_copied(items) else "; ".join(texts)
    newest = max(one.origin.conversation for one in items)
    return [_Glance(title_of(items[0].file), newest, len(texts), len(items) - len(texts), whole)]


def _is_for_own(own: list[Row], named: list[str]) -> bool:
    """Says whether a call means the person's own list, where the household has its namesake."""
    if not named:
        return any(one.is_open for one in own)
    return any(named_by(words, own, lambda one: one.text) for words in named)


def _has_copied(items: Sequence[Row]) -> bool:
    return any(one.is_open and COPIED in one.marks for one in items)


def _tidy(texts: Sequence[str]) -> list[str]:
    return list(filter(None, (as_text(one_line(text)) for text in texts)))
