"""Tells whether two short texts name the same thing to do."""

import re

from state.stems import main_stems
from workspaces.text import fold

_WHEN = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tonight|tomorrow|next|week(?:end)?"
    r"|morning|afternoon|evening|\d{4}-\d\d-\d\d|\d\d?:\d\d|\d\d? ?[ap]m"
    r"|pondeli|utery|stred[auy]|ctvrt(?:ek|ka)|pat(?:ek|ku)|sobot[aeuy]|nedel[ei]|dnes|zitra"
    r"|pristi|tyden|poniedzia[lł](?:ek|ku)|wtor(?:ek|ku)|srod[aey]|czwart(?:ek|ku)|piat(?:ek|ku)"
    r"|niedziel[aei]|dzis|jutro|przysz[lł]\w+|tydzien|tygodniu)\b"
)


def is_same_but_for_time(one: str, other: str) -> bool:
    """Says yes to “Call the bank on Thursday” and “Call the bank”."""
    return bool(_stems(one)) and (_stems(one), _numbers(one)) == (_stems(other), _numbers(other))


def is_same_act(one: str, other: str) -> bool:
    """Two people have worded it, so one may say more than the other."""
    short, long = sorted((_stems(one), _stems(other)), key=len)
    shared = len(short & long)
    is_alike = shared >= 2 and 4 * shared >= 3 * len(short) and _numbers(one) == _numbers(other)
    return is_alike or is_same_but_for_time(one, other)


def _stems(text: str) -> set[str]:
    return main_stems(_WHEN.sub(" ", fold(text)))


def _numbers(text: str) -> set[str]:
    """A single digit or letter has no stem, and yet tells chapter 2 from chapter 3."""
    return set(re.findall(r"\b(?:\d|[b-hj-nr-t])\b", _WHEN.sub(" ", fold(text)).replace("'", "")))
