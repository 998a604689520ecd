"""What one reply's calls have noted down comes as one quiet message, with Undo for each."""

from dataclasses import replace
from typing import TypeVar

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.support.languages import tr
from channels.base import Button, Outgoing
from state import payloads
from state.conversations import Conversation
from state.notes import Note
from workspaces.persona import Persona

T = TypeVar("T")
_MOST_LINES = 8


class Receipt(Struct):
    text: str
    key: str = ""
    """This names the row of its Undo, if it has one."""
    outcome: str = ""


class Receipts(Struct):
    lines: list[Receipt]


RECEIPTS = ButtonKind("receipts", Receipts)
_UNSENT = Note("receipts", list[Receipt])


def leave(
    messenger: Messenger,
    talk: Conversation,
    persona: Persona,
    text: str,
    undo: tuple[ButtonKind[T], T] | None = None,
) -> None:
    """Keeps a receipt until `send`, in the caller's transaction."""
    notes = messenger.store.notes
    alone = Outgoing(persona.title, text, quiet=True)
    key = messenger.keep(talk.chat, *undo, on=alone) if undo else ""
    notes.set(_UNSENT, [*(notes.get(_UNSENT, talk.id) or ()), Receipt(text, key)], talk.id)


def send(messenger: Messenger, talk: Conversation, persona: Persona) -> None:
    unsent = messenger.store.notes.get(_UNSENT, talk.id)
    if not unsent:
        return
    with messenger.store.db.transaction():
        messenger.store.notes.set(_UNSENT, None, talk.id)
        for first in range(0, len(unsent), _MOST_LINES):
            lines = unsent[first : first + _MOST_LINES]
            if len(lines) == 1:
                key = lines[0].key
                undo = (Button(phrases.UNDO(), f"undo:{key}"),) if key else ()
                message = Outgoing(persona.title, lines[0].text, undo, quiet=True)
            else:
                empty = Outgoing(persona.title, "", quiet=True)
                key = messenger.keep(talk.chat, RECEIPTS, Receipts(lines), on=empty)
                message = _written(empty, lines, key)
            messenger.send(talk.chat, message, persona.name, key or None)


def on_press(messenger: Messenger, registry: Registry, press: Press[Receipts]) -> None:
    """Acts like a tap on that line's own Undo."""
    lines = press.value.lines
    line = next((one for n, one in enumerate(lines, start=1) if str(n) == press.verb), None)
    row = messenger.store.buttons.get(line.key) if line else None
    if not (line and row and press.message):
        messenger.say(press.chat, phrases.CARD_CLOSED())
        return
    empty = press.message
    handler = registry.buttons[row.kind]

    def show(outcome: str) -> None:
        line.outcome = outcome
        messenger.update(press, press.value)
        shown = _written(empty, lines, press.id)
        messenger.show_outcome(press.chat, press.id, shown, shown.outcome, shown.buttons)

    value = payloads.load(row.payload, handler.kind.payload)
    handler.on_press(Press(press.tap, "undo", row.id, value, on_close=show))


def _written(empty: Outgoing, lines: list[Receipt], key: str) -> Outgoing:
    numbered = list(enumerate(lines, start=1))
    return replace(
        empty,
        text="\n".join(f"{n}. " + one.text.replace("\n", "\n   ") for n, one in numbered),
        outcome="\n".join(f"{n}: {one.outcome}" for n, one in numbered if one.outcome),
        buttons=tuple(
            Button(tr("↩️ Undo {number}", number=n), f"{n}:{key}")
            for n, one in numbered
            if one.key and not one.outcome
        ),
    )
