"""Finds the home's starter files that have a newer version, and what each would become."""

import json
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from msgspec import Struct

from bot.home.home import Home
from common.folders import named
from state import git
from workspaces.persona import STARTER_SKILLS, STARTERS
from workspaces.text import FileError, read_text

_ALIKE = 0.5


class Update(Struct, frozen=True):
    path: Path
    now: str
    new: str
    is_edited: bool = False
    keeps_edits: bool = True


def find(home: Home) -> list[Update]:
    """A persona of the person's own that only has a starter's name is left alone."""
    earlier = json.loads(Path(__file__).with_name("earlier.json").read_text("utf-8"))
    folders = [(one, home.workspaces / one.name) for one in STARTERS.glob("[!_]*")]
    folders += [(one, home.skills / one.name) for one in STARTER_SKILLS.iterdir()]
    found: list[Update] = []
    for shipped, own in sorted(folders):
        with suppress(FileError):  # `rada check` reports it.
            if own.is_dir():
                found += list(_in_folder(shipped, own, earlier))
    return found


def _in_folder(shipped: Path, own: Path, earlier: dict[str, list[str]]) -> Iterator[Update]:
    files = []
    for source in sorted(shipped.rglob("*.md")):
        path = named(own / source.parent.relative_to(shipped), source.name)
        versions = earlier.get(str(source.relative_to(STARTERS)), [])
        files.append((path, read_text(path), source.read_text("utf-8"), versions))
    if not any(_likeness(now, one) > _ALIKE for _, now, new, old in files for one in (new, *old)):
        return
    for path, now, new, versions in files:
        if not path.exists():
            # One that was shipped before has been deleted on purpose.
            if not versions:
                yield Update(path, "", new)
            continue
        base = max((new, *reversed(versions)), key=lambda one: _likeness(now, one))
        if base == new:
            continue
        if now.split() == base.split():
            yield Update(path, now, new)
            continue
        merged = _merged(base, now, new)
        if merged != now:
            yield Update(path, now, merged or new, is_edited=True, keeps_edits=merged is not None)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.split(), other.split(), autojunk=False).ratio()


def _merged(base: str, ours: str, theirs: str) -> str | None:
    """Gives None where the changes overlap."""
    with suppress(OSError, git.GitError):
        return git.merge_lines(base, ours, theirs)
    return None
