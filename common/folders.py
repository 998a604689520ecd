"""Finding things in folders that people arrange by hand.

Each turn looks through dozens of folders, so a folder is read again only once it has changed.
"""

import os
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_SETTLED_AFTER = 2
_MOST_KEPT = 2000


class Listing(NamedTuple):
    files: frozenset[str]
    folders: tuple[str, ...]
    """They are sorted."""
    by_lower_case: dict[str, list[str]]


_listings: dict[str, tuple[tuple[int, ...], Listing]] = {}


def listing(folder: Path) -> Listing:
    """It is empty for a folder that cannot be read."""
    place = str(folder)
    try:
        status = os.stat(place)  # noqa: PTH116 (twice as quick)
        version = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
        known = _listings.get(place)
        if known and known[0] == version:
            return known[1]
        entries = sorted(os.scandir(place), key=lambda entry: entry.name)
    except OSError:
        return _listing_of([])
    found = _listing_of(entries)
    # A link's target can come and go, and leave the folder as it is.
    if is_settled(status) and not any(entry.is_symlink() for entry in entries):
        if len(_listings) > _MOST_KEPT:
            _listings.clear()
        _listings[place] = version, found
    return found


def is_settled(status: os.stat_result) -> bool:
    """Right after a change, a second one could still get the same time."""
    return time.clock_gettime(time.CLOCK_REALTIME) - status.st_ctime > _SETTLED_AFTER


@lru_cache(maxsize=2048)
def inside(folder: Path, name: str) -> Path:
    """Making a Path takes longer than asking the system about it."""
    return folder / name


def subfolders(folder: Path) -> list[Path]:
    names = listing(folder).folders
    return [inside(folder, name) for name in names if not name.startswith((".", "_"))]


def folders_with(folder: Path, name: str) -> list[str]:
    """Names the subfolders that hold such a file."""
    return [one.name for one in subfolders(folder) if has_file(one, name)]


def has_file(folder: Path, name: str) -> bool:
    found = listing(folder)
    return _spelling(found, name) in found.files


def named(folder: Path, name: str) -> Path:
    """Returns the file of that name in any letter case, or else the place where it would be."""
    return inside(folder, _spelling(listing(folder), name))


def _spelling(found: Listing, name: str) -> str:
    spellings = found.by_lower_case.get(name.lower(), [name])
    return name if name in spellings else spellings[0]


def _listing_of(entries: list[os.DirEntry[str]]) -> Listing:
    by_lower_case: dict[str, list[str]] = {}
    for entry in entries:
        by_lower_case.setdefault(entry.name.lower(), []).append(entry.name)
    # Unlike an entry's own methods, these answer for a link that leads in a circle.
    links = {entry.name for entry in entries if entry.is_symlink()}
    files = (e.name for e in entries if (Path(e) if e.name in links else e).is_file())
    folders = (e.name for e in entries if (Path(e) if e.name in links else e).is_dir())
    return Listing(frozenset(files), tuple(folders), by_lower_case)
