"""The home's history. Rada runs without git too; `rada doctor` then says what is missing."""

import logging
import os
import shutil
import subprocess
from pathlib import Path

from state.files import locked

log = logging.getLogger(__name__)

_IGNORED = (".env", "run/", ".rada-*.tmp")
_TRACKED = ("rada.yaml", ".gitignore", "workspaces", "state")


def commit(home: Path, message: str) -> None:
    """Commits what has changed. A failure is logged: the files are whole without it."""
    if shutil.which("git") is None:
        return
    try:
        with locked(home / "run" / "git.lock"):
            if not (home / ".git").exists():
                _git(home, "init", "--quiet", "--initial-branch=main")
            _ignore_secrets(home)
            _git(home, "add", "--all", "--", *(name for name in _TRACKED if (home / name).exists()))
            if _git(home, "diff", "--cached", "--name-only"):
                _git(home, "commit", "--quiet", "--no-verify", "--message", message)
    except subprocess.CalledProcessError as error:
        log.warning("git could not record the change in %s: %s", home, error.stderr.strip())
    except (OSError, subprocess.TimeoutExpired) as error:
        log.warning("git could not record the change in %s: %s", home, error)


def _ignore_secrets(home: Path) -> None:
    path = home / ".gitignore"
    text = path.read_text(errors="replace") if path.exists() else ""
    if missing := [name for name in _IGNORED if name not in text.split()]:
        with path.open("a") as file:
            file.write("\n" * bool(text) + "\n".join(missing) + "\n")


def _git(home: Path, *arguments: str) -> str:
    options = ("user.name=Rada", "user.email=rada@localhost", "commit.gpgsign=false")
    return subprocess.run(
        ["git", *(word for option in options for word in ("-c", option)), *arguments],
        cwd=home,
        # GIT_DIR and its like would point the command at another repository.
        env={name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=60,
        check=True,
    ).stdout
