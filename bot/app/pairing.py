"""The one-time code that makes an account an owner."""

import hashlib
import hmac
import secrets

from msgspec import Struct

from bot.core.edits import Editor
from bot.core.events import Paired
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.runtime.commands import SHOW, command_of
from bot.support.clock import Clock
from bot.support.languages import available, phrase, tr
from channels.base import Incoming
from channels.kind import PAIRING_MINUTES, Connection
from state.notes import Note, Notes

_WELCOME = phrase(
    "This phone is paired. Just write, and the right advisor will answer. What you tell one, the "
    "others will know."
)
_PAIRING_EXPIRED = phrase("This link has expired or was used. Run `rada pair` for a new one.")


class _Code(Struct, array_like=True):
    digest: str
    until: float


_CODE = Note("pairing", _Code)


def new_code(notes: Notes, clock: Clock) -> str:
    """Replaces any earlier code. Only its hash is stored."""
    code = secrets.token_urlsafe(18)
    notes.set(_CODE, _Code(_digest(code), clock.time() + 60 * PAIRING_MINUTES))
    return code


def try_to_pair(
    messenger: Messenger,
    personas: Personas,
    registry: Registry,
    message: Incoming,
    connection: Connection,
) -> None:
    """Takes a message from a stranger, who hears nothing unless they have had the code."""
    word, given = command_of(message)
    if word != "start" or message.in_group or connection.add_owner is None:
        return
    chat = message.chat
    home = personas.home
    store = personas.store
    with store.db.transaction():
        code = store.notes.get(_CODE)
        if code is None or not hmac.compare_digest(code.digest, _digest(given)):
            return
        if messenger.clock.time() > code.until:
            messenger.say_once(chat, f"pairing:{chat}", _PAIRING_EXPIRED(), version=code.digest)
            return
        language = message.language.lower().partition("-")[0]
        is_unset = home.settings.language == "en" and not connection.owners()
        if is_unset and language != "en" and language in available():
            Editor(home, store).set({"language": language})
        connection.add_owner(message.sender)
        store.notes.set(_CODE, _Code(code.digest, 0))
        buttons = [button for some in registry.emit(Paired()) for button in some]
        advisors = SHOW.button(tr("👥 My advisors"), "advisors")
        messenger.say(chat, _WELCOME(), buttons=[*buttons[:2], advisors])
        store.commits.later("Pair an account")


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()
