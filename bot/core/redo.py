"""Tells whether a call is a new version of one that still waits for a tap.

The arguments alone cannot: "No, redo it" and "Post this too" may lead to the very same call.
"""

import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher

from workspaces.text import fold

Arguments = Mapping[str, object]
Redoes = Callable[[Arguments, Arguments], bool]
"""Is given the earlier call's arguments, and then the newer one's. It says whether both
have the same target."""

# In English, Czech and Polish, without accents.
_ADDS = re.compile(r"\b(also|another|as well|one more|too\W*$|tak[eyz]e?|jes(te|zcze)|tez|dalsi)\b")
_REJECTS = re.compile(
    r"^\W*(no|nope|not|ne|nie|wait|oops|sorry)\b"
    r"|\b(re(do|write|word|phrase)|instead|rather|actually|change|fix|wrong|make (it|that)|again"
    r"|short(er|en)|longer|p(re|rze)(del|pis|rob)\w*|misto|zamiast|radeji|raczej|zmi?en\w*|o?prav\w*"
    r"|popraw\w*|kratsi|zkrat\w*|krocej|skroc|znovu|od nowa)\b"
)


def is_new_version(
    old: Arguments, new: Arguments, words: str, redoes: Redoes, is_last_card: bool
) -> bool:
    """`words` are the person's newest. With `is_last_card`, they came right after the old one."""
    words = fold(words)
    if rejection := _REJECTS.search(words):
        is_added = rejection.start() > 0 and _ADDS.search(words)
        return not is_added and (is_last_card or redoes(old, new))
    if words.startswith("and ") or is_addition(words) or not redoes(old, new):
        return False
    return SequenceMatcher(None, _content(old), _content(new)).ratio() > 0.85


def is_addition(words: str) -> bool:
    """Whether the person asks for one more, and not for a change."""
    return bool(_ADDS.search(fold(words))) and not _REJECTS.search(fold(words))


def _content(arguments: Arguments) -> str:
    return fold(" ".join(str(value)[:500] for _, value in sorted(arguments.items())))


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
