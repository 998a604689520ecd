"""Checks, by code, that words given as the person's are the person's."""

import re
from collections.abc import Sequence

from state import stems
from state.pages import comparable

UNVERIFIED = "[a quotation that is not in the conversation]"

_POSSESSIVE = re.compile(r"['’]s\b")
_MARKS = " .,!?。、।؟"
_QUOTATION = re.compile(
    r"""["„“«»]([^"„“”«»]+)["“”«»]|(?<!\w)['‘‚]((?:[^'‘’\n]|(?<=\w)['’](?=\w))+)['‘’](?!\w)"""
    r"|[「『]([^「」『』]+)[」』]|^ *>+ *(.+)",
    re.MULTILINE,
)
_ATTRIBUTION = re.compile(
    r"\b(sa(id|ys)|told|stated|asked|decid\w+|decision|cho(se|oses|sen)|agree[ds]|promis\w+"
    r"|confirmed|prefer\w*|(dis)?likes|loves|hates|wants"
    r"|řekl\w*|říká|rozhod\w+|slíbil\w*|souhlas\w+|chce|má ráda?"
    r"|powiedział\w*|mówi|z?decyd\w+|decyzja|postanowił\w*|obiecał\w*|woli|lubi)\b",
    re.IGNORECASE,
)


def is_quoted(quote: str, messages: Sequence[str]) -> bool:
    """Says whether a message holds the quote as whole words, ignoring case, spaces and marks."""
    wanted = comparable(quote).strip(_MARKS)
    is_words = re.search(r"\w", wanted)
    # Without its apostrophe, "Eva's" would no longer hold the word "Eva".
    forms = (form for one in messages for form in {one, _POSSESSIVE.sub(" s", one)})
    return bool(is_words) and any(stems.holds(comparable(form), wanted) for form in forms)


def is_too_slight(quote: str, messages: Sequence[str]) -> bool:
    """A word such as "I" is in every message, and proves nothing. A whole short answer does."""
    wanted = comparable(quote).strip(_MARKS)
    is_whole = any(wanted == comparable(message).strip(_MARKS) for message in messages)
    return len(wanted.encode()) < 4 and not wanted.isdigit() and not is_whole


def unverified(text: str, messages: Sequence[str]) -> list[str]:
    """Returns the quotations in the text that no message holds."""
    return [found[0] for found in _QUOTATION.finditer(text) if not _holds(found, messages)]


def without_unverified(text: str, messages: Sequence[str]) -> str:
    return _QUOTATION.sub(lambda found: found[0] if _holds(found, messages) else UNVERIFIED, text)


def attribution(text: str) -> str:
    """Returns any word by which a text claims the person's decision, preference or words."""
    found = _ATTRIBUTION.search(text)
    return found[0] if found else ""


def quotations(text: str) -> list[tuple[str, str]]:
    """Returns each quotation with its marks, and without them."""
    whole = _QUOTATION.finditer(text)
    found = [(one[0], one[one.lastindex or 0]) for one in whole]
    # A quoted line may end in its source, and then has marks of its own.
    inner = ((pair, quotations(pair[1]) if pair[0].lstrip()[:1] == ">" else []) for pair in found)
    return [one for pair, within in inner for one in within or [pair]]


def holds(quotation: str, messages: Sequence[str]) -> bool:
    """Three dots may stand for words that were left out."""
    pieces = re.split(r"\[?(?:…|\.\.\.)\]?", quotation)
    return all(is_quoted(piece, messages) for piece in pieces if re.search(r"\w", piece))


def _holds(quotation: re.Match[str], messages: Sequence[str]) -> bool:
    return holds(quotation[quotation.lastindex or 0], messages)
