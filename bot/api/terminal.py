"""What shell commands share: their error, their questions, and naming a persona."""

import sys
from collections.abc import Sequence
from typing import IO

from bot.home.home import Home
from channels.base import Address
from state import files
from workspaces.fields import suggest


class UsageError(Exception):
    """A mistake that the person can mend. The message says how."""


def find_persona(home: Home, word: str) -> str:
    home.require_personas()
    if name := home.find_persona(word):
        return name
    hint = suggest(word, home.persona_names())
    raise UsageError(f'There is no persona "{word}" in {home.workspaces}. {hint}')


def require_free_name(home: Home, name: str, also: Sequence[str]) -> None:
    """Raises UsageError unless a new persona can have that name, which must not be in `also`."""
    if problem := home.why_not_a_name(name, also):
        raise UsageError(problem)


def show(text: str) -> None:
    """Prints text from elsewhere, which must not move the cursor or hide a part of itself."""
    print(escaped(text, kept="\n\t"))


def escaped(text: str, kept: str = "") -> str:
    """Spells out each character that is not printable, but for those in `kept`."""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def confirms(question: str) -> bool:
    return input(f"{question} [y/N] ").strip().lower().startswith("y")


def can_ask() -> bool:
    """Python has no `sys.stdin` where the caller has closed it."""
    return sys.stdin is not None and sys.stdin.isatty()


def lock_terminal_chat(home: Home, chat: str) -> IO[str] | None:
    """Takes the lock of a terminal's chat. Gives None while a terminal has that chat open."""
    address = Address.parse(chat)
    return files.try_lock(home.run / f"{address.channel}-{address.chat}.lock")
