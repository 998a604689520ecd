"""The one-time code that makes a Telegram account an owner."""

import hashlib
import hmac
import secrets
from datetime import timedelta

from bot import notices
from bot.chat import commands
from bot.services import Services
from bot.settings.edit import add_owner
from channels.base import Incoming

LIFETIME = timedelta(minutes=15)


def new_code(services: Services) -> str:
    """Replaces any earlier code. Only its hash is stored."""
    code = secrets.token_urlsafe(18)
    _store(services, _digest(code), (services.now() + LIFETIME).timestamp())
    return code


def try_to_pair(services: Services, message: Incoming) -> None:
    """For a message from a stranger, who hears nothing unless they have had the code."""
    word, code = commands.command_of(message) or ("", "")
    with services.store.db.transaction():
        digest, _, until = services.store.db.note("pairing").partition(" ")
        if word != "start" or message.in_group or not hmac.compare_digest(digest, _digest(code)):
            return
        if services.clock.time() > float(until):
            services.say_once(
                message.chat, f"pairing:{message.chat}", notices.PAIRING_EXPIRED(), version=digest
            )
            return
        add_owner(services.home.settings_file, message.sender)
        _store(services, digest, 0)
        commands.welcome(services, message.chat)
        services.commit_later("Pair a Telegram account")


def _store(services: Services, digest: str, until: float) -> None:
    services.store.db.set_note("pairing", f"{digest} {until}")


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()
