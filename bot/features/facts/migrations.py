"""Gives waiting Undo buttons, and the first release's rows in Story, their present form."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from bot.core.records.book import change_of
from bot.core.undo import Notebook
from bot.features.facts.books import PAGES, PREFERENCES, PROFILE, remembered
from state import payloads
from state.pages import Page, Row, Section, as_past
from state.store import Store

_LEFT = re.compile(r" \(left (Board|Details) [^()]*\[\[([^\]]+)\]\][^()]*\)$")


class _Undoable(Struct):
    change: Literal["put", "forget", "line"]
    path: str
    rows: list[tuple[Section, str]]


def migrate(store: Store, notebook: Notebook) -> None:
    for button in store.buttons.holding("undo"):
        done = payloads.load(button.payload, _Undoable)
        collection = PROFILE if done.path.lower() == PROFILE.pattern else PAGES
        rows = [Row(*row) for row in done.rows]
        gone = rows if done.change == "forget" else rows[1:]
        new = [] if done.change == "forget" else rows[:1]
        if done.change == "line":
            collection = PREFERENCES
        elif done.change == "put":
            gone = gone or _replaced_by(store.pages.read(store.markdown.home / done.path), new[0])
            new += [Row("story", as_past(one.text, new[0].sources[-1])) for one in gone]
        changes = [change_of(collection, done.path, remembered(one, ""), None) for one in gone]
        changes += [change_of(collection, done.path, None, remembered(one, "")) for one in new]
        notebook.adopt(button, changes)
    for path in filter(Path.exists, store.pages.all()):
        store.pages.change(path, _reword_story, "Reword the replaced facts")


def _replaced_by(page: Page, row: Row) -> list[Row]:
    for old in reversed(page.rows(("story",), row.topic)):
        left = _LEFT.search(old.text)
        if left and left[2] == row.sources[-1]:
            return [Row("board" if left[1] == "Board" else "details", old.text[: left.start()])]
    return []


def _reword_story(page: Page) -> None:
    for row in page.rows(("story",)):
        if left := _LEFT.search(row.text):
            page.remove(row)
            page.add(Row("story", as_past(row.text[: left.start()], left[2])))
