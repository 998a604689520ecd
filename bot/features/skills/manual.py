"""Rada's own manual is a skill that every persona has. It costs nothing until it is read."""

import re
from functools import cache
from pathlib import Path

from state.stems import main_stems

NAME = "rada"
_FIRST = "questions"


@cache
def _pages() -> dict[str, Path]:
    """A wheel has them beside this file, and a checkout in docs/."""
    here = Path(__file__).parent
    folder = here / "docs" if (here / "docs").is_dir() else here.parents[2] / "docs"
    return {path.stem: path for path in sorted(folder.glob("*.md"))}


def page(name: str) -> str | None:
    """Gives the page for `rada` or `rada/PAGE`, and None for any other name."""
    head, _, rest = name.strip().lower().partition("/")
    if head != NAME:
        return None
    path = _pages().get(rest.removesuffix(".md"), _pages()[_FIRST])
    return f"{path.read_text('utf-8')}\nFurther pages, as rada/NAME: {', '.join(_pages())}."


def answers_to(text: str) -> list[str]:
    """Gives the manual's answer to a question that is worded much like one of its own."""
    words = main_stems(text) if len(text) < 200 else set()
    found = [
        (len(words & asked) / len(words | asked), answer)
        for asked, answer in _questions()
        if len(words & asked) > 1
    ]
    return [
        f"From Rada's manual:\n{answer}"
        for share, answer in sorted(found, reverse=True)[:1]
        if share >= 0.5
    ]


@cache
def _questions() -> list[tuple[set[str], str]]:
    sections = re.split(r"(?m)^## ", _pages()[_FIRST].read_text("utf-8"))[1:]
    return [(main_stems(one.partition("\n")[0]), one.strip()) for one in sections]
