"""The shelf as the person sees it: /documents, a document's card, and the page."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.menus import Menus
from bot.core.messenger import RADA, Messenger
from bot.core.pages import Field, Item, Panel, Query, link
from bot.core.records.book import Book
from bot.core.records.task_view import typed_day
from bot.core.records.view import LISTED, Deed, Mistake, View
from bot.core.sections import Line
from bot.core.shelf.card import Card, Deadline
from bot.core.shelf.finder import Finder
from bot.core.shelf.keeper import MOST_SENT
from bot.core.time_words import date_of, full_date
from bot.features.documents.deadlines import DeadlineView
from bot.home.home import COUNCIL
from bot.memory.audience import ADVISORS
from bot.memory.index_sync import Indexer
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button, Outgoing
from state.pages import one_line

_OFFERED = "offered"
_OPENED = "opened"
_TAKE = "take"
_IN_A_MESSAGE = 8
_ON_THE_PAGE = 30
_LONGEST_SEARCH = 200
_PATIENCE = 2
_EMPTY = phrase("Whatever you send an advisor is kept here: files, photos, forwards and contacts.")
_NONE_FITS = phrase("No document has all those words.")


class Older(Struct):
    words: str
    skip: int


_OLDER = ButtonKind("older-documents", Older)


class DocumentView(View[Card]):
    def __init__(
        self,
        book: Book[Card],
        messenger: Messenger,
        menus: Menus,
        deadlines: DeadlineView,
        indexer: Indexer,
    ) -> None:
        super().__init__(book, messenger)
        self.title = phrase("Documents")
        self.empty = _EMPTY
        self.older_button = _OLDER.handled_by(self._on_older)
        self._menus = menus
        self._deadlines = deadlines
        self._indexer = indexer
        self._home = messenger.home

    def listed(self) -> Sequence[Card]:
        return self._found("", _IN_A_MESSAGE, 0)

    def item(self, record: Card) -> Item:
        day = record.day or record.sent
        kind = "" if record.kind.casefold() in record.title.casefold() else record.kind
        facts = (kind, date_of(day, self._today) if day else "")
        lock = "🔒 " if self._is_private(record) else ""
        return Item(plain(record.title), note=lock + ", ".join(filter(None, facts)))

    def actions(self, record: Card, mode: str) -> Mapping[str, str]:
        if mode == LISTED:
            return {"send": "📄", "open": "ℹ️"}
        ahead = self.untaken(record)
        verbs = {
            f"{_TAKE}{one.day:%Y%m%d}": tr("⏰ Remind me")
            + (f" ({date_of(one.day, self._today)})" if len(record.deadlines) > 1 else "")
            for one in ahead
        }
        return verbs if mode == _OFFERED else {"send": tr("📄 Send it"), **verbs}

    def perform(self, deed: Deed[Card]) -> str:
        card = deed.record
        if deed.verb == "send":
            return self._send(deed.chat, card)
        if deed.verb == "open":
            self._open(deed.chat, card)
            return tr("Its card follows.")
        (deadline,) = (one for one in self.untaken(card) if deed.verb.endswith(f"{one.day:%Y%m%d}"))
        self._deadlines.take(card, deadline)
        return self.standing(card)

    def standing(self, record: Card) -> str:
        taken = [one.day for one in record.deadlines if self._deadlines.is_open(record, one)]
        if not taken:
            return ""
        days = ", ".join(date_of(day, self._today) for day in taken)
        return tr("⏰ It is in /open, and I will raise it in good time: {days}", days=days)

    def stamp(self, record: Card) -> Line:
        return Line(self.item(record).text, record.owner, is_untrusted=True)

    def mode_after(self, mode: str) -> str:
        return mode

    def fields(self, record: Card) -> list[Field]:
        day = Field(tr("Day"), str(record.day or ""), "date", is_optional=True)
        return [Field(tr("Name"), record.title), day]

    def edited(self, record: Card, values: Sequence[str]) -> Card:
        title = one_line(values[0])
        if not title:
            raise Mistake(tr("This cannot be empty."))
        return replace(record, title=title, day=typed_day(values[1], 1) if values[1] else None)

    async def glance(self) -> str:
        newest = await asyncio.to_thread(self._found, "", 2, 0)
        return "\n".join(one.title for one in newest)

    def untaken(self, card: Card) -> list[Deadline]:
        ahead = {one.day: one for one in card.deadlines if one.day >= self._today}
        return [one for one in ahead.values() if not self._deadlines.has(card, one)]

    def search(self, chat: str, words: str, skip: int = 0) -> None:
        words = words.strip()[:_LONGEST_SEARCH]
        found = self._found(words, _IN_A_MESSAGE + 1, skip)
        cards = found[:_IN_A_MESSAGE]
        if not cards:
            self.messenger.say(chat, _NONE_FITS() if words else _EMPTY())
            return
        items = enumerate(map(self.item, cards), start=1)
        lines = [f"{number}. {one.text} – {plain(one.note)}" for number, one in items]
        buttons: tuple[Button, ...] = ()
        if len(found) > len(cards):
            key = self.messenger.keep(chat, _OLDER, Older(words, skip + len(cards)))
            buttons = (_OLDER.button(tr("Older"), key),)
            lines += [] if words else ["", tr("To search, add some words: /documents lease")]
        self.offer(chat, Outgoing(RADA, "\n".join(lines), buttons), cards, LISTED)

    def offer_deadlines(self, chat: str, card: Card) -> None:
        ahead = self.untaken(card)
        heading = tr("📄 I found a deadline in {title}:", title=plain(card.title))
        if ahead[1:]:
            heading = tr("📄 I found these deadlines in {title}:", title=plain(card.title))
        text = "\n".join([heading, *map(self._deadline, ahead)])
        self.offer(chat, Outgoing(RADA, text, quiet=True), [card], _OFFERED)

    async def on_the_page(self, query: Query) -> list[Panel]:
        words = query.get("q", "").strip()[:_LONGEST_SEARCH]
        start = query.get("from", "")
        skip = int(start) if start.isdecimal() and len(start) < 7 else 0
        await asyncio.to_thread(self._indexer.catch_up, _PATIENCE)
        found = await asyncio.to_thread(self._found, words, _ON_THE_PAGE + 1, skip)
        older = link("documents", **{"q": words, "from": str(skip + _ON_THE_PAGE)})
        return [
            Panel(tr("Search your documents"), search=words),
            Panel(
                "",
                [self._on_page(card) for card in found[:_ON_THE_PAGE]],
                _NONE_FITS() if words else _EMPTY(),
                links=[(tr("Older"), older)] if found[_ON_THE_PAGE:] else (),
            ),
        ]

    @property
    def _today(self) -> date:
        return self.messenger.clock.now().date()

    def _found(self, words: str, most: int, skip: int) -> list[Card]:
        return self._indexer.mending(lambda: Finder(self._home.root).search(words, most, skip))

    def _on_older(self, press: Press[Older]) -> None:
        self.search(press.chat, press.value.words, press.value.skip)

    def _on_page(self, card: Card) -> Item:
        choices = self.choices(card, _OPENED)
        if "erase" in self._menus.registry.menus:
            choices.append((tr("🔥 Erase…"), ("erase", card.handle)))
        conversation = card.origin.conversation
        source = [(tr("The conversation"), link("memory", conversation=conversation))]
        item = self.item(card)
        due = min((one.day for one in card.deadlines if one.day >= self._today), default=None)
        return replace(
            item,
            note=" · ".join(filter(None, (item.note, *card.parties[:1]))),
            value=f"⏰ {date_of(due, self._today)}" if due else "",
            links=source if conversation else (),
            choices=choices,
            folded="\n\n".join(self._facts(card)),
            form=self.form(card),
            key=f"{card.file}:{card.id}",
        )

    def _open(self, chat: str, card: Card) -> None:
        item = self.item(card)
        text = "\n".join([f"**{item.text}** – {plain(item.note)}", *self._facts(card)])
        buttons = []
        if "erase" in self._menus.registry.menus:
            buttons.append(self._menus.button(chat, tr("🔥 Erase…"), ("erase", card.handle)))
        self.offer(chat, Outgoing(RADA, text, tuple(buttons), quiet=True), [card], _OPENED)

    def _send(self, chat: str, card: Card) -> str:
        path = card.path(self._home.root)
        if path is None or not 0 < path.stat().st_size <= MOST_SENT:
            return tr("Its file is gone, empty, or too large to send.")
        self.messenger.attach(chat, None, path.name, path.read_bytes(), "")
        return tr("Sent to the chat.")

    def _facts(self, card: Card) -> list[str]:
        lines = [plain(", ".join(card.parties)), *map(self._deadline, card.deadlines)]
        persona = card.origin.persona
        if card.sent and persona and persona != ADVISORS:
            who = tr("🏛 Council") if persona == COUNCIL else self._home.title(persona)
            when = date_of(card.sent, self._today)
            lines.append(tr("Sent on {day} · {advisor}", day=when, advisor=plain(who)))
        return list(filter(None, lines))

    def _deadline(self, deadline: Deadline) -> str:
        words = f"{plain(deadline.what)} – “{plain(deadline.quote)}”"
        if not deadline.quote:
            words = plain(deadline.what)
        return f"**{full_date(deadline.day, self._today)}**: {words}"

    def _is_private(self, card: Card) -> bool:
        cards = (
            Finder(self._home.root).with_digest(card.digest) if card.origin.is_private else [card]
        )
        return all(one.origin.is_private for one in cards)
