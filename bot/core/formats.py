"""A kind of file that a feature keeps in the home, and what the rest of Rada must know of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import glob
from os.path import isfile
from pathlib import Path

from state.merges import merger_for
from workspaces.text import FileError

Merge = Callable[[str, str, str], str]


def _no_problems(path: Path, text: str) -> Iterable[FileError]:
    return ()


def _as_it_is(path: Path, text: str, old: str, new: str) -> str:
    return text


@dataclass(frozen=True)
class Format:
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
        pattern = f"{self.pattern.rpartition('/')[0]}/[!.~#]*"
        # Each turn asks several times, and a Path for each name would take most of the time.
        inside = glob(pattern, root_dir=home, include_hidden=True)  # noqa: PTH207
        held = (one for one in inside if self.holds(one) and isfile(f"{home}/{one}"))  # noqa: PTH113
        return [home / one for one in sorted(held, key=lambda one: one.split("/"))]

    def holds(self, path: str) -> bool:
        return fnmatchcase(path.lower(), self.pattern) and path.count("/") == self.pattern.count(
            "/"
        )


def files_of(formats: Sequence[Format], home: Path) -> Iterator[tuple[Path, Format]]:
    return ((path, one) for one in formats for path in one.files(home))


def merger(formats: Sequence[Format], path: str) -> Merge | None:
    return next((one.merge for one in formats if one.holds(path)), None) or merger_for(path)
