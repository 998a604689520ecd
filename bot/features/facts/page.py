"""The Memory page shows each fact with the words it came from, the journal, and a search."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from bot.core.edits import Edit
from bot.core.log_entries import readable
from bot.core.messenger import RADA
from bot.core.pages import Field, Form, Item, Panel, Query, link
from bot.core.personas import Personas
from bot.core.records.book import Change
from bot.core.records.view import saved
from bot.core.screens import Screen, Step
from bot.core.time_words import date_of
from bot.features.facts.books import PAGES
from bot.features.facts.browse import Browser, Listed
from bot.features.facts.changes import Changes, from_document
from bot.features.facts.preferences import Preferences
from bot.home.home import COUNCIL, Home
from bot.memory import recall
from bot.support.languages import phrase, tr, trn
from bot.support.markup import plain
from state import logs
from state.pages import ABOUT, INFERRED, Row, comparable, one_line
from state.search_query import Hit
from state.store import Store
from state.stream import EXCERPT, Entry

_PAGE = 40
_LONGEST = 5000
_FORGET_OR_ERASE = phrase(
    "Forget takes it off the advisors' pages, and has Undo. Erase also removes it from your "
    "conversations and the history, for good, after showing you all that would go."
)
_ASIDES = {
    "tool": phrase("Used a tool"),
    "approval": phrase("Approval"),
    "members": phrase("Who took part"),
    "sources": phrase("Sources"),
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
    preferences: Preferences

    async def show(self, query: Query) -> list[Panel]:
        words = query.get("q", "").strip()
        first = int(query["from"][:9]) if query.get("from", "").isdecimal() else 0
        search = Panel(tr("Search all that Rada knows"), search=words)
        conversation = query.get("conversation", "")
        if re.fullmatch(logs.ID_PATTERN, conversation):
            return self._conversation(conversation, query.get("quote", ""))
        if words:
            hits = await asyncio.to_thread(
                self.memory.search_all, recall.Query(words[:500], self._today)
            )
            items = [self._hit(hit) for hit in hits[:25]]
            return [search, Panel(items=items, empty=tr("Nothing found. Try other words."))]
        name = query.get("page", "")
        if name in self._titles():
            return [replace(self._rows(name, first), title="", heading=self._titles()[name])]
        if "month" in query:
            journal = self._journal(query["month"], first, _PAGE)
            return [replace(journal, title="", heading=journal.title)]
        if "told" in query:
            return []
        panels = [
            self._rows("", first),
            self.preferences.panel(),
            self._places(),
            self._journal("9999", 0, 5),
        ]
        filled = [one for one in panels if one.has_content]
        return [search, *(filled or [Panel(empty=panels[0].empty)])]

    def glance(self) -> str:
        count = sum(len(self._read(name)) for name in ("", *self._titles()))
        return trn("{count} fact", "{count} facts", count) if count else ""

    def people(self, query: Query) -> list[Panel]:
        known = self._by_subject()
        if own := known.get(comparable(query.get("name", ""))):
            about = own[0][1].about
            items = [
                replace(self._item(name, row), title=row.topic.rpartition(ABOUT)[2])
                for name, row in own
            ]
            links = [(tr("Search all that Rada knows"), link("memory", q=about))]
            return [Panel(items=items, links=links, heading=about)]
        items = [
            Item(
                "",
                own[0][1].about,
                " · ".join(_in_brief(row) for _, row in own)[:90],
                address=link("people", name=own[0][1].about),
            )
            for _, own in sorted(known.items())
        ]
        empty = tr("What you tell your advisors about somebody is gathered here.")
        return [Panel(items=items, empty=empty)]

    def names(self) -> str:
        return ", ".join(own[0][1].about for own in list(self._by_subject().values())[:6])

    async def correct(self, chat: str, name: str, section: str, text: str, words: str) -> Screen:
        row = Row("details" if section == "details" else "board", text)
        words = one_line(words)
        if not 0 < len(words) <= _LONGEST:
            problem = tr("A fact takes from 1 to {count:,} characters.", count=_LONGEST)
            return Screen(problem, has_failed=True)
        file = self.store.markdown.name(self._path(name))
        with self.store.db.transaction():
            if row not in self._read(name):
                return Screen(tr("That has changed since."), has_failed=True)
            if words == _claim(row):
                return Screen(tr("✅ Saved."))
            if name and not self.home.has_persona(name):
                changes = self._rewrite(file, row, words)
            else:
                listed = Listed(name or self.personas.chosen(chat), file, (row.section, text))
                changes = self.browser.put_correction(chat, listed, words, is_silent=True)
            return saved(self.browser.messenger, chat, changes)

    async def forget(self, chat: str, name: str, section: str, text: str) -> Screen:
        row = Row("details" if section == "details" else "board", text)
        persona = self.home.persona(self.personas.chosen(chat))
        changes = Changes(self.browser.notebook, persona, "", "the page")
        screen = self._change(name, row, lambda: changes.forget(self._path(name), lambda _: [row]))
        return replace(screen, brief=tr("Forgotten.")) if screen.done else screen

    @property
    def _today(self) -> date:
        return self.browser.clock.now().date()

    def _rewrite(self, file: str, row: Row, words: str) -> list[Change]:
        """An archived advisor's fact changes as by hand, since a log would need another's name."""
        book = self.browser.notebook.registry.books[PAGES.name]
        old = next(one for one in book.in_file(file) if one.row == row)
        return book.put(
            replace(old, text=f"- **{row.topic}**: {words}" if row.topic else f"- {words}")
        )

    def _titles(self) -> dict[str, str]:
        """Names each advisor that has a page."""
        return {
            name: self.home.title(name)
            if self.home.has_persona(name)
            else tr("{name} (archived)", name=name)
            for name in (path.stem for path in self.store.pages.all() if path != self._path(""))
        }

    def _read(self, name: str) -> list[Row]:
        return self.store.pages.read(self._path(name)).rows()

    def _by_subject(self) -> dict[str, list[tuple[str, Row]]]:
        known = defaultdict[str, list[tuple[str, Row]]](list)
        for name in ("", *self._titles()):
            for row in self._read(name):
                if row.about:
                    known[comparable(row.about)].append((name, row))
        return known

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
        items = [self._item(name, row) for row in rows[first:end]]
        links = []
        if end < len(rows):
            more = link("memory", page=name, **{"from": str(end)})
            links.append((tr("More ({count})", count=len(rows) - end), more))
        title = tr("Your profile, which all advisors read")
        empty = tr("No facts yet. They come from what you tell your advisors.")
        return Panel(title, items, empty, links=links)

    def _places(self) -> Panel:
        items = [
            Item(plain(title), address=link("memory", page=name))
            for name, title in self._titles().items()
        ]
        return Panel(tr("Each advisor's own page"), items)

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
        if entry.persona == COUNCIL:  # The rest is worded for the advisors.
            text = text.partition("\n")[0]
        text = re.sub(r"\b\d{4}-\d\d-\d\d\b", lambda day: date_of(day[0], self._today), text)
        title = self.home.title(entry.persona) if entry.persona else ""
        note = " · ".join(filter(None, (date_of(entry.conversation, self._today), title)))
        address = link("memory", conversation=entry.conversation) if entry.conversation else ""
        return Item(plain(text.replace("**", "")), note=note, address=address)

    def _conversation(self, name: str, quote: str) -> list[Panel]:
        self.store.conversations.write_logs()
        log = self.store.logs.text(name)
        wanted = comparable(quote).strip(" .,!?")
        items = []
        for _, who, text in readable(self.browser.menus.registry, log):
            if who == logs.PERSON and wanted and wanted in comparable(text):
                items.append(Item(_with_emphasis(text, wanted), tr("You"), is_marked=True))
                wanted = ""  # Only its first place is marked.
            elif who == logs.PERSON:
                items.append(Item(_with_emphasis(text, ""), tr("You")))
            elif title := self._speaker(who):
                items.append(Item(text, title))
            else:
                kind = who.partition(" ")[0]
                items.append(
                    Item("", note=_ASIDES[kind]() if kind in _ASIDES else who, folded=text)
                )
        choices: list[tuple[str, Step]] = [(tr("🔥 Erase…"), ("erase", name))]
        head = logs.head_of(log)
        is_known = self.home.has_persona(head.persona) or head.persona == COUNCIL
        may_hide = is_known and head.mark != logs.PRIVATE
        if may_hide and "make-private" in self.browser.menus.registry.menus:
            choices.insert(0, (tr("🔒 Make private"), ("make-private", name)))
        empty = tr("That conversation has been erased, or is on another machine.")
        heading = f"{date_of(name, self._today)}, {name[11:16].replace('-', ':')}"
        return [
            Panel(items=items, empty=empty, layout="talk", heading=heading),
            Panel(items=[Item("", choices=choices)] if items else ()),
        ]

    def _speaker(self, who: str) -> str:
        """Gives "" for an entry that nobody said."""
        kind, _, member = who.partition(" ")
        if who in (logs.CHAIR, "question"):
            return tr("🏛 Council")
        if kind in (logs.OPINION, "objection"):
            return self.home.title(member)
        if member or who in _ASIDES:
            return ""
        return RADA if who == "rada" else self.home.title(who)

    def _hit(self, hit: Hit) -> Item:
        row = Row("board", hit.text)
        topic, text = (row.topic, row.claim) if hit.kind == "row" else ("", hit.text)
        found = re.search(logs.ID_PATTERN, f"{hit.source} {hit.text}")
        if not found:
            return Item(plain(text), topic, hit.path)
        quote = hit.text[:80].rpartition(" ")[0] if hit.kind == "said" else ""
        address = link("memory", "marked", conversation=found[0], quote=quote)
        return Item(plain(text), topic, date_of(found[0], self._today), address=address)

    def _item(self, page: str, row: Row) -> Item:
        file = self.store.markdown.name(self._path(page))
        field = Field(tr("What is right"), _claim(row), "lines")
        item = Item(
            plain(_claim(row)),
            row.topic,
            choices=[
                (tr("🗑 Forget"), ("forget", page, row.section, row.text)),
                (tr("🔥 Erase…"), ("erase", row.text, file)),
            ],
            form=Form(("correct", page, row.section, row.text), [field]),
            key=f"{page}:{row.topic or row.text}",
            hint=_FORGET_OR_ERASE(),
        )
        if not row.sources:
            return replace(item, folded=tr("(no source)"))
        day = date_of(row.sources[0], self._today)
        said = f"“{plain(row.quote)}” · {day}" if row.quote else day
        if row.document:
            source = tr("The document"), link("documents", q=row.document.title)
            text = f"{item.text} {from_document(row.document)}"
            return replace(item, text=text, links=[source], folded=said)
        label = tr("Where you said it") if row.quote else tr("Where it was noted")
        address = link("memory", "marked", conversation=row.sources[0], quote=row.quote[:300])
        note = tr("Inferred, and not in your words") if INFERRED in row.text else ""
        return replace(item, note=note, links=[(label, address)], folded=said)


def _claim(row: Row) -> str:
    return row.claim.removeprefix(INFERRED).strip()


def _in_brief(row: Row) -> str:
    return ": ".join(filter(None, (row.topic.rpartition(ABOUT)[2], _claim(row))))


def _with_emphasis(text: str, wanted: str) -> str:
    """Makes the sentences that hold the quote bold."""

    def shown(sentence: str) -> str:
        bare = comparable(sentence).strip(" .,!?")
        is_quoted = wanted and bare and (wanted in bare or bare in wanted)
        return f"**{plain(sentence)}**" if is_quoted else plain(sentence)

    lines = (re.split(r"(?<=[.!?])\s+", line) for line in text.splitlines())
    return "\n".join(" ".join(map(shown, sentences)) for sentences in lines)
