"""Copies of all that a command could change. Afterwards only those of what it changed remain."""

import errno
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bot.features.shell.survey import MAX_FILES, Area, Entry, look, walk
from bot.support.fairness import give_way
from state import file_moves, trash
from state.file_moves import Folder

_SPARE_BYTES = 50_000_000
"""The database must still have room once the copies are made."""
_BLOCK = 4096
_COARSEST_TICK = 2 * 10**9
"""FAT keeps a file's time in steps of two seconds."""


@dataclass
class Changes:
    deleted: list[str] = field(default_factory=list)
    replaced: dict[str, list[str]] = field(default_factory=dict)
    """Each path has the stamps of what the command left there."""
    moved: dict[str, str] = field(default_factory=dict)
    moved_folders: set[str] = field(default_factory=set)
    copies: list[str] = field(default_factory=list)
    """These paths have their old version in the trash."""
    folders: list[Folder] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.deleted or self.replaced or self.moved or self.folders)


def take(entries: dict[str, Entry], kept: Path) -> None:
    """Copies the files and links into `kept`. Raises OSError, also if the disk lacks room."""
    needed = sum(entry.size + _BLOCK for entry in entries.values())
    if shutil.disk_usage(kept).free < needed + _SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    for path, entry in entries.items():
        give_way()
        copy = trash.place_in(kept, path)
        if entry.is_folder:
            copy.mkdir(parents=True, exist_ok=True)
            continue
        if not copy.parent.exists():
            copy.parent.mkdir(parents=True)
        try:
            shutil.copy2(path, copy, follow_symlinks=False)
        except FileNotFoundError:
            if os.path.lexists(path):
                raise
            continue
        if entry.mode & (stat.S_ISUID | stat.S_ISGID):
            # The copy is Rada's, and would lend Rada's rights to whoever ran it.
            copy.chmod(entry.mode & 0o777)


def compare(
    area: Area, before: dict[str, Entry], kept: Path, began: int, ended: int | None = None
) -> Changes:
    """Finds what has changed, and removes the other copies. It is safe to repeat.

    Undo will leave a file that changed after `ended`, since that was not the command's doing.
    """
    changes = Changes()
    folders_now: set[str] = set()
    for path, old in before.items():
        give_way()
        new = _look_without_links(path, area, folders_now)
        copy = trash.place_in(kept, path)
        if new and new.is_folder:
            folders_now.add(path)
        if old.is_folder:
            if new and new.mode == old.mode:
                continue
            left = stat.S_IMODE(new.mode) if new and new.is_folder else None
            changes.folders.append(Folder(path, stat.S_IMODE(old.mode), left))
            if left is not None:
                continue
        elif not os.path.lexists(copy):
            continue
        elif new and _is_unchanged(path, copy, old, new, began):
            copy.unlink()
            continue
        else:
            changes.copies.append(path)
        if new is None:
            changes.deleted.append(path)
        elif ended is not None and new.changed > ended:
            changes.replaced[path] = []
        else:
            changes.replaced[path] = _stamps(path)
    if changes.deleted:
        _find_moves(area, before, kept, changes)
    _sync(kept, changes.copies)
    _remove_empty_folders(kept)
    return changes


def discard(kept: Path) -> None:
    """Removes the copies for a command that never started."""
    for item in list(walk(Area([str(kept)], []))):
        if not item.is_dir(follow_symlinks=False):
            Path(item.path).unlink()
    _remove_empty_folders(kept)


def _look_without_links(path: str, area: Area, folders_now: set[str]) -> Entry | None:
    """A folder that has become a link may lead to what the sandbox hides."""
    parent = path.rpartition("/")[0] or "/"
    if parent in folders_now or (path in area.roots and os.path.realpath(parent) == parent):
        return look(path)
    return None


def _is_unchanged(path: str, copy: Path, old: Entry, new: Entry, began: int) -> bool:
    if new == old and old.changed < began - _COARSEST_TICK:
        return True
    return (new.mode, new.size) == (old.mode, old.size) and _has_same_content(Path(path), copy)


def _has_same_content(path: Path, copy: Path) -> bool:
    try:
        if copy.is_symlink():
            return path.readlink() == copy.readlink()
        with path.open("rb") as one, copy.open("rb") as other:
            while data := one.read(1 << 18):
                if data != other.read(1 << 18):
                    return False
            return not other.read(1)
    except OSError:
        return False


def _stamps(path: str) -> list[str]:
    try:
        return sorted(file_moves.stamps_of(Path(path)))
    except (OSError, RecursionError):
        return []


def _find_moves(area: Area, before: dict[str, Entry], kept: Path, changes: Changes) -> None:
    """A file that has only got a new name needs no copy: Undo moves it back."""
    arrivals: dict[tuple[int, int, int], dict[str, list[str]]] = {}
    beyond_replaced = Area(area.roots, [*area.mounts, *changes.replaced])
    for item in islice(walk(beyond_replaced), 3 * MAX_FILES):
        if item.path in before or not (new := look(item.path)):
            continue
        if new.is_folder:
            changes.new_folders.insert(0, item.path)
        else:
            alike = arrivals.setdefault((new.mode, new.size, new.modified), {})
            alike.setdefault(item.name, []).append(item.path)
    for path in changes.deleted:
        give_way()
        old = before[path]
        alike = arrivals.get((old.mode, old.size, old.modified), {})
        if not alike:
            continue
        copy = trash.place_in(kept, path)
        name = copy.name if copy.name in alike else next(iter(alike))
        if _has_same_content(Path(alike[name][0]), copy):
            changes.moved[path] = alike[name].pop(0)
            copy.unlink()
            if not alike[name]:
                del alike[name]
    changes.copies = [path for path in changes.copies if path not in changes.moved]
    # A folder counts as moved if files have moved out of it and none was lost.
    with_moves = _parents(list(changes.moved))
    with_losses = _parents(changes.copies)
    for path in changes.deleted:
        is_moved = path in with_moves or path.rpartition("/")[0] in changes.moved_folders
        if before[path].is_folder and is_moved and path not in with_losses:
            changes.moved_folders.add(path)
    moved = {*changes.moved, *changes.moved_folders}
    changes.deleted = [path for path in changes.deleted if path not in moved]


def _parents(paths: list[str]) -> set[str]:
    folders = {path.rpartition("/")[0] for path in paths}
    return folders | {str(up) for folder in folders for up in Path(folder).parents}


def _sync(kept: Path, paths: list[str]) -> None:
    """These copies are now the only ones, so they must outlast a power cut."""
    for path in paths:
        give_way()
        with suppress(OSError):
            descriptor = os.open(trash.place_in(kept, path), os.O_RDONLY | os.O_NOFOLLOW)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _remove_empty_folders(kept: Path) -> None:
    inside = walk(Area([str(kept)], []))
    folders = [Path(item.path) for item in inside if item.is_dir(follow_symlinks=False)]
    for folder in (*reversed(folders), kept):
        with suppress(OSError):
            folder.rmdir()
