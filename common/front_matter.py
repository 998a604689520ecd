"""Splits a Markdown file into its YAML front matter and its body, and puts them together again."""

import re
from collections.abc import Mapping

import yaml

# Editors turn three hyphens into a long dash.
OPENING = re.compile(r"\s*(?:-{3,}|[—–]-?)[^\S\n]*\n")
_CLOSING = re.compile(r"^[^\S\n]*(?:-{3,}|[—–]-?|\.\.\.)[^\S\n]*$", re.MULTILINE)


def split_page(text: str) -> tuple[str | None, str]:
    """Returns the front matter as it is written, or None, and all that follows it."""
    opening = OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None, text
    return text[opening.end() : closing.start()], text[closing.end() + 1 :]


def join_page(front: str | None, body: str) -> str:
    """Undoes `split_page`."""
    if front is None:
        return body
    lines = f"{front.rstrip()}\n" if front.strip() else ""
    return f"---\n{lines}---\n{body}"


def page_with(keys: Mapping[str, object], body: str) -> str:
    """Writes a new page. Each key has a line of its own, and a list of words stays on that line."""
    return join_page("".join(_entry(key, value) for key, value in keys.items()), body)


def _entry(key: str, value: object) -> str:
    is_inline = isinstance(value, list) and not any(isinstance(one, dict) for one in value)
    return yaml.safe_dump(
        {key: value},
        allow_unicode=True,
        sort_keys=False,
        width=10_000,
        default_flow_style=None if is_inline else False,
    )
