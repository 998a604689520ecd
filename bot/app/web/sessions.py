"""Who may see the page: by a link that works once, or by Telegram's word."""

import hashlib
import secrets
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, count

from msgspec import Struct, structs

from bot.app.channel_host import setting_of
from bot.home.home import Home
from bot.support.clock import Clock
from channels.telegram.connection import TELEGRAM
from channels.telegram.mini_app import verified_launch
from channels.telegram.settings import TOKEN
from state.notes import Note, Notes

LINK_SECONDS = 300
SESSION_SECONDS = 90 * 86400
_MOST_ENDED = 100


class Subscription(Struct, frozen=True):
    """A browser gives this for its push service."""

    endpoint: str
    p256dh: str
    auth: str


class Session(Struct):
    digest: str
    since: float
    device: str
    owner: str = ""
    """This is the Telegram account, if it came from there."""
    subscription: Subscription | None = None
    """It ends with the session."""
    renewed: float = 0


ADDRESS = Note("web-address", str)
RUN = Note("web-run", str)
"""It tells the running server from any other, for `rada doctor`."""
_SESSIONS = Note("web-sessions", list[Session])
_ENDED = Note("web-ended", list[str])
_CODES = Note("web-codes", dict[str, float])
_USED = Note("web-used", dict[str, float])


@dataclass(eq=False, repr=False)
class Sessions:
    home: Home
    notes: Notes
    clock: Clock

    def new_link(self) -> str:
        # One server has every home's page, and so has to see whose link it is.
        code = (f"{self.home.member}." if self.home.host else "") + secrets.token_urlsafe(24)
        self.notes.set(_CODES, self._fresh(_CODES) | {_digest(code): self.clock.time()})
        return f"/login?code={code}"

    def by_code(self, code: str, device: str) -> str | None:
        """Gives the cookie's value."""
        codes = self._fresh(_CODES)
        if codes.pop(_digest(code), None) is None:
            return None
        self.notes.set(_CODES, codes or None)
        return self._open(device)

    def by_telegram(self, init_data: str, device: str) -> str | None:
        """Takes a Mini App's `initData`, which works once. Gives the cookie's value."""
        launch = verified_launch(init_data, self.home.lender.secret(TOKEN))
        used = self._fresh(_USED)
        if launch is None or launch.signature in used or launch.account not in self._owners():
            return None
        if abs(self.clock.time() - launch.at) >= LINK_SECONDS:
            return None
        self.notes.set(_USED, used | {launch.signature: launch.at})
        return self._open(device, launch.account)

    def is_open(self, cookie: str) -> bool:
        return self.of(cookie) is not None

    def of(self, cookie: str) -> Session | None:
        return next((one for one in self.all() if one.digest == _digest(cookie)), None)

    def was_ended(self, cookie: str) -> bool:
        """One that has only run out, or that a restore has lost, was not."""
        stored = self.notes.get(_SESSIONS) or ()
        disowned = [one.digest for one in stored if one.owner not in ("", *self._owners())]
        return _digest(cookie) in (*disowned, *(self.notes.get(_ENDED) or ()))

    def renew(self, cookie: str) -> bool:
        """A device in use stays signed in, or its reminders would stop. It happens once a day."""
        session = self.of(cookie)
        now = self.clock.time()
        if session is None or now - max(session.since, session.renewed) < 86400:
            return False
        self._change(session.digest, renewed=now)
        return True

    def subscribed(self) -> list[Session]:
        return [one for one in self.all() if one.subscription]

    def subscribe(self, digest: str, subscription: Subscription | None) -> None:
        """A browser that has signed in twice still rings once."""
        for one in self.subscribed():
            if one.subscription == subscription:
                self._change(one.digest, subscription=None)
        self._change(digest, subscription=subscription)

    def hand_over(self, old: Session, cookie: str) -> None:
        """A device that signs in anew is still one device, with its name and its notifications."""
        self._change(_digest(cookie), device=old.device, subscription=old.subscription)
        self.notes.set(_SESSIONS, [one for one in self.all() if one.digest != old.digest])

    def rename(self, digest: str, device: str) -> None:
        self._change(digest, device=device)

    def all(self) -> list[Session]:
        owners = ("", *self._owners())
        oldest = self.clock.time() - SESSION_SECONDS
        return [
            one
            for one in self.notes.get(_SESSIONS) or ()
            if max(one.since, one.renewed) > oldest and one.owner in owners
        ]

    def revoke(self, digest: str = "") -> None:
        """With no digest it ends every session. Unused links stop working in either case."""
        kept = [one for one in self.all() if digest not in ("", one.digest)]
        ended = [
            one.digest for one in self.notes.get(_SESSIONS) or () if digest in ("", one.digest)
        ]
        self.notes.set(_ENDED, [*(self.notes.get(_ENDED) or ()), *ended][-_MOST_ENDED:])
        self.notes.set(_SESSIONS, kept)
        self.notes.set(_CODES, None)

    def _change(self, digest: str, **values: object) -> None:
        changed = [
            structs.replace(one, **values) if one.digest == digest else one for one in self.all()
        ]
        self.notes.set(_SESSIONS, changed)

    def _owners(self) -> tuple[str, ...]:
        return self.home.setting(setting_of(TELEGRAM)).owners

    def _open(self, device: str, owner: str = "") -> str:
        cookie = secrets.token_urlsafe(32)
        sessions = self.all()[-19:]
        names = chain([device], (f"{device} {number}" for number in count(2)))
        name = next(one for one in names if all(one != other.device for other in sessions))
        sessions.append(Session(_digest(cookie), self.clock.time(), name, owner))
        self.notes.set(_SESSIONS, sessions)
        return cookie

    def _fresh(self, note: Note[dict[str, float]]) -> dict[str, float]:
        made = self.notes.get(note) or {}
        return {key: at for key, at in made.items() if abs(self.clock.time() - at) < LINK_SECONDS}


def code_in(typed: str) -> str:
    """People paste the whole link too."""
    return typed.strip().rpartition("code=")[2]


def address_of(home: Home) -> str:
    """Returns where the page listens, or has last listened. A guest's is the host's."""
    store = home.lender.open_store()
    with closing(store.db):
        return store.notes.get(ADDRESS) or ""


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
