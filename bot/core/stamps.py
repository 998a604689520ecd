"""What is kept of a sent message, so that a reply cannot quote it past its audience."""

import hashlib
import re
from collections.abc import Sequence

from msgspec import Struct

from bot.core.sections import Line

_QUESTION = re.compile(r"\?(?![\w=&%])|[？؟]")
_ENDING = 400


class Stamp(Struct):
    owners: dict[str, list[str]] = {}
    """The digests of its lines, by who may see them. It holds no words that need erasing."""
    is_trusted: bool = False
    """No stranger's text can be in it."""
    asks: bool = False
    """It ends with a question, so the next message may be the answer."""


def stamp_for(text: str, about: Sequence[Line]) -> Stamp:
    owners: dict[str, list[str]] = {one.owner: [] for one in about}
    for line in text.split("\n"):
        found = {one.owner for one in about if one.text in line}
        if len(found) == 1:
            owners[found.pop()].append(digest(line))
    asks = bool(_QUESTION.search(text[-_ENDING:]))
    return Stamp(owners, not any(one.is_untrusted for one in about), asks)


def digest(line: str) -> str:
    return hashlib.sha256(bare(line).encode()).hexdigest()[:8]


def bare(text: str) -> str:
    """Returns its words alone, which are the same before and after Markdown is rendered."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
