"""Reads notes as a wiki keeps them: their names, their sections, and what a [[link]] means."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import yaml

from common.front_matter import split_page

_HEADING = re.compile(r" {0,3}(#{1,6})[^\S\n]+(.*)")


class Section(NamedTuple):
    heading: str
    level: int
    text: str
    """The text includes its heading's line."""


def key(name: str) -> str:
    """Makes names comparable, which links spell loosely and file systems compose differently."""
    plain = re.sub(r"(?i)\.md$|[#|^:\[\]\\*`]", " ", name.strip())
    return " ".join(unicodedata.normalize("NFKC", plain).casefold().split())


def parse_link(link: str) -> list[str]:
    """Returns the note, then its headings or a ^block. What follows `|` is only shown."""
    return [part.strip() for part in re.split(r"\\?\|", link)[0].split("#")]


def aliases(text: str) -> list[str]:
    front = split_page(text)[0] or ""
    if "alias" in front.lower():
        with suppress(yaml.YAMLError, AttributeError, RecursionError):
            for name, value in yaml.load(front.expandtabs(2), yaml.BaseLoader).items():
                if name.lower() in ("aliases", "alias"):
                    listed = value.split(",") if isinstance(value, str) else value
                    return [one.strip() for one in listed if isinstance(one, str) and one.strip()]
    return []


def day_of(name: str, text: str) -> date | None:
    """Returns the day in a daily note's name, or else the one in its front matter."""
    stated = re.search(r"(?im)^(?:date|created) *:.*", split_page(text)[0] or "")
    return day_in(f"{name} {stated[0] if stated else ''}")


def day_in(text: str) -> date | None:
    """Returns the first day that is written like 2027-01-05."""
    with suppress(ValueError):
        if found := re.search(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(found[0])
    return None


def sections(text: str) -> list[Section]:
    found: list[tuple[str, int, list[str]]] = [("", 0, [])]
    is_code = False
    for line in text.split("\n"):
        is_code ^= line.lstrip().startswith(("```", "~~~"))
        heading = None if is_code else _HEADING.match(line)
        if heading:
            found.append((heading[2].strip("# "), len(heading[1]), []))
        found[-1][2].append(line)
    return [Section(heading, level, "\n".join(lines)) for heading, level, lines in found]


def part(text: str, place: str) -> str:
    """Returns a heading's section with those under it, a ^block's paragraph, or else ""."""
    if place.startswith("^"):
        blocks = re.split(r"\n\s*\n(?!\^)|\n(?=\s*[-*+] )", text)
        return next((block for block in blocks if block.rstrip().endswith(place)), "")
    kept: list[Section] = []
    for section in sections(text):
        if kept and section.level <= kept[0].level:
            break
        if kept or key(section.heading) == key(place):
            kept.append(section)
    return "\n".join(section.text for section in kept).strip()
