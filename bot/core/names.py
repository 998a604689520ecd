"""Finds which of the person's things a few words mean."""

import calendar
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from state.pages import comparable
from state.stems import holds, main_stems
from workspaces.text import fold

T = TypeVar("T")
_NAME = re.compile(r"(?<=[^.!?] )\(?([^\W\d_]{3,})")
_CALENDAR = {*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr}


def named_by(words: str, things: Iterable[T], text_of: Callable[[T], str]) -> list[T]:
    """Returns the exact matches, else those that hold the phrase, else those with every word."""
    wanted = comparable(words).strip(" .")
    stems = main_stems(words)
    texts = [(thing, comparable(text_of(thing)).strip(" .")) for thing in things]
    return (
        [thing for thing, text in texts if text == wanted]
        or [thing for thing, text in texts if holds(text, wanted)]
        or [thing for thing, text in texts if stems and stems <= main_stems(text)]
    )


def stem_for(name: str) -> str:
    """Returns the name of a series' or a list's file, which keeps the accents."""
    import regex

    lower = unicodedata.normalize("NFC", name).lower()
    return regex.sub(r"[^\p{L}\p{M}\p{N}]+", "-", lower).strip("-")


@lru_cache(maxsize=512)
def name_for(name: str) -> str:
    """Returns a name that is the same however it is typed."""
    return stem_for(fold(name))


def names_in(text: str) -> set[str]:
    """Returns the stems of the words that have a capital in the middle of a sentence."""
    names = (one for one in _NAME.findall(text) if one.istitle() and one not in _CALENDAR)
    return main_stems(" ".join(names))
