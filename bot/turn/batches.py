"""A batch of moves or deletions shows its plan first, and can be undone."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.tools import Action, ToolContext
from bot.gate.paths import real
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from bot.turn.cards import is_long
from channels.base import Button, Outgoing
from state import payloads
from state.turns import Approval

_PARTLY_UNDONE = phrase(
    "↩️ Undone, but for {stuck} of {all} that have moved again or whose place is taken."
)


class Moves(Struct):
    moves: list[tuple[str, str]]
    tag: str
    """Of the plan or the card that the button stands on."""


UNMOVE = ButtonKind("unmove", Moves)


def show_plan(messenger: Messenger, context: ToolContext, action: Action) -> str:
    """For a batch that needs no card. Returns the message's tag, or "" if this is no batch."""
    if action.effects.files < 2:
        return ""
    persona, tag = context.persona, secrets.token_hex(8)
    if is_long(action.details):
        attached = Outgoing(persona.title, action.details, quiet=True, as_file="plan.txt")
        messenger.send(context.chat, attached, persona.name)
    messenger.send(context.chat, _plan(context, action), persona.name, tag)
    return tag


def offer_undo(
    messenger: Messenger, context: ToolContext, action: Action, on: Approval | str, outcome: str
) -> tuple[Button, ...]:
    """Puts Undo on the plan with that tag. With an approval, the caller puts it on the card."""
    if action.effects.files < 2:
        return ()
    message = _plan(context, action) if isinstance(on, str) else payloads.load(on.card, Outgoing)
    moves = [(str(source), str(target)) for source, target in action.trace.moves]
    value = Moves(moves, on if isinstance(on, str) else on.id)
    buttons = (UNMOVE.button(phrases.UNDO(), messenger.keep(context.chat, UNMOVE, value, message)),)
    if isinstance(on, str):
        messenger.show_outcome(context.chat, on, message, plain(outcome), buttons)
    return buttons


def move_back(batch: Moves) -> None:
    """Never overwrites, and is safe to repeat."""
    for source, target in ((Path(a), Path(b)) for a, b in reversed(batch.moves)):
        is_direct = all(real(path.parent) == path.parent for path in (source, target))
        if is_direct and os.path.lexists(target) and not os.path.lexists(source):
            with suppress(OSError):
                source.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(target, source)


def report_undo(messenger: Messenger, press: Press[Moves]) -> None:
    moves = press.value.moves
    stuck = sum(os.path.lexists(target) or not os.path.lexists(source) for source, target in moves)
    outcome = _PARTLY_UNDONE(stuck=stuck, all=len(moves)) if stuck else phrases.UNDONE()
    messenger.close(press, outcome, press.value.tag)


def _plan(context: ToolContext, action: Action) -> Outgoing:
    details = phrases.CARD_SEE_ABOVE() if is_long(action.details) else action.details
    text = tr("**I will {summary}:**\n\n{details}", summary=action.summary, details=details)
    return Outgoing(context.persona.title, text, quiet=True)
