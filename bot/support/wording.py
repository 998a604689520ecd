"""Names files and tells of changes in plain words, where a path or a diff would be exact."""

import difflib
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from bot.support.languages import tr
from bot.support.markup import code, plain

_LIST_MARK = re.compile(r"\s*(?:[-*+]|#+)\s+(?:\[ \]\s+)?(?=\S)")
_BOLD = re.compile(r"\*\*(\w[^*]*)\*\*")


def file_name(path: str) -> str:
    """Names a file or a folder, with the folder that holds it."""
    place = PurePosixPath(path)
    folder = place.parent.name
    if path == "~":
        return tr("your home folder")
    if folder.startswith("document:"):
        return code(place.name)
    if not folder:
        return code(path)
    if str(place.parent) == "~":
        return tr("{name} in your home folder", name=code(place.name))
    return tr("{name} in {folder}", name=code(place.name), folder=code(folder))


def destination(source: str, target: str) -> str:
    """Names only what a move changes: the file's name, its folder, or both."""
    old = PurePosixPath(source)
    new = PurePosixPath(target)
    if old.parent == new.parent:
        return code(new.name)
    if old.name == new.name and new.parent.name:
        return tr("the folder {folder}", folder=file_name(str(new.parent)))
    return file_name(target)


def quoted(text: str) -> str:
    """Quotes each line that has words, without the marks of a list or a heading."""
    return "\n".join(f"“{line}”" for line in _lines(text))


def changes(before: str, after: str) -> str:
    """Quotes every line that comes, and every line that goes."""
    old = _lines(before)
    new = _lines(after)
    added: list[str] = []
    removed: list[str] = []
    for kind, first, last, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            removed += old[first:last]
            added += new[start:end]
    parts = []
    for title, lines in ((tr("**New:**"), added), (tr("**Taken out:**"), removed)):
        if lines:
            parts.append("\n".join([title, *(f"“{line}”" for line in lines)]))
    if not parts and before != after:
        return tr("Only the layout changes.")
    return paragraphs(*parts)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def listed(items: Iterable[str]) -> str:
    """Joins them as a sentence does: one, two and three."""
    *others, last = items
    return tr("{others} and {last}", others=", ".join(others), last=last) if others else last


def _lines(text: str) -> list[str]:
    lines = []
    for line in text.splitlines():
        mark = _LIST_MARK.match(line)
        words = line[mark.end() :] if mark else line
        if words.strip():
            lines.append(plain(_BOLD.sub(r"\1", words)))
    return lines
