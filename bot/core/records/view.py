"""A collection as the person sees it, and what they can do to a record.

One definition serves the phone, the page and the terminal. Each button carries the version that
it was shown for, so it works once from any of them, and every copy follows what became of it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press, message_of
from bot.core.messenger import RADA, Messenger
from bot.core.pages import Field, Form, Item, Panel, Query
from bot.core.records.book import Book, Change
from bot.core.records.record import R
from bot.core.screens import Screen, Step
from bot.core.sections import Line
from bot.support.languages import tr
from bot.support.markup import plain
from channels.base import Button, Outgoing
from state import payloads
from state.buttons import ButtonRow

LISTED = "listed"
"""The mode of a record in its collection's list."""
ANSWERED = "answered"
"""The mode of one whose message has had its answer, and so has no more buttons."""
MOST = 15
"""A message is edited at each tap, so it has to stay one message."""
TAKE_BACK = "take-back"
"""This menu undoes what was done on the page."""
_EDIT = "edit"
_ON_THE_PAGE = 100


class Mistake(Exception):
    """What the person has typed cannot be saved. The message says what to write."""

    def __init__(self, problem: str, field: int = 0) -> None:
        super().__init__(problem)
        self.field = field


class Made(Struct):
    changes: list[Change]


MADE = ButtonKind("made", Made)


class Target(Struct):
    """A record in a message."""

    file: str
    id: str
    version: str
    mode: str
    """Says why it is shown, for its view."""
    buttons: dict[str, tuple[str, str]] = {}
    """Each verb and its label, by the button's data."""
    outcome: str = ""
    edition: int = 0
    """Rises when its buttons are replaced, so that the old ones do nothing."""
    tags: Sequence[str] = ()


class Shown(Struct):
    targets: list[Target]


@dataclass
class Deed(Generic[R]):
    """The person's wish for a record that is still as they saw it."""

    chat: str
    record: R
    verb: str
    mode: str
    """`perform` may change it, for the message that was tapped."""


class View(ABC, Generic[R]):
    title: Callable[[], str]
    empty: Callable[[], str] = str
    """What its list says when it has nothing."""
    takes_replies = False
    """Its messages are remembered after their last button has gone."""
    numbers_buttons = True
    """It is False where a button's label names its record."""
    has_undo = False
    """Putting its records back takes back any of its actions."""
    edits_have_undo = True
    """It is False where an edit also changes something else."""

    def __init__(self, book: Book[R], messenger: Messenger) -> None:
        self.book = book
        self.messenger = messenger
        self.name = book.collection.name
        self.kind = ButtonKind(f"{self.name}-shown", Shown, works_anywhere=True)
        self._busy_with: tuple[str, str] | None = None
        self._made: list[Change] | None = None
        book.on_change = self._follow

    @abstractmethod
    def listed(self) -> Sequence[R]:
        """Returns the records of its list, in their order."""

    @abstractmethod
    def item(self, record: R) -> Item:
        """Describes one, with no choices."""

    @abstractmethod
    def actions(self, record: R, mode: str) -> Mapping[str, str]:
        """Returns the label of each verb that it offers now."""

    @abstractmethod
    def perform(self, deed: Deed[R]) -> str:
        """Does it in the caller's transaction, and returns the outcome in words."""

    @abstractmethod
    def standing(self, record: R) -> str:
        """Says how it stands, for a message that is out of date."""

    def fields(self, record: R) -> Sequence[Field]:
        """Returns what the person can edit on the page."""
        return ()

    def edited(self, record: R, values: Sequence[str]) -> R:
        """Returns the record with what was typed into its fields. Raises Mistake."""
        return record

    def put_edit(self, chat: str, old: R, new: R) -> None:
        self.book.put(new)

    def find(self, file: str, name: str) -> R | None:
        return self.book.find(name, file)

    def version(self, record: R) -> str:
        """A button is stale once this has changed."""
        return record.version

    def stamp(self, record: R) -> Line:
        """Says who may see a message about it, should that be quoted."""
        return Line(self.item(record).text, record.origin.owner)

    def tags_of(self, record: R) -> Sequence[str]:
        """A message about it goes when one of these things of the household is withdrawn."""
        return ()

    def mode_after(self, mode: str) -> str:
        """Returns the mode of a message whose record has been dealt with."""
        return mode if mode == LISTED else ANSWERED

    def offer(
        self,
        chat: str,
        message: Outgoing,
        records: Sequence[R],
        mode: str,
        persona: str | None = None,
        rings: bool = False,
    ) -> str:
        """Sends a message about the records, with their buttons below its own. Returns its tag."""
        shown = Shown([self.target(one, mode, place) for place, one in enumerate(records)])
        key = self.messenger.keep(chat, self.kind, shown, on=message)
        about = [self.stamp(one) for one in records]
        send = self.messenger.ring if rings else self.messenger.send
        buttons = (*message.buttons, *_buttons(shown, key, self.numbers_buttons))
        send(chat, replace(message, buttons=buttons), persona, key, about)
        return key

    def target(self, record: R, mode: str, place: int = 0) -> Target:
        file = record.file or self.book.collection.pattern
        target = Target(file, record.id, self.version(record), mode, tags=self.tags_of(record))
        self._set_buttons(target, record, place)
        return target

    def bare_target(self, record: R, mode: str) -> Target:
        """Returns one whose buttons have only their verbs for data, for a migration."""
        target = self.target(record, mode)
        target.buttons = {verb: (verb, label) for verb, label in target.buttons.values()}
        return target

    def adopt(self, row: ButtonRow, targets: list[Target]) -> None:
        """Takes over a message that another kind of button has sent, for a migration."""
        message = message_of(row.payload)
        self._store(row.id, Shown(targets), message)

    def show(self, chat: str) -> None:
        """Sends its list."""
        records = self.listed()
        for first in range(0, len(records), MOST):
            some = records[first : first + MOST]
            items = enumerate(map(self.item, some), start=1)
            lines = [f"{number}. {one.text} – {one.note}" for number, one in items]
            self.offer(chat, Outgoing(RADA, "\n".join(lines)), some, LISTED)
        if not records:
            self.messenger.say(chat, self.empty())

    def panels(self, query: Query) -> list[Panel]:
        records = self.listed()[:_ON_THE_PAGE]
        return [Panel(self.title(), [self.row(one) for one in records], self.empty())]

    def row(self, record: R, mode: str = LISTED) -> Item:
        """Describes one for the page, with all that can be done to it."""
        choices = self.choices(record, mode)
        return replace(self.item(record), choices=choices, form=self.form(record), key=record.id)

    def form(self, record: R) -> Form | None:
        fields = self.fields(record)
        return Form(self._editing(record), fields) if fields else None

    def choices(self, record: R, mode: str = LISTED) -> list[tuple[str, Step]]:
        """Returns its buttons for the page."""
        step = (self.kind.name, record.file, record.id, self.version(record), mode)
        return [(label, (*step, verb)) for verb, label in self.actions(record, mode).items()]

    def shown_in(self, key: str) -> list[Target]:
        """Returns the records of a message that still has buttons."""
        row = self.messenger.store.buttons.get(key)
        return (
            payloads.load(row.payload, Shown).targets if row and row.kind == self.kind.name else []
        )

    def on_press(self, press: Press[Shown]) -> None:
        for target in press.value.targets:
            if press.verb in target.buttons:
                self.act(press.chat, target, target.buttons[press.verb][0], press.id)
                return
        # A second tap came before the message had its new buttons.
        outcomes = _outcomes(press.value)
        self.messenger.say(press.chat, outcomes or tr("That has changed since."), quiet=True)

    async def on_page(
        self, chat: str, file: str, name: str, version: str, mode: str, verb: str, *values: str
    ) -> Screen:
        target = Target(file, name, version, mode)
        made: list[Change] = []
        self._made = made
        try:
            with self.messenger.store.db.transaction():
                if verb == _EDIT:
                    screen = self._edit(chat, target, values)
                else:
                    screen = Screen(self.act(chat, target, verb))
                if not (made and (self.edits_have_undo if verb == _EDIT else self.has_undo)):
                    return screen
                return saved(self.messenger, chat, made, screen.text)
        finally:
            self._made = None

    def _editing(self, record: R) -> Step:
        return self.kind.name, record.file, record.id, record.version, LISTED, _EDIT

    def _edit(self, chat: str, target: Target, values: Sequence[str]) -> Screen:
        record = self.find(target.file, target.id)
        if record is None or len(values) != len(self.fields(record)):
            return Screen(self._standing(record), has_failed=True)
        try:
            new = self.edited(record, values)
        except Mistake as mistake:
            return Screen(str(mistake), has_failed=True, field=mistake.field)
        if new != record and record.version != target.version:
            shown = (dict(one.options).get(one.value, one.value) for one in self.fields(record))
            now = " · ".join(filter(None, shown))
            text = tr("Not saved: this has changed since. It now says: {text}", text=plain(now))
            return Screen(text, has_failed=True, overwrite=self._editing(record))
        if new != record:
            self.put_edit(chat, record, new)
        return Screen(tr("✅ Saved."))

    def act(self, chat: str, target: Target, verb: str, tapped: str = "") -> str:
        """Does it if the record is as it was shown. Either way, it says how things stand."""
        record = self.find(target.file, target.id)
        is_stale = record is None or self.version(record) != target.version
        if record is None or is_stale or verb not in self.actions(record, target.mode):
            self.refresh(target.file, target.id, is_dealt_with=False, tapped=tapped)
            return self._standing(record)
        deed = Deed(chat, record, verb, target.mode)
        self._busy_with = (target.file, target.id)
        try:
            outcome = self.perform(deed)
        finally:
            self._busy_with = None
        mode = deed.mode if deed.mode != target.mode else ""
        self.refresh(target.file, target.id, outcome, tapped=tapped, mode=mode)
        return outcome

    def refresh(
        self,
        file: str,
        name: str,
        outcome: str = "",
        is_dealt_with: bool = True,
        tapped: str = "",
        mode: str = "",
    ) -> None:
        """Brings every message about the record up to date. `mode` is for the tapped one."""
        rows = self.messenger.store.buttons.holding(self.kind.name, name)
        record = self.find(file, name) if rows else None
        version = self.version(record) if record else ""
        for row in rows:
            shown = payloads.load(row.payload, Shown)
            for place, target in enumerate(shown.targets):
                is_it = (target.file.lower(), target.id) == (file.lower(), name)
                if not is_it or not (row.id == tapped or self._is_behind(target, record)):
                    continue
                if mode and row.id == tapped:
                    target.mode = mode
                elif is_dealt_with:
                    target.mode = self.mode_after(target.mode)
                target.version = version
                target.outcome = outcome or self._standing(record)
                target.edition += 1
                self._set_buttons(target, record, place)
                self._show_again(row, shown, row.id == tapped)

    def refresh_all(self) -> None:
        """Brings its messages up to date after a change that this home has not made."""
        rows = self.messenger.store.buttons.holding(self.kind.name, "")
        targets = (one for row in rows for one in payloads.load(row.payload, Shown).targets)
        for file, name in {
            (one.file, one.id)
            for one in targets
            if self._is_behind(one, self.find(one.file, one.id))
        }:
            self.refresh(file, name)

    def _is_behind(self, target: Target, record: R | None) -> bool:
        if not target.buttons:
            return False
        if record is None or self.version(record) != target.version:
            return True
        verbs = [verb for verb, _ in target.buttons.values()]
        return verbs != list(self.actions(record, target.mode))

    def _follow(self, change: Change) -> None:
        if self._made is not None:
            self._made.append(change)
        if (change.file, change.id) != self._busy_with:
            self.refresh(change.file, change.id)

    def _standing(self, record: R | None) -> str:
        return self.standing(record) if record else tr("That is no longer there.")

    def _set_buttons(self, target: Target, record: R | None, place: int) -> None:
        labels = self.actions(record, target.mode) if record and target.mode != ANSWERED else {}
        suffix = f"-{place}.{target.edition}" if target.edition else f"-{place}"
        target.buttons = {verb + suffix: (verb, label) for verb, label in labels.items()}

    def _store(self, key: str, shown: Shown, message: Outgoing | None) -> None:
        payload = payloads.dump(shown, message=payloads.dump(message) if message else "")
        self.messenger.store.buttons.change(key, payload, self.kind.name)

    def _show_again(self, row: ButtonRow, shown: Shown, is_tapped: bool) -> None:
        message = message_of(row.payload)
        buttons = _buttons(shown, row.id, self.numbers_buttons)
        # A withdrawal finds the message by the tags in its row.
        if buttons or self.takes_replies or any(one.tags for one in shown.targets):
            self._store(row.id, shown, message)
        else:
            self.messenger.store.buttons.remove(row.id)
        if message:
            buttons = (*message.buttons, *buttons)
            self.messenger.show_outcome(row.chat, row.id, message, _outcomes(shown), buttons)
        elif is_tapped:
            self.messenger.say(row.chat, _outcomes(shown), quiet=True)


def saved(messenger: Messenger, chat: str, changes: list[Change], text: str = "") -> Screen:
    """Confirms changes that were made on the page, with Undo."""
    key = messenger.keep(chat, MADE, Made(changes))
    return Screen(text or tr("✅ Saved."), [(phrases.UNDO(), (TAKE_BACK, key))])


def _is_numbered(shown: Shown) -> bool:
    return len(shown.targets) > 1


def _buttons(shown: Shown, key: str, has_numbers: bool) -> tuple[Button, ...]:
    buttons = []
    for number, target in enumerate(shown.targets, start=1):
        has_number = has_numbers and (_is_numbered(shown) or target.mode == LISTED)
        for data, (_, label) in target.buttons.items():
            buttons.append(Button(f"{label} {number}" if has_number else label, f"{data}:{key}"))
    return tuple(buttons)


def _outcomes(shown: Shown) -> str:
    if not _is_numbered(shown):
        return shown.targets[0].outcome
    numbered = enumerate(shown.targets, start=1)
    return "\n".join(f"{number}. {one.outcome}" for number, one in numbered if one.outcome)
