"""Changes to memory that need no tap. Each is announced quietly, with Undo."""

import re
from collections.abc import Callable
from pathlib import Path

from bot import notices
from bot.events import load_outgoing
from bot.services import Services
from channels.base import Outgoing
from state.conversations import Conversation
from state.offers import Offer
from state.pages import SECTIONS, Fact, Page, Row, Section, one_line
from workspaces.folders import named
from workspaces.persona import Persona

UNDO = "undo"

_REPLACED_SHOWN = 200
_PREFERENCES = re.compile(r"^(#{1,3})[^\S\n]*Preferences\W*?$", re.IGNORECASE | re.MULTILINE)


class Changes:
    def __init__(self, services: Services, persona: Persona, chat: str, source: str) -> None:
        """`source` is the conversation that the commits name. With no chat, it is silent."""
        self._services, self._persona, self._chat, self._source = services, persona, chat, source
        self._pages = services.store.pages

    @classmethod
    def during(cls, services: Services, persona: Persona, talk: Conversation) -> "Changes":
        """From a heartbeat, only `notify` may reach the phone."""
        return cls(services, persona, "" if talk.background else talk.chat, talk.id)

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
        template = notices.REMEMBERED if fact.quote else notices.INFERRED
        text = template(fact=notices.plain(f"{fact.topic}: {fact.text}"))
        # A model may file a fact under another's topic, which the person has to see to undo it.
        if replaced := "; ".join(one.claim for one in old if one.claim not in ("", row.claim)):
            short = replaced[:_REPLACED_SHOWN] + "…" * (len(replaced) > _REPLACED_SHOWN)
            text += "\n" + notices.REPLACES(fact=notices.plain(short))
        self._announce(text, "put", path, [row])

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
            topic = notices.plain(rows[0].topic or rows[0].text)
            self._announce(notices.FORGOT(topic=topic), "forget", path, rows)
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

        self._services.store.markdown.change(path, edit, f"Note a preference from {self._source}")
        notice = notices.REMEMBERED(fact=notices.plain(text))
        self._announce(notice, "line", path, [Row("board", line)])

    def _announce(self, text: str, change: str, path: Path, rows: list[Row]) -> None:
        if not self._chat:
            return
        services, persona = self._services, self._persona
        facts = {
            "change": change,
            "path": services.store.markdown.name(path),
            "rows": [[row.section, row.text] for row in rows],
            "source": self._source,
        }
        message = Outgoing(persona.title, text, quiet=True)
        services.offer(self._chat, UNDO, message, {UNDO: notices.UNDO()}, facts, persona.name)


def undo(services: Services, chat: str, offer: Offer) -> None:
    """Takes back that one change, and leaves whatever has been written since."""
    store, facts = services.store, offer.facts
    path, rows = services.home.root / facts["path"], [Row(*row) for row in facts["rows"]]
    commit = f"Undo a change from {facts['source']}"
    if facts["change"] == "line":
        is_undone = rows[0].text in store.markdown.read(path).split("\n")
        line = re.compile(rf"^{re.escape(rows[0].text)}$\n?", re.MULTILINE)
        store.markdown.change(path, lambda soul: line.sub("", soul), commit)
    elif facts["change"] == "put":
        is_undone = store.pages.change(path, lambda page: page.undo_put(rows[0]), commit)
    else:
        is_undone = store.pages.change(path, lambda page: _restore(page, rows), commit)
    if not is_undone:
        services.say(chat, notices.CANNOT_UNDO())
        return
    store.offers.close(offer)
    store.markdown.new_edition()
    services.show_outcome(chat, offer.id, load_outgoing(facts["message"]), notices.UNDONE())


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


def pages_of(services: Services, persona: Persona) -> list[Path]:
    pages = services.store.pages
    return [*[pages.profile] * persona.shared_memory, pages.of(persona.name)]
