"""The Memory page shows each fact with the words it came from, the journal, and a search."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bot.core import phrases
from bot.core.edits import Edit, Editor
from bot.core.pages import Item, Panel, Query, link
from bot.core.personas import Personas
from bot.core.screens import Screen, Step
from bot.core.undo import NOTED, Noted
from bot.features.facts.browse import Browser, Listed
from bot.features.facts.changes import Changes, from_document
from bot.home.home import COUNCIL, Home
from bot.memory import recall
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from state import logs
from state.pages import Row, comparable
from state.search_query import Hit
from state.store import Store
from state.stream import EXCERPT, Entry

_PAGE = 40
_ASIDES = {
    "tool": phrase("Used a tool"),
    "approval": phrase("Approval"),
    "members": phrase("Who took part"),
    logs.ATTACHMENT: phrase("Attachment"),
    logs.FORWARDED: phrase("Forwarded message"),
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
        conversation = query.get("conversation", "")
        if re.fullmatch(logs.ID_PATTERN, conversation):
            return [search, self._conversation(conversation, query.get("quote", ""))]
        if words:
            asked = recall.Query(words[:500], self.browser.clock.now().date())
            hits = await asyncio.to_thread(self.memory.search_all, asked)
            items = [self._hit(hit) for hit in hits[:25]]
            return [search, Panel(tr("Found"), items, tr("Nothing found. Try other words."))]
        name = query.get("page", "")
        if self.home.has_persona(name) and "/" not in name:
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
        persona = name or self.personas.chosen(chat)
        listed = Listed(persona, self.store.markdown.name(self._path(name)), (row.section, text))
        with self.store.db.transaction():
            if row not in self.store.pages.read(self._path(name)).rows():
                return Screen(tr("That has changed since."))
            changes = self.browser.put_correction(chat, listed, words[:600], is_silent=True)
            key = self.browser.messenger.keep(chat, NOTED, Noted(changes))
        return Screen(tr("✅ Saved."), [(phrases.UNDO(), ("uncorrect", key))])

    async def uncorrect(self, chat: str, key: str) -> Screen:
        with self.store.db.transaction():
            noted = self.browser.messenger.kept(chat, NOTED, key)
            is_undone = noted is not None and self.browser.notebook.take_back(noted.changes)
        return Screen(phrases.UNDONE() if is_undone else tr("That has changed since."))

    async def forget(self, chat: str, name: str, section: str, text: str) -> Screen:
        row = Row("details" if section == "details" else "board", text)
        persona = self.home.persona(self.personas.chosen(chat))
        changes = Changes(self.browser.notebook, persona, "", "the page")
        return self._change(name, row, lambda: changes.forget(self._path(name), lambda page: [row]))

    def _change(self, name: str, row: Row, change: Callable[[], object]) -> Screen:
        path = self._path(name)
        markdown = self.store.markdown
        with self.store.db.transaction():
            if row not in self.store.pages.read(path).rows():
                return Screen(tr("That has changed since."))
            before = markdown.read(path)
            change()
            markdown.new_edition()
            done = Edit({markdown.name(path): (before, markdown.read(path))})
            return Screen(tr("✅ Saved."), done=done)

    def _path(self, name: str) -> Path:
        return self.store.pages.of(name) if name else self.store.pages.profile

    def _rows(self, name: str, first: int) -> Panel:
        rows = self.store.pages.read(self._path(name)).rows()
        end = first + _PAGE
        file = self.store.markdown.name(self._path(name))
        items = [_fact_item(name, file, row) for row in rows[first:end]]
        links = []
        if end < len(rows):
            more = link("memory", page=name, **{"from": str(end)})
            links.append((tr("More ({count})", count=len(rows) - end), more))
        title = self.home.title(name) if name else tr("Your profile, which all advisors read")
        empty = tr("No facts yet. They come from what you tell your advisors.")
        return Panel(title, items, empty, links=links)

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
        items = [self._entry_item(entry) for entry in entries[first : first + count]]
        older = [link("memory", month=one.stem) for one in months[1:]]
        if entries[first + count :]:
            older = [link("memory", month=months[0].stem, **{"from": str(first + count)})]
        empty = tr("Each conversation leaves a few lines here when it ends.")
        return Panel(tr("Journal"), items, empty, links=[(tr("Older"), one) for one in older])

    def _entry_item(self, entry: Entry) -> Item:
        text = re.sub(rf" \(\[\[{logs.ID_PATTERN}\]\]\)", "", entry.text.removeprefix(EXCERPT))
        title = self.home.title(entry.persona) if entry.persona else ""
        links = []
        if entry.conversation:
            links.append((tr("The conversation"), link("memory", conversation=entry.conversation)))
        return Item(plain(text), note=f"{entry.conversation[:10]} · {title}", links=links)

    def _conversation(self, name: str, quote: str) -> Panel:
        self.store.conversations.write_logs()
        log = self.store.logs.text(name)
        wanted = comparable(quote).strip(" .,!?")
        items = []
        for who, text in logs.entries(log):
            if who == logs.PERSON and wanted and wanted in comparable(text):
                items.append(Item(_with_emphasis(text, wanted), tr("You"), is_marked=True))
                wanted = ""  # Only its first place is marked.
            elif who == logs.PERSON:
                items.append(Item(_with_emphasis(text, ""), tr("You")))
            elif who in _ASIDES or " " in who:
                items.append(Item("", note=_ASIDES[who]() if who in _ASIDES else who, folded=text))
            else:
                items.append(
                    Item(text, self.home.title(who) if self.home.has_persona(who) else who)
                )
        if items:
            choices: list[tuple[str, Step]] = [(tr("🔥 Erase…"), ("erase", name))]
            head = logs.head_of(log)
            is_known = self.home.has_persona(head.persona) or head.persona == COUNCIL
            may_hide = is_known and head.mark != logs.PRIVATE
            if may_hide and "make-private" in self.browser.menus.registry.menus:
                choices.insert(0, (tr("🔒 Make private"), ("make-private", name)))
            items.append(Item("", choices=choices))
        empty = tr("That conversation has been erased, or is on another machine.")
        return Panel(f"{name[:10]} {name[11:16].replace('-', ':')}", items, empty)

    def _hit(self, hit: Hit) -> Item:
        row = Row("board", hit.text)
        topic, text = (row.topic, row.claim) if hit.kind == "row" else ("", hit.text)
        found = re.search(logs.ID_PATTERN, f"{hit.source} {hit.text}")
        if not found:
            return Item(plain(text), topic, hit.path)
        quote = hit.text[:80].rpartition(" ")[0] if hit.kind == "said" else ""
        address = link("memory", "marked", conversation=found[0], quote=quote)
        return Item(plain(text), topic, found[0][:10], [(tr("The conversation"), address)])


def _fact_item(page: str, file: str, row: Row) -> Item:
    choices = [
        (tr("✏️ Correct"), ("correct", page, row.section, row.text)),
        (tr("🗑 Forget"), ("forget", page, row.section, row.text)),
        (tr("🔥 Erase…"), ("erase", row.text, file)),
    ]
    if not row.sources:
        return Item(plain(row.claim), row.topic, tr("(no source)"), choices=choices)
    if row.document:
        text = f"{plain(row.claim)} {from_document(row.document)}"
        source = tr("The document"), link("documents", q=row.document.title)
        return Item(
            text, row.topic, row.sources[0][:10], [source], choices, folded=plain(row.quote)
        )
    quote = row.quote
    label = tr("Where you said it") if quote else tr("Where it was noted")
    address = link("memory", "marked", conversation=row.sources[0], quote=quote[:300])
    return Item(plain(row.claim), row.topic, row.sources[0][:10], [(label, address)], choices)


def _with_emphasis(text: str, wanted: str) -> str:
    """Makes the sentences that hold the quote bold."""

    def shown(sentence: str) -> str:
        bare = comparable(sentence).strip(" .,!?")
        is_quoted = wanted and bare and (wanted in bare or bare in wanted)
        return f"**{plain(sentence)}**" if is_quoted else plain(sentence)

    lines = (re.split(r"(?<=[.!?])\s+", line) for line in text.splitlines())
    return "\n".join(" ".join(map(shown, sentences)) for sentences in lines)
