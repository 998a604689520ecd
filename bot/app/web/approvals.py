"""The cards on Today: those that wait, and what became of those that were answered there."""

import asyncio
import secrets
from dataclasses import dataclass

from msgspec import Struct

from bot.app.parts import Parts
from bot.conversation.cards import buttons_of, key_of_details
from bot.core import details
from bot.core.pages import Item, Panel, Query, tap
from bot.core.screens import Screen
from bot.support.languages import tr
from bot.support.wording import paragraphs
from channels.base import ChatId, Outgoing, Tap
from state import payloads
from state.notes import Note
from state.turns import Approval

DISMISS = "dismiss-card"
_SHOWN_FOR = 6 * 3600


class _Answered(Struct):
    chat: str
    at: float
    asked: str
    """This is the card's text as it was answered. Each step that fails adds to it."""
    card: Outgoing


_ANSWERED = Note("web-answered", _Answered)


@dataclass(eq=False, repr=False)
class Approvals:
    parts: Parts

    def panels(self, query: Query) -> list[Panel]:
        pending = {one.id: one for one in self.parts.store.approvals.pending()}
        oldest = self.parts.clock.time() - _SHOWN_FOR
        answered = [
            _answered(name, one)
            for name, one in self.parts.store.notes.by_key(_ANSWERED).items()
            if name not in pending and one.at > oldest
        ]
        return [
            Panel(tr("Waiting for you"), [self._waiting(one) for one in pending.values()]),
            Panel(tr("Just answered"), answered),
        ]

    async def tap(self, chat: str, where: str, data: str) -> Screen:
        """It goes through the inbox, as any tap does. The page waits a moment for the result."""
        p = self.parts
        key = f"page:{secrets.token_hex(8)}"
        with p.store.db.transaction():
            approval = p.store.approvals.get(data.partition(":")[2])
            if approval and approval.status == "pending":
                self._follow(approval)
            elif approval:
                return Screen(tr("That request is already closed."))
            p.messenger.enqueue(key, Tap(key, ChatId(where), "", data))
        for _ in range(20):
            await asyncio.sleep(0.025)
            if p.store.inbox.oldest(where) is None:
                break
        return Screen("")

    async def dismiss(self, chat: str, name: str) -> Screen:
        self.parts.store.notes.set(_ANSWERED, None, name)
        return Screen("")

    def on_outcome(self, tag: str, card: Outgoing) -> None:
        notes = self.parts.store.notes
        if old := notes.get(_ANSWERED, tag):
            notes.set(_ANSWERED, _Answered(old.chat, self.parts.clock.time(), old.asked, card), tag)

    def forget_all(self) -> None:
        self.parts.store.notes.discard(_ANSWERED.name)

    def _follow(self, approval: Approval) -> None:
        notes = self.parts.store.notes
        now = self.parts.clock.time()
        for name, old in notes.by_key(_ANSWERED).items():
            if old.at < now - _SHOWN_FOR:
                notes.set(_ANSWERED, None, name)
        card = payloads.load(approval.card, Outgoing)
        notes.set(_ANSWERED, _Answered(approval.chat, now, card.text, card), approval.id)

    def _waiting(self, approval: Approval) -> Item:
        card = payloads.load(approval.card, Outgoing)
        key = key_of_details(approval)
        buttons = [button for button in buttons_of(approval) if button != details.button(key)]
        choices = [(button.label, tap(approval.chat, button.data)) for button in buttons]
        return Item(
            card.text,
            card.speaker,
            choices=choices if self.parts.channels.of(approval.chat) else (),
            folded=details.text_of(self.parts.messenger, key) or approval.details,
            key=approval.id,
            is_open=True,
        )


def _answered(name: str, answered: _Answered) -> Item:
    card = answered.card
    question, _, rest = answered.asked.partition("\n")
    failures = (
        card.text.removeprefix(answered.asked) if card.text.startswith(answered.asked) else ""
    )
    choices = [(one.label, tap(answered.chat, one.data)) for one in card.buttons]
    return Item(
        paragraphs(question, failures.strip(), card.outcome or tr("It is under way.")),
        card.speaker,
        choices=[*choices, (tr("Hide"), (DISMISS, name))],
        folded=rest.strip(),
        key=name,
        is_open=True,
    )
