"""The first tap on a card decides it, and a later one changes nothing."""

from functools import partial

from bot.conversation import card_expiry
from bot.conversation.cards import ALWAYS, APPROVE, DENY, HELD, LINKS, Cards, buttons_of
from bot.conversation.history import load_calls
from bot.conversation.limits import carry_on
from bot.core import details, phrases
from bot.core.buttons import ButtonHandler, Press
from bot.core.wishes import FOLLOWS_LINKS
from state import payloads
from state.grants import Grant


def handlers(cards: Cards) -> list[ButtonHandler]:
    decide = partial(_decide, cards)
    decisions = (kind.handled_by(decide) for kind in (APPROVE, DENY, ALWAYS, LINKS))
    exact = details.DETAILS.handled_by(partial(details.show, cards.messenger))
    return [*decisions, card_expiry.handler(cards), cards.always.handler(), exact]


def _decide(cards: Cards, press: Press[str]) -> int | None:
    """Returns the turn to carry on, if this tap is the one that decides."""
    approval = cards.store.approvals.get(press.value)
    offered = [button.data for button in buttons_of(approval)] if approval else []
    if approval is None or approval.chat != press.chat or press.tap.data not in offered:
        cards.messenger.say(press.chat, phrases.CARD_CLOSED())
    elif approval.fingerprint == HELD:
        if press.verb != DENY.name:
            return cards.ask_afresh(approval.id, press.chat)
        cards.store.approvals.settle(approval)
        cards.messenger.say(press.chat, phrases.CARD_DENIED())
    elif approval.status == "pending" and approval.has_expired(cards.clock.now()):
        card_expiry.expire(cards, approval)
    elif cards.store.approvals.decide(
        approval, "denied" if press.verb == DENY.name else "approved"
    ):
        if press.verb == ALWAYS.name:
            cards.store.grants.add(payloads.load(approval.always, Grant))
        talk = cards.conversation_of(approval)
        if press.verb == LINKS.name:
            cards.store.notes.set(FOLLOWS_LINKS, True, talk.id)
        for call in load_calls(approval.call):
            cards.audit(talk, call, press.verb, press.chat)
        return carry_on(cards.messenger, talk, approval.turn, approval.id)
    return None
