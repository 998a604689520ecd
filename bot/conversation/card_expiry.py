"""A card that gets no tap expires. For a while, the person can still approve it."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from msgspec import structs

from bot.conversation.cards import AGAIN, APPROVE, Cards, dump_card, state_of
from bot.conversation.history import load_calls
from bot.conversation.limits import carry_on
from bot.core import phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.events import CardExpired
from bot.core.inbox_items import Resume
from bot.models.base import ToolCall
from bot.support.languages import phrase, tr
from channels.base import ChatId, Outgoing
from state import payloads
from state.turns import Approval

_RENEW = ButtonKind("renew", str)
_EXPIRED = "expired"
LATE_FOR = timedelta(days=7)
"""An expired card is listed for so long, and a tap on it can still approve it."""
_NOTHING_ELSE = phrase("The other steps were not done.")


def handler(cards: Cards) -> ButtonHandler:
    return _RENEW.handled_by(partial(_renew, cards))


def expire(cards: Cards, approval: Approval) -> None:
    with cards.store.db.transaction():
        if not cards.store.approvals.decide(approval, "expired"):
            return
        may_be_late = _may_be_late(cards, approval)
        instead = [_let_lapse(cards, approval, call) for call in load_calls(approval.call)]
        nothing = _NOTHING_ELSE() if any(instead) else tr("⌛ Expired. Nothing was done.")
        lines = [*filter(None, instead), *([] if all(instead) else [nothing])]
        outcome = "\n".join(dict.fromkeys(lines))
        if all(instead):
            cards.close(approval, outcome)
            return
        lapsed = approval.fingerprint if may_be_late and not any(instead) else ""
        label = tr("✅ Approve after all") if lapsed else phrases.ASK_AGAIN()
        cards.close(approval, outcome, (_RENEW.button(label, approval.id),))
        note_on(cards, approval, expired_as=outcome, lapsed=lapsed)
        cards.store.approvals.mark(approval, "settled", _EXPIRED)


def _may_be_late(cards: Cards, approval: Approval) -> bool:
    """What a call has pinned, such as the moment that "tomorrow" counts from, lapses too."""
    lapsing = (one for one in load_calls(approval.call) if not _has_lasting_pin(cards, one))
    is_pinned = any(cards.pins(approval.turn, one) for one in lapsing)
    return not (is_pinned or cards.conversation_of(approval).background)


def _has_lasting_pin(cards: Cards, call: ToolCall) -> bool:
    tool = cards.registry.tools().get(call.name)
    return tool is not None and tool.has_lasting_pin


def _let_lapse(cards: Cards, approval: Approval, call: ToolCall) -> str:
    """Returns what a feature has done in the call's place, in words for the person."""
    talk = cards.conversation_of(approval)
    if _has_lasting_pin(cards, call):
        cards.audit(talk, call, "expire")
    else:
        cards.give_up(approval, call, "expire")
    event = CardExpired(talk, call.id, call.name, call.valid_arguments() or {})
    return "".join(cards.registry.emit(event))


def note_on(cards: Cards, approval: Approval, **fields: str) -> None:
    more = structs.replace(state_of(approval), **fields)
    card = dump_card(payloads.load(approval.card, Outgoing), more)
    cards.store.approvals.rewrite(replace(approval, card=card))


def expired(cards: Cards) -> list[Approval]:
    return cards.store.approvals.marked(_EXPIRED)


def find(cards: Cards, name: str) -> Approval | None:
    return next((one for one in expired(cards) if one.id == name), None)


def drop(cards: Cards, approval: Approval) -> None:
    cards.store.approvals.mark(approval, "settled", "")
    _take_button_off(cards, approval)


def _take_button_off(cards: Cards, expired: Approval) -> None:
    if outcome := state_of(expired).expired_as:
        card = payloads.load(expired.card, Outgoing)
        cards.messenger.show_outcome(expired.chat, expired.id, card, outcome)


def _renew(cards: Cards, press: Press[str]) -> None:
    """The card shows all of it, so the tap approves it unless it has changed since."""
    approval = find(cards, press.value)
    if approval is None or approval.chat != press.chat:
        cards.messenger.say(press.chat, phrases.CARD_CLOSED())
        return
    lapsed = state_of(approval).lapsed
    if not lapsed or cards.clock.time() > approval.until + LATE_FOR.total_seconds():
        ask_again(cards, approval)
        return
    cards.store.approvals.mark(approval, "approved", lapsed)
    for call in load_calls(approval.call):
        cards.audit(cards.conversation_of(approval), call, APPROVE.name, press.chat)
    _resume(cards, approval)


def ask_again(cards: Cards, approval: Approval) -> None:
    """Its turn plans the calls anew, and asks whatever the boundaries now allow."""
    cards.store.approvals.mark(approval, "approved", AGAIN)
    _take_button_off(cards, approval)
    _resume(cards, approval)


def _resume(cards: Cards, approval: Approval) -> None:
    key = f"again:{approval.id}"
    if turn := carry_on(cards.messenger, cards.conversation_of(approval), approval.turn, key):
        cards.messenger.enqueue(key, Resume(ChatId(approval.chat), turn))
