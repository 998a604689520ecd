"""Approval cards. Code writes them from the real arguments, never the model."""

import hashlib
from dataclasses import replace

from bot import notices
from bot.events import dump_outgoing, load_outgoing
from bot.history import dump_call
from bot.models.base import ToolCall
from bot.services import Services
from bot.tools.base import Action, Scene
from channels.base import Button, Outgoing
from state import files
from state.turns import Approval

APPROVE, DENY = "approve", "deny"

# A card is edited later, so it has to stay one message: under 4,096 units and 100 entities.
_CARD_CHARACTERS = 1500
_CARD_LINES = 30


def fingerprint(call: ToolCall, action: Action) -> str:
    """Differs if the call would now reach other paths, or files that have changed."""
    touched = [(path, files.stamp(path)) for path in action.touches]
    return hashlib.sha256(
        ascii((call.name, call.arguments, action.effects, touched)).encode()
    ).hexdigest()


def open_card(scene: Scene, turn: int, call: ToolCall, action: Action, rule: str) -> None:
    services, details = scene.services, action.details
    is_long = len(details) > _CARD_CHARACTERS or details.count("\n") > _CARD_LINES
    text = notices.CARD.format(
        summary=action.summary, details=notices.CARD_SEE_ABOVE if is_long else details, rule=rule
    )
    approval = services.store.approvals.add(
        turn,
        scene.conversation.chat,
        dump_call(call),
        fingerprint(call, action),
        dump_outgoing(Outgoing(scene.persona.title, text.replace("\n\n\n\n", "\n\n", not details))),
        details if is_long else "",
        services.now(),
    )
    show(services, approval)


def show(services: Services, approval: Approval) -> None:
    store = services.store
    persona = store.conversations.get(store.turns.get(approval.turn).conversation).persona
    card = replace(load_outgoing(approval.card), buttons=buttons(approval))
    if approval.details:
        store.outbox.add(
            approval.chat, dump_outgoing(Outgoing(card.speaker, approval.details)), persona
        )
    store.outbox.add(approval.chat, dump_outgoing(card), persona, tag=approval.id)


def buttons(approval: Approval) -> tuple[Button, ...]:
    return (
        Button(notices.APPROVE, f"{APPROVE}:{approval.id}"),
        Button(notices.DENY, f"{DENY}:{approval.id}"),
    )


def close(services: Services, approval: Approval, outcome: str) -> None:
    """Shows the outcome in place of the buttons, on every copy of the card."""
    card = replace(load_outgoing(approval.card), outcome=outcome)
    services.store.approvals.settle(approval)
    services.store.outbox.add(approval.chat, dump_outgoing(card), tag=approval.id, is_edit=True)


def expire(services: Services, approval: Approval) -> None:
    with services.store.db.transaction():
        if services.store.approvals.decide(approval, "expired"):
            close(services, approval, notices.CARD_EXPIRED)
