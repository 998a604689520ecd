"""Erases from git's history. It runs in a child process."""

import shutil
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from bot.core.erasing import kinds
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.erasure import Erasure
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.present import Survey
from state import files, git, history, rewrite, shelf
from workspaces.text import FileError

_MESSAGE = "Erase from memory"
_MARGIN = 2 * 86400
"""A conversation's ID is in a local time, of whichever zone."""


class OldVersions:
    """Whatever holds the words goes from an old version, unless it is among what stays today."""

    def __init__(
        self, cutter: Cutter, changed: Sequence[str], spared: Sequence[str] | None = None
    ) -> None:
        """With no list of `spared` documents, all are spared that the erasure does not name."""
        self._cutter = cutter
        self._changed = set(changed)
        self._spared = None if spared is None else set(spared)
        self._contents = set(cutter.erasure.places.contents)
        self._digests = cutter.erasure.places.digests
        self._clean: set[bytes] = set()
        self._last_clean = "", b""
        told = [*cutter.sources, *map(kinds.conversation_of, changed)]
        first = min(filter(None, told), default="")
        self.since = datetime.fromisoformat(first[:10]).timestamp() - _MARGIN if first else 0.0

    def drops(self, path: str, size: int, blob: str) -> bool:
        if (size, blob[: files.DIGEST_LENGTH]) in self._contents:
            return True
        if shelf.digest_in(path) in self._digests:
            return True
        if kinds.original(path) in self._cutter.erasure.files:
            return True
        name = Path(path).stem.replace("-", " ")
        is_named = not kinds.conversation_of(path) and self._cutter.finder.holds(name)
        return is_named and not self._is_spared(path)

    def has_changed(self, path: str) -> bool:
        return path in self._changed

    def edited(self, path: str, data: bytes) -> bytes:
        cutter = self._cutter
        # Most lines stand in many versions. UTF-16 has no lines to go by.
        unseen = set(self._new_in(path, data).split(b"\n")) - self._clean
        is_clean = not cutter.may_change(b"\n".join(unseen).decode(errors="ignore"))
        if is_clean and not (cutter.is_named(path) or b"\0" in data):
            self._clean |= unseen
            self._last_clean = path, data
            return data
        kind = cutter.shelves.kind_of(path)
        try:
            text = kinds.text_in(data, Path(path), kind)
        except FileError:
            text = data.decode(errors="replace")
        left = cutter.cut(path, text)
        if kind is Kind.DOCUMENT and not self._is_spared(path):
            left = cutter.finder.redact(left)
        return data if left == text else left.encode(errors="replace")

    def message(self, text: str) -> str:
        return f"{_MESSAGE}\n" if self._cutter.finder.holds(text.replace("-", " ")) else text

    def _new_in(self, path: str, data: bytes) -> bytes:
        """A file mostly grows by whole lines at one end, and the rest has just been found clean."""
        last_path, last = self._last_clean
        if last_path == path and last.endswith(b"\n"):
            if data.startswith(last):
                return data[len(last) :]
            if data.endswith(b"\n" + last):
                return data[: -len(last)]
        return data

    def _is_spared(self, path: str) -> bool:
        return self._spared is None or path in self._spared


def erase_history(
    root: Path, shelves: Shelves, erasure: Erasure, found: Survey, changed: Sequence[str]
) -> str:
    """Commits the files as they are, and rewrites what came before. Raises GitError.

    Returns the first commit that has changed.
    """
    if not ((root / ".git").exists() and shutil.which("git")):
        return ""
    cutter = Cutter(erasure, shelves)
    cutter.surviving = set(found.surviving)
    with files.locked(root / "run/git.lock"):
        git.require_finished(root)
        # A staged version would keep the old text, and keep its file from being committed.
        staged = git.run(root, "diff", "--cached", "--name-only", "--no-renames", "-z").split("\0")
        for path in set(staged).intersection(changed):
            git.run(root, "reset", "--quiet", "--", f":(literal){path}")
        history.commit_all(root, _MESSAGE, [])
        first = rewrite.rewrite_all(root, OldVersions(cutter, changed, found.left))
        for name in ("commit.index", "sync.index"):
            (root / "run" / name).unlink(missing_ok=True)
        return first
