"""Names what a private conversation keeps from the other advisors, with a button to share each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from msgspec import Struct

from bot.conversation.opener import Opener
from bot.core.buttons import ButtonKind, Press
from bot.core.events import CorrectedApart
from bot.core.journal import Journal
from bot.core.messenger import RADA, Messenger
from bot.core.records.record import Record
from bot.core.registry import Registry
from bot.core.sections import Line
from bot.core.wishes import KEPT_PRIVATE
from bot.memory.audience import is_sensitive
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button, Outgoing
from state import logs
from state.conversations import Conversation
from state.notes import Note
from state.pages import Fact, Page, Row
from workspaces.persona import Persona

NO_SECRET = Note("no-secret", bool)
"""The person has said so of the conversation whose ID is the key."""
MOST_LISTED = 8
_WHOLE = "share"
_LABEL = 24
_SHOWN = 200
_SHARED_AGAIN = phrase("It is shared again. What was noted meanwhile stays with this advisor.")


class Hidden(Struct):
    """It is a record, or a fact on the page of the conversation's persona."""

    summary: str
    collection: str = ""
    file: str = ""
    id: str = ""
    row: str = ""
    replaces: list[str] = []
    """The profile had these rows on the fact's topic when the button was shown."""

    @classmethod
    def fact(cls, row: Row, profile: Page) -> Self:
        others = [one.text for one in profile.rows(topic=row.topic)]
        return cls(row.claim_with_topic, row=row.text, replaces=others)

    @classmethod
    def record(cls, collection: str, record: Record) -> Self:
        return cls(record.summary, collection, record.file, record.id)


class Locked(Struct):
    conversation: str
    persona: str = ""
    hidden: list[Hidden] = []
    may_be_misheard: bool = True
    outcomes: dict[int, str] = {}
    """What has come of a tap on each of the hidden things."""


SHARE = ButtonKind("share", Locked, works_anywhere=True)


@dataclass(eq=False, repr=False)
class Sharing:
    messenger: Messenger
    registry: Registry
    opener: Opener

    def __post_init__(self) -> None:
        self._store = self.messenger.store
        self._home = self.messenger.home

    def tell_locked(
        self, talk: Conversation, text: str, hidden: Sequence[Hidden], may_be_misheard: bool
    ) -> None:
        listed = list(hidden[:MOST_LISTED])
        if listed:
            lines = (f"{number}. {_shown(one)}" for number, one in enumerate(listed, 1))
            text += "\n\n" + "\n".join([tr("The other advisors no longer know:"), *lines])
        self._send(talk.chat, text, Locked(talk.id, talk.persona, listed, may_be_misheard))

    def on_correction(self, event: CorrectedApart) -> None:
        talk = event.conversation
        pages = self._store.pages
        hidden = Hidden.fact(event.row, pages.read(pages.profile))
        text = tr(
            "🔒 Only {persona} knows this: {new}\nThe other advisors still have: {old}",
            persona=self._home.title(talk.persona),
            new=_shown(hidden),
            old=plain(event.old.claim[:_SHOWN]),
        )
        self._send(talk.chat, text, Locked(talk.id, talk.persona, [hidden], False))

    def on_press(self, press: Press[Locked]) -> None:
        locked = press.value
        left = [place for place in range(len(locked.hidden)) if place not in locked.outcomes]
        if press.verb == _WHOLE and locked.may_be_misheard:
            self._store.notes.set(NO_SECRET, True, locked.conversation)
            self._store.conversations.make_shared(locked.conversation)
            self._store.notes.set(KEPT_PRIVATE, None, locked.conversation)
            for place in left:
                self._share(press.chat, locked, locked.hidden[place])
            self.messenger.close(press, _SHARED_AGAIN())
            return
        for place in left:
            if press.verb == str(place):
                locked.outcomes[place] = self._share(press.chat, locked, locked.hidden[place])
        outcome = "\n".join(locked.outcomes.values())
        buttons = _buttons(locked, press.id)
        if buttons and press.message:
            self.messenger.update(press, locked)
            self.messenger.show_outcome(press.chat, press.id, press.message, outcome, buttons)
        else:
            self.messenger.close(press, outcome)

    def _send(self, chat: str, text: str, locked: Locked) -> None:
        message = Outgoing(RADA, text, quiet=True)
        # A reply to the message must not show its list to another advisor.
        about = [Line(text, f"own:{locked.persona}")] if locked.hidden else []
        key = None
        if locked.hidden or locked.may_be_misheard:
            key = self.messenger.keep(chat, SHARE, locked, on=message)
            message = replace(message, buttons=_buttons(locked, key))
        self.messenger.send(chat, message, tag=key, about=about)

    def _share(self, chat: str, locked: Locked, hidden: Hidden) -> str:
        """Returns the outcome, for the person."""
        is_done = self._share_fact(chat, locked, hidden) if hidden.row else self._unstamp(hidden)
        if not is_done:
            return tr("That has changed since.")
        self._store.markdown.new_edition()
        return tr("Shared: {what}", what=_shown(hidden))

    def _unstamp(self, hidden: Hidden) -> bool:
        book = self.registry.books.get(hidden.collection)
        record = book.find(hidden.id, hidden.file) if book else None
        if book is None or record is None or record.summary != hidden.summary:
            return False
        book.put(replace(record, origin=replace(record.origin, is_private=False)))
        return True

    def _share_fact(self, chat: str, locked: Locked, hidden: Hidden) -> bool:
        """It gets a source of its own. Its quote stays behind, since that may tell the secret."""
        pages = self._store.pages
        own = pages.of(locked.persona)
        row = next((one for one in pages.read(own).rows() if one.text == hidden.row), None)
        if row is None or not self._home.has_persona(locked.persona):
            return False
        others = pages.read(pages.profile).rows(topic=row.topic)
        if [one.text for one in others] != hidden.replaces:
            return False
        persona = self._teller(locked.persona, others)
        source = self.opener.record_apart(chat, persona, f"Shared, on {row.topic}", row.claim)
        fact = Fact(row.topic, row.claim, row.claim, self.messenger.clock.now().date(), source)
        section = others[0].section if others else row.section
        message = f"Share a fact in {source}"
        pages.change(pages.profile, lambda page: page.put(fact, section), message)
        pages.change(own, lambda page: page.remove(row), message)
        if others:
            journal = Journal(self._home, self._store, self.messenger.clock)
            journal.add(chat, persona.name, tr("Correction: {fact}", fact=hidden.summary), source)
        return True

    def _teller(self, persona: str, replaced: Sequence[Row]) -> Persona:
        """The new value is as sensitive as the old one was."""
        home = self._home
        told = (logs.head_at(home.root, one) for row in replaced for one in row.sources[:1])
        names = (head.persona for head in told if home.has_persona(head.persona))
        return home.persona(next((one for one in names if is_sensitive(home, one)), persona))


def _shown(hidden: Hidden) -> str:
    return plain(hidden.summary[:_SHOWN])


def _buttons(locked: Locked, key: str) -> tuple[Button, ...]:
    buttons = [
        Button(tr("Share: {what}", what=one.summary[:_LABEL]), f"{place}:{key}")
        for place, one in enumerate(locked.hidden)
        if place not in locked.outcomes
    ]
    if locked.may_be_misheard:
        buttons.append(Button(tr("It is no secret"), f"{_WHOLE}:{key}"))
    return tuple(buttons)
