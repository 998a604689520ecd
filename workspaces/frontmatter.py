"""A Markdown file as its YAML front matter and the text under it."""

import re
from collections.abc import Collection
from pathlib import Path

from common.text import Text
from workspaces.fields import Fields, key_name
from workspaces.text import FileError, read_text

# Editors turn three hyphens into a long dash.
_OPENING = re.compile(r"\s*(?:-{3,}|[—–]-?)[^\S\n]*\n")
_CLOSING = re.compile(r"^[^\S\n]*(?:-{3,}|[—–]-?|\.\.\.)[^\S\n]*$", re.MULTILINE)
_CODE_OR_COMMENT = re.compile(
    r"(^ *(```+|~~~+)[^`\n]*$.*?(?:^ *\2|\Z)"
    r"|(?<!`)(`{1,3})(?!`)[^\n]{1,500}?(?<!`)\3(?!`))|<!--.*?-->",
    re.DOTALL | re.MULTILINE,
)


def read_page(path: Path, keys: Collection[str] = ()) -> tuple[Fields, str]:
    """A missing file is an empty one. `keys` are those that must not pass for prose."""
    return parse_page(read_text(path), path, keys)


def parse_page(text: str, path: Path, keys: Collection[str] = ()) -> tuple[Fields, str]:
    opening = _OPENING.match(text)
    if opening is None:
        _refuse_stray_keys(text, path, keys)
        return Fields(None, path), without_comments(text)
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        problem = Text("the front matter never ends. Add a line with --- under its last key.")
        raise FileError(path, problem, first_line - 1)
    fields = Fields.parse(text[opening.end() : closing.start()], path, first_line)
    return fields, without_comments(text[closing.end() :])


def split_page(text: str) -> tuple[str | None, str]:
    """The front matter as it is written, or None, and all that follows it."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None, text
    return text[opening.end() : closing.start()], text[closing.end() + 1 :]


def without_comments(text: str) -> str:
    """Comments are notes for the person who edits the file, and cost the model no tokens.

    One in code, or one that never ends, is text.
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
