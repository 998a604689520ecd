"""The profile and each persona's page: rows by topic, under Board, Details and Story."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from state.markdown import MarkdownFiles

Section = Literal["board", "details", "story"]

_SECTION = re.compile(r"\s{0,3}#{1,3}\s*\**(board|details|story)[*:#\s]*", re.IGNORECASE)
_ROW = re.compile(r"\s?[-*+•]\s+\*\*(.+?):?\*\*")


@dataclass(frozen=True)
class Row:
    topic: str
    text: str
    quote: str
    day: date
    conversation: str

    def __str__(self) -> str:
        topic = one_line(self.topic.replace("*", "")).rstrip(":")
        text, quote = one_line(self.text).rstrip("."), one_line(self.quote)
        return f'- **{topic}**: {text}. "{quote}" ({self.day}, [[{self.conversation}]])'


class Page:
    """A page's lines, each in its section. Lines that are not touched are written back as read.

    All that stands above the first section heading counts as Board.
    """

    def __init__(self, text: str) -> None:
        self._lines: list[tuple[Section, str]] = []
        section: Section = "board"
        for line in text.rstrip("\n").split("\n") if text.strip() else []:
            if heading := _SECTION.fullmatch(line):
                sections: tuple[Section, ...] = ("board", "details", "story")
                section = next(name for name in sections if name == heading[1].casefold())
            self._lines.append((section, line))

    def __str__(self) -> str:
        return "".join(f"{line}\n" for _, line in self._lines)

    def section(self, section: Section) -> str:
        lines = [line for at, line in self._lines if at == section and not _SECTION.fullmatch(line)]
        return re.sub(r"\A\s*# .*", "", "\n".join(lines)).strip()

    def put(self, row: Row, section: Section) -> None:
        """Rewrites the topic's row, and moves the old one to Story."""
        if (section, str(row)) in self._lines:
            return
        for old in self.take(row.topic, ("board", "details")):
            self._append("story", f"{old} (replaced {row.day})")
        self._append(section, str(row))

    def take(self, topic: str, sections: tuple[Section, ...]) -> list[str]:
        """Removes the topic's rows, with their indented lines, and returns them."""
        wanted = _comparable(topic.replace("*", "")).rstrip(":")
        taken: list[str] = []
        kept, in_row = [], False
        for section, line in self._lines:
            row = _ROW.match(line)
            if row and section in sections and _comparable(row[1]) == wanted:
                in_row = True
                taken.append(line)
            elif in_row and line.startswith(("  ", "\t")) and line.strip():
                taken[-1] += f" {line.strip()}"
            else:
                in_row = False
                kept.append((section, line))
        self._lines = kept
        return taken

    def _append(self, section: Section, line: str) -> None:
        filled = [i for i, (at, text) in enumerate(self._lines) if at == section and text.strip()]
        if filled:
            self._lines.insert(filled[-1] + 1, (section, line))
        elif section == "board":
            self._lines[:0] = [(section, line), (section, "")]
        else:
            self._lines += [(section, ""), (section, f"## {section.title()}"), (section, line)]


class Pages:
    def __init__(self, markdown: MarkdownFiles) -> None:
        self._markdown = markdown
        self.profile = markdown.root / "profile.md"

    def of(self, persona: str) -> Path:
        return self._markdown.root / "pages" / f"{persona}.md"

    def read(self, path: Path) -> Page:
        return Page(self._markdown.read(path))

    def put(self, path: Path, row: Row, section: Section) -> None:
        blank = "# Profile\n" if path == self.profile else "## Board\n\n## Details\n\n## Story\n"

        def edit(text: str) -> str:
            page = Page(text if text.strip() else blank)
            page.put(row, section)
            return str(page)

        self._markdown.change(path, edit)

    def forget(self, path: Path, topic: str) -> list[str]:
        """Removes the topic from every section, and returns its rows."""
        taken: list[str] = []

        def edit(text: str) -> str:
            page = Page(text)
            taken[:] = page.take(topic, ("board", "details", "story"))
            return str(page) if taken else text

        self._markdown.change(path, edit)
        return taken


def one_line(text: str) -> str:
    return " ".join(text.split())


def is_quoted(quote: str, messages: list[str]) -> bool:
    """Whether one message holds the quote as whole words, whatever the case, spaces and marks."""
    wanted = _comparable(quote).strip(" .,!?")
    if not re.search(r"\w", wanted):
        return False
    # Scripts without spaces between words have no word edges to respect.
    before, after = (r"\b" if c.isalnum() and c < "\u0e00" else "" for c in (wanted[0], wanted[-1]))
    pattern = re.compile(before + re.escape(wanted) + after)
    return any(pattern.search(_comparable(message)) for message in messages)


def _comparable(text: str) -> str:
    return one_line(re.sub(r"[\"'`“”„‘’‚«»]", "", unicodedata.normalize("NFKC", text).casefold()))
