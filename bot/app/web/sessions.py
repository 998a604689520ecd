"""Who may see the page: by a link that works once, or by Telegram's word."""

import hashlib
import hmac
import json
import secrets
from dataclasses import dataclass
from urllib.parse import parse_qsl

from msgspec import Struct

from bot.home.home import TOKEN, Home
from bot.support.clock import Clock
from state.notes import Note, Notes

LINK_SECONDS, SESSION_SECONDS = 300, 90 * 86400


class Session(Struct):
    digest: str
    since: float
    device: str
    owner: str = ""
    """The Telegram account, if it came from there."""


_SESSIONS, ADDRESS = Note("web-sessions", list[Session]), Note("web-address", str)
_CODES, _USED = Note("web-codes", dict[str, float]), Note("web-used", dict[str, float])


@dataclass(frozen=True)
class Sessions:
    home: Home
    notes: Notes
    clock: Clock

    def new_link(self) -> str:
        code = secrets.token_urlsafe(24)
        self.notes.set(_CODES, self._fresh(_CODES) | {_digest(code): self.clock.time()})
        return f"/login?code={code}"

    def by_code(self, code: str, device: str) -> str | None:
        """The cookie's value."""
        codes = self._fresh(_CODES)
        if codes.pop(_digest(code), None) is None:
            return None
        self.notes.set(_CODES, codes or None)
        return self._open(device)

    def by_telegram(self, init_data: str, device: str) -> str | None:
        """A Mini App's `initData`, which Telegram signs with the bot's token. It works once."""
        fields, token = dict(parse_qsl(init_data, keep_blank_values=True)), self.home.secret(TOKEN)
        given = fields.pop("hash", "")
        signed = "\n".join(f"{key}={value}" for key, value in sorted(fields.items()))
        key = hmac.digest(b"WebAppData", token.encode(), "sha256")
        wanted, used = hmac.digest(key, signed.encode(), "sha256").hex(), self._fresh(_USED)
        if not (token and hmac.compare_digest(wanted.encode(), given.encode())) or wanted in used:
            return None
        owner = str(json.loads(fields.get("user", "{}")).get("id"))
        at = float(fields.get("auth_date", 0))
        if (
            abs(self.clock.time() - at) >= LINK_SECONDS
            or owner not in self.home.settings.telegram.owners
        ):
            return None
        self.notes.set(_USED, used | {wanted: at})
        return self._open(device, owner)

    def is_open(self, cookie: str) -> bool:
        return any(one.digest == _digest(cookie) for one in self.all())

    def all(self) -> list[Session]:
        owners = ("", *self.home.settings.telegram.owners)
        oldest = self.clock.time() - SESSION_SECONDS
        return [
            one
            for one in self.notes.get(_SESSIONS) or ()
            if one.since > oldest and one.owner in owners
        ]

    def revoke(self, digest: str = "") -> None:
        """With none, all of them, and the links too."""
        self.notes.set(
            _SESSIONS, [one for one in self.all() if digest not in ("", one.digest)] or None
        )
        self.notes.set(_CODES, None)

    def _open(self, device: str, owner: str = "") -> str:
        cookie = secrets.token_urlsafe(32)
        self.notes.set(
            _SESSIONS,
            [*self.all()[-19:], Session(_digest(cookie), self.clock.time(), device, owner)],
        )
        return cookie

    def _fresh(self, note: Note[dict[str, float]]) -> dict[str, float]:
        made = self.notes.get(note) or {}
        return {key: at for key, at in made.items() if abs(self.clock.time() - at) < LINK_SECONDS}


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
