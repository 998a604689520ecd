"""Keeps the home's history. Changes are queued with their transaction, and committed later.

Each commit is made in an index of Rada's own, so that what the person has staged stays theirs.
Rada runs without git too; `rada doctor` then says what is missing.
"""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from state import git
from state.db import Database
from state.files import locked
from state.git import CONFLICTS, GitError, run

log = logging.getLogger(__name__)

_IGNORED = (
    *(".env", "rada.local.yaml", "run/", ".rada-*.tmp", "workspaces/*/artifacts/results/"),
    # What editors and other programs keep beside a file that is open.
    *(".*.sw[a-p]", "*.swp", "*.swo", "*~", ".#*", r"\#*#", "*.kate-swp", "*.crswap", "4913"),
    *(".~lock.*#", "~$*", ".goutputstream-*", ".syncthing.*.tmp", ".DS_Store"),
)
UNFOLLOWED = "run/committed.txt"
"""It lists the paths of Rada's last commit, until the person's index has followed that."""
_TRACKED = ("rada.yaml", ".gitignore", "workspaces", "skills", "state", "relay", CONFLICTS)


class InUse(GitError):
    """Another git command is running in the home."""


@dataclass(frozen=True)
class Change:
    """With no path, it stands for whatever has changed in the home."""

    message: str
    path: str = ""
    before: str = ""
    after: str = ""


class Commits:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, change: Change) -> None:
        self._db.insert("commits", **vars(change))

    def later(self, message: str) -> None:
        """Queues a commit of whatever has changed in the home."""
        self.add(Change(message))

    def oldest(self) -> tuple[int, Change] | None:
        row = self._db.run("SELECT * FROM commits ORDER BY id LIMIT 1").first()
        return (row[0], Change(*row[1:])) if row else None

    def finish(self, number: int) -> None:
        self._db.run("DELETE FROM commits WHERE id = ?", number)

    def clear(self) -> None:
        self._db.run("DELETE FROM commits")

    def of_files(self) -> list[Change]:
        rows = self._db.run("SELECT * FROM commits WHERE path != '' ORDER BY id")
        return [Change(*row[1:]) for row in rows]

    def waiting_paths(self) -> list[str]:
        return [path for (path,) in self._db.run("SELECT DISTINCT path FROM commits") if path]


def commit(home: Path, change: Change, besides: list[str] | None = None) -> None:
    """It is safe to repeat. If it raises GitError or OSError, the files are whole all the same."""
    if shutil.which("git") is None:
        return
    with locked(home / "run" / "git.lock"):
        if not change.path:
            commit_all(home, change.message, besides or [])
            return
        _prepare(home)
        if any(map(Path(change.path).is_relative_to, _not_radas(home))):
            return
        if run(home, "show", f"HEAD:{change.path}", check=False) != change.after:
            if change.before:
                _commit_text(home, change.path, change.before, f"Edit {change.path} by hand")
            _commit_text(home, change.path, change.after, change.message)


def commit_now(home: Path, commits: Commits | None, message: str) -> None:
    """Commits for a shell command. What cannot be committed now is left to a running Rada."""
    try:
        commit(home, Change(message))
    except (GitError, OSError) as error:
        log.warning("%s", error)
        if commits:
            commits.later(message)


def commit_all(home: Path, message: str, besides: list[str]) -> None:
    """The caller holds the lock."""
    _prepare(home)
    left_out = [*besides, *_not_radas(home)]
    with _committing(home, message) as index:
        known = {path.partition("/")[0] for path in _paths(home, "ls-files", index=index)}
        tracked = [name for name in {*known, *os.listdir(home)} if name.lower() in _TRACKED]  # noqa: PTH208
        # Git would obey the settings of a repository inside this one, and a persona can write one.
        # It lists such a folder with a final slash.
        untracked = _paths(home, "ls-files", "--others", "--exclude-standard", index=index)
        left_out += (path for path in untracked if path.endswith("/"))
        wanted = "\0".join([*tracked, *(f":(exclude,literal){path}" for path in left_out)])
        listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
        run(home, "add", "--all", *listed, typed=wanted, index=index)


def _prepare(home: Path) -> None:
    if not (home / ".git").exists():
        run(home, "init", "--quiet", "--initial-branch=main")
    git.require_finished(home)
    for lock in filter(Path.exists, (git.folder_of(home) / n for n in ("index.lock", "HEAD.lock"))):
        if time.time() - lock.stat().st_mtime < 3600:
            raise InUse(f"Another git command is running. If none is, delete {lock}.")
        lock.unlink()  # Left by a power cut, it would refuse every commit from then on.
    _follow_own_commit(home)
    path = home / ".gitignore"
    text = path.read_text(errors="replace") if path.exists() else ""
    if missing := [name for name in _IGNORED if name not in text.split()]:
        with path.open("a") as file:
            file.write(("\n" if text else "") + "\n".join(missing) + "\n")


def _not_radas(home: Path) -> list[str]:
    """Returns what the person has staged, and links, which would commit as deletions."""
    links = [str(link.relative_to(home)) for link in git.links_out(home)]
    return [*_paths(home, "diff", "--cached", "--name-only", "--no-renames"), *links]


def _commit_text(home: Path, path: str, text: str, message: str) -> None:
    """Commits the text as it was then, since the file may have changed again."""
    blob = run(home, "hash-object", "-w", "--stdin", typed=text).strip()
    with _committing(home, message) as index:
        run(home, "update-index", "--add", "--cacheinfo", "100644", blob, path, index=index)


@contextmanager
def _committing(home: Path, message: str) -> Iterator[Path]:
    """Gives an index that holds HEAD, and commits what the block stages in it."""
    index = home / "run" / "commit.index"
    theirs = git.folder_of(home) / "index"
    for stale in (index, index.with_suffix(".index.lock")):
        stale.unlink(missing_ok=True)
    if run(home, "rev-parse", "--verify", "--quiet", "HEAD", check=False):
        if theirs.exists():
            shutil.copy2(theirs, index)  # It knows which files need not be read again.
        run(home, "read-tree", "--reset", "HEAD", index=index)
    yield index
    changed = git.run_raw(
        home, "diff", "--cached", "--name-only", "--no-renames", "-z", index=index
    )
    if changed:
        git.require_finished(home)  # Again, since staging many files takes a while.
        (home / UNFOLLOWED).write_bytes(changed)
        run(home, "commit", "--quiet", "--no-verify", "--message", message, index=index)
        _follow_own_commit(home)


def _follow_own_commit(home: Path) -> None:
    """Brings the person's index up to it, also after a crash, or it would show as their change."""
    listing = home / UNFOLLOWED
    if listing.exists():
        paths = set(os.fsdecode(listing.read_bytes()).split("\0")[:-1])
        tree = run(home, "ls-tree", "-rz", "HEAD", check=False).split("\0")[:-1]
        entries = {path: f"0 {'0' * 40}\t{path}" for path in paths}  # Deleted, unless in the tree.
        for line in tree:
            path = line.partition("\t")[2]
            if path in paths:
                entries[path] = line
        typed = "".join(f"{line}\0" for line in entries.values())
        run(home, "update-index", "-z", "--index-info", typed=typed)
        run(home, "update-index", "-q", "--refresh", check=False)
        listing.unlink()


def _paths(home: Path, *arguments: str, index: Path | None = None) -> list[str]:
    return run(home, *arguments, "-z", index=index).split("\0")[:-1]
