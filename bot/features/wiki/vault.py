"""A vault's files, the links between them, and its indexes."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from state import wiki
from workspaces.text import FileError, fold, read_text

RULES_FILES = ("AGENTS.md", "CLAUDE.md")
_INDEXES = ("index", "_index", "00 index", "rejstrik", "obsah", "indeks", "spis tresci")
_CODE = re.compile(r"(?ms)^[ \t>]*(`{3,}|~{3,}).*?(?:^[ \t>]*\1|\Z)|`[^`\n]+`|%%.*?%%")
_LINK = re.compile(
    r"!?\[\[(?P<wiki>[^\[\]\n]+)\]\]"
    r"|!?\[[^\[\]\n]*\]\((?:<(?P<spaced>[^<>\n]+)>|(?P<plain>(?:[^\s()]|\([^\s()]*\))+))[^()\n]*\)"
)
_OUTWARD = re.compile(r"[a-zA-Z][\w+.-]*:|//")


class Link(NamedTuple):
    written: str
    target: str
    """It is empty for a link within the note, and for one that leaves the vault."""
    start: int

    @property
    def is_wiki_link(self) -> bool:
        return self.written.endswith("]]")

    def to(self, name: str, shown: str = "") -> str:
        """Returns the wiki link with another target. Its heading and its own words stay."""
        new = self.written.replace(self.target, name, 1)
        return f"{new[:-2]}|{shown}]]" if shown and "|" not in new else new


def links_in(text: str) -> Iterator[Link]:
    """Passes over code and comments."""
    prose = _CODE.sub(lambda found: " " * len(found[0]), text)
    for found in _LINK.finditer(prose):
        address = found["spaced"] or found["plain"]
        if found["wiki"]:
            target = wiki.parse_link(found["wiki"])[0]
        else:
            target = "" if _OUTWARD.match(address) else unquote(address.partition("#")[0])
        yield Link(text[found.start() : found.end()], target, found.start())


def is_index(note: str) -> bool:
    return fold(PurePosixPath(note).stem) in _INDEXES


def is_rules_file(note: str) -> bool:
    return PurePosixPath(note).name.lower() in map(str.lower, RULES_FILES)


class Vault:
    """It looks at the folder once. A name is a file's path from the vault's top."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = sorted(_walk(root))
        self.notes = [name for name in self.files if name.lower().endswith(".md")]
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for name in self.files:
            self.add(name)

    def add(self, name: str) -> None:
        """Lets links find a note that is about to be made."""
        parts = name.split("/")
        for start in range(len(parts)):
            self._by_ending[wiki.key("/".join(parts[start:]))].append(name)

    def text(self, note: str) -> str:
        with suppress(FileError):
            return read_text(self.root / note)
        return ""

    def fitting(self, target: str) -> list[str]:
        return self._by_ending.get(wiki.key(target.lstrip("/")), [])

    def resolve(self, target: str, origin: str = "") -> str:
        """As in Obsidian, a file beside the note comes first, and then the shortest path."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(origin), target))
        near = [one for one in self.fitting(beside) if wiki.key(one) == wiki.key(beside)]
        return min(near or self.fitting(target), key=lambda one: one.count("/"), default="")

    def targets(self, note: str, text: str) -> set[str]:
        found = (self.resolve(link.target, note) for link in links_in(text) if link.target)
        return set(filter(None, found))

    def link_name(self, note: str) -> str:
        """Returns the shortest name by which a link means only that note."""
        stem = PurePosixPath(note).stem
        return stem if len(self.fitting(stem)) == 1 else note[: -len(".md")]

    def by_alias(self, target: str) -> str:
        notes = self._aliases.get(wiki.key(target), [])
        return notes[0] if len(notes) == 1 else ""

    def like(self, target: str, likeness: float = 0.6) -> list[str]:
        """Returns the notes that a mistyped name may mean."""
        names = get_close_matches(fold(target.rpartition("/")[2]), self._by_stem, 3, likeness)
        return [note for name in names for note in self._by_stem[name]]

    def indexes_above(self, note: str) -> list[str]:
        """Returns the nearest first."""
        folders = map(str, PurePosixPath(note).parents)
        return [self._indexes[one] for one in folders if self._indexes.get(one, note) != note]

    @cached_property
    def _indexes(self) -> dict[str, str]:
        return {str(PurePosixPath(one).parent): one for one in self.notes if is_index(one)}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for note in self.notes:
            found[fold(PurePosixPath(note).stem)].append(note)
        return found

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for note in self.notes:
            for alias in wiki.aliases(self.text(note)):
                found[wiki.key(alias)].append(note)
        return found


def _walk(root: Path) -> Iterator[str]:
    """Leaves out hidden files, and links, which could lead anywhere."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name[0] != "."]
        above = Path(folder).relative_to(root)
        for name in names:
            if name[0] != "." and not Path(folder, name).is_symlink():
                yield (above / name).as_posix()
