"""A change to a note is kept as the lines that came and went.

Every other line stays byte for byte, and Undo works after later changes to the same note.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from bot.features.wiki import updated
from bot.support.saved_text import LINE_END
from common.front_matter import split_page
from state import files

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_HEADING = re.compile(r"#{1,6}(?= )")


class Hunk(Struct):
    old: list[str]
    """These lines have their ends."""
    new: list[str]
    above: str
    """This is a digest of the last line with words before them, if there is one."""
    at: int


class Patch(Struct):
    path: str
    hunks: list[Hunk]
    is_new: bool
    after: str
    """This is a digest of the text that it has left."""
    ended_open: bool = False
    """The note's last line had no end."""


def patch_for(path: str, before: str | None, wanted: str) -> tuple[Patch, str]:
    """Returns the patch, and the wanted text with each line that stays as it was saved."""
    old = _lines(before or "")
    new = list(map(_bare, _lines(wanted)))
    end = _end_of(before or "")
    result: list[str] = []
    hunks = []
    for kind, first, last, start, stop in _opcodes(list(map(_bare, old)), new):
        if kind == "equal":
            result += old[first:last]
        else:
            above = next((_bare(one) for one in reversed(result) if one.strip()), None)
            hunks.append(Hunk(old[first:last], new[start:stop], _digest(above), len(result)))
            result += [one + end for one in new[start:stop]]
    is_open = bool(wanted) and not wanted.endswith(("\n", "\r"))
    text = _joined(result, end, is_open)
    was_open = bool(old) and old[-1] == _bare(old[-1])
    return Patch(path, hunks, before is None, _digest(text), was_open), text


def reverted(patch: Patch, text: str, keeps_head: bool = False) -> str | None:
    """Returns None if a line of the patch has been edited since.

    A heading stays if something else now stands under it. So does a new note's head.
    """
    lines = _lines(text)
    end = _end_of(text)
    if _digest(text) == patch.after and not keeps_head:
        for hunk in reversed(patch.hunks):
            lines[hunk.at : hunk.at + len(hunk.new)] = hunk.old
        return _joined(lines, end, patch.ended_open)
    for hunk in reversed(patch.hunks):
        places = _places(hunk, list(map(_bare, lines)))
        if places is None and hunk.old and all(map(updated.is_its_line, hunk.new or [""])):
            continue  # A later change has set its own day.
        if places is None:
            return None
        start, found = places
        if not hunk.old:
            found -= _frame(lines, found, keeps_head)
        rest = [one for n, one in enumerate(lines) if n not in found]
        lines = [*rest[:start], *hunk.old, *rest[start:]]
    return _joined(lines, end, not text.endswith(("\n", "\r")))


def _opcodes(old: list[str], new: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    """Most changes are at one place, so only what lies between the equal ends is compared."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)
    yield "equal", 0, head, 0, head
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for kind, first, last, start, stop in middle.get_opcodes():
        yield kind, first + head, last + head, start + head, stop + head
    yield "equal", len(old) - tail, len(old), len(new) - tail, len(new)


def _places(hunk: Hunk, lines: list[str]) -> tuple[int, set[int]] | None:
    """Returns where the hunk begins now, and which lines are its own."""
    anchors = [n + 1 for n, one in enumerate(lines) if one.strip() and _digest(one) == hunk.above]
    anchors.sort(key=lambda n: abs(n - hunk.at))
    worded = [one for one in hunk.new if one.strip()]
    if not worded:
        start = anchors[0] if anchors else None if hunk.above else 0
        return None if start is None else (start, set())
    for start in (*anchors, 0):
        found = _in_order(worded, lines, start)
        if found:
            own = {*found, *_blanks_beside(hunk.new, found, lines)}
            return min(own), own
    return None


def _in_order(wanted: list[str], lines: list[str], start: int) -> list[int]:
    found = []
    for line in wanted:
        if line not in lines[start:]:
            return []
        start = lines.index(line, start) + 1
        found.append(start - 1)
    return found


def _blanks_beside(new: list[str], found: list[int], lines: list[str]) -> Iterator[int]:
    """A blank line goes with the words that it was put before, or else after."""
    own = [n for n, one in enumerate(new) if one.strip()]
    for mine, there in zip(own, found, strict=True):
        for step in (-1, 1) if mine == own[-1] else (-1,):
            gap = step
            while _is_blank(new, mine + gap) and _is_blank(lines, there + gap):
                yield there + gap
                gap += step


def _frame(lines: list[str], going: set[int], keeps_head: bool) -> set[int]:
    staying = [n for n, one in enumerate(lines) if n not in going and one.strip()]
    kept = set()
    for at in going:
        if heading := _HEADING.match(lines[at]):
            later = (n for n in range(at + 1, len(lines)) if _HEADING.match(lines[n]))
            end = next((n for n in later if _level(lines[n]) <= len(heading[0])), len(lines))
            if any(at < n < end for n in staying) or (keeps_head and heading[0] == "#"):
                kept |= {at, at - 1} if _is_blank(lines, at - 1) else {at}
    text = "".join(lines)
    if staying or keeps_head:
        kept |= set(range(len(_lines(text[: len(text) - len(split_page(text)[1])]))))
    return kept


def _level(line: str) -> int:
    return len(line) - len(line.lstrip("#"))


def _is_blank(lines: Sequence[str], at: int) -> bool:
    return 0 <= at < len(lines) and not lines[at].strip()


def _joined(lines: list[str], end: str, is_open: bool) -> str:
    ended = [one if one != _bare(one) else one + end for one in lines]
    return "".join([*ended[:-1], _bare(ended[-1])] if is_open and ended else ended)


def _lines(text: str) -> list[str]:
    return _LINE.findall(text)


def _bare(line: str) -> str:
    return line.rstrip("\r\n")


def _end_of(text: str) -> str:
    found = LINE_END.search(text)
    return found[0] if found else "\n"


def _digest(text: str | None) -> str:
    return "" if text is None else files.digest(text.encode(errors="replace"))
