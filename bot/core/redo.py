"""Tells from its arguments whether a call is a new version of one that still waits for a tap."""

import re
from collections.abc import Callable, Mapping

from workspaces.text import fold

Arguments = Mapping[str, object]
Redoes = Callable[[Arguments, Arguments], bool]
"""Is given the earlier call's arguments, and then the newer one's."""


def same(*names: str) -> Redoes:
    """For calls that have a value in common in one of those arguments."""

    def redoes(old: Arguments, new: Arguments) -> bool:
        return any(_values(old.get(name)) & _values(new.get(name)) for name in names)

    return redoes


def is_alike(one: object, other: object) -> bool:
    """Whether half of the shorter text's longer words stand in the other too."""
    first, second = (set(re.findall(r"\w{4,}", fold(str(text)))) for text in (one, other))
    return 2 * len(first & second) >= max(min(len(first), len(second)), 1)


def _values(argument: object) -> set[str]:
    """A plan's steps count by the paths that they start from."""
    items = argument if isinstance(argument, list) else [argument]
    plain = (item.get("path") if isinstance(item, dict) else item for item in items)
    return {fold(str(item)).strip() for item in plain if item}
