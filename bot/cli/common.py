"""What the commands share: their error, their questions, and naming a persona."""

import sys
from collections.abc import Sequence

from bot.home.home import Home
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
    """Raises UsageError unless a new persona can have that name. `also` is taken too."""
    if problem := home.why_not_a_name(name, also):
        raise UsageError(problem)


def show(text: str) -> None:
    """Prints text from elsewhere, which must not move the cursor or hide a part of itself."""
    print("".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text))


def confirms(question: str) -> bool:
    return input(f"{question} [y/N] ").strip().lower().startswith("y")


def can_ask() -> bool:
    """Python has no `sys.stdin` where the caller has closed it."""
    return sys.stdin is not None and sys.stdin.isatty()
