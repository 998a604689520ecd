"""Closes what would carry a command out of its sandbox: sockets, and git's hooks and settings."""

import stat
from contextlib import suppress
from itertools import islice
from pathlib import Path

from bot.features.shell import mounts
from bot.features.shell.survey import look, walk

_MOST_SEEN = 50_000
_MOST_GUARDS = 300
"""Each is a mount, and bubblewrap slows down with their number."""


def guarded(modes: mounts.Modes) -> mounts.Modes:
    """Adds a rule for each one that it finds. In a very large tree it misses the deepest."""
    guards: mounts.Modes = {}
    for path, mode in modes.items():
        if mode == "write" and path.name == ".git":
            guards |= _for_repository(path)
    for mode in ("write", "read"):
        for item in islice(walk(mounts.area(modes, mode)), _MOST_SEEN):
            if len(guards) >= _MOST_GUARDS:
                break
            if item.is_symlink():
                continue
            if mode == "write" and item.name == ".git":
                guards |= _for_repository(Path(item.path))
            elif mode == "write" and item.name == "config" and "/.git/modules/" in item.path:
                folder = Path(item.path).parent
                if (folder / "objects").is_dir():
                    guards |= _for_repository(folder)
            elif not (item.is_file() or item.is_dir()) and _is_socket(item.path):
                guards[Path(item.path)] = "hidden"
    # A guard must not open what the boundaries, or a guard around it, have closed.
    allowed = dict(modes)
    for path in sorted(guards, key=lambda path: len(path.parts)):
        if path not in modes and (guards[path] != "write" or _is_writable(allowed, path)):
            allowed[path] = guards[path]
    return allowed


def _for_repository(folder: Path) -> mounts.Modes:
    hooks = folder / "hooks"
    config = folder / "config"
    with suppress(OSError):
        if config.is_file() and not (hooks.is_symlink() or config.is_symlink()):
            # As a mount point, the folder cannot be swapped for a copy with other hooks.
            return {folder: "write", config: "read", hooks: "read" if hooks.exists() else "hidden"}
    return {folder: "read"}


def _is_writable(modes: mounts.Modes, path: Path) -> bool:
    return next(modes[parent] for parent in path.parents if parent in modes) == "write"


def _is_socket(path: str) -> bool:
    entry = look(path)
    return entry is not None and stat.S_ISSOCK(entry.mode)
