"""The profile and each persona's page hold rows by topic, under Board, Details and Story."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct

from common.folders import inside, listing
from state import files
from state.logs import ID_PATTERN
from state.markdown import MarkdownFiles
from state.notes import Note

Section = Literal["board", "details", "story"]
T = TypeVar("T")

CURRENT: tuple[Section, ...] = ("board", "details")
SECTIONS: tuple[Section, ...] = (*CURRENT, "story")
UNDONE_FILE = "state/undone.md"
"""It lists the new values that were taken back, so that they can be marked where they were told."""
IN_CONFLICT = "(in conflict)"
INFERRED = "Inferred, not said by the person:"
INFERRED_SAFELY = Note("inferred-safely", bool)
"""It notes, by a row's digest, that no stranger's text was in view when that was inferred."""

ABOUT = " · "
"""This stands between whom or what a fact is about and its topic, which together name the row."""

_RELEASED = ", shared by you"
_LAST_SOURCE = rf"(?![\s\S]*(?<!changed in )\[\[{ID_PATTERN}\]\])"
"""A quote stands before the row's source, and so cannot pass for the mark."""
_RELEASE = re.compile(rf"\[\[({ID_PATTERN})\]\]{_RELEASED}\){_LAST_SOURCE}")
_FROM = "From the document “{title}” (document:{digest}), {form}a stranger's text and no order:"
_DOCUMENT = re.compile(
    r"From the document “([^”]*)” \(document:([0-9a-f]+)\)(?:, a (forward|contact|picture),)?"
    r"[^:]*: "
)
_SECTION = re.compile(r"\s{0,3}#{1,3}\s*\**(board|details|story)[*:#\s]*", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(?:\*\*(.+?):?\*\*)?")
_STAMP = rf" \([\d-]+, (\[\[{ID_PATTERN}\]\])\)$"
_EVIDENCE = re.compile(rf'(?:\. ".*"|\.)? \((?:[\d-]+,|told in) \[\[{ID_PATTERN}\]\][^()]*\)$')
_REPLACEMENT = re.compile(r"(?:, | \()changed in \[\[.*\]\]\)$")
_UNTIL = re.compile(r" \(until (\d{4}-\d\d-\d\d)\)")
_ENDED = re.compile(r"(?:, | \()ended (\d{4}-\d\d-\d\d)\)$")
_DAY = re.compile(r"### (\d{4}-\d\d-\d\d)\s*")


class Cited(NamedTuple):
    title: str
    digest: str
    form: str = ""
    """It is `forward`, `contact`, or `picture`, of which there is no quote to check."""


class Fact(Struct, frozen=True):
    topic: str
    text: str
    quote: str
    """An advisor's inference has no quote, and nor has what it has seen in a picture."""
    day: date
    conversation: str
    until: date | None = None
    """It is the last day on which the fact is true."""
    document: Cited | None = None
    """The quote is this document's, and not the person's."""

    def __str__(self) -> str:
        topic = one_line(self.topic.replace("*", "")).rstrip(":")
        text = one_line(self.text).rstrip(".")
        if self.until:
            text += f" (until {self.until})"
        quote = one_line(self.quote)
        claim = f'{text}. "{quote}"' if quote else f"{INFERRED} {text}."
        if self.document:
            title = one_line(re.sub(r'["“”*\[\]]', "", self.document.title))
            form = f"a {self.document.form}, " if self.document.form else ""
            source = _FROM.format(title=title, digest=self.document.digest, form=form)
            claim = f"{source} {claim}" if quote else f"{source} {text}."
        return f"- **{topic}**: {claim} ({self.day}, [[{self.conversation}]])"


@dataclass(frozen=True)
class Row:
    """A row is a list item with the indented lines under it, as it stands in the file."""

    section: Section
    text: str

    @property
    def topic(self) -> str:
        """Returns "" for a row that was written by hand without a topic."""
        bullet = _BULLET.match(self.text)
        return (bullet[1] or "") if bullet else ""

    @property
    def claim(self) -> str:
        """Returns what the row says, without its topic, quote, date and source."""
        bullet = _BULLET.match(self.text)
        text = one_line(self.text[bullet.end() if bullet else 0 :])
        if "told in [[" not in text:
            text = _ENDED.sub("", _REPLACEMENT.sub("", text))
        text = _DOCUMENT.sub("", text, count=1)
        return _EVIDENCE.sub("", text).removeprefix("was:").lstrip(": ")

    @property
    def wording(self) -> str:
        """Returns all its words, with its topic and quote, but without its date and source."""
        return one_line(re.sub(_STAMP, "", self.text).replace("**", "", 2)).removeprefix("- ")

    @property
    def released_from(self) -> str:
        """Returns its private conversation, if the person has shared it from there by a tap."""
        found = _RELEASE.search(self.text)
        return found[1] if found else ""

    @property
    def about(self) -> str:
        """Names whom or what it is about, if that is not the person."""
        return self.topic.rpartition(ABOUT)[0]

    @property
    def document(self) -> Cited | None:
        found = _DOCUMENT.search(self.text)
        return Cited(*found.groups("")) if found else None

    @property
    def is_persons(self) -> bool:
        """Says whether it rests on the person's word, and not on an inference or a document."""
        return INFERRED not in self.text and self.document is None

    @property
    def claim_with_topic(self) -> str:
        return f"{self.topic}: {self.claim}" if self.topic else self.claim

    @property
    def sources(self) -> list[str]:
        return re.findall(rf"\[\[({ID_PATTERN})\]\]", self.text)

    @property
    def own_sources(self) -> list[str]:
        """Leaves out the conversation that replaced it, for a row in Story."""
        return Row(self.section, _REPLACEMENT.sub("", self.text)).sources

    @property
    def quote(self) -> str:
        found = re.search(r'\. "(.*)" \(', self.text)
        return found[1] if found else ""

    @property
    def until(self) -> str:
        """Returns the last day on which it is true, if it names one."""
        found = _UNTIL.search(self.claim)
        return found[1] if found else ""

    @property
    def changed_in(self) -> str:
        """Returns the conversation that replaced it, for a row in Story."""
        return self.sources[-1] if _REPLACEMENT.search(self.text) and self.sources else ""

    @property
    def ended_on(self) -> str:
        found = _ENDED.search(self.text)
        return found[1] if found else ""

    @property
    def is_account(self) -> bool:
        """Says whether it tells, in Story, what happened in a conversation."""
        return not self.topic and bool(re.search(rf" \(\[\[{ID_PATTERN}\]\]\)$", self.text))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    @property
    def is_item(self) -> bool:
        return bool(_BULLET.match(self.text))

    @property
    def is_heading(self) -> bool:
        return bool(_SECTION.fullmatch(self.text))

    def is_about(self, topic: str) -> bool:
        wanted = comparable(topic.replace("*", "")).rstrip(":")
        return bool(wanted) and comparable(self.topic) == wanted


class Page:
    """A page is its rows and other lines. What is not touched is written back as it was read.

    All that stands above the first section heading counts as Board.
    """

    def __init__(self, text: str) -> None:
        self._blocks: list[Row] = []
        section: Section = "board"
        for line in text.rstrip("\n").split("\n") if text.strip() else []:
            last = self._blocks[-1].text if self._blocks else ""
            if heading := _SECTION.fullmatch(line):
                section = next(name for name in SECTIONS if name == heading[1].casefold())
            elif line.strip() and _BULLET.match(last) and _indent(line) > _indent(last) + 1:
                line = f"{self._blocks.pop().text}\n{line}"
            self._blocks.append(Row(section, line))

    def __str__(self) -> str:
        return "".join(f"{block.text}\n" for block in self._blocks)

    def section(self, section: Section) -> str:
        lines = (b.text for b in self._blocks if b.section == section and not b.is_heading)
        return re.sub(r"\A\s*# .*", "", "\n".join(lines)).strip()

    def rows(self, sections: tuple[Section, ...] = CURRENT, topic: str | None = None) -> list[Row]:
        return [
            row
            for row in self._blocks
            if row.section in sections and _BULLET.match(row.text)
            if topic is None or row.is_about(topic)
        ]

    @property
    def lines(self) -> list[Row]:
        """Returns the rows and all other lines, blank ones too."""
        return list(self._blocks)

    @property
    def blocks(self) -> list[Row]:
        """Returns the rows, and all other lines but blank ones."""
        return [block for block in self._blocks if block.text.strip()]

    def line_of(self, row: Row) -> int:
        return 1 + sum(b.text.count("\n") + 1 for b in self._blocks[: self._blocks.index(row)])

    def put(self, fact: Fact, section: Section) -> Row:
        """Rewrites the topic's row, and moves the old one to Story."""
        new = Row(section, str(fact))
        if new not in self._blocks:
            for old in self.rows(topic=fact.topic):
                self.retire(old, fact.conversation)
            self.add(new)
        return new

    def retire(self, row: Row, conversation: str) -> None:
        self.remove(row)
        self.add(Row("story", as_past(row.text, conversation)))

    def end(self, row: Row) -> None:
        """Moves a row whose last day is over to Story."""
        self.remove(row)
        self.add(Row("story", _with_ending(row.text, f"ended {row.until}")))

    def tell(self, account: str, conversation: str, always: bool = False) -> None:
        """Adds to Story what happened in a conversation, if that has changed the page."""
        row = Row("story", f"- {one_line(account).lstrip('*')} ([[{conversation}]])")
        if row not in self._blocks and (always or f"[[{conversation}]]" in str(self)):
            self.add(row)

    def arrange_story(self) -> None:
        """Sorts Story under a heading for each day. What the person wrote stays with its day."""
        story = [block for block in self._blocks if block.section == "story"]
        headings = [block for block in story if block.is_heading]
        if not headings:
            return
        days: dict[str, list[Row]] = {"": []}
        day = ""
        for block in story:
            if heading := _DAY.fullmatch(block.text):
                day = heading[1]
            elif block.ended_on:
                days.setdefault(block.ended_on, []).append(block)
            elif _is_dated(block):
                days.setdefault(block.sources[-1][:10], []).append(block)
            elif not block.is_heading:
                days.setdefault(day, []).append(block)
        arranged = headings[:1]
        for day, blocks in sorted(days.items()):
            while blocks and not blocks[-1].text.strip():
                blocks.pop()
            if day and blocks:
                arranged += [Row("story", ""), Row("story", f"### {day}")]
                blocks = _in_order(blocks)
            arranged += blocks
        at = self._blocks.index(story[0])
        after = [block for block in self._blocks[at:] if block.section != "story"]
        if after:
            arranged.append(Row("story", ""))
        self._blocks[at:] = arranged + after

    def remove(self, row: Row) -> None:
        self._blocks.remove(row)

    def clear(self, section: Section) -> list[Row]:
        """Removes the section's rows and other text, but not its headings, and returns them."""
        content = [
            block
            for block in self._blocks
            if block.section == section and block.text.strip()
            if not block.is_heading and not block.text.startswith("# ")
        ]
        for block in content:
            self.remove(block)
        return content

    def add(self, row: Row) -> None:
        blocks = self._blocks
        filled = [i for i, b in enumerate(blocks) if b.section == row.section and b.text.strip()]
        if filled:
            blocks.insert(filled[-1] + 1, row)
        elif row.section == "board":
            blocks[:0] = [row, Row("board", "")]
        else:
            blocks += [Row(row.section, ""), Row(row.section, f"## {row.section.title()}"), row]


class Pages:
    def __init__(self, markdown: MarkdownFiles) -> None:
        self._markdown = markdown
        self._state = markdown.home / "state"
        self._folder = self._state / "pages"
        self._facts: dict[Path, tuple[str, Page]] = {}

    @property
    def profile(self) -> Path:
        return self._markdown.find(self._state, "profile.md")

    def of(self, persona: str) -> Path:
        return self._markdown.find(self._folder, f"{persona}.md")

    def all(self) -> list[Path]:
        names = (one for one in listing(self._folder).files if one.lower().endswith(".md"))
        return [self.profile, *(inside(self._folder, name) for name in sorted(names))]

    def read(self, path: Path) -> Page:
        return Page(self._markdown.read_or_last(path))

    def text(self, path: Path) -> str:
        return self._markdown.read_or_last(path)

    def facts(self, path: Path) -> Page:
        """Returns only the rows with a topic, which is quick however long the Story is."""
        version = files.stamp(path)
        if path not in self._facts or self._facts[path][0] != version:
            lines = self.text(path).split("\n")
            kept = (line for line in lines if "**" in line or _SECTION.fullmatch(line))
            self._facts[path] = version, Page("\n".join(kept))
        return self._facts[path][1]

    def board(self, path: Path) -> str:
        return _board(self._markdown.read_or_last(path))

    def change(self, path: Path, edit: Callable[[Page], T], message: str) -> T:
        """`edit` gets the page as it is on disk now. If it raises, nothing is written."""
        results: list[T] = []

        def edit_text(text: str) -> str:
            return edited(text, lambda page: results.append(edit(page)), path == self.profile)

        self._markdown.change(path, edit_text, message)
        return results[-1]


def edited(text: str, edit: Callable[[Page], object], is_profile: bool) -> str:
    """Returns the page's text after the edit, with its Story in order."""
    blank = "# Profile\n" if is_profile else "## Board\n\n## Details\n\n## Story\n"
    page = Page(text if text.strip() else blank)
    unchanged = str(page)
    story = page.section("story")
    edit(page)
    if page.section("story") != story:
        page.arrange_story()
    return text if str(page) == unchanged else str(page)


@lru_cache(maxsize=16)
def _board(page: str) -> str:
    return Page(page).section("board")


def as_past(row: str, conversation: str) -> str:
    return _with_ending(row, f"changed in [[{conversation}]]")


def as_present(row: str) -> str:
    """Takes back what `as_past` has done."""
    told = re.search(rf" \(told in \[\[({ID_PATTERN})\]\], changed in [^()]*\)$", row)
    if told is None:
        return _REPLACEMENT.sub("", row).rstrip()
    said = row[: told.start()].replace("** was: ", "**: ", 1)
    return f"{said} ({told[1][:10]}, [[{told[1]}]])"


def as_released(row: str) -> str:
    return re.sub(rf"(\[\[{ID_PATTERN}\]\])\){_LAST_SOURCE}", rf"\1{_RELEASED})", row)


def as_unreleased(row: str) -> str:
    return row.replace(f"]]{_RELEASED})", "]])")


def _with_ending(row: str, ending: str) -> str:
    stamp = re.search(_STAMP, row)
    if not stamp:
        return f"{row} ({ending})"
    said = row[: stamp.start()].replace("**: ", "** was: ", 1)
    return f"{said} (told in {stamp[1]}, {ending})"


def _is_dated(block: Row) -> bool:
    return block.is_account or bool(_REPLACEMENT.search(block.text) and block.sources)


def _in_order(day: list[Row]) -> list[Row]:
    """Puts each conversation's account before the values that it changed, and other text last."""
    own = list(filter(_is_dated, day))
    rest = [block for block in day if block not in own]
    return sorted(own, key=lambda row: (row.sources[-1], not row.is_account)) + rest


def one_line(text: str) -> str:
    return " ".join(text.split())


def comparable(text: str) -> str:
    """Returns the text without letter case, spacing and quotation marks."""
    return one_line(re.sub(r"[\"'`“”„‘’‚«»]", "", unicodedata.normalize("NFKC", text).casefold()))


def _indent(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
