"""The Details button keeps an exact text, such as a diff, until the person asks for it."""

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import RADA, Messenger, answering
from bot.support.languages import tr
from channels.base import Button, Outgoing
from state import payloads
from workspaces.persona import Persona

_LONGEST_MESSAGE = 3500


class Exact(Struct):
    text: str
    speaker: str
    persona: str
    source: str
    """Erasing the message with this key takes the text too."""


DETAILS = ButtonKind("exact", Exact, works_anywhere=True)


def keep(messenger: Messenger, chat: str, text: str, persona: Persona | None = None) -> str:
    """Stores the text, and returns its key."""
    speaker = persona.title if persona else RADA
    exact = Exact(text, speaker, persona.name if persona else "", answering.get())
    return messenger.keep(chat, DETAILS, exact)


def button(key: str) -> Button:
    return DETAILS.button(tr("🔍 Details"), key)


def text_of(messenger: Messenger, key: str) -> str:
    row = messenger.store.buttons.get(key)
    return payloads.load(row.payload, Exact).text if row else ""


def show(messenger: Messenger, press: Press[Exact]) -> None:
    """Answers where the tap came from, and leaves the button as it is."""
    exact = press.value
    name = "details.txt" if len(exact.text) > _LONGEST_MESSAGE else ""
    message = Outgoing(exact.speaker, exact.text, quiet=True, as_file=name)
    messenger.send(press.chat, message, exact.persona or None)
