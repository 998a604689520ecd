"""Finds what other programs and hand moves leave in the home, which Rada would pass over."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from common.text import Text, text_of
from state import git
from workspaces.persona import ARCHIVE, persona_folders
from workspaces.text import FileError

# Dropbox and Nextcloud, in any language; Syncthing; ownCloud.
_COPY = re.compile(
    r"(?i)\([^()]*(conflict|konfli|conflit)[^()]*\)|\.sync-conflict-\d|_conflict-\d{8}"
)
_IS_A_COPY = Text(
    "is a conflicted copy from a syncing program, which Rada does not use. "
    "Take what you need from it into the original, then delete it."
)


class Finding(Struct, frozen=True):
    rule: str
    file: str
    line: int | None
    message: str
    subject: str = ""
    """Stays the same while the problem does, though its line and its figures change."""

    def __str__(self) -> str:
        return str(self.text)

    @property
    def text(self) -> str:
        return text_of(FileError(Path(self.file), self.message, self.line))


def is_copy(name: str) -> bool:
    return bool(_COPY.search(name))


def check_layout(home: Path) -> list[Finding]:
    """Reads no file."""
    links = [Finding("link", str(one), None, git.explain_link(one)) for one in git.links_out(home)]
    copies = [Finding("conflicted-copy", path, None, _IS_A_COPY) for path in sorted(_copies(home))]
    return [*links, *copies, *_pages_without_persona(home)]


def _copies(home: Path) -> Iterator[str]:
    yield from (str(path) for path in (*home.glob("*"), *home.glob("run/*")) if is_copy(path.name))
    for top in ("state", "workspaces", "skills"):
        for folder, subfolders, names in os.walk(home / top):
            yield from (f"{folder}/{name}" for name in (*subfolders, *names) if is_copy(name))


def _pages_without_persona(home: Path) -> Iterator[Finding]:
    folders = (home / "workspaces", home / "workspaces" / ARCHIVE)
    names = {name.lower() for folder in folders for name in persona_folders(folder)}
    for page in sorted(home.glob("state/pages/[!.#]*.[mM][dD]")):
        if page.stem.lower() not in names and not is_copy(page.name):
            problem = Text(
                "has no persona, so nobody reads it. If you renamed workspaces/{stem}, run "
                "`rada rename {stem} NEW_NAME`: its page, logs and reminders then follow.",
                stem=page.stem,
            )
            yield Finding("no-persona", str(page), None, problem)
