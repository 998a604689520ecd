"""The approval cards that wait, and those that have expired unseen, as open things."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from textwrap import shorten

from bot.conversation import card_expiry
from bot.conversation.cards import Cards
from bot.core import phrases
from bot.core.events import OpenWanted
from bot.core.open_things import OpenThing
from bot.core.screens import Screen
from bot.memory.audience import is_heard
from bot.support.languages import tr
from bot.support.markup import plain
from channels.base import Outgoing
from state import payloads

SHOW = "open-card"
EXPIRED = "expired-card"
_NEWS_FOR = timedelta(days=2)


def waiting(cards: Cards, event: OpenWanted) -> Iterator[OpenThing]:
    """A line is too little to approve by, so its button shows the card itself."""
    for one in () if event.only_deadlines else cards.store.approvals.pending():
        card = payloads.load(one.card, Outgoing)
        yield OpenThing(
            key=f"card:{one.id}",
            text=card.text.partition("\n")[0][:200],
            sign="✋",
            owner=f"own:{cards.persona_of(one)}",
            day=cards.clock.now().date(),
            note=card.speaker,
            choices=[(tr("Show"), (SHOW, one.id))],
            is_routine=True,
            is_untrusted=True,
            has_own_panel=True,
        )


async def show(cards: Cards, chat: str, name: str) -> Screen:
    with cards.store.db.transaction():
        approval = cards.store.approvals.get(name)
        if approval is None or approval.status != "pending":
            return Screen(phrases.CARD_CLOSED())
        cards.show(approval, chat)
    return Screen("")


def expired(cards: Cards, event: OpenWanted) -> Iterator[OpenThing]:
    oldest = cards.clock.time() - card_expiry.LATE_FOR.total_seconds()
    for one in card_expiry.expired(cards):
        if one.until < oldest:
            continue
        card = payloads.load(one.card, Outgoing)
        talk = cards.conversation_of(one)
        is_open = talk.shared and is_heard(cards.home, talk.persona)
        # It comes back unasked, and must not then bring up what was said in private.
        shown = card.text.rpartition("\n\n")[0] if is_open else card.text.partition("\n")[0]
        yield OpenThing(
            key=f"expired:{one.id}",
            text=_in_a_line(shown),
            details=shown,
            sign="⌛",
            owner=f"own:{talk.persona}",
            day=datetime.fromtimestamp(one.until, cards.clock.now().tzinfo).date(),
            note=tr("expired with no tap"),
            choices=[
                (tr("🗑 Drop"), (EXPIRED, one.id, "drop")),
                (phrases.ASK_AGAIN(), (EXPIRED, one.id, "again")),
            ],
            is_unanswered=True,
            needs_tap=is_open,
            is_passing=True,
            rings_itself=True,
            is_routine=cards.clock.time() - one.until > _NEWS_FOR.total_seconds(),
            is_untrusted=True,
        )


def _in_a_line(text: str) -> str:
    """The details lose their marks, since the cut may fall between two of them."""
    question, _, details = text.partition("\n\n")
    lines = (re.sub(r"^- |[`*\\]", "", one) for one in details.splitlines())
    joined = " · ".join(filter(None, lines)).replace(": · ", ": ")
    start = shorten(joined, 80, placeholder="…")
    return f"{question[:200]} {plain(start)}".strip()


async def settle_expired(cards: Cards, chat: str, name: str, verb: str) -> Screen:
    with cards.store.db.transaction():
        approval = card_expiry.find(cards, name)
        if approval is None:
            return Screen(phrases.CARD_CLOSED())
        if verb == "drop":
            card_expiry.drop(cards, approval)
            return Screen(tr("🗑 Dropped."))
        card_expiry.ask_again(cards, approval)
    if chat != approval.chat:
        return Screen(tr("Its card goes to the chat where you first asked, and is in /open."))
    return Screen(tr("Its card follows."))
