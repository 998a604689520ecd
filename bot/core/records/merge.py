"""Makes one file of two machines' versions: record by record, and field by field."""

import re
from dataclasses import fields, replace
from typing import Any

from bot.core.records.layout import Heading, Layout, text_of
from bot.core.records.record import Origin, R


def merge(layout: Layout[R], base: str, ours: str, theirs: str) -> str:
    """Their file is the frame, and our changes go into it. Raises FileError."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    old, mine, other = (_by_id(layout, text) for text in (base, ours, theirs))
    both = {
        name: _merged(layout, old.get(name), mine[name], record)
        for name, record in other.items()
        if name in mine
    }
    text = layout.with_room_for(theirs, list(both.values()))
    lines = []
    for piece in layout.pieces("", text):
        if isinstance(piece, str):
            lines.append(piece)
        elif piece.id in both:
            lines.append(
                _row(layout, text, both[piece.id], old.get(piece.id), mine[piece.id], piece)
            )
        elif _survives(piece, old.get(piece.id)):
            lines.append(piece.typed)
    text = "".join(lines)
    new = [one for one in mine.values() if one.id not in other and _survives(one, old.get(one.id))]
    if new:
        text = layout.added(layout.with_room_for(text, new), new)
    return _with_our_lines(layout, base, ours, text)


def _by_id(layout: Layout[R], text: str) -> dict[str, R]:
    return {record.id: record for record in layout.records("", text)}


def _survives(record: R, old: R | None) -> bool:
    """One side lacks it. A deletion holds, unless the other side has written new words in it."""
    return old is None or old.words != record.words


def _merged(layout: Layout[R], old: R | None, mine: R, other: R) -> R:
    values: dict[str, Any] = {}
    clashes = []
    for one in fields(mine):
        before = getattr(old, one.name) if old else one.default
        ours = getattr(mine, one.name)
        theirs = getattr(other, one.name)
        if not one.compare or ours in (before, theirs):
            continue
        if theirs == before:
            values[one.name] = ours
        elif one.name in layout.texts:
            values[one.name] = " / ".join(sorted(filter(None, (ours, theirs))))
        else:
            values[one.name] = max(ours, theirs, key=_rank)
            clashes.append(one.name)
    if set(clashes) & set(layout.together):
        later = max(
            mine, other, key=lambda side: [_rank(getattr(side, n)) for n in layout.together]
        )
        values |= {name: getattr(later, name) for name in layout.together}
    return replace(other, **values)


def _rank(value: object) -> tuple[bool, str]:
    """Of two values, the later day wins, and the narrower audience. Both machines agree on it."""
    return isinstance(value, Origin) and value.is_private, str(value or "")


def _row(layout: Layout[R], text: str, record: R, old: R | None, mine: R, other: R) -> str:
    """What stands in the record's lines and is no field is merged too."""

    def written(side: R | None) -> list[str]:
        if side is None:
            return []
        row = side.typed if side == record else layout.row(record, side, text)
        return row.splitlines(keepends=True)

    base, ours, theirs = map(written, (old, mine, other))
    if layout.has_ids and theirs == base:
        return "".join(ours)
    if not layout.has_ids or len(ours) == len(theirs) == 1:
        return "".join(theirs)
    kept = [line for line in theirs if line in ours or line not in base]
    return "".join(_with_new_lines(kept, ours, set(base)))


def _with_our_lines(layout: Layout[R], base: str, ours: str, text: str) -> str:
    """Brings in what we have changed between the records."""

    def keys(whole: str) -> list[str]:
        pieces = layout.pieces("", whole)
        return [one if isinstance(one, str) else f"\0{one.id}" for one in pieces]

    old = set(keys(base))
    mine = [key for key in keys(ours) if not isinstance(key, Heading)]
    present = dict(zip(keys(text), layout.pieces("", text), strict=True))
    gone = {key for key in old - set(mine) if key.strip() and not isinstance(key, Heading)}
    kept = [key for key in keys(text) if key not in gone or key.startswith("\0")]
    mine = [key for key in mine if key in present or not key.startswith("\0")]
    return "".join(text_of(present.get(key, key)) for key in _with_new_lines(kept, mine, old))


def _with_new_lines(lines: list[str], ours: list[str], old: set[str]) -> list[str]:
    """Puts each line that only we have after the one that it follows in our version."""
    present = set(lines)
    following: dict[str | None, list[str]] = {}
    anchor = None
    for line in ours:
        if line in present and line.strip():
            anchor = line
        elif line not in old and re.search(r"[^\s,;|]", line):
            following.setdefault(anchor, []).append(line)
    merged = following.pop(None, [])
    for line in lines:
        merged += [line, *following.pop(line, [])]
    return merged
