"""The home's history. Changes are queued with their transaction, and committed later.

Rada runs without git too; `rada doctor` then says what is missing.
"""

import logging
import os
import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from state.db import Database
from state.files import locked

log = logging.getLogger(__name__)

CONFLICTS = "conflicts"
_IGNORED = (".env", "rada.local.yaml", "run/", ".rada-*.tmp", "workspaces/*/artifacts/results/")
_TRACKED = ("rada.yaml", ".gitignore", "workspaces", "skills", "state", "relay", CONFLICTS)
_REDIRECTING = re.compile("GIT_(?!SSH|ASKPASS|SSL|TERMINAL)")
_PATIENCE = 600


class GitError(Exception):
    pass


@dataclass(frozen=True)
class Change:
    """With no path: whatever has changed in the home."""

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
        row = self._db.run("SELECT * FROM commits ORDER BY id LIMIT 1").fetchone()
        return (row[0], Change(*row[1:])) if row else None

    def finish(self, number: int) -> None:
        self._db.run("DELETE FROM commits WHERE id = ?", number)

    def clear(self) -> None:
        self._db.run("DELETE FROM commits")

    def waiting_paths(self) -> list[str]:
        return [
            row[0] for row in self._db.run("SELECT DISTINCT path FROM commits WHERE path != ''")
        ]


def commit(home: Path, change: Change, besides: list[str] | None = None) -> None:
    """Safe to repeat. A failure is logged: the files are whole, and a later commit takes them."""
    if shutil.which("git") is None:
        return
    try:
        with locked(home / "run" / "git.lock"):
            if not change.path:
                commit_all(home, change.message, besides or [])
                return
            prepare(home)
            if run(home, "show", f"HEAD:{change.path}", check=False) != change.after:
                if change.before:
                    _stage(home, change.path, change.before)
                    _commit(home, f"Edit {change.path} by hand")
                _stage(home, change.path, change.after)
                _commit(home, change.message)
    except (GitError, OSError) as error:
        log.warning("git could not record a change in %s: %s", home, error)


def commit_all(home: Path, message: str, besides: list[str]) -> None:
    """The caller holds the lock."""
    prepare(home)
    known = {path.partition("/")[0] for path in run(home, "ls-files", "-z").split("\0")}
    tracked = [name for name in {*known, *os.listdir(home)} if name.lower() in _TRACKED]  # noqa: PTH208
    # Git would obey the settings of a repository inside this one, and a persona can write one.
    # It lists such a folder with a final slash.
    untracked = run(home, "ls-files", "-z", "--others", "--exclude-standard")
    nested = [path for path in untracked.split("\0") if path.endswith("/")]
    waiting = [f":(exclude,literal){path}" for path in (*nested, *besides)]
    run(home, "add", "--all", "--", *tracked, *waiting)
    _commit(home, message)


def commits_touching(home: Path, paths: list[str]) -> int:
    if not paths or shutil.which("git") is None or not (home / ".git").exists():
        return 0
    literal = [f":(literal){path}" for path in paths]
    return len(run(home, "rev-list", "--all", "--", *literal, check=False).split())


def prepare(home: Path) -> None:
    if not (home / ".git").exists():
        run(home, "init", "--quiet", "--initial-branch=main")
    # Left by a power cut, it would refuse every commit from then on.
    for lock in (home / ".git/index.lock", home / ".git/HEAD.lock"):
        if lock.exists() and time.time() - lock.stat().st_mtime > 3600:
            lock.unlink()
    path = home / ".gitignore"
    text = path.read_text(errors="replace") if path.exists() else ""
    if missing := [name for name in _IGNORED if name not in text.split()]:
        with path.open("a") as file:
            file.write(("\n" if text else "") + "\n".join(missing) + "\n")


def _stage(home: Path, path: str, text: str) -> None:
    """The text as it was then: the file may have changed again since."""
    blob = run(home, "hash-object", "-w", "--stdin", typed=text).strip()
    run(home, "update-index", "--add", "--cacheinfo", "100644", blob, path)


def _commit(home: Path, message: str) -> None:
    if run(home, "diff", "--cached", "--name-only"):
        run(home, "commit", "--quiet", "--no-verify", "--message", message)


def run(home: Path, *arguments: str, typed: str = "", check: bool = True) -> str:
    output = run_raw(home, *arguments, typed=typed.encode(errors="replace"), check=check)
    return output.decode(errors="surrogateescape")


def run_raw(
    home: Path, *arguments: str, typed: bytes = b"", check: bool = True, index: Path | None = None
) -> bytes:
    """Raises GitError."""
    options = (
        "user.name=Rada",
        "user.email=rada@localhost",
        "commit.gpgsign=false",
        "core.autocrlf=false",
    )
    # GIT_DIR and its like would point the command at another repository.
    env = {name: value for name, value in os.environ.items() if not _REDIRECTING.match(name)}
    try:
        done = subprocess.run(
            ["git", *(word for option in options for word in ("-c", option)), *arguments],
            cwd=home,
            env={**env, **({"GIT_INDEX_FILE": str(index)} if index else {})},
            input=typed,
            capture_output=True,
            timeout=_PATIENCE,
        )
    except (FileNotFoundError, subprocess.TimeoutExpired):
        raise GitError(f"git is not installed, or `git {arguments[0]}` did not finish.") from None
    if check and done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:400]
        raise GitError(re.sub(r"//[^/@ ]*@", "//", f"git {arguments[0]}: {said}"))
    return done.stdout
