"""Finds the sentences of a text that plainly set a deadline. No model is needed for those."""

import re
from collections.abc import Iterator
from datetime import date

from bot.core.shelf.card import Deadline
from bot.support import dates
from state.pages import one_line
from workspaces.text import fold

MOST = 5
_SEARCHED = 30_000
_BEFORE = 110
_WORD = r"[^\W\d_]{3,12}\.?"
_DATE = re.compile(
    r"(?<![\w./-])(?:\d{4}-\d\d-\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{4}"
    rf"|\d\d?(?:st|nd|rd|th|\.)? (?:of )?{_WORD},? \d{{4}}"
    rf"|{_WORD} \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?!\d)"
)
# These words stand shortly before the date, in English, Czech or Polish and without accents.
_CUE = re.compile(
    r"\b(?:(?:due|deadline|expir\w+|no later than|not later than|valid (?:until|through)|payable"
    r"|splatn\w+|nejpozdeji|lhut\w+|plat\w+ do|vyprsi|termin\w* (?:platnosci|zaplaty|uplywa)"
    r"|najpozniej|wazn\w+ do|wygasa)\b[^.;]{0,40}"
    r"|(?:pay|paid|notice|cancel|renew|submit|return|file|reply|respond|sign|register|apply|zapla[ct]"
    r"|uhra[dz]|pozad|vypove|podat|odevzd|wypowi|zloz|oplac)\w*\b[^.;]{0,70}"
    r"\b(?:by|before|do(?: dnia)?):? (?:\w+day,? )?(?:the )?)$"
)
_START = re.compile(r"(?s).*(?:[.!?;] (?=[^\d\sa-z])|\n\s*\n| {3}(?=\S+ )|\n(?=\s*[^\d\sa-z]))")


def deadlines_in(text: str, today: date) -> tuple[Deadline, ...]:
    """Returns the nearest few that are still ahead, one for each day."""
    found: dict[date, Deadline] = {}
    for deadline in _each(text[:_SEARCHED]):
        if deadline.day >= today:
            found.setdefault(deadline.day, deadline)
    return tuple(sorted(found.values())[:MOST])


def _each(text: str) -> Iterator[Deadline]:
    for found in _DATE.finditer(text):
        first = max(found.start() - _BEFORE, 0)
        before = text[first : found.start()]
        cue = _CUE.search(f"{fold(one_line(before))} ")
        # 03/04/2027 has two readings, and a wrong day is worse than none.
        days = set(dates.readings(found[0]).values()) if cue else set()
        if len(days) == 1:
            start = _START.match(before.rstrip())
            words = before[start.end() :] if start else before
            if first and not start:
                words = words.partition(" ")[2]
            sentence = one_line(words + found[0]).replace('"', "'")
            yield Deadline(days.pop(), sentence)
