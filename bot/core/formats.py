"""A kind of file that a feature keeps in the home, and what the rest of Rada must know of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from state.merges import merger_for
from workspaces.text import FileError

Merge = Callable[[str, str, str], str]


class Erasing(Protocol):
    """What `rada forget` was asked to erase."""

    what: str
    conversation: str

    @property
    def sources(self) -> list[str]: ...

    def redact(self, text: str, is_source: bool = False) -> str: ...

    def takes(self, words: str, source: str) -> bool:
        """Says whether a record with those words, from that conversation, goes with it."""


def _no_problems(path: Path, text: str) -> Iterable[FileError]:
    return ()


def _redacted(path: Path, text: str, erasing: Erasing) -> str:
    return erasing.redact(text)


def _as_it_is(path: Path, text: str, old: str, new: str) -> str:
    return text


def _lines(path: Path, text: str) -> list[str]:
    return text.splitlines()


@dataclass(frozen=True)
class Format:
    """Its functions stand at the top of their module, since a sync takes them to a child."""

    pattern: str
    """A glob from the home, in lower case."""
    problems: Callable[[Path, str], Iterable[FileError]] = _no_problems
    """For `rada check`, from the file's text."""
    erase: Callable[[Path, str, Erasing], str] = _redacted
    """The text that stays. With none, the file goes."""
    rename: Callable[[Path, str, str, str], str] = _as_it_is
    """The text with a persona's new name for its old one."""
    merge: Merge | None = None
    """From the common version, ours and theirs. Without it, they are merged by lines."""
    contents: Callable[[Path, str], list[str]] = _lines
    """Its parts in words, for showing which of them an erasure would take."""

    def files(self, home: Path) -> list[Path]:
        inside = home.glob(f"{self.pattern.rpartition('/')[0]}/[!.~#]*")
        found = (p for p in inside if self.holds(str(p.relative_to(home))))
        return sorted(filter(Path.is_file, found))

    def holds(self, path: str) -> bool:
        return fnmatchcase(path.lower(), self.pattern) and path.count("/") == self.pattern.count(
            "/"
        )


def files_of(formats: Sequence[Format], home: Path) -> Iterator[tuple[Path, Format]]:
    return ((path, one) for one in formats for path in one.files(home))


def merger(formats: Sequence[Format], path: str) -> Merge | None:
    return next((one.merge for one in formats if one.holds(path)), None) or merger_for(path)
