"""Tells by their words and sums whether two deadlines, or a reminder and one, are one matter."""

import re
from collections.abc import Sequence

from bot.core.names import names_in
from bot.core.records.rows import Row
from bot.features.documents.deadlines import handle_of
from bot.memory.values import stated
from bot.support import dates, rarity
from state.stems import main_stems

_SUM = re.compile(r"(?<![\d/.-])(?!20\d\d\b)\d(?:[ ,.]?\d){2,}(?![\d/:-])")
_CORRECTED = re.compile(
    rf"(?P<new>{_SUM.pattern}) ?\S{{0,4}}[ ,(]+(?:not|instead of|ne|místo|nie|zamiast) "
    rf"(?P<old>{_SUM.pattern})"
)
_TIMES = re.compile(r"(?:\d ?[x×*]|times) ?$")
_BUT = re.compile(r" ?\w{0,4}[ ,]*\b(?:but|ale|nýbrž|tylko|lecz)\b")


def is_for(own: Row, offered: Row) -> bool:
    """Words such as "pay" and "bill" fit any, and a name alone may be about something else."""
    if has_same_sum(own, offered):
        return True
    words, own_words = main_stems(offered.text), main_stems(own.text)
    is_named = not words.isdisjoint(names_in(own.text))
    is_same_talk = own.origin.conversation == (offered.origin.conversation or None)
    return (is_named or is_same_talk) and 2 * len(words & own_words) >= len(own_words) > 0


def has_same_sum(own: Row, offered: Row) -> bool:
    return _share_a_sum(own.text, offered.text)


def correction_in(own: str, offered: str) -> tuple[str, str] | None:
    """Returns the offered text's sum, and the one that "3,600 (not 4,800)" puts in its place."""
    first = _SUM.search(own)
    found = _CORRECTED.match(own, first.start()) if first else None
    # "2 x 1,800" is no sum yet, and in "flat 204, not 4,800 but 3,600" the new one follows.
    if found is None or _TIMES.search(own[: found.start()]) or _BUT.match(own, found.end()):
        return None
    olds = (one for one in _SUM.findall(offered) if _sums(one) == _sums(found["old"]))
    return next(((old, found["new"]) for old in olds), None)


def is_spoken_of(row: Row, said: set[str], listener: str) -> bool:
    """One word will do for the advisor that was sent it. For another, it takes a name or two."""
    text = row.text.partition(" (")[0]  # The title, in brackets, would fit all its deadlines.
    shared = {stem for stem in main_stems(text) & said if len(stem) > 3 and stem.isalpha()}
    is_plain = len(shared) > 1 or not shared.isdisjoint(names_in(text))
    return bool(shared) and (is_plain or row.origin.persona == listener)


def retells(new: str, old: str) -> bool:
    if not _sums(new) <= _sums(old):
        return False
    known = main_stems(old)
    return main_stems(new) <= known or bool(_sums(new) and names_in(new) & known)


def nudges(new: str, old: Row) -> bool:
    """An advisor that has read nothing new puts a document's deadline in its own words."""
    words, names = main_stems(new), names_in(old.text)
    has_other_sum = not _sums(old.text) <= _sums(new)
    is_alike = bool(words & names) and len(words & main_stems(old.text) - names) > 1
    return bool(handle_of(old)) and is_alike and not has_other_sum


def retells_correction(new: str, old: Row) -> bool:
    """A second correction may go back to the first sum, so what each denies counts too."""
    is_same = retells(new, old.text) and not has_new_sum(stated(new), stated(old.text))
    return is_same and (old.status != "dropped" or stated(old.text) != old.text)


def has_new_sum(new: str, old: str) -> bool:
    return not _sums(new) <= _sums(old)


def is_one_bill(one: str, other: str, language: str) -> bool:
    """A round sum fits many, so they must also share a name or a second number."""
    if not _share_a_sum(one, other):
        return False
    has_name = not _names(one, language).isdisjoint(_names(other, language))
    return has_name or len(_sums(one) & _sums(other)) > 1


def _names(text: str, language: str) -> set[str]:
    """At the start of a sentence, only a rare word is one."""
    capitals = " ".join(word for word in re.findall(r"\w+", text) if word[0].isupper())
    rare = rarity.rare_words(capitals, language, rarity.UNLISTED)
    return names_in(text) | main_stems(" ".join(one for one in rare if len(one) > 3))


def corrected_by(new: str, rows: Sequence[Row], language: str) -> Row | None:
    """Returns the one that fits best."""
    words = main_stems(new)
    fitting = [one for one in rows if is_one_bill(new, one.text, language) or _moves(new, one)]
    scores = [len(words & main_stems(one.text)) for one in fitting]
    best = [one for one, score in zip(fitting, scores, strict=True) if score == max(scores)]
    return best[0] if len(best) == 1 else None


def moved_by(new: str, rows: Sequence[Row], language: str) -> Row | None:
    """Returns the one with no sum whose day it names beside another, and which has a word of it."""
    days = dates.days_in(new)
    telling = rarity.rare_words(new, language, rarity.COMMON)
    words = main_stems(" ".join(one for one in telling if not dates.month_named(one)))
    words -= _names(new, language)  # One sender has many matters.
    named = (one for one in rows if one.day and {(one.day.month, one.day.day)} < days)
    fitting = [one for one in named if words & main_stems(one.text) and not _sums(one.text)]
    return fitting[0] if len(fitting) == 1 else None


def _moves(new: str, old: Row) -> bool:
    """With no sum to go by, it must name the old day, and have half of the old words."""
    if old.day is None or _sums(old.text) or not re.search(rf"(?<!\d){old.day.day}(?!\d)", new):
        return False
    words = set(filter(str.isalpha, main_stems(old.text)))
    shared = len(words & main_stems(new))
    return shared > 2 and 2 * shared >= len(words)


def _share_a_sum(one: str, other: str) -> bool:
    """The 500 of a pill is not the 500 of a bill, so they must share a word too."""
    has_sum = not _sums(one).isdisjoint(_sums(other))
    return has_sum and any(map(str.isalpha, main_stems(one) & main_stems(other)))


def _sums(text: str) -> set[str]:
    return {re.sub(r"\D", "", one) for one in _SUM.findall(text)}
