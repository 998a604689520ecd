"""Finds what the person has named: a conversation, a fact, a series, a document or words."""

import re
import shutil
from pathlib import Path

from msgspec import Struct

from bot.core.erasing.kinds import Shelves
from state import git, shelf
from state.logs import ID_PATTERN
from state.pages import SECTIONS, Row
from state.store import Store

# A fact that was forgotten, undone or deleted by hand has left its page in such a commit.
_REMOVALS = ("^Forget a fact", "^Undo a change", " by hand$")


class Request(Struct, frozen=True):
    what: str
    page: str = ""
    """With the path of a page, `what` is a topic or a whole row of that page."""
    keep: str = ""
    """The person has said that this is to stay."""


class Subject(Struct):
    conversation: str = ""
    facts: list[tuple[str, str]] = []
    """Each is a page's path, and a row that stands there or once did."""
    series: str = ""
    document: str = ""
    """This is the digest of a document on the shelf."""
    words: str = ""

    @property
    def rivals(self) -> dict[str, str]:
        """Returns each page with its newest claim, if unrelated facts have the same topic."""
        rows = [(page, Row("board", text)) for page, text in self.facts]
        sources = {page: set[str]() for page, _ in rows}
        for page, row in rows:
            sources[page].update(row.sources)
        if len(sources) < 2 or set.intersection(*sources.values()):
            return {}
        return {page: row.claim_with_topic for page, row in reversed(rows)}


def find_subject(store: Store, shelves: Shelves, request: Request) -> Subject:
    """Raises FileError."""
    root = store.markdown.home
    name = request.what.strip("[] ")
    if re.fullmatch(ID_PATTERN, name):
        return Subject(conversation=name)
    if handle := shelf.HANDLE.match(name):
        return Subject(document=handle[1])
    facts = _facts(store, request)
    if facts or request.page:
        return Subject(facts=facts)
    for collection in shelves.collections:
        for path in () if collection.is_large else collection.format.files(root):
            if collection.layout.is_called(str(path), request.what):
                return Subject(series=store.markdown.name(path))
    return Subject(words=request.what)


def _facts(store: Store, request: Request) -> list[tuple[str, str]]:
    shown = Row("board", request.what)
    is_row = bool(request.page) and shown.is_item
    topic = shown.topic if is_row else request.what
    present = [
        (store.markdown.name(path), row)
        for path in store.pages.all()
        for row in store.pages.read(path).rows(SECTIONS)
    ]

    def matching(rows: list[tuple[str, Row]]) -> list[tuple[str, str]]:
        own = (pair for pair in rows if request.page.lower() in ("", pair[0].lower()))
        return [(page, row.text) for page, row in own if row.is_about(topic)]

    found = matching(present)
    # Another page's forgotten fact of the same topic is another fact.
    pages = {page for page, _ in found}
    found += [
        one for one in matching(_removed(store.markdown.home)) if not pages or one[0] in pages
    ]
    if is_row:
        found.append((request.page, request.what))
    return list(dict.fromkeys(found))


def _removed(root: Path) -> list[tuple[str, Row]]:
    if not ((root / ".git").exists() and shutil.which("git")):
        return []
    options = ("--patch", "--unified=0", "--format=", "--no-ext-diff", "--no-prefix", "--no-color")
    messages = (f"--grep={one}" for one in _REMOVALS)
    commits = git.run(root, "log", "--format=%H", *messages, check=False)
    pages = ("--", ":(icase)state/profile.md", "state/pages")
    show = ("-c", "core.quotepath=false", "log", "--no-walk", "--stdin", *options, *pages)
    found = []
    page = ""
    for line in git.run(root, *show, typed=commits, check=False).split("\n") if commits else ():
        if line.startswith("--- state/"):
            page = line[4:].rstrip("\t")
        elif line.startswith("-") and Row("board", line[1:]).topic:
            found.append((page, Row("board", line[1:].rstrip("\r"))))
    return found
