"""A kind of file that a feature keeps in the home, and what the rest of Rada must know of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import has_magic
from pathlib import Path

from msgspec import Struct

from common.folders import inside, listing
from state.merges import merger_for
from workspaces.text import FileError

Merge = Callable[[str, str, str], str]


def _no_problems(path: Path, text: str) -> Iterable[FileError]:
    return ()


def _as_it_is(path: Path, text: str, old: str, new: str) -> str:
    return text


class Format(Struct, frozen=True):
    """Its functions stand at the top of their module, since a sync takes them to a child."""

    pattern: str
    """A glob from the home, in lower case."""
    problems: Callable[[Path, str], Iterable[FileError]] = _no_problems
    """For `rada check`, from the file's text."""
    rename: Callable[[Path, str, str, str], str] = _as_it_is
    """The text with a persona's new name for its old one."""
    merge: Merge | None = None
    """From the common version, ours and theirs. Without it, they are merged by lines."""
    is_permanent: bool = False
    """It holds none of the person's words, and erasing never touches it."""
    is_large: bool = False
    """There may be thousands, and strangers' text in them. Only `rada check` reads them all."""

    def files(self, home: Path) -> list[Path]:
        *parts, pattern = self.pattern.split("/")
        folders = [home]
        for part in parts:
            folders = [one for folder in folders for one in _folders_in(folder, part)]
        return [path for one in folders for path in _fitting(one, listing(one).files, pattern)]

    def holds(self, path: str) -> bool:
        return fnmatchcase(path.lower(), self.pattern) and path.count("/") == self.pattern.count(
            "/"
        )


def files_of(formats: Sequence[Format], home: Path) -> Iterator[tuple[Path, Format]]:
    return ((path, one) for one in formats for path in one.files(home))


def merger(formats: Sequence[Format], path: str) -> Merge | None:
    return next((one.merge for one in formats if one.holds(path)), None) or merger_for(path)


def _folders_in(folder: Path, pattern: str) -> list[Path]:
    if not has_magic(pattern):
        return [inside(folder, pattern)]
    return [inside(folder, name) for name in listing(folder).folders if fnmatchcase(name, pattern)]


@lru_cache(maxsize=256)
def _fitting(folder: Path, names: frozenset[str], pattern: str) -> list[Path]:
    """Leaves out hidden files, and the drafts of editors."""
    held = (one for one in names if one[0] not in ".~#" and fnmatchcase(one.lower(), pattern))
    return [folder / name for name in sorted(held)]
