"""Which files are searched, for whom, and how each is cut into passages."""

import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from state import logs, stream
from state.pages import SECTIONS, Page

SHARED = ""
"""The owner of what every persona with shared memory may read."""

_CHARACTERS = 700
_IDENTITY = ("agents.md", "soul.md", "memory.md")


@dataclass(frozen=True)
class Passage:
    source: str
    """Shown before the text, with the link that leads to it."""
    text: str
    is_firsthand: bool = True
    """Not an advisor's own old answer, nor a value that has been replaced."""


def folders(home: Path) -> Iterator[str]:
    """Relative to the home. What changes most often comes first."""
    months = sorted(_subfolders(home / "state" / "conversations"), reverse=True)
    logs = [f"state/conversations/{month}" for month in months]
    yield from ("state", "state/pages", "state/stream", *logs[:1])
    for persona in _subfolders(home / "workspaces"):
        yield f"workspaces/{persona}"
        for top in (home / "workspaces" / persona / name for name in ("memory", "knowledge")):
            if not top.is_symlink():
                yield from (os.path.relpath(folder, home) for folder, _, _ in os.walk(top))
    yield from logs[1:]


def is_searched(folder: str, entry: os.DirEntry[str]) -> bool:
    """A link in a persona's folder is not followed: it could lead to another's page."""
    name = entry.name.lower()
    if folder == "state":
        return name == "profile.md"
    if folder.startswith("workspaces/") and folder.count("/") == 1 and name not in _IDENTITY:
        return False
    is_file = entry.is_file(follow_symlinks=folder.startswith("state"))
    return is_file and name.endswith((".md", ".txt")) and not name.startswith(".")


def cut(path: str, text: str) -> tuple[str, list[Passage]]:
    """The file's owner, and its passages."""
    name = Path(path).stem
    match path.split("/"):
        case ["state", "stream", _]:
            return SHARED, [
                Passage(f"journal {entry.heading}".replace(at, f"[[{at}]]", bool(at)), piece)
                for entry in stream.parse(text)
                for at in [entry.conversation]
                for piece in _pieces(entry.text)
            ]
        case ["state", "conversations", *_]:
            persona = logs.persona_in(text)
            return persona or "/nobody", [
                Passage(f"[[{name}]] {'the person' if is_person else 'you'} said", piece, is_person)
                for speaker, body in logs.entries(text)
                for is_person in [speaker == logs.PERSON]
                if is_person or speaker == persona
                for piece in _pieces(body)
            ]
        case ["state", "pages", _]:
            return name, _rows("your page", text)
        case ["state", _]:
            return SHARED, _rows("profile", text)
        case parts:
            source = f"[[{name}]] in {'/'.join(parts[2:])}"
            return parts[1], [Passage(source, piece) for piece in _pieces(text)]


def _rows(page: str, text: str) -> list[Passage]:
    parsed = Page(text)
    return [
        Passage(f"{page}, {label}", piece, section != "story")
        for section, label in zip(SECTIONS, ("Board", "Details", "no longer true"), strict=True)
        for row in re.split(r"\n(?=\S)", parsed.section(section))
        for piece in _pieces(row)
    ]


def _pieces(text: str) -> list[str]:
    """Whole lines, as many as fit."""
    pieces = [""]
    for line in text.split("\n"):
        for part in textwrap.wrap(line, _CHARACTERS) if len(line) > _CHARACTERS else [line]:
            if len(pieces[-1]) + len(part) > _CHARACTERS:
                pieces.append("")
            pieces[-1] += f"{part}\n"
    return [piece.strip() for piece in pieces if piece.strip()]


def _subfolders(folder: Path) -> list[str]:
    try:
        return [entry.name for entry in os.scandir(folder) if entry.is_dir()]
    except OSError:
        return []
