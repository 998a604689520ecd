"""An invitation's link, and the home that it gives."""

import hashlib
import secrets
from itertools import chain, count

from msgspec import Struct

from bot.app.parts import Parts
from bot.home.household import HOST, MOST_PEOPLE, USUAL_TOKENS, Guest, Household, Invitation, Roster
from bot.home.settings import VERSION
from bot.runtime.commands import command_of
from bot.support.languages import available, phrase
from channels.base import Incoming
from state import files
from workspaces.persona import command_for

DAYS = 3
_REMEMBERED = 30
"""So many old links are told that they are over, and any other hears nothing."""
_SETTINGS = """\
# A guest's own settings. The model, the bot and the daily ceiling are the host's.
version: {version}
timezone: {timezone}
language: {language}
default_persona: coach
quiet_hours: 22:00-08:00
memory:
  share_my_words: true
  share_my_files: true
"""
_OVER = phrase("This link has expired or was used. Ask for a new one.")
FULL = phrase("A household has up to {count} people, and this one is full.")


class Outcome(Struct, frozen=True):
    name: str
    refusal: str = ""


def new_code() -> str:
    return secrets.token_urlsafe(18)


def invite(household: Household, name: str, code: str, now: float, hosts_name: str) -> None:
    """An earlier link for that name stops working. Only the code's digest is stored."""

    def edit(roster: Roster) -> None:
        roster.host = roster.host or hosts_name
        earlier = {
            digest: Invitation(one.name, 0) if one.name.casefold() == name.casefold() else one
            for digest, one in list(roster.invited.items())[-_REMEMBERED:]
        }
        roster.invited = earlier | {_digest(code): Invitation(name, int(now) + DAYS * 86400)}

    household.change(edit)


def invitation_in(household: Household, message: Incoming) -> Invitation | None:
    word, code = command_of(message)
    is_link = word == "start" and not message.in_group
    return household.roster.invited.get(_digest(code)) if is_link else None


def admit(host: Parts, message: Incoming, account: str) -> Outcome | None:
    """Gives None unless the message has an invitation's code. Raises FileError or OSError."""
    household = host.home.household
    invitation = invitation_in(household, message)
    if invitation is None:
        return None
    _, code = command_of(message)
    name = invitation.name
    if host.clock.time() > invitation.until:
        return Outcome(name, _OVER())
    if len(household.roster.people) + 1 >= MOST_PEOPLE:
        return Outcome(name, FULL(count=MOST_PEOPLE))

    def edit(roster: Roster) -> None:
        key = _free_key(household, roster, name)
        _write_settings(host, key, message.language)
        roster.people[key] = Guest(name, account, USUAL_TOKENS)
        roster.invited[_digest(code)] = Invitation(name, 0)

    household.change(edit)
    return Outcome(name)


def _free_key(household: Household, roster: Roster, name: str) -> str:
    """A folder that is there may be an earlier guest's, whatever the roster says."""
    first = command_for(name)
    keys = chain([first], (f"{first}_{number}" for number in count(2)))
    taken = (HOST, *roster.people, *roster.left)
    return next(key for key in keys if key not in taken and not household.home_of(key).exists())


def _write_settings(host: Parts, key: str, phones_language: str) -> None:
    hosts = host.home.settings
    language = phones_language.lower().partition("-")[0]
    language = language if language in available() else hosts.language
    root = host.home.household.home_of(key)
    root.mkdir(mode=0o700, parents=True)
    text = _SETTINGS.format(version=VERSION, timezone=hosts.timezone, language=language)
    files.replace(root / "rada.yaml", text)


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:32]
