"""Finds the place in a note for what is added to it. No line that is there changes."""

import posixpath
import re
from collections.abc import Sequence

from bot.features.wiki.vault import Vault
from bot.support.languages import tr
from common.front_matter import split_page
from state import wiki
from workspaces.text import fold

_RELATED = re.compile(
    r"(related|see also|(back)?links|souvisejici|viz take|odkazy|powiazane|zobacz tez|linki)\b"
)
_ITEM = re.compile(r"\s*([-*+]|\d+\.) |\|")


def with_entry(text: str, entry: str, heading: str = "") -> str:
    """With no heading it goes at the end, but before the links that close the note."""
    head, sections = _parts(text)
    at = next((n for n, one in enumerate(sections) if _is_called(one, heading)), None)
    if at is None:
        at = len(sections) - 1
        if at and _RELATED.match(fold(sections[at].heading)) and not _RELATED.match(fold(heading)):
            at -= 1
        entry = f"## {heading.strip('# ')}\n{entry}" if heading else entry
    return _joined(head, sections, at, entry)


def with_backlink(text: str, name: str) -> str:
    headings = (one.heading for one in _parts(text)[1] if one.level > 1)
    heading = next((one for one in headings if _RELATED.match(fold(one))), tr("Related"))
    return with_entry(text, f"- [[{name}]]", heading)


def with_listing(vault: Vault, index: str, text: str, note: str, line: str, heading: str) -> str:
    """With no heading, the line goes where the index has most of that folder's notes."""
    if heading:
        return with_entry(text, line, heading)
    head, sections = _parts(text)
    folder = posixpath.dirname(note)
    counts = [
        sum(posixpath.dirname(one) == folder for one in vault.targets(index, section.text))
        for section in sections
    ]
    if any(counts):
        return _joined(head, sections, counts.index(max(counts)), line)
    is_sorted = sum(one.level > 1 for one in sections) > 1
    return with_entry(text, line, (posixpath.basename(folder) or tr("Other")) if is_sorted else "")


def _parts(text: str) -> tuple[str, list[wiki.Section]]:
    body = split_page(text)[1]
    sections = wiki.sections(body)
    # A note that begins with a heading has no line before it.
    is_bare = len(sections) > 1 and body.startswith(sections[1].text)
    return text[: len(text) - len(body)], sections[is_bare:]


def _is_called(section: wiki.Section, heading: str) -> bool:
    return bool(heading) and wiki.key(section.heading) == wiki.key(heading)


def _joined(head: str, sections: Sequence[wiki.Section], at: int, entry: str) -> str:
    lines = sections[at].text.split("\n")
    end = max((n + 1 for n, line in enumerate(lines) if line.strip()), default=0)
    last = lines[end - 1] if end else ""
    is_tight = not last or last.startswith("#") or (_ITEM.match(last) and _ITEM.match(entry))
    needs_gap = not is_tight or (bool(last) and entry.startswith("#"))
    lines[end:end] = [*([""] if needs_gap else []), entry, *([] if lines[end:] else [""])]
    texts = [one.text for one in sections]
    texts[at] = "\n".join(lines)
    is_open = head and not head.endswith("\n")
    return head + ("\n" if is_open else "") + "\n".join(texts)
