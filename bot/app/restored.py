"""The first start after a restore. All that would act outward waits for a new tap.

A backup cannot know what was done, withdrawn or revoked after it.
"""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

from bot.app.parts import Parts
from bot.app.web.sessions import Sessions
from bot.conversation.cards import HELD
from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.events import PendingAsked, Renamed, Restored, on
from bot.core.feature import Chore, Feature
from bot.core.holds import Hold
from bot.core.inbox_items import Wake, load_event
from bot.core.messenger import RADA
from bot.core.pages import Item, Page, Panel, Query, tap
from bot.core.time_words import full_date
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button, Incoming, Outgoing
from state import payloads
from state.grants import Grant
from state.notes import Note
from state.rescue import ABANDONED, RESTORED
from workspaces.persona import Persona

_SHOWN = 15
_HEAD = phrase(
    "I was restored from a backup of {day}, and cannot know what happened after it. These may "
    "have been done or called off since, so none goes on without your tap:"
)


class Held(Struct):
    id: str
    kind: str
    """It is empty for what is only named, and cannot go on."""
    key: str
    text: str
    outcome: str = ""


class HeldWork(Struct):
    tag: str
    backup_at: float
    items: list[Held]
    is_shown: bool = False

    @property
    def waiting(self) -> list[Held]:
        return [one for one in self.items if not one.outcome]


_WORK = Note("held", HeldWork)
_GO, _DROP = ButtonKind("held-go", str), ButtonKind("held-drop", str)


def feature(p: Parts) -> Feature:
    listing = Listing(p)
    return Feature(
        holds=[Approvals(p), Grants(p), Messages(p)],
        buttons=[
            *(kind.handled_by(listing.on_press) for kind in (_GO, _DROP)),
        ],
        chores=[Chore(listing.show_once, 5, listing.is_unshown)],
        pages=[Page("today", listing.panels, place=0)],
        listeners=[
            on(PendingAsked, lambda event: listing.show(event.chat, event.persona)),
            on(Renamed, listing.rename),
        ],
    )


def hold_outward_work(p: Parts) -> None:
    """Runs before any work does, and only once for a restore."""
    store = p.store
    if store.notes.get(RESTORED) is None:
        return
    with store.db.transaction():
        if (backup_at := store.notes.get(RESTORED)) is None:
            return  # Another process was first.
        earlier = store.notes.get(_WORK)
        items = earlier.waiting if earlier else []
        known = {(one.kind, one.key) for one in items}
        for hold in _holds(p).values():
            for key, text in hold.hold().items():
                if (hold.kind, key) not in known:
                    items.append(Held(secrets.token_hex(6), hold.kind, key, text))
        items += _abandoned(p)
        for held in items:  # The buttons from before the restore have had their one use.
            held.id = secrets.token_hex(6)
        p.registry.emit(Restored())
        store.ledger.doubt_unfinished()
        Sessions(p.home, store.notes, p.clock).revoke()
        store.notes.set(_WORK, HeldWork(secrets.token_hex(8), backup_at, items) if items else None)
        store.notes.set(RESTORED, None)
        Listing(p).show_once()


def _abandoned(p: Parts) -> list[Held]:
    """An answer that was under way cannot go on, and the person may still be waiting for it."""
    store = p.store
    texts = []
    for item in filter(None, map(store.inbox.find, store.notes.get(ABANDONED) or ())):
        event = load_event(item.payload) if item.payload else None
        if isinstance(event, Incoming) and item.turn:
            # A turn answers all the messages that have come since the last answer.
            talk = store.turns.conversation_of(item.turn)
            answered = store.conversations.last_answer(talk)
            waiting = [s.words for s in store.conversations.sources(talk) if s.step > answered]
            texts += waiting or [event.text]
    store.notes.set(ABANDONED, None)
    outcome = tr("I was answering it. If no answer came, send it again.")
    return [Held("", "", "", _named(text), outcome) for text in dict.fromkeys(texts)]


def _named(text: str) -> str:
    return tr("Your message: {text}", text=plain(text[:100]) or "📎")


def _holds(p: Parts) -> dict[str, Hold]:
    return {hold.kind: hold for own in p.registry.features for hold in own.holds}


@dataclass(eq=False, repr=False)
class Listing:
    """The one message that lists what is held."""

    parts: Parts

    def is_unshown(self) -> bool:
        work = self.parts.store.notes.get(_WORK)
        return work is not None and not work.is_shown

    def rename(self, event: Renamed) -> None:
        """A key is a persona's name, or a list that begins with one, or else has none in it."""
        old, new = (json.dumps([name])[:-1] for name in (event.old, event.new))
        work = self.parts.store.notes.get(_WORK)
        for held in work.items if work else ():
            if held.key == event.old:
                held.key = event.new
            elif held.key.startswith(old):
                held.key = new + held.key.removeprefix(old)
        self.parts.store.notes.set(_WORK, work)

    def show_once(self) -> None:
        store = self.parts.store
        work = store.notes.get(_WORK)
        if work and not work.is_shown and (chat := self.parts.channels.main_chat()):
            with store.db.transaction():
                work.is_shown = True
                store.notes.set(_WORK, work if work.waiting else None)
                self.parts.messenger.ring(chat, self._message(work), tag=work.tag)

    def show(self, chat: str, persona: Persona) -> bool:
        if work := self.parts.store.notes.get(_WORK):
            self.parts.messenger.send(chat, self._message(work), tag=work.tag)
        return work is not None

    def on_press(self, press: Press[str]) -> int | None:
        p = self.parts
        work = p.store.notes.get(_WORK)
        held = next((one for one in work.waiting if one.id == press.value), None) if work else None
        if not (work and held):
            p.messenger.say(press.chat, phrases.CARD_CLOSED())
            return None
        hold, turn = _holds(p).get(held.kind), None
        if hold and press.verb == _GO.name:
            turn = hold.release(held.key, press.chat)
            held.outcome = tr("▶️ goes on")
        else:
            if hold:
                hold.drop(held.key)
            held.outcome = tr("🗑 dropped")
        p.store.notes.set(_WORK, work if work.waiting else None)
        message = self._message(work)
        p.messenger.show_outcome(press.chat, work.tag, message, "", message.buttons)
        return turn

    def panels(self, query: Query) -> list[Panel]:
        work, chat = self.parts.store.notes.get(_WORK), self.parts.channels.main_chat()
        if not (work and chat):
            return []
        items = [
            Item(
                one.text,
                choices=[(b.label, tap(chat, b.data)) for b in _buttons(one, "")],
                is_open=True,
            )
            for one in work.waiting
        ]
        return [Panel(tr("Held since the restore"), items)]

    def _message(self, work: HeldWork) -> Outgoing:
        """It is edited later, so it has to stay one message."""
        day = datetime.fromtimestamp(work.backup_at, self.parts.home.settings.timezone)
        numbered = list(enumerate(work.items, start=1))
        if len(numbered) > _SHOWN:
            waiting = [pair for pair in numbered if not pair[1].outcome][:_SHOWN]
            numbered = [*waiting, *(pair for pair in numbered if not pair[1].kind)]
        lines = [
            f"**{number}.** {held.text}" + (f" – {held.outcome}" if held.outcome else "")
            for number, held in numbered
        ]
        if len(work.waiting) > _SHOWN:
            lines.append(tr("More follow as you decide these."))
        buttons = [
            button
            for number, held in numbered
            if not held.outcome
            for button in _buttons(held, str(number))
        ]
        return Outgoing(RADA, "\n\n".join([_HEAD(day=full_date(day, day)), *lines]), tuple(buttons))


def _buttons(held: Held, number: str) -> tuple[Button, Button]:
    return (
        _GO.button(tr("▶️ Go on {number}", number=number).strip(), held.id),
        _DROP.button(tr("🗑 Drop {number}", number=number).strip(), held.id),
    )


@dataclass(eq=False, repr=False)
class Approvals:
    """A card that waited may have been approved since. Going on asks afresh."""

    parts: Parts
    kind: str = "approval"

    def hold(self) -> Mapping[str, str]:
        store, lines = self.parts.store, {}
        for approval in store.approvals.hold_all(HELD):
            # The old card may show what became of it, so no edit must reach it.
            store.outbox.forget_tag(approval.id)
            card = payloads.load(approval.card, Outgoing)
            question, *details = card.text.split("\n\n")[:-1] or [card.text]
            start = " ".join(details or [approval.details]).replace("`", "")
            lines[approval.id] = f"{plain(card.speaker)}: {question} {plain(start[:120])}".strip()
        return lines

    def release(self, key: str, chat: str) -> int | None:
        return self.parts.cards.ask_afresh(key, chat)

    def drop(self, key: str) -> None:
        if approval := self.parts.store.approvals.get(key):
            self.parts.store.approvals.settle(approval)


@dataclass(eq=False, repr=False)
class Grants:
    """An Always on a host, a command or an MCP tool may have been revoked since."""

    parts: Parts
    kind: str = "grant"

    def hold(self) -> Mapping[str, str]:
        grants, lines = self.parts.store.grants, {}
        for name, grant in grants.all().items():
            if grant.subject:
                grants.revoke(name)
                lines[payloads.dump(grant)] = tr(
                    "{persona}: Always for {scope}",
                    persona=plain(self.parts.home.title(grant.persona)),
                    scope=self.parts.cards.always.describe(grant),
                )
        return lines

    def release(self, key: str, chat: str) -> None:
        self.parts.store.grants.add(payloads.load(key, Grant))

    def drop(self, key: str) -> None:
        """It has been revoked already."""


@dataclass(eq=False, repr=False)
class Messages:
    """What waited in the inbox has most likely been dealt with since."""

    parts: Parts
    kind: str = "inbox"

    def hold(self) -> Mapping[str, str]:
        inbox, lines = self.parts.store.inbox, {}
        for item in inbox.hold_all():
            event = load_event(item.payload)
            if isinstance(event, Incoming):
                lines[str(item.id)] = _named(event.text)
            elif isinstance(event, Wake) and event.cause == "task":
                title = plain(self.parts.home.title(event.persona))
                lines[str(item.id)] = tr("{persona}: a long task", persona=title)
            else:  # A heartbeat or a job comes again by itself.
                inbox.finish(item)
        return lines

    def release(self, key: str, chat: str) -> None:
        self.parts.store.inbox.end_hold(int(key), "waiting")

    def drop(self, key: str) -> None:
        self.parts.store.inbox.end_hold(int(key), "done")
