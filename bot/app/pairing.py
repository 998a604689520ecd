"""The one-time code that makes an account an owner."""

import hashlib
import hmac
import secrets
from collections.abc import Callable
from datetime import timedelta

from msgspec import Struct

from bot.app.commands import picker
from bot.core.edits import Editor
from bot.core.events import Paired
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.runtime.commands import command_of
from bot.support.clock import Clock
from bot.support.languages import available, phrase
from channels.base import Incoming
from state.notes import Note, Notes

LIFETIME = timedelta(minutes=15)
_WELCOME = phrase(
    "This phone is paired. Just write, and {persona} will answer. What you tell one advisor, the "
    "others will know. /help lists the commands."
)
_PAIRING_EXPIRED = phrase("This link has expired or was used. Run `rada pair` for a new one.")


class _Code(Struct, array_like=True):
    digest: str
    until: float


_CODE = Note("pairing", _Code)


def new_code(notes: Notes, clock: Clock) -> str:
    """Replaces any earlier code. Only its hash is stored."""
    code = secrets.token_urlsafe(18)
    notes.set(_CODE, _Code(_digest(code), (clock.now() + LIFETIME).timestamp()))
    return code


def try_to_pair(
    messenger: Messenger,
    personas: Personas,
    registry: Registry,
    message: Incoming,
    add_owner: Callable[[str], None],
) -> None:
    """For a message from a stranger, who hears nothing unless they have had the code."""
    (word, given), chat, store = command_of(message), message.chat, personas.store
    with store.db.transaction():
        if word != "start" or message.in_group or (code := store.notes.get(_CODE)) is None:
            return
        if not hmac.compare_digest(code.digest, _digest(given)):
            return
        if messenger.clock.time() > code.until:
            messenger.say_once(chat, f"pairing:{chat}", _PAIRING_EXPIRED(), version=code.digest)
            return
        home, language = personas.home, message.language.lower().partition("-")[0]
        is_unset = home.settings.language == "en" and not home.settings.telegram.owners
        if is_unset and language != "en" and language in available():
            Editor(home, store).set({"language": language})
        add_owner(message.sender)
        store.notes.set(_CODE, _Code(code.digest, 0))
        buttons = [button for some in registry.emit(Paired()) for button in some]
        text = _WELCOME(persona=personas.home.title(personas.chosen(chat)))
        messenger.say(chat, text, buttons=[*buttons, *picker(personas.home)])
        store.commits.later("Pair an account")


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()
