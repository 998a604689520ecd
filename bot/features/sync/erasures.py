"""Carries erasures between the machines, so that neither side's copy brings the words back."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import msgspec

from bot.core.erasing import jobs, kinds
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.erasure import Erasure, joined
from bot.core.erasing.jobs import Job
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.past import OldVersions
from bot.core.erasing.tombstones import Tombstone, erasure_from, path_of
from bot.core.erasing.words import plain_form
from bot.home.home import Home
from state import git, payloads, rewrite
from state.stems import main_stems
from state.store import Store
from workspaces.text import FileError, decode


class _Files(Mapping[str, str]):
    """These are the files of one commit. Each is read only when it is asked for."""

    def __init__(self, root: Path, commit: str) -> None:
        self._root = root
        self.commit = commit
        self.blobs = dict(rewrite.versions_in(root, commit))

    def __getitem__(self, path: str) -> str:
        data = git.run_raw(self._root, "cat-file", "blob", self.blobs[path])
        try:
            return decode(data, Path(path))
        except FileError:
            return data.decode(errors="replace")

    def __contains__(self, path: object) -> bool:
        return path in self.blobs

    def __iter__(self) -> Iterator[str]:
        return iter(self.blobs)

    def __len__(self) -> int:
        return len(self.blobs)


def queue_foreign(home: Home, store: Store, shelves: Shelves, theirs: str) -> bool:
    """Stores a job for each erasure that only the remote knows of, and says if there was one."""
    root = home.root
    names = _names_in(root, theirs) - _names_in(root, "HEAD")
    if not names:
        return False
    ours = _Files(root, "HEAD")
    other = _Files(root, theirs)
    for name in sorted(names):
        tombstone = _load(other, name)
        erasure = _erasure(home, shelves, tombstone, ours, other)
        jobs.save(store.notes, Job(name, erasure, tombstone=tombstone, is_foreign=True))
    return True


def cleansed(home: Home, shelves: Shelves, theirs: str) -> str:
    """Returns the remote's history without what this machine has erased and it still has."""
    root = home.root
    tip = git.run(root, "rev-parse", theirs).strip()
    unknown = _names_in(root, "HEAD") - _names_in(root, tip)
    holders = dict.fromkeys(unknown, tip) | _brought_back(root, tip, unknown)
    if not holders:
        return tip
    ours = _Files(root, "HEAD")
    erasure = Erasure()
    for name, commit in holders.items():
        own = _erasure(home, shelves, _load(ours, name), _Files(root, commit), ours)
        erasure = joined(erasure, own)
    cutter = Cutter(erasure, shelves)
    cutter.surviving = _surviving(cutter, ours, _Files(root, tip))
    return rewrite.rewrite_fetched(root, tip, OldVersions(cutter, ()))


def has_old_history(root: Path) -> bool:
    """Says whether the person's own `git pull` has joined a history from before an erasure."""
    return bool(_brought_back(root, "HEAD", set()))


def _brought_back(root: Path, tip: str, besides: set[str]) -> dict[str, str]:
    """Returns each erasure that the history undoes, with a commit that still has the thing."""
    found = {}
    for name in _names_in(root, "HEAD") - besides:
        first = _parsed(git.run(root, "show", f"HEAD:{path_of(name)}")).first_commit
        if first.isalnum() and git.is_ancestor(root, first, tip):
            later = git.run(root, "rev-list", "--ancestry-path", f"{first}..{tip}").split()
            found[name] = next((one for one in later if name not in _names_in(root, one)), first)
    return found


def _surviving(cutter: Cutter, ours: _Files, theirs: _Files) -> set[str]:
    """Returns the words of the records that either side has now, and that no tombstone names."""

    def words_in(files: _Files, path: str) -> set[str]:
        records = cutter.records_in(path, files[path]) if path in files else ()
        return {plain_form(one.words) for one in records if not cutter.takes(path, one)}

    found = set()
    for path in {*ours, *theirs}:
        if cutter.shelves.kind_of(path) is Kind.RECORDS:
            found |= words_in(theirs, path) | words_in(ours, path)
    return found


def _erasure(
    home: Home, shelves: Shelves, tombstone: Tombstone, old: _Files, new: _Files
) -> Erasure:
    remaining = partial(_remaining, home.root, new.commit)
    return erasure_from(tombstone, shelves, old, new, remaining, home.settings.language)


def _remaining(root: Path, commit: str, words: list[str]) -> set[str]:
    if not words:
        return set()
    # Their beginnings find the lines, in which any inflected form then counts.
    starts = "\n".join(word[: max(len(word) - 3, 3)] for word in words)
    search = ("grep", "-Iih", "--fixed-strings", "-f", "-", commit)
    stems = main_stems(git.run(root, *search, typed=starts, check=False))
    return {word for word in words if main_stems(word) <= stems}


def _names_in(root: Path, commit: str) -> set[str]:
    listing = ("ls-tree", "--name-only", commit, f"{kinds.TOMBSTONES}/")
    paths = git.run(root, *listing, check=False).split()
    return {Path(path).stem for path in paths if path == path_of(Path(path).stem)}


def _load(files: _Files, name: str) -> Tombstone:
    return _parsed(files[path_of(name)])


def _parsed(text: str) -> Tombstone:
    """One that was spoilt by hand erases nothing, and holds up no sync."""
    try:
        return payloads.load(text, Tombstone)
    except (ValueError, msgspec.ValidationError):
        return Tombstone()
