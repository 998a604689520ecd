"""The profile, the personas' pages and their preferences, as collections."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.core.records.book import Collection
from bot.core.records.layout import Layout
from bot.core.records.record import Origin, Record, id_for
from state import pages
from state.logs import ID_PATTERN
from state.pages import SECTIONS, Page, Row, Section

_PREFERENCES = re.compile(r"^(#{1,3})[^\S\n]*Preferences\W*?$", re.IGNORECASE | re.MULTILINE)
_PREFERENCE = re.compile(rf"- \d{{4}}-\d\d-\d\d: .* \(\[\[({ID_PATTERN})\]\]\)")


@dataclass(frozen=True, kw_only=True)
class Remembered(Record):
    """A changed fact is another row, and the old one goes to Story."""

    section: Section = "board"
    text: str = ""

    @property
    def row(self) -> Row:
        return Row(self.section, self.text)

    @property
    def words(self) -> str:
        return self.row.claim

    @property
    def summary(self) -> str:
        return self.row.claim_with_topic

    @property
    def is_prose(self) -> bool:
        return self.section == "story" and self.row.is_account


class _Lines(Layout[Remembered]):
    has_ids = False

    def row(self, record: Remembered, old: Remembered | None, text: str) -> str:
        return f"{record.text}\n"

    def rename(self, path: Path, text: str, old: str, new: str) -> str:
        """Only the file's path names the persona."""
        return text


class PageLayout(_Lines):
    def __init__(self, is_profile: bool) -> None:
        self.is_profile = is_profile

    def read(self, file: str, text: str) -> Sequence[Remembered | str]:
        persona = "" if self.is_profile else Path(file).stem
        seen = Counter[Row]()
        pieces: list[Remembered | str] = []
        for row in Page(text).lines:
            seen[row] += 1
            pieces.append(remembered(row, persona, seen[row]) if row.is_item else f"{row.text}\n")
        return pieces

    def alone(self, record: Remembered) -> str:
        return f"## {record.section}\n{record.text}\n"

    def added(self, text: str, records: Sequence[Remembered]) -> str:
        """A topic that has another value by now keeps it, and gets its old rows in Story."""

        def add(page: Page) -> None:
            for one in records:
                if all(one.text != other.text for other in page.rows(SECTIONS)):
                    page.add(Row("story", one.text) if page.rows(topic=one.row.topic) else one.row)

        return pages.edited(text, add, self.is_profile)

    def rewritten(
        self, file: str, text: str, change: Callable[[Remembered], Remembered | None]
    ) -> str:
        changed = super().rewritten(file, text, change)
        page = Page(changed)
        if page.section("story") == Page(text).section("story"):
            return changed
        page.arrange_story()
        return str(page)


class SoulLayout(_Lines):
    def read(self, file: str, text: str) -> Sequence[Remembered | str]:
        persona = Path(file).parent.name
        return [
            remembered(Row("board", line), persona)
            if _PREFERENCE.fullmatch(pages.one_line(line))
            else f"{line}\n"
            for line in re.findall(r"(.*)\n", text)
        ]

    def added(self, text: str, records: Sequence[Remembered]) -> str:
        for one in records:
            if one.text not in text.split("\n"):
                text = _with_preference(text, one.text)
        return text


PROFILE = Collection("profile", "state/profile.md", PageLayout(True), is_memory=True)
PAGES = Collection("facts", "state/pages/*.md", PageLayout(False), is_memory=True)
PREFERENCES = Collection("preferences", "workspaces/*/soul.md", SoulLayout(), is_memory=True)


def remembered(row: Row, persona: str, count: int = 1) -> Remembered:
    """No advisor reads another's page, so all but the profile's are private."""
    return Remembered(
        id=id_for(row, count) + id_for(count, row),
        origin=Origin(persona, bool(persona), "".join(row.sources[:1])),
        typed=f"{row.text}\n",
        section=row.section,
        text=row.text,
    )


def _with_preference(soul: str, line: str) -> str:
    heading = _PREFERENCES.search(soul)
    if heading is None:
        above = f"{soul.rstrip()}\n\n" if soul.strip() else ""
        return f"{above}## Preferences\n{line}\n"
    following = re.compile(r"^#{1,6} ", re.MULTILINE).search(soul, heading.end())
    last_word = len(soul[: following.start() if following else None].rstrip())
    end = f"{soul}\n".index("\n", last_word)
    return f"{soul[:end]}\n{line}" + (soul[end:] or "\n")
