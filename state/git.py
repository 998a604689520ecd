"""Runs git in the home, which is the person's repository as much as Rada's."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common.text import Text

CONFLICTS = "conflicts"
_REDIRECTING = re.compile("GIT_(?!SSH|ASKPASS|SSL|TERMINAL)")
_PATIENCE = 600
# What git keeps while a command waits for the person, and the command that ends it.
_UNFINISHED = {
    "rebase-merge": "git rebase --continue",
    "rebase-apply/applying": "git am --continue",
    "rebase-apply": "git rebase --continue",
    "MERGE_HEAD": "git merge --continue",
    "CHERRY_PICK_HEAD": "git cherry-pick --continue",
    "REVERT_HEAD": "git revert --continue",
    "sequencer": "git status",
    "BISECT_LOG": "git bisect reset",
}


class GitError(Exception):
    pass


class Unfinished(GitError):
    """The person is in the middle of something, which a commit or a push would disturb."""

    def __init__(self, command: str) -> None:
        super().__init__(
            Text(
                "Git has unfinished work in the home, so Rada does not commit or sync. "
                "End it there with `{command}`.",
                command=command,
            )
        )
        self.command = command


def folder_of(home: Path) -> Path:
    if (home / ".git").is_file():  # A worktree, or a submodule of the person's notes.
        return Path(run(home, "rev-parse", "--absolute-git-dir").strip())
    return home / ".git"


def require_finished(home: Path) -> None:
    """Raises Unfinished."""
    if not (home / ".git").exists():
        return
    folder = folder_of(home)
    for mark, command in _UNFINISHED.items():
        if (folder / mark).exists():
            raise Unfinished(command)
    if not run(home, "branch", "--show-current").strip():
        raise Unfinished("git switch main")
    if run(home, "ls-files", "--unmerged"):  # As after a `git stash pop` that conflicts.
        raise Unfinished("git add")


def is_at_work(home: Path) -> bool:
    """Says whether a merge, a rebase or the like waits. It is quick enough for a turn."""
    try:
        folder = folder_of(home)
    except GitError:
        return False
    return any((folder / mark).exists() for mark in _UNFINISHED)


def commit_of(home: Path, name: str) -> str:
    """Returns "" if there is no such commit."""
    return run(home, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}", check=False).strip()


def is_ancestor(home: Path, commit: str, of: str) -> bool:
    return run(home, "merge-base", commit, of, check=False).strip() == commit


def links_out(home: Path) -> list[Path]:
    """Returns memory that git cannot see, since it keeps a link and not what that leads to."""
    tops = [home / "state", home / "workspaces", home / "skills"]
    inner = [] if tops[0].is_symlink() else [*home.glob("state/*"), *home.glob("state/pages/*")]
    links = filter(Path.is_symlink, (*tops, *inner))
    return [link for link in links if not link.resolve().is_relative_to(home.resolve())]


def explain_link(link: Path) -> str:
    return Text(
        "is a link to {target}, so it has no history, and sync is off. "
        "Move it back into the home, and put a link to it in the other place.",
        target=link.resolve(),
    )


def run(
    home: Path, *arguments: str, typed: str = "", check: bool = True, index: Path | None = None
) -> str:
    data = typed.encode(errors="surrogateescape")
    output = run_raw(home, *arguments, typed=data, check=check, index=index)
    return output.decode(errors="surrogateescape")


def run_raw(
    home: Path,
    *arguments: str,
    typed: bytes = b"",
    check: bool = True,
    index: Path | None = None,
    settings: Sequence[str] = (),
) -> bytes:
    """Raises GitError."""
    options = (
        "user.name=Rada",
        "user.email=rada@localhost",
        "commit.gpgsign=false",
        "core.autocrlf=false",
        "commit.cleanup=whitespace",
        *settings,
    )
    # GIT_DIR and its like would point the command at another repository.
    env = {name: value for name, value in os.environ.items() if not _REDIRECTING.match(name)}
    if index:
        env["GIT_INDEX_FILE"] = str(index)
    try:
        done = subprocess.run(
            ["git", *(word for option in options for word in ("-c", option)), *arguments],
            cwd=home,
            env=env,
            input=typed,
            capture_output=True,
            restore_signals=False,  # At a quota it then fails cleanly, and leaves no lock behind.
            timeout=_PATIENCE,
        )
    except (FileNotFoundError, subprocess.TimeoutExpired):
        raise GitError(f"git is not installed, or `git {arguments[0]}` did not finish.") from None
    if check and done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:400]
        raise GitError(re.sub(r"//[^/@ ]*@", "//", f"git {arguments[0]}: {said}"))
    return done.stdout


def merge_lines(base: str, ours: str, theirs: str, keeps_both: bool = False) -> str:
    """Raises GitError where the changes overlap."""
    with tempfile.TemporaryDirectory() as scratch:
        texts = {"ours": ours, "base": base, "theirs": theirs}
        for name, text in texts.items():
            Path(scratch, name).write_text(text, "utf-8")
        options = ["--stdout", "--union"] if keeps_both else ["--stdout"]
        return run_raw(Path(scratch), "merge-file", *options, *texts).decode()
