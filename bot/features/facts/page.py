"""The Memory page: each fact with the sentence that it came from, the journal, and a search."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bot.core.edits import Edit, Editor
from bot.core.pages import Item, Panel, Query, link
from bot.core.personas import Personas
from bot.core.screens import Screen
from bot.features.facts.browse import Browser, Listed
from bot.features.facts.changes import Changes
from bot.home.home import Home
from bot.memory import recall
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from state import logs
from state.pages import Row, comparable
from state.search_query import Hit
from state.store import Store
from state.stream import EXCERPT

_PAGE = 40
_QUOTE = re.compile(r'\. "(.*)" \(')
_ASIDES = {
    "tool": phrase("Used a tool"),
    "approval": phrase("Approval"),
    "members": phrase("Who took part"),
    logs.ATTACHMENT: phrase("Attachment"),
    "forwarded": phrase("Forwarded message"),
}


@dataclass(eq=False, repr=False)
class MemoryPage:
    home: Home
    store: Store
    memory: recall.Recall
    personas: Personas
    browser: Browser
    editor: Editor

    async def show(self, query: Query) -> list[Panel]:
        words = query.get("q", "").strip()
        first = int(query["from"][:9]) if query.get("from", "").isdecimal() else 0
        search = Panel(tr("Search all that Rada knows"), search=words)
        if re.fullmatch(logs.ID_PATTERN, name := query.get("conversation", "")):
            return [search, self._conversation(name, query.get("quote", ""))]
        if words:
            asked = recall.Query(words[:500], self.browser.clock.now().date())
            hits = await asyncio.to_thread(self.memory.search_all, asked)
            return [
                search,
                Panel(
                    tr("Found"),
                    [self._hit(hit) for hit in hits[:25]],
                    tr("Nothing found. Try other words."),
                ),
            ]
        if self.home.has_persona(name := query.get("page", "")) and "/" not in name:
            return [search, self._rows(name, first), self._places()]
        if "month" in query:
            return [search, self._journal(query["month"], first, _PAGE), self._places()]
        return [search, self._rows("", first), self._places(), self._journal("9999", 0, 8)]

    async def correct(
        self, chat: str, name: str, section: str, text: str, words: str = ""
    ) -> Screen:
        row = Row("details" if section == "details" else "board", text)
        if not words.strip():
            question = tr("What is right for {topic}?", topic=plain(row.topic or row.claim))
            return Screen(question, asks=("correct", name, section, text))
        listed = Listed(
            name or self.personas.chosen(chat),
            self.store.markdown.name(self._path(name)),
            (row.section, text),
        )
        return self._change(
            name,
            row,
            lambda: self.browser.put_correction(chat, listed, words[:600], is_silent=True),
        )

    async def forget(self, chat: str, name: str, section: str, text: str) -> Screen:
        row = Row("details" if section == "details" else "board", text)
        persona = self.home.persona(self.personas.chosen(chat))
        changes = Changes(self.browser.notebook, persona, "", "the page")
        return self._change(name, row, lambda: changes.forget(self._path(name), lambda page: [row]))

    def _change(self, name: str, row: Row, change: Callable[[], object]) -> Screen:
        path, markdown = self._path(name), self.store.markdown
        with self.store.db.transaction():
            if row not in self.store.pages.read(path).rows():
                return Screen(tr("That has changed since."))
            before = markdown.read(path)
            change()
            markdown.new_edition()
            return Screen(
                tr("✅ Saved."), done=Edit({markdown.name(path): (before, markdown.read(path))})
            )

    def _path(self, name: str) -> Path:
        return self.store.pages.of(name) if name else self.store.pages.profile

    def _rows(self, name: str, first: int) -> Panel:
        rows, items = self.store.pages.read(self._path(name)).rows(), []
        for row in rows[first:][:_PAGE]:
            quote = found[1] if (found := _QUOTE.search(row.text)) else ""
            source = "".join(row.sources[:1])
            choices = [
                (tr("✏️ Correct"), ("correct", name, row.section, row.text)),
                (tr("🗑 Forget"), ("forget", name, row.section, row.text)),
                (tr("🔥 Erase…"), ("erase", row.topic or row.claim)),
            ]
            links = [
                (
                    tr("Where you said it") if quote else tr("Where it was noted"),
                    link("memory", "marked", conversation=source, quote=quote[:300]),
                )
            ]
            items.append(
                Item(
                    plain(row.claim),
                    row.topic,
                    source[:10] or tr("(no source)"),
                    links if source else (),
                    choices,
                )
            )
        more = [
            (
                tr("More ({count})", count=len(rows) - first - _PAGE),
                link("memory", page=name, **{"from": str(first + _PAGE)}),
            )
        ]
        title = self.home.title(name) if name else tr("Your profile, which all advisors read")
        return Panel(
            title,
            items,
            tr("No facts yet. They come from what you tell your advisors."),
            links=more if rows[first + _PAGE :] else (),
        )

    def _places(self) -> Panel:
        pages = [
            (title, link("memory", page=name))
            for name, title in self.home.titles().items()
            if self.store.pages.of(name).exists()
        ]
        return Panel(
            tr("Each advisor's own page"),
            empty="" if pages else tr("No advisor has noted anything yet."),
            links=pages,
        )

    def _journal(self, until: str, first: int, count: int) -> Panel:
        months = self.store.stream.months_from(until, 2)
        entries = self.store.stream.read(months[0]) if months else []
        items = [
            Item(
                plain(
                    re.sub(rf" \(\[\[{logs.ID_PATTERN}\]\]\)", "", one.text.removeprefix(EXCERPT))
                ),
                note=f"{one.conversation[:10]} · {one.persona and self.home.title(one.persona)}",
                links=[(tr("The conversation"), link("memory", conversation=one.conversation))]
                * bool(one.conversation),
            )
            for one in entries[first:][:count]
        ]
        older = [link("memory", month=one.stem) for one in months[1:]]
        if entries[first + count :]:
            older = [link("memory", month=months[0].stem, **{"from": str(first + count)})]
        empty = tr("Each conversation leaves a few lines here when it ends.")
        return Panel(tr("Journal"), items, empty, links=[(tr("Older"), one) for one in older])

    def _conversation(self, name: str, quote: str) -> Panel:
        self.store.conversations.write_logs()
        log = self.store.logs.text(name)
        wanted = comparable(quote).strip(" .,!?")
        items = list[Item]()
        for who, text in logs.entries(log):
            if who == logs.PERSON:
                is_it = (
                    bool(wanted)
                    and wanted in comparable(text)
                    and not any(i.is_marked for i in items)
                )
                items.append(
                    Item(_with_emphasis(text, wanted if is_it else ""), tr("You"), is_marked=is_it)
                )
            elif who in _ASIDES or " " in who:
                items.append(Item("", note=_ASIDES[who]() if who in _ASIDES else who, folded=text))
            else:
                items.append(
                    Item(text, self.home.title(who) if self.home.has_persona(who) else who)
                )
        items += [Item("", choices=[(tr("🔥 Erase…"), ("erase", name))])] if items else []
        return Panel(
            f"{name[:10]} {name[11:16].replace('-', ':')}",
            items,
            tr("That conversation has been erased, or is on another machine."),
        )

    def _hit(self, hit: Hit) -> Item:
        found = re.search(logs.ID_PATTERN, f"{hit.source} {hit.text}")
        quote = hit.text[:80].rpartition(" ")[0] if hit.kind == "said" else ""
        links = (
            [(tr("The conversation"), link("memory", "marked", conversation=found[0], quote=quote))]
            if found
            else []
        )
        text = Row("board", hit.text).claim if hit.kind == "row" else hit.text
        topic = Row("board", hit.text).topic if hit.kind == "row" else ""
        return Item(plain(text), topic, found[0][:10] if found else hit.path, links)


def _with_emphasis(text: str, wanted: str) -> str:
    """The sentences that hold the quote are bold."""
    lines = []
    for line in text.splitlines():
        sentences = [
            (one, comparable(one).strip(" .,!?")) for one in re.split(r"(?<=[.!?])\s+", line)
        ]
        hits = (
            f"**{plain(one)}**"
            if wanted and bare and (wanted in bare or bare in wanted)
            else plain(one)
            for one, bare in sentences
        )
        lines.append(" ".join(hits))
    return "\n".join(lines)
