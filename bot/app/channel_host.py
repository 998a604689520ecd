"""Gives a channel what it may use of a home."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import httpx

from bot.app import pairing
from bot.home import edit
from bot.home.home import Home
from bot.home.household import Guest
from bot.home.settings import Setting
from bot.support.clock import Clock
from bot.support.net import Router
from bot.support.proxies import proxy_for
from channels.base import Address
from channels.kind import ChannelKind
from state.notes import Note, Notes

S = TypeVar("S")


def setting_of(kind: ChannelKind[S]) -> Setting[S]:
    # A sync pickles the settings, so this is no inner function.
    return Setting(kind.name, kind.settings, kind.settings(), partial(_for_guest, kind))


def _for_guest(kind: ChannelKind[S], hosts: S, own: S, guest: Guest) -> S:
    return kind.for_guest(hosts, _sender(kind.name, guest)) if kind.for_guest else own


def _sender(channel: str, guest: Guest) -> str:
    account = Address.parse(guest.account)
    return account.chat if account.channel == channel else ""


@dataclass(eq=False, repr=False)
class HomeMachine:
    home: Home

    @property
    def root(self) -> Path:
        return self.home.root

    def secret(self, name: str) -> str:
        return self.home.lender.secret(name)

    def save_secret(self, name: str, value: str) -> None:
        self.home.save_secret(name, value)

    def transport(self, url: str) -> httpx.AsyncBaseTransport:
        proxy_for(url)  # A mistake in it is said at once, and not at each poll.
        return Router()


@dataclass(eq=False, repr=False)
class HomeHost(HomeMachine, Generic[S]):
    notes: Notes
    clock: Clock
    kind: ChannelKind[S]

    @property
    def settings(self) -> S:
        return self.home.setting(setting_of(self.kind))

    @property
    def is_guests(self) -> bool:
        return bool(self.home.host)

    def guests(self) -> list[str]:
        people = self.home.household.roster.people.values()
        return list(filter(None, (_sender(self.kind.name, one) for one in people)))

    def time(self) -> float:
        return self.clock.time()

    def note(self, name: str, key: str = "") -> str:
        return self.notes.get(Note(name, str), key) or ""

    def keep_note(self, name: str, value: str, key: str = "") -> None:
        self.notes.set(Note(name, str), value, key)

    def new_pairing_code(self) -> str:
        return pairing.new_code(self.notes, self.clock)

    def add_owner(self, owner: str) -> None:
        edit.add_owner(self.home.settings_file, self.kind.name, owner)
