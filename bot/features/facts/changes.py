"""Changes to memory that need no tap. Each is announced quietly, with Undo."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct

from bot.core import phrases, receipts
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.tools import ToolContext
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Outgoing
from state.conversations import Conversation
from state.pages import INFERRED, SECTIONS, Fact, Page, Row, Section, one_line
from state.store import Store
from workspaces.folders import named
from workspaces.persona import Persona

_REPLACED_SHOWN = 200
_PREFERENCES = re.compile(r"^(#{1,3})[^\S\n]*Preferences\W*?$", re.IGNORECASE | re.MULTILINE)
_REMEMBERED = phrase("Remembered: {fact}")
_INFERRED = phrase("Remembered: {fact} (noted by me, not in your words)")
_CANNOT_UNDO = phrase("That has changed since, so I left it. /memory shows it as it is now.")


class Undoable(Struct):
    change: Literal["put", "forget", "line"]
    path: str
    rows: list[tuple[Section, str]]
    source: str


UNDO = ButtonKind("undo", Undoable)


class Changes:
    def __init__(self, messenger: Messenger, persona: Persona, chat: str, source: str) -> None:
        """`source` is the conversation that the commits name. With no chat, it is silent."""
        self._messenger, self._persona, self._chat, self._source = messenger, persona, chat, source
        self._pages, self._markdown = messenger.store.pages, messenger.store.markdown
        self._during: Conversation | None = None

    @classmethod
    def during(cls, messenger: Messenger, context: ToolContext) -> Self:
        """From a heartbeat, only `notify` may reach the phone."""
        talk = context.conversation
        changes = cls(messenger, context.persona, "" if talk.background else talk.chat, talk.id)
        changes._during = talk
        return changes

    def put(
        self,
        path: Path,
        fact: Fact,
        section: Section,
        check: Callable[[Page, Page], None] = lambda before, after: None,
    ) -> None:
        """`check` may raise to keep the page as it is."""

        def edit(page: Page) -> tuple[Row, list[Row]]:
            before = Page(str(page))
            row = page.put(fact, section)
            check(before, page)
            return row, before.rows(topic=fact.topic)

        row, old = self._pages.change(path, edit, f"Remember a fact from {self._source}")
        template = _REMEMBERED if fact.quote else _INFERRED
        text = template(fact=plain(f"{fact.topic}: {fact.text}"))
        # A model may file a fact under another's topic, which the person has to see to undo it.
        if replaced := "; ".join(one.claim for one in old if one.claim not in ("", row.claim)):
            replaced = replaced.replace(f"{INFERRED} ", "")
            short = replaced[:_REPLACED_SHOWN] + ("…" if len(replaced) > _REPLACED_SHOWN else "")
            text += "\n" + tr("It replaces: {fact}", fact=plain(short))
        # Untrusted text may have suggested it, so the person sees that too.
        is_plain = self._during and not (replaced or self._during.has_read_untrusted)
        if self._messenger.home.settings.memory.show_remembered or not is_plain:
            self._announce(text, "put", path, [row, *(one for one in old if one != row)])

    def forget(self, path: Path, choose: Callable[[Page], list[Row]]) -> bool:
        """Removes the chosen rows with their topics' old values. False if there are none."""

        def edit(page: Page) -> list[Row]:
            chosen = choose(page)
            old = [row for one in chosen for row in page.rows(SECTIONS, one.topic)]
            rows = list(dict.fromkeys([*chosen, *old]))
            for row in page.rows(SECTIONS):
                if row in rows:
                    page.remove(row)
            return rows

        if rows := self._pages.change(path, edit, f"Forget a fact in {self._source}"):
            topic = plain(rows[0].topic or rows[0].text)
            self._announce(tr("Forgot: {topic}", topic=topic), "forget", path, rows)
        return bool(rows)

    def move_to_details(self, path: Path, topic: str) -> bool:
        """Nothing is lost, so nothing is announced."""

        def edit(page: Page) -> bool:
            for row in (rows := page.rows(("board",), topic)):
                page.remove(row)
                page.add(Row("details", row.text))
            return bool(rows)

        return self._pages.change(path, edit, f"Move a fact to Details in {self._source}")

    def add_preference(self, fact: Fact, check: Callable[[str], None]) -> None:
        path = named(self._persona.folder, "SOUL.md")
        text, quote = one_line(fact.text).rstrip("."), one_line(fact.quote)
        # A comment's opening would hide the rest of the file from the prompt.
        line = f'- {fact.day}: {text}. "{quote}" ([[{fact.conversation}]])'.replace("<!--", "<! --")

        def edit(soul: str) -> str:
            changed = soul if line in soul.split("\n") else _with_preference(soul, line)
            check(changed)
            return changed

        self._markdown.change(path, edit, f"Note a preference from {self._source}")
        notice = _REMEMBERED(fact=plain(text))
        self._announce(notice, "line", path, [Row("board", line)])

    def _announce(
        self, text: str, change: Literal["put", "forget", "line"], path: Path, rows: list[Row]
    ) -> None:
        kept = [(row.section, row.text) for row in rows]
        value = Undoable(change, self._markdown.name(path), kept, self._source)
        if self._chat and self._during:
            receipts.leave(self._messenger, self._during, self._persona, text, (UNDO, value))
        elif self._chat:
            message = Outgoing(self._persona.title, text, quiet=True)
            labels = {"undo": phrases.UNDO()}
            self._messenger.offer(self._chat, message, UNDO, value, labels, self._persona.name)


def undo(store: Store, messenger: Messenger, press: Press[Undoable]) -> None:
    """Takes back that one change, and leaves whatever has been written since."""
    done = press.value
    path, rows = store.markdown.home / done.path, [Row(*row) for row in done.rows]
    commit = f"Undo a change from {done.source}"
    if done.change == "line":
        is_undone = rows[0].text in store.markdown.read(path).split("\n")
        line = re.compile(rf"^{re.escape(rows[0].text)}$\n?", re.MULTILINE)
        store.markdown.change(path, lambda soul: line.sub("", soul), commit)
    elif done.change == "put":
        is_undone = store.pages.change(path, lambda page: page.undo_put(rows[0], rows[1:]), commit)
    else:
        is_undone = store.pages.change(path, lambda page: _restore(page, rows), commit)
    if not is_undone:
        messenger.say(press.chat, _CANNOT_UNDO())
        return
    store.markdown.new_edition()
    messenger.close(press, phrases.UNDONE())


def _restore(page: Page, rows: list[Row]) -> bool:
    """A topic that has a new value by now keeps it, and gets its old rows in Story."""
    taken = {row.topic for row in rows if page.rows(topic=row.topic)}
    for row in rows:
        if row.text not in (other.text for other in page.rows(SECTIONS)):
            page.add(Row("story", row.text) if row.topic in taken else row)
    return True


def _with_preference(soul: str, line: str) -> str:
    heading = _PREFERENCES.search(soul)
    if heading is None:
        gap = "\n" * (2 - (len(soul) - len(soul.rstrip("\n")))) if soul else ""
        return f"{soul}{gap}## Preferences\n{line}\n"
    following = re.compile(r"^#{1,6} ", re.MULTILINE).search(soul, heading.end())
    end = len(soul[: following.start() if following else None].rstrip())
    end = len(soul) if (at := soul.find("\n", end)) < 0 else at
    return f"{soul[:end]}\n{line}" + (soul[end:] or "\n")
