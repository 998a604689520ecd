"""A profile and a dated journal in Markdown, as an advisor or a person keeps them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import Literal, NamedTuple

from bot.memory.dates import named_in
from state import wiki
from state.pages import Page, Row, Section, one_line
from workspaces.frontmatter import split_page, without_comments
from workspaces.text import FileError, fold

Kind = Literal["profile", "journal"]

_PROFILES = re.compile(r"(?:my.|shared.|user.)?profile?|about.me|o.mn[ei]e?|user")
_JOURNALS = re.compile(r"(?:my.)?(?:journal|diary|stream|denik|dziennik|strumien)[\W\d_]*")
_ISO = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ,]+(\d\d?)[-:](\d\d)(?:[-:](\d\d))?)?")
_DOTTED = re.compile(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})(?:[ ,]+(\d\d?):(\d\d))?")
_SLASHED = re.compile(r"\W*(\d\d?)/(\d\d?)/(\d{4})")
_DATED_ITEM = re.compile(
    r"(?m)^(?:[-*+] )?\**\[*(\d{4}-\d\d-\d\d(?:[T ][\d:-]{5,8})?)\]*\**[ :–—-]+"
)
_LABELLED = re.compile(r"([^:.!?]{1,40}): +(.+)")


class Entry(NamedTuple):
    at: datetime
    """Local."""
    persona: str
    text: str


class Line(NamedTuple):
    topic: str
    text: str
    quote: str
    section: Section


def kind_of(name: str, text: str) -> Kind | None:
    """By its name, its title, or its dated headings. None for any other page."""
    title = re.search(r"(?m)\A\s*# +(.*)", split_page(text)[1])
    names = [fold(Path(name).stem), *([fold(title[1]).strip()] if title else [])]
    if any(map(_PROFILES.fullmatch, names)):
        return "profile"
    headings = [part.heading for part in wiki.sections(text) if part.level > 1]
    dated = [heading for heading in headings if _moment(heading)]
    is_dated = len(dated) * 2 > len(headings) or (_JOURNALS.fullmatch(names[0]) and dated)
    is_list = any(map(_JOURNALS.fullmatch, names)) and (_DATED_ITEM.search(text) or dated)
    has_slashes = any(map(_SLASHED.match, headings))
    return "journal" if is_dated or is_list or has_slashes or _ISO.match(names[0]) else None


def entries(path: Path, text: str) -> tuple[list[Entry], str]:
    """With the text that stands under no date. Raises FileError."""
    body = _with_iso_dates(path, split_page(text)[1])
    if not any(_moment(part.heading) for part in wiki.sections(body)):
        body = _DATED_ITEM.sub(r"## \1\n", body)
    own_day = _moment(path.stem)
    found, undated = [Entry(own_day, "", "")] if own_day else [], ""
    for heading, level, whole in wiki.sections(body):
        if at := _moment(heading):
            title, _, persona = heading.partition(" · ")
            about = _DOTTED.sub("", _ISO.sub("", title)).strip(" -–—:|,.[]*")
            about = about if re.search(r"\d{4}", title) and about != title else ""
            about = "" if about.isdigit() else about
            found.append(Entry(at, persona.strip(), about + "\n" + whole.partition("\n")[2]))
        elif found:
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{whole}")
        else:
            undated += whole.partition("\n")[2] if level else whole
    kept = [entry._replace(text=entry.text.strip()) for entry in found if entry.text.strip()]
    if not kept:
        raise FileError(path, "has no dated entry. Begin each with a line like `## 2027-01-05`.")
    return kept, undated.strip()


def profile_lines(text: str) -> Iterator[Line]:
    """Its rows, and its other lines. What stands under Story is no longer true."""
    for block in Page(without_comments(split_page(text)[1])).blocks:
        plain = re.sub(r"\[\[|\]\]|\*\*", "", block.claim).strip()
        if block.section == "story" or not re.match(r"(?!#)\W*\w", plain):
            continue
        topic = block.topic
        if not topic and (labelled := _LABELLED.fullmatch(plain)):
            topic, plain = labelled[1], labelled[2]
        yield Line(topic or _topic_of(plain), plain, _quote(block) or plain, block.section)


def _topic_of(text: str) -> str:
    return " ".join(text.split()[:4])[:30].strip(" .,:")


def _quote(row: Row) -> str:
    found = re.search(r'\. "(.+)" \([\d-]+, \[\[', one_line(row.text))
    return found[1] if found else ""


def _with_iso_dates(path: Path, text: str) -> str:
    """3/4/2025 is read as the file's other dates show, and is never guessed."""
    found = [one for part in wiki.sections(text) if (one := _SLASHED.match(part.heading))]
    is_day_first, is_month_first = (any(int(one[n]) > 12 for one in found) for n in (1, 2))
    if found and is_day_first == is_month_first:
        problem = f"{found[0][0]} could be read in two ways. Write dates like 2027-01-05."
        raise FileError(path, problem, text.count("\n", 0, text.index(found[0][0])) + 1)
    order = r"\1\4-\3-\2" if is_day_first else r"\1\4-\2-\3"
    return re.sub(r"(?m)^( *#+\W*)(\d\d?)/(\d\d?)/(\d{4})", order, text)


def _moment(heading: str) -> datetime | None:
    iso, dotted = _ISO.search(heading[:60]), _DOTTED.search(heading[:60])
    if found := iso or dotted:
        numbers = list(map(int, found.groups("0")))
        with suppress(ValueError):
            day = date(*(numbers[:3] if iso else numbers[2::-1]))
            return datetime.combine(day, time(numbers[3], numbers[4], sum(numbers[5:])))
    named = named_in(heading, date.max) if re.search(r"\d{4}", heading) else None
    is_day = named and named.first == named.last and not named.is_any_year
    return datetime.combine(named.first, time()) if named and is_day else None
