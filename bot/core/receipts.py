"""What a turn has noted down stands under its answer, with one Undo."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press, message_of
from bot.core.messenger import Messenger, answering
from bot.core.registry import Registry
from bot.support.languages import tr
from channels.base import Button, Outgoing
from state import payloads
from state.conversations import Conversation
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona

T = TypeVar("T", bound=Struct)
_MOST_SHOWN = 8
_MOST_CHOICES = 40
_SHOWN = 140
_IN_ONE_LINE = 200
"""Several receipts that take more characters get a line each, and may be folded."""
_WARNING = "⚠️"
_LABEL = 28
_CHOOSE = "choose"
_UNDO = "undo-"
_ESCAPE = "\\"


class Receipt(Struct):
    text: str
    key: str = ""
    """This names the row of its Undo, if it has one."""
    outcome: str = ""
    tags: tuple[str, ...] = ()
    """It names these things of the household, and its message goes when one is withdrawn."""
    is_apart: bool = False
    """What follows it begins a new line, and so does not read as a part of it."""


class Receipts(Struct):
    lines: list[Receipt]
    source: str = ""
    """Erasing the message with this key takes the answer that is kept here too."""


RECEIPTS = ButtonKind("receipts", Receipts)
_UNSENT = Note("receipts", list[Receipt])


def leave(
    messenger: Messenger,
    talk: Conversation,
    persona: Persona,
    text: str,
    undo: tuple[ButtonKind[T], T] | None = None,
    tags: Sequence[str] = (),
    is_apart: bool = False,
) -> None:
    """Keeps a receipt until `send`, in the caller's transaction."""
    notes = messenger.store.notes
    if not undo and Receipt(text) in (notes.get(_UNSENT, talk.id) or ()):
        return
    alone = Outgoing(persona.title, text, quiet=True)
    key = messenger.keep(talk.chat, *undo, on=alone) if undo else ""
    receipt = Receipt(text, key, tags=tuple(tags), is_apart=is_apart)
    notes.set(_UNSENT, [*(notes.get(_UNSENT, talk.id) or ()), receipt], talk.id)


def are_waiting(store: Store, talk: Conversation) -> bool:
    return bool(store.notes.get(_UNSENT, talk.id))


def under(
    messenger: Messenger, talk: Conversation, answer: Outgoing, only_with_undo: bool = False
) -> tuple[Outgoing, str | None]:
    """Returns the answer with the waiting receipts, and its tag. It needs a transaction."""
    waiting = messenger.store.notes.get(_UNSENT, talk.id) or []
    lines = [one for one in waiting if one.key or not only_with_undo]
    if not lines:
        return answer, None
    messenger.store.notes.set(
        _UNSENT, [one for one in waiting if one not in lines] or None, talk.id
    )
    key = messenger.keep(talk.chat, RECEIPTS, Receipts(lines, answering.get()), on=answer)
    return _written(answer, lines, key), key


def send(messenger: Messenger, talk: Conversation, persona: Persona) -> None:
    """Sends those that have no answer to stand under."""
    if messenger.store.notes.get(_UNSENT, talk.id):
        with messenger.store.db.transaction():
            message, key = under(messenger, talk, Outgoing(persona.title, "", quiet=True))
            messenger.send(talk.chat, message, persona.name, key)


def withdraw(messenger: Messenger, chat: str, key: str, outcome: str) -> None:
    """Ends one line's Undo, where there was no tap."""
    holders = messenger.store.buttons.holding(RECEIPTS.name, key)
    messenger.withdraw(chat, key, outcome)
    for row in holders:
        value = payloads.load(row.payload, Receipts)
        answer = message_of(row.payload) or Outgoing("", "")
        for line in value.lines:
            if line.key == key:
                line.outcome = outcome
        messenger.update(row.id, value, answer)
        shown = _written(answer, value.lines, row.id)
        messenger.show_outcome(row.chat, row.id, shown, _outcomes(value.lines), shown.buttons)


def on_press(messenger: Messenger, registry: Registry, press: Press[Receipts]) -> None:
    """Opens the choice, or acts like a tap on that line's own Undo."""
    lines = press.value.lines
    answer = press.message or Outgoing("", "")

    def show(outcome: str) -> None:
        shown = _written(answer, lines, press.id, is_choosing=True)
        messenger.show_outcome(press.chat, press.id, shown, outcome, shown.buttons)

    if press.verb == _CHOOSE:
        show(tr("Which of them?"))
        return
    number = press.verb.removeprefix(_UNDO)
    line = next((one for n, one in enumerate(lines, start=1) if str(n) == number), None)
    row = messenger.store.buttons.get(line.key) if line else None
    if not (line and row):
        messenger.say(press.chat, phrases.CARD_CLOSED())
        return

    def close(outcome: str) -> None:
        line.outcome = outcome
        messenger.update(press.id, press.value, press.message)
        show(_outcomes(lines))

    handler = registry.buttons[row.kind]
    value = payloads.load(row.payload, handler.kind.payload)
    handler.on_press(Press(press.tap, "undo", row.id, value, on_close=close))


def _outcomes(lines: list[Receipt]) -> str:
    if len(lines) == 1:
        return lines[0].outcome
    return "\n".join(f"{one.outcome} {_short(one.text)}" for one in lines if one.outcome)


def _written(
    answer: Outgoing, lines: list[Receipt], key: str, is_choosing: bool = False
) -> Outgoing:
    shown = _joined(lines[:_MOST_SHOWN], " · ")
    is_long = len(lines) > 1 and len(shown) > _IN_ONE_LINE
    if is_long:
        shown = _joined(lines[:_MOST_SHOWN], "\n")
    if lines[_MOST_SHOWN:]:
        shown += f" · +{len(lines) - _MOST_SHOWN}"
    choices = [
        Button(f"↩️ {_label(one.text)}", f"{_UNDO}{number}:{key}")
        for number, one in enumerate(lines[:_MOST_CHOICES], start=1)
        if one.key and not one.outcome
    ]
    if choices and not is_choosing:
        choices = [Button(phrases.UNDO(), f"{_CHOOSE}:{key}" if choices[1:] else choices[0].data)]
    text = f"{answer.text}\n\n{shown}".strip()
    has_footer = is_long and bool(answer.text) and _WARNING not in shown
    return replace(answer, text=text, buttons=(*answer.buttons, *choices), has_footer=has_footer)


def _joined(lines: list[Receipt], gap: str) -> str:
    """Those that stand apart keep to one line, so that it is plain where they end."""
    return "\n".join(
        (" · " if is_apart else gap).join(_labelled_once([_short(one.text) for one in group]))
        for is_apart, group in groupby(lines, lambda one: one.is_apart)
    )


def _labelled_once(texts: list[str]) -> list[str]:
    """Five facts in a row need only one "Remembered:"."""
    shown = []
    last = ""
    for text in texts:
        label, _, rest = text.partition(": ")
        shown.append(rest if rest and label == last else text)
        last = label
    return shown


def _short(text: str) -> str:
    """A second line says what was replaced, or warns, so each line is cut by itself."""
    lines = (
        one if len(one) <= _SHOWN else f"{one[:_SHOWN].rstrip(_ESCAPE)}…"
        for one in text.split("\n")
    )
    return " – ".join(lines)


def _label(text: str) -> str:
    """What follows the first colon tells one fact, reminder or promise from another."""
    line = text.partition("\n")[0].replace(_ESCAPE, "")
    rest = line.partition(": ")[2]
    return (rest if rest[:1].isalpha() else line)[:_LABEL]
