"""Finds what is wrong in a vault, and mends it. It reads every note, so it runs in a child."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

from bot.features.wiki import placing
from bot.features.wiki.vault import Link, Vault, is_index, is_rules_file, links_in
from bot.memory import values
from bot.memory.corrections import Correction
from common.front_matter import split_page
from state import wiki
from workspaces.text import fold

_APART = re.compile(r"(^|/)(_?templates?|sablony|szablony|raw|clippings|attachments)/")
"""What lies in these folders is kept as it is."""
_ABOUT_THE_VAULT = ("readme", "log", "home", "changelog")
_SURELY_MEANT = 0.88
_TOPIC_START = 4


class Finding(Struct, frozen=True):
    kind: Literal["dead link", "orphan", "unlisted", "outdated"]
    note: str
    what: str = ""
    """This is the link as it is written, or the line that has the old value."""
    mend: str = ""
    """This takes its place. For a note that no index has, it is the index."""
    about: str = ""
    """This is the fact as it now stands."""


def find(root: str, corrections: Sequence[Correction], now_is: str) -> list[Finding]:
    """`now_is` is the mark for an old value, with a blank for the present one."""
    vault = Vault(Path(root))
    texts = {note: vault.text(note) for note in vault.notes if not is_rules_file(note)}
    targets = {note: vault.targets(note, text) - {note} for note, text in texts.items()}
    kept = [note for note in texts if not _APART.search(fold(note))]
    found = [one for note in kept for one in _dead_links(vault, note, texts[note])]
    # A daily note tells how things stood on its day, and needs no link.
    lasting = [note for note in kept if not wiki.day_in(note)]
    topics = [n for n in lasting if not is_index(n) and fold(Path(n).stem) not in _ABOUT_THE_VAULT]
    found += _out_of_reach(vault, topics, targets)
    found += (one for note in topics for one in _outdated(note, texts[note], corrections, now_is))
    return found


def mended(vault: Vault, finding: Finding, text: str) -> str:
    """`text` is the note, or the index, as it is now. What is no longer wrong is left."""
    if finding.kind == "dead link":
        for link in reversed(list(links_in(text))):
            if link.written == finding.what and not vault.resolve(link.target, finding.note):
                text = text[: link.start] + finding.mend + text[link.start + len(link.written) :]
        return text
    if finding.kind == "outdated":
        return "\n".join(finding.mend if one == finding.what else one for one in text.split("\n"))
    if finding.note not in vault.notes or finding.note in vault.targets(finding.mend, text):
        return text
    line = f"- [[{vault.link_name(finding.note)}]]"
    return placing.with_listing(vault, finding.mend, text, finding.note, line, "")


def mends_in(finding: Finding) -> str:
    """Names the note that its mend changes."""
    return finding.mend if finding.kind in ("orphan", "unlisted") else finding.note


def _dead_links(vault: Vault, note: str, text: str) -> Iterator[Finding]:
    front = len(text) - len(split_page(text)[1])
    dead = (one for one in links_in(text) if one.target and not vault.resolve(one.target, note))
    for link in {one.written: one for one in dead}.values():
        # A link to a day is there for the daily note that may come.
        if not (
            wiki.day_in(link.target) or (vault.root / note).parent.joinpath(link.target).is_dir()
        ):
            mend = _repaired(vault, link) if link.start >= front else ""
            yield Finding("dead link", note, link.written, mend)


def _repaired(vault: Vault, link: Link) -> str:
    """Only a wiki link is mended, and only if one note is surely meant."""
    if not link.is_wiki_link:
        return ""
    if meant := vault.by_alias(link.target):
        return link.to(vault.link_name(meant), link.target)
    stem = PurePosixPath(link.target).name
    digits = re.findall(r"\d+", stem)
    like = vault.fitting(stem) or vault.like(stem, _SURELY_MEANT)
    like = [
        one for one in like if re.findall(r"\d+", Path(one).stem) == digits and one in vault.notes
    ]
    return link.to(vault.link_name(like[0])) if len(like) == 1 else ""


def _out_of_reach(
    vault: Vault, notes: list[str], targets: dict[str, set[str]]
) -> Iterator[Finding]:
    """An index that has under half of its notes is only a choice of them, and lacks none.

    In the same way, a vault in which most notes have no link has no orphans.
    """
    linked = {one for own in targets.values() for one in own}
    is_woven = 2 * len(linked.intersection(notes)) >= len(notes)
    under: dict[str, list[str]] = {}
    unlisted = set()
    for note in notes:
        indexes = vault.indexes_above(note)
        under.setdefault(indexes[0] if indexes else "", []).append(note)
        if not any(note in targets[one] for one in indexes):
            unlisted.add(note)
    for index, own in under.items():
        lacking = [note for note in own if note in unlisted]
        is_whole = bool(index) and 2 * len(lacking) <= len(own)
        for note in lacking:
            if note not in linked and is_woven:
                yield Finding("orphan", note, mend=index if is_whole else "")
            elif is_whole:
                yield Finding("unlisted", note, mend=index)


def _outdated(
    note: str, text: str, corrections: Sequence[Correction], now_is: str
) -> Iterator[Finding]:
    """A value counts only in a sentence that names its topic."""
    folded = fold(text)
    near = [
        one for one in corrections if any(fold(s)[:_TOPIC_START] in folded for s in one.old.topic)
    ]
    for line in dict.fromkeys(split_page(text)[1].split("\n")) if near else ():
        for correction in near:
            mark = now_is.format(fact=correction.now)
            if mark not in line and any(values.places(correction.old, line, False)):
                end = re.search(r"( *\|)?( +\^[\w-]+)? *$", line)
                at = end.start() if end else len(line)
                mend = f"{line[:at]} {mark}{line[at:]}"
                yield Finding("outdated", note, line, mend, f"{correction.topic}: {correction.now}")
                break
