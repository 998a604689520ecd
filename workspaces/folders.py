"""Finding things in folders that people arrange by hand."""

import os
from pathlib import Path


def subfolders(folder: Path) -> list[Path]:
    return sorted(
        Path(entry)
        for entry in _entries(folder)
        if entry.is_dir() and not entry.name.startswith((".", "_"))
    )


def folders_with(folder: Path, name: str) -> list[str]:
    """Names the subfolders that hold such a file. Each turn asks, so it makes few Paths."""
    return sorted(
        entry.name
        for entry in _entries(folder)
        if entry.is_dir() and not entry.name.startswith((".", "_"))
        if os.path.isfile(f"{entry.path}/{name}") or named(Path(entry), name).is_file()  # noqa: PTH113
    )


def named(folder: Path, name: str) -> Path:
    """Returns the file of that name in any letter case, or else the place where it would be."""
    exact = folder / name
    if exact.exists():
        return exact
    matches = (Path(entry) for entry in _entries(folder) if entry.name.lower() == name.lower())
    return min(matches, default=exact)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
