"""workspaces/<persona>/PUBLISHED.md: what went where. The persona can only read it."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from bot.core.formats import Format
from bot.features.publish.posts import Post
from state.merges import union
from state.pages import one_line

NAME = "PUBLISHED.md"
_SECTION = re.compile(r"(?m)^(?=## )")
_ROW = re.compile(r"(?m)^[-*+] .*?\(([^\n]+?)\): (\w+),? ?(\S*)")


class Entry(NamedTuple):
    id: str
    text: str
    rows: list[tuple[str, str, str]]
    """Each destination's address, state and link."""


def entries(register: str) -> Iterator[Entry]:
    for section in _SECTION.split(register)[1:]:
        text = "\n".join(re.findall(r"(?m)^[^\S\n]*>[^\S\n]?(.*)", section))
        yield Entry(_id_of(section), text, _ROW.findall(section))


def is_same(one: str, other: str) -> bool:
    return one.split() == other.split()


def is_in(text: str, draft: str) -> bool:
    return " ".join(text.split()) in " ".join(draft.split())


def with_post(register: str, post: Post, zone: tzinfo) -> str:
    """Newest first. A text that the person has edited stays as they left it."""
    old = next((one for one in entries(register) if one.id == post.id), None)
    lines = [f"## {datetime.fromtimestamp(post.at, zone):%F %H:%M} · {post.id}", ""]
    lines += [f"> {line}".rstrip() for line in (old.text if old else post.text).splitlines()] + [""]
    lines += [f"- Picture: {Path(picture).name}" for picture in post.pictures]
    for one in post.targets:
        more = one_line(one.url or one.problem)
        lines.append(f"- {one.name} ({one.address}): {one.state}" + (f", {more}" if more else ""))
    head, *sections = _SECTION.split(register or "# Published\n\n")
    new = "\n".join(lines) + "\n\n"
    sections = (
        [new if _id_of(one) == post.id else one for one in sections] if old else [new, *sections]
    )
    return "".join([head, *sections])


def _id_of(section: str) -> str:
    return section.partition("\n")[0].split()[-1]


def merge(base: str, ours: str, theirs: str) -> str:
    def sections(text: str) -> list[str]:
        return [one.strip() for one in _SECTION.split(text) if one.strip()]

    found = sorted(
        union(sections, base, ours, theirs), key=lambda s: (s[:2] != "##", s), reverse=True
    )
    return "".join(f"{one}\n\n" for one in found)


FORMAT = Format("workspaces/*/published.md", merge=merge)
