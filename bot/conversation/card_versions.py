"""A newer card, or an edit of the person's message, takes the place of an earlier card."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from msgspec import structs

from bot.conversation import card_expiry
from bot.conversation.cards import Cards, Paused, buttons_of, dump_card, state_of
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import dump_calls, load_calls
from bot.core import phrases
from bot.core.received import again
from bot.core.redo import is_new_version
from bot.core.tools import Tool
from bot.models.base import ToolCall
from bot.support.languages import phrase, tr
from channels.base import Outgoing
from state import payloads
from state.turns import Approval

_LEFT_OUT = phrase("🔄 Step {number} was replaced by a newer version, and is left out.")


def close_replaced(
    cards: Cards, turn: int, asked: Sequence[Paused], tools: Mapping[str, Tool]
) -> None:
    """Takes out of the persona's earlier cards each step of which a call is a new version."""
    context = asked[0].context
    words = context.said[-1] if context.said else ""

    def is_redone(old: ToolCall, is_last_card: bool) -> bool:
        redoes = tools[old.name].redoes if old.name in tools else None
        newer = (one.call.valid_arguments() or {} for one in asked if one.call.name == old.name)
        before = old.valid_arguments() or {}
        return redoes is not None and any(
            is_new_version(before, new, words, redoes, is_last_card) for new in newer
        )

    for approval in card_expiry.expired(cards):
        redone = [
            is_redone(old, False) or any(_is_same(old, one.call) for one in asked)
            for old in load_calls(approval.call)
        ]
        if all(redone) and cards.persona_of(approval) == context.persona.name:
            card_expiry.drop(cards, approval)
        elif any(redone):
            card_expiry.note_on(cards, approval, lapsed="")
    for approval in cards.store.approvals.pending():
        is_own = cards.conversation_of(approval).persona == context.persona.name
        if approval.turn == turn or not is_own:
            continue
        calls = load_calls(approval.call)
        is_last_card = len(calls) == 1 and approval.turn == cards.store.turns.before(turn)
        if replaced := [call for call in calls if is_redone(call, is_last_card)]:
            _leave_out(cards, approval, replaced)


def follow_edit(cards: Cards, message: str) -> list[str]:
    """Closes the cards of a message's earlier version. Returns notes for the model."""
    notes = []
    for approval in (*cards.store.approvals.pending(), *card_expiry.expired(cards)):
        if {message, again(message)}.isdisjoint(state_of(approval).messages):
            continue
        if approval.status == "settled":
            card_expiry.drop(cards, approval)
            continue
        for call in load_calls(approval.call):
            cards.give_up(approval, call, "replace")
            notes.append(PROMPTS["edited away"].format(tool=call.name))
        cards.close(approval, tr("✏️ You edited your message, so this was not done."))
    return list(dict.fromkeys(notes))


def _leave_out(cards: Cards, approval: Approval, replaced: list[ToolCall]) -> None:
    for call in replaced:
        cards.give_up(approval, call, "replace")
    calls = load_calls(approval.call)
    if len(replaced) == len(calls):
        cards.close(approval, phrases.REPLACED())
        return
    card = payloads.load(approval.card, Outgoing)
    more = state_of(approval)
    numbers = (number for number in count(1) if number not in more.left_out)
    gone = [number for call, number in zip(calls, numbers, strict=False) if call in replaced]
    card = replace(card, text="\n\n".join([card.text, *(_LEFT_OUT(number=n) for n in gone)]))
    approval = replace(
        approval,
        call=dump_calls([call for call in calls if call not in replaced]),
        card=dump_card(card, structs.replace(more, left_out=more.left_out + gone)),
    )
    cards.store.approvals.rewrite(approval)
    cards.messenger.show_outcome(approval.chat, approval.id, card, "", buttons_of(approval))


def _is_same(one: ToolCall, other: ToolCall) -> bool:
    return (one.name, one.valid_arguments()) == (other.name, other.valid_arguments())
