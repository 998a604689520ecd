"""A batch of moves or deletions shows its plan first, and can be undone."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from bot import notices
from bot.actions import cards
from bot.actions.reach import real
from bot.events import dump_outgoing, load_outgoing
from bot.services import Services
from bot.tools.base import Action, Scene
from channels.base import Button, Outgoing
from state.offers import Offer
from state.turns import Approval

UNDO = "unmove"


def show_plan(scene: Scene, action: Action) -> str:
    """For a batch that needs no card. Returns the message's tag, or "" if this is no batch."""
    if action.effects.files < 2:
        return ""
    outbox, chat, tag = scene.services.store.outbox, scene.conversation.chat, secrets.token_hex(8)
    if cards.is_long(action.details):
        attached = Outgoing(scene.persona.title, action.details, quiet=True, as_file="plan.txt")
        outbox.add(chat, dump_outgoing(attached), scene.persona.name)
    outbox.add(chat, dump_outgoing(_plan(scene, action)), scene.persona.name, tag=tag)
    return tag


def offer_undo(
    scene: Scene, action: Action, plan: str, outcome: str, approval: Approval | None = None
) -> tuple[Button, ...]:
    """Puts Undo on the plan. With an approval, the caller puts the button on the card."""
    if action.effects.files < 2:
        return ()
    store, chat = scene.services.store, scene.conversation.chat
    message = load_outgoing(approval.card) if approval else _plan(scene, action)
    offer = store.offers.add(
        chat,
        UNDO,
        scene.services.now(),
        moves=[[str(source), str(target)] for source, target in action.trace.moves],
        message=dump_outgoing(message),
        tag=approval.id if approval else plan,
    )
    buttons = (Button(notices.UNDO(), f"{UNDO}:{offer}"),)
    if not approval:
        scene.services.show_outcome(chat, plan, message, notices.plain(outcome), buttons)
    return buttons


def undo(services: Services, chat: str, offer: Offer) -> None:
    """Never overwrites, and is safe to repeat."""
    moves = [(Path(source), Path(target)) for source, target in offer.facts["moves"]]
    stuck = 0
    for source, target in reversed(moves):
        is_direct = all(real(path.parent) == path.parent for path in (source, target))
        if is_direct and os.path.lexists(target) and not os.path.lexists(source):
            with suppress(OSError):
                source.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(target, source)
        stuck += os.path.lexists(target) or not os.path.lexists(source)
    services.store.offers.close(offer)
    outcome = notices.PARTLY_UNDONE(stuck=stuck, all=len(moves)) if stuck else notices.UNDONE()
    services.show_outcome(chat, offer.facts["tag"], load_outgoing(offer.facts["message"]), outcome)


def _plan(scene: Scene, action: Action) -> Outgoing:
    details = notices.CARD_SEE_ABOVE() if cards.is_long(action.details) else action.details
    return Outgoing(
        scene.persona.title,
        notices.PLAN(summary=action.summary, details=details),
        quiet=True,
    )
