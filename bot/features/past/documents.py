"""Reads a profile and a dated journal in Markdown, as an advisor or a person keeps them."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from bot.support import dates
from common.front_matter import split_page
from common.text import Text
from state import wiki
from state.logs import ID_PATTERN
from state.pages import Page, Row, Section, one_line
from workspaces.frontmatter import without_comments
from workspaces.text import FileError, fold, read_text

Kind = Literal["profile", "journal"]

_PROFILES = re.compile(r"(?:my.|shared.|user.)?profile?|about.me|o.mn[ei]e?|user|me")
_JOURNALS = re.compile(
    r"(?:my.)?(?:journal|diary|stream|denik|dziennik|strumien|дневник|日记)[\W\d_]*"
)
_SLASHED = re.compile(r"\W*(\d\d?)/(\d\d?)/(\d{4})")
_DATED_ITEM = re.compile(r"(?m)^[-*+] \**\[*(\d{4}-\d\d-\d\d(?:[T ][\d:-]{5,8})?)\]*\**[ :–—-]+")
_LABELLED = re.compile(r"([^:.!?]{1,40}): +(.+)")
_NOT_JOURNALS = ("conversations", "pages", "workspaces", "run")
_MOST_FILES = 20_000
_PLAIN_HEADINGS = ("", "board", "details", "story", "basics", "general", "facts")


class Entry(NamedTuple):
    at: datetime
    """The time is local."""
    persona: str
    text: str


class Line(NamedTuple):
    topic: str
    text: str
    quote: str
    section: Section


def find_documents(path: Path) -> list[tuple[Path, Kind]]:
    """Finds the profile and the journal at a path. It follows no link or hidden folder."""
    paths = [path] if path.is_file() else []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [n for n in subfolders if n[0] != "." and n not in _NOT_JOURNALS]
        paths += (Path(folder, n) for n in names if n.lower().endswith(".md") and n[0] != ".")
        if len(paths) > _MOST_FILES:
            raise FileError(
                path,
                Text("has over {most:,} pages. Give the journal's own folder.", most=_MOST_FILES),
            )
    kinds = (
        (one, kind_of(one.name, read_text(one), one == path))
        for one in sorted(paths)
        if one == path or not one.is_symlink()
    )
    return [(one, kind) for one, kind in kinds if kind]


def kind_of(name: str, text: str, is_alone: bool = True) -> Kind | None:
    """Tells by name, title or dated headings. Among other pages it takes more to tell."""
    body = split_page(text)[1]
    names = [fold(Path(name).stem)]
    if title := re.search(r"(?m)\A\s*# +(.*)", body):
        names.append(fold(title[1]).strip())
    if any(_PROFILES.fullmatch(one) and (is_alone or "profil" in one) for one in names):
        return "profile"
    headings = [part.heading for part in wiki.sections(body) if part.level]
    dated = [one for one in headings if dates.leading(one) or _SLASHED.match(one)]
    is_sure = is_alone or len(dated) > 1 or re.fullmatch(r"\d{4}-\d\d", names[0])
    is_dated = is_sure and len(dated) * 2 >= max(len(headings), 1)
    is_named = _JOURNALS.fullmatch(names[0]) or dates.leading(Path(name).stem)
    is_titled = any(map(_JOURNALS.fullmatch, names)) and _DATED_ITEM.search(body)
    return "journal" if is_dated or is_named or is_titled else None


def entries(path: Path, text: str) -> tuple[list[Entry], str]:
    """Gives the entries, and the text that stands under no date. Raises FileError."""
    body = _with_iso_dates(path, split_page(text)[1])
    if not any(dates.leading(part.heading, 2000) for part in wiki.sections(body)):
        body = re.sub(r"(?m)^(?![-*+#] ).{6,40}$", _as_heading, _DATED_ITEM.sub(r"## \1\n", body))
    named_day = dates.leading(path.stem)
    found = [Entry(named_day[0], "", "")] if named_day else []
    # A dated heading below this level belongs to the entry above it, unless it is only a date.
    depth = 0 if named_day else 9
    year = 0
    undated = ""
    for heading, level, whole in wiki.sections(body):
        under = whole.partition("\n")[2] if level else whole
        dated = dates.leading(heading, year)
        if dated and (level <= depth or _is_bare(dated)):
            at, about = dated
            depth = level
            year = at.year
            if re.fullmatch(rf"{ID_PATTERN} · .+", heading):  # Rada's own journal names a persona.
                found.append(Entry(at, about, under))
            else:
                found.append(Entry(at, "", f"{about}\n{under}"))
        elif re.fullmatch(r"(\w+ )?(19|20)\d\d", heading) and not under.strip():
            year = int(heading[-4:])
        elif found:
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{whole}")
        else:
            undated += under
    kept = [entry._replace(text=entry.text.strip()) for entry in found if entry.text.strip()]
    if not kept and not named_day:
        problem = Text("has no dated entry. Begin each with a line like `## 2027-01-05`.")
        raise FileError(path, problem)
    return kept, undated.strip()


def profile_lines(text: str) -> Iterator[Line]:
    """Gives the rows and other lines with their headings. An old value in Story is left out."""
    front, body = split_page(text)
    keys = re.findall(
        r"(?m)^(?!tags|alias|css|type|title|created|updated|date)\w+: +\S.*", front or ""
    )
    heading = ""
    columns: list[str] = []
    for block in Page("\n".join([*keys, without_comments(body)])).blocks:
        plain = re.sub(r"\[\[|\]\]|\*\*", "", block.claim).strip()
        topic = block.topic
        title = re.match(r"(#+) +(.*)", plain)
        if title:
            is_plain = len(title[1]) == 1 or fold(title[2]) in _PLAIN_HEADINGS
            heading = "" if is_plain or dates.leading(title[2]) else title[2]
        elif plain.startswith("|") and re.search(r"\w", plain):
            row = [cell.strip() for cell in plain.strip("|").split("|")]
            topic = row[0]
            plain = ", ".join(map(" ".join, zip(columns[1:], row[1:], strict=False)))
            columns = columns or row
        if not block.claim.startswith("|"):
            columns = []
        is_old_value = block.section == "story" and (topic or block.sources)
        if title or is_old_value or not re.search(r"\w", plain):
            continue
        labelled = _LABELLED.fullmatch(plain)
        if labelled and not topic:
            topic, plain = labelled.groups()
        section: Section = "board" if block.section == "board" else "details"
        label = ", ".join(filter(None, (heading, topic))) or _topic_of(plain)
        yield Line(label, plain, _quote(block) or plain, section)


def _is_bare(dated: tuple[datetime, str]) -> bool:
    return not dated[1]


def _as_heading(line: re.Match[str]) -> str:
    dated = dates.leading(line[0])
    return f"## {line[0]}" if dated and _is_bare(dated) else line[0]


def _topic_of(text: str) -> str:
    return " ".join(text.split()[:4])[:30].strip(" .,:")


def _quote(row: Row) -> str:
    found = re.search(r'\. "(.+)" \([\d-]+, \[\[', one_line(row.text))
    return found[1] if found else ""


def _with_iso_dates(path: Path, text: str) -> str:
    """3/4/2025 is read as the file's other dates show, and is never guessed."""
    found = list(filter(None, (_SLASHED.match(part.heading) for part in wiki.sections(text))))
    is_day_first = any(int(one[1]) > 12 for one in found)
    is_month_first = any(int(one[2]) > 12 for one in found)
    if found and is_day_first == is_month_first:
        problem = Text(
            "{found} could be read in two ways. Write dates like 2027-01-05.", found=found[0][0]
        )
        raise FileError(path, problem, text.count("\n", 0, text.index(found[0][0])) + 1)
    order = r"\1\4-\3-\2" if is_day_first else r"\1\4-\2-\3"
    return re.sub(r"(?m)^( *#+\W*)(\d\d?)/(\d\d?)/(\d{4})", order, text)
