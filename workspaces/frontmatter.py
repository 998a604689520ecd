"""A Markdown file as its YAML front matter and the text under it."""

import re
from collections.abc import Collection
from pathlib import Path

from common.front_matter import OPENING, split_page
from common.text import Text
from workspaces.fields import Fields, key_name
from workspaces.text import FileError, read_text

_CODE_OR_COMMENT = re.compile(
    r"(^ *(```+|~~~+)[^`\n]*$.*?(?:^ *\2|\Z)"
    r"|(?<!`)(`{1,3})(?!`)[^\n]{1,500}?(?<!`)\3(?!`))|<!--.*?-->",
    re.DOTALL | re.MULTILINE,
)


def read_page(path: Path, keys: Collection[str] = ()) -> tuple[Fields, str]:
    """Works like `parse_page`. A missing file reads as an empty one."""
    return parse_page(read_text(path), path, keys)


def parse_page(text: str, path: Path, keys: Collection[str] = ()) -> tuple[Fields, str]:
    """Returns the keys and the prose. Raises FileError, also if one of `keys` stands as prose."""
    opening = OPENING.match(text)
    if opening is None:
        _refuse_stray_keys(text, path, keys)
        return Fields(None, path), without_comments(text)
    opening_line = opening[0].count("\n")
    front, body = split_page(text)
    if front is None:
        problem = Text("the front matter never ends. Add a line with --- under its last key.")
        raise FileError(path, problem, opening_line)
    return Fields.parse(front, path, opening_line + 1), without_comments(body)


def without_comments(text: str) -> str:
    """Removes the notes that are meant for whoever edits the file, and not for the model.

    A comment that stands in code, or never ends, is kept as text.
    """
    if "-->" not in text:
        return text.strip()
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "", text).strip()


def comments_in(text: str) -> list[str]:
    return [found[0] for found in _CODE_OR_COMMENT.finditer(text) if not found[1]]


def _refuse_stray_keys(text: str, path: Path, keys: Collection[str]) -> None:
    """Catches settings with no opening line, or with a heading or a comment above it."""
    previous = "---"
    for number, line in enumerate(text.split("\n")[:12], start=1):
        key, colon, _ = line.partition(":")
        if colon and key_name(key) in keys and previous.startswith("---"):
            problem = Text(
                "{key}: is not read here. Begin the file with ---, then the keys, then ---.",
                key=key,
            )
            raise FileError(path, problem, number)
        previous = line.strip() or previous
