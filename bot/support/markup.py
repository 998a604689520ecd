"""Writes any text as Markdown that shows it, and cannot be taken for markup."""

import difflib
import re
import unicodedata
from itertools import accumulate


def code(text: object) -> str:
    """Shows any text as it is, on one line. What would be invisible is spelt out."""
    shown = _visible(str(text), keep="")
    ticks = "`" * (_longest_run(shown) + 1)
    pad = " " if ticks != "`" or shown != shown.strip() else ""
    return f"{ticks}{pad}{shown or ' '}{pad}{ticks}"


def block(text: str, language: str = "") -> str:
    """Shows any text as it is, on many lines."""
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}{language}\n" + _visible(text, keep="\n\t").rstrip("\n") + f"\n{fence}"


def diff(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=1)
    return block("\n".join(list(lines)[2:]), "diff")


def plain(text: str) -> str:
    """Shows any text inside a line of prose, with no markup of its own."""
    line = _visible(" ".join(text.split()), keep="\u200d")
    return re.sub(r"[*`~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line).replace("](", "] (")


def with_fence_closed(text: str) -> str:
    """Closes an open block of code, so that what follows is not taken for code."""
    return f"{text}\n```" if text.count("```") % 2 else text


def first_lines(lines: list[str], characters: int = 900, most: int = 8) -> str:
    """Keeps as many whole lines as a glance takes in."""
    sizes = accumulate(map(len, lines[:most]))
    shown = [line for line, size in zip(lines, sizes, strict=False) if size <= characters]
    return "\n".join([*shown, "…"] if lines[len(shown) :] else shown)


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _visible(text: str, keep: str) -> str:
    if text.isprintable():
        return text
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(
        ascii(c)[1:-1] if c not in keep and unicodedata.category(c) in hidden else c for c in text
    )
