"""Names what a private conversation keeps from the other advisors, with a button to share each."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from msgspec import Struct, structs

from bot.core.buttons import ButtonKind, Press, message_of
from bot.core.events import CorrectedApart
from bot.core.messenger import RADA, Messenger, answering
from bot.core.records.book import Collection
from bot.core.records.record import Record
from bot.core.registry import Registry
from bot.core.sections import Line
from bot.core.wishes import KEPT_PRIVATE
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button, Outgoing
from state import payloads, shelf
from state.buttons import ButtonRow
from state.conversations import Conversation
from state.notes import Note
from state.pages import Page, Row, as_released, one_line
from state.stems import main_stems

NO_SECRET = Note("no-secret", bool)
"""The person has said so of the conversation whose ID is the key."""
_MOST_LISTED = 8
_WHOLE = "share"
HIDE = "hide"
_LABEL = 24
_SPARED = phrase("They get back what came before the secret: {numbers}.")
_SHARED_AGAIN = phrase(
    "It is shared again. Only what was noted while it was private stays with this advisor."
)


class Hidden(Struct):
    """It is a record, or a fact on the page of the conversation's persona."""

    shown: str
    """This has all the words that the others would get."""
    collection: str = ""
    file: str = ""
    id: str = ""
    row: str = ""
    replaces: list[str] = []
    """The profile had these rows on the fact's topic when the button was shown."""

    @classmethod
    def fact(cls, row: Row, profile: Page) -> Self:
        others = [one.text for one in profile.rows(topic=row.topic)]
        return cls(row.wording, row=row.text, replaces=others)

    @classmethod
    def record(cls, collection: Collection[Any], record: Record) -> Self:
        others = (line for line in record.words.split("\n") if line not in record.summary)
        shown = one_line(" · ".join([record.summary, *others]))
        if "*" in collection.pattern and not shelf.digest_in(record.file):
            shown += f" ({Path(record.file).stem})"
        return cls(shown, collection.name, record.file, record.id)


class Locked(Struct):
    conversation: str
    persona: str = ""
    hidden: list[Hidden] = []
    may_be_misheard: bool = True
    outcomes: dict[int, str] = {}
    """What has come of a tap on each of the hidden things."""
    earlier: int = 0
    """So many messages came before the wish, if all the hidden things are from those."""
    spared: list[int] = []
    """These are shared again with no tap, since they came before the secret."""

    @property
    def still_hidden(self) -> list[int]:
        places = range(len(self.hidden))
        return [one for one in places if one not in self.outcomes and one not in self.spared]


SHARE = ButtonKind("share", Locked, works_anywhere=True)


@dataclass(eq=False, repr=False)
class Sharing:
    messenger: Messenger
    registry: Registry

    def __post_init__(self) -> None:
        self._store = self.messenger.store
        self._home = self.messenger.home

    def tell_locked(self, talk: Conversation, text: str, locked: Locked) -> None:
        hidden = locked.hidden
        lines = [f"{n}. {plain(one.shown)}" for n, one in enumerate(hidden[:_MOST_LISTED], 1)]
        if len(hidden) > _MOST_LISTED:
            lines.append(f"(+{len(hidden) - _MOST_LISTED})")
        if lines:
            text += "\n\n" + "\n".join([tr("The other advisors no longer know:"), *lines])
        self._send(talk, text, locked)

    def notice_of(self, talk: Conversation, earlier: int) -> ButtonRow | None:
        """Finds the one for a wish that came after so many messages."""
        notices = self._notices(talk.id) if earlier else ()
        return next((row for row, locked in notices if locked.earlier == earlier), None)

    def has_spared(self, conversation: str) -> bool:
        return any(locked.spared for _, locked in self._notices(conversation))

    def follow_hiding(self, conversation: str) -> None:
        """All is hidden again, also what a tap had shared."""
        for row, locked in self._notices(conversation):
            message = message_of(row.payload)
            if locked.spared and message:
                again = structs.replace(locked, spared=[], outcomes={})
                self._show_again(row.chat, row.id, message, again)

    def _notices(self, conversation: str) -> list[tuple[ButtonRow, Locked]]:
        rows = self._store.buttons.holding(SHARE.name, conversation)
        notices = ((row, payloads.load(row.payload, Locked)) for row in rows)
        return [(row, locked) for row, locked in notices if locked.conversation == conversation]

    def spare(self, notice: ButtonRow, secret: str) -> None:
        """Gives back those of its things that have no word in common with the secret."""
        locked = payloads.load(notice.payload, Locked)
        stems = main_stems(secret)
        for place in locked.still_hidden:
            hidden = locked.hidden[place]
            is_apart = stems.isdisjoint(main_stems(f"{hidden.shown} {hidden.row}"))
            if is_apart and place < _MOST_LISTED and self._share(locked, place, is_private=True):
                locked.spared.append(place)
        locked.earlier = 0
        if message := message_of(notice.payload):
            self._show_again(notice.chat, notice.id, message, locked)

    def _show_again(self, chat: str, key: str, message: Outgoing, locked: Locked) -> None:
        self.messenger.update(key, locked, message)
        self.messenger.show_outcome(chat, key, message, _outcome(locked), _buttons(locked, key))

    def on_correction(self, event: CorrectedApart) -> None:
        talk = event.conversation
        pages = self._store.pages
        hidden = Hidden.fact(event.row, pages.read(pages.profile))
        text = tr(
            "🔒 Only {persona} knows this: {new}\nThe other advisors still have: {old}",
            persona=self._home.title(talk.persona),
            new=plain(hidden.shown),
            old=plain(event.old.claim),
        )
        self._send(talk, text, Locked(talk.id, talk.persona, [hidden], may_be_misheard=False))

    def on_press(self, press: Press[Locked]) -> None:
        locked = press.value
        left = locked.still_hidden
        if press.verb == _WHOLE and locked.may_be_misheard:
            self._store.notes.set(NO_SECRET, True, locked.conversation)
            self._store.conversations.make_shared(locked.conversation)
            self._store.notes.set(KEPT_PRIVATE, None, locked.conversation)
            stale = [one for one in left if not self._share(locked, one, is_private=False)]
            lines = (_stale(one) for one in stale if one < _MOST_LISTED)
            self.messenger.close(press, "\n".join([_SHARED_AGAIN(), *lines]))
            return
        for place in left:
            if press.verb == str(place):
                shared = tr("Shared: {what}", what=plain(locked.hidden[place].shown))
                is_done = self._share(locked, place, is_private=True)
                locked.outcomes[place] = shared if is_done else _stale(place)
        if _buttons(locked, press.id) and press.message:
            self._show_again(press.chat, press.id, press.message, locked)
        else:
            self.messenger.close(press, _outcome(locked))

    def _send(self, talk: Conversation, text: str, locked: Locked) -> None:
        message = Outgoing(RADA, text, quiet=True)
        # A reply to the message must not show its list to another advisor.
        about = [Line(text, f"own:{locked.persona}")] if locked.hidden else []
        key = None
        if locked.hidden or locked.may_be_misheard:
            key = self.messenger.keep(talk.chat, SHARE, locked, on=message)
            message = replace(message, buttons=_buttons(locked, key))
        # A command is no part of the conversation, and the list must be erased with that.
        source = self._store.conversations.newest_message(talk.id) if locked.hidden else ""
        before = answering.set(source or answering.get())
        try:
            self.messenger.send(talk.chat, message, tag=key, about=about)
        finally:
            answering.reset(before)

    def _share(self, locked: Locked, place: int, is_private: bool) -> bool:
        """Returns False if the thing has changed since it was listed."""
        hidden = locked.hidden[place]
        self._store.markdown.new_edition()
        return self._release(locked, hidden, is_private) if hidden.row else self._unstamp(hidden)

    def _unstamp(self, hidden: Hidden) -> bool:
        book = self.registry.books.get(hidden.collection)
        record = book.find(hidden.id, hidden.file) if book else None
        if book is None or record is None or Hidden.record(book.collection, record) != hidden:
            return False
        book.put(replace(record, origin=replace(record.origin, is_private=False)))
        return True

    def _release(self, locked: Locked, hidden: Hidden, is_private: bool) -> bool:
        """The row keeps its quote and its source, so that erasing still finds all of it."""
        pages = self._store.pages
        own = pages.of(locked.persona)
        row = next((one for one in pages.read(own).rows() if one.text == hidden.row), None)
        if row is None:
            return False
        others = pages.read(pages.profile).rows(topic=row.topic)
        text = as_released(row.text) if is_private else row.text
        # After a crash between the two writes, the profile has it already.
        if [one.text for one in others] not in (hidden.replaces, [text]):
            return False

        def put(page: Page) -> None:
            old = page.rows(topic=row.topic)
            if all(one.text != text for one in old):
                for one in old:
                    page.retire(one, locked.conversation)
                page.add(Row(old[0].section if old else row.section, text))

        message = f"Share a fact of {locked.conversation}"
        pages.change(pages.profile, put, message)
        pages.change(own, lambda page: page.remove(row), message)
        return True


def _stale(place: int) -> str:
    return f"{place + 1}. {tr('That has changed since.')}"


def _outcome(locked: Locked) -> str:
    lines = list(locked.outcomes.values())
    if locked.spared:
        numbers = ", ".join(str(place + 1) for place in locked.spared)
        lines.insert(0, _SPARED(numbers=numbers))
    return "\n".join(lines)


def _buttons(locked: Locked, key: str) -> tuple[Button, ...]:
    buttons = []
    for place, one in enumerate(locked.hidden[:_MOST_LISTED]):
        number = f"{place + 1}. " if len(locked.hidden) > 1 else ""
        label = tr("Share: {what}", what=number + one.shown[:_LABEL].strip())
        if place in locked.still_hidden:
            buttons.append(Button(label, f"{place}:{key}"))
    if locked.spared:
        buttons.append(Button(tr("🔒 Hide those too"), f"{HIDE}:{key}"))
    if locked.may_be_misheard:
        buttons.append(Button(tr("It is no secret"), f"{_WHOLE}:{key}"))
    return tuple(buttons)
