"""A draft is a file in `artifacts/drafts/`, with its destination and what it was made from."""

from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct

from common.front_matter import page_with, split_page
from workspaces.text import FileError, read_text

FOLDER = "artifacts/drafts"


class Cited(Struct, omit_defaults=True):
    ref: str
    revision: str = ""
    changed: bool = False


class Draft(Struct):
    to: str
    made: date
    sources: list[Cited] = []
    text: str = ""
    name: str = ""

    @property
    def changed(self) -> list[str]:
        return [one.ref for one in self.sources if one.changed]

    def page(self) -> str:
        keys = {"to": self.to, "made": self.made, "sources": msgspec.to_builtins(self.sources)}
        return page_with(keys, f"{self.text}\n")


def drafts_in(folder: Path, since: date) -> list[Draft]:
    """`folder` is the persona's. A name begins with its day, so older files are not opened."""
    paths = sorted((folder / FOLDER).glob("[0-9][0-9][0-9][0-9]-*.md"))
    recent = (one for one in paths if one.name >= str(since) and not one.is_symlink())
    return list(filter(None, map(load, recent)))


def load(path: Path) -> Draft | None:
    """Returns None for a file that has no such front matter, as a draft need not."""
    with suppress(FileError, yaml.YAMLError, msgspec.ValidationError, ValueError, RecursionError):
        return parse(read_text(path), path.name)
    return None


def parse(page: str, name: str) -> Draft:
    front, body = split_page(page)
    draft = msgspec.convert(yaml.safe_load(front or ""), Draft)
    draft.text = body.strip()
    draft.name = name
    return draft
