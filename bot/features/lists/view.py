"""The lists on the phone and the page, with a button for each item."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.feature import Call
from bot.core.messenger import RADA, Messenger
from bot.core.pages import Field, Form, Item, Panel, Query, link
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import Row, as_text
from bot.core.records.task_view import typed_text
from bot.core.records.view import LISTED, Deed, Mistake, View
from bot.core.screens import Screen
from bot.features.lists.book import (
    LONGEST_ITEM,
    MOST_ITEMS,
    Lists,
    Update,
    by_list,
    key_of,
    title_of,
)
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button, Outgoing
from state.pages import one_line

_ON_THE_PAGE = "page"
_IN_A_MESSAGE = 25
_IN_A_PANEL = 50
_SHOWN_AT_ONCE = 3


class Place(Struct):
    key: str
    after: str = ""
    """This is the ID of the last item that has been shown."""


class ListView(View[Row]):
    numbers_buttons = False
    has_undo = True
    sign = "📝"

    def __init__(self, lists: Lists, messenger: Messenger) -> None:
        super().__init__(lists.book, messenger)
        self.title = phrase("Lists")
        self.empty = phrase("Nothing is on a list. Tell an advisor, as in “Add milk to shopping”.")
        self._lists = lists
        stem = self.name.removesuffix("s")
        self.adding = f"{stem}-add"
        self.showing = ButtonKind(f"{stem}-place", Place)

    def listed(self) -> list[Row]:
        return [one for one in self.book.all() if one.is_open]

    def item(self, record: Row) -> Item:
        return Item(plain(record.text[:100]))

    def actions(self, record: Row, mode: str) -> dict[str, str]:
        if mode == _ON_THE_PAGE:
            own = {"done": phrases.DONE()} if record.is_open else {"back": tr("Put back")}
            return own | {"remove": tr("Remove")}
        label = one_line(record.text)[:28]
        return {"done": f"☐ {label}"} if record.is_open else {"back": f"↩️ {label}"}

    def perform(self, deed: Deed[Row]) -> str:
        if deed.verb == "remove":
            self.book.remove(deed.record)
            return tr("Removed: {text}", text=plain(deed.record.text))
        changed = replace(deed.record, status="done" if deed.verb == "done" else "open")
        self.book.put(changed)
        return self.standing(changed)

    def standing(self, record: Row) -> str:
        return f"{'☐' if record.is_open else '✅'} {plain(record.text[:28])}"

    def fields(self, record: Row) -> list[Field]:
        return [Field(tr("Text"), record.text)]

    def edited(self, record: Row, values: Sequence[str]) -> Row:
        text = typed_text(values[0])
        if len(text) > max(LONGEST_ITEM, len(record.text)):
            raise Mistake(tr("An item takes up to {count} characters.", count=LONGEST_ITEM))
        return replace(record, text=text)

    def glance(self) -> str:
        lists = list(by_list(self.listed()).values())[:2]
        return "\n".join(f"{self.heading(own)}: {len(own)}" for own in lists)

    def on_show(self, press: Press[Place]) -> None:
        self.send(press.chat, press.value)

    def panels(self, query: Query) -> list[Panel]:
        lists = by_list(self.book.all())
        only = query.get("name", "")
        if only in lists:
            return [self._panel(only, lists[only], MOST_ITEMS)]
        return [self._panel(key, items, _IN_A_PANEL) for key, items in lists.items()]

    def heading(self, items: list[Row]) -> str:
        title = title_of(items[0].file)
        return title[:1].upper() + title[1:]

    def origin_for(self, items: list[Row]) -> Origin:
        """What is typed into a list that is all private stays as private as the rest."""
        is_private = bool(items) and all(one.origin.is_private for one in items)
        return Origin(items[-1].origin.persona, True) if is_private else Origin()

    async def add(self, chat: str, name: str, typed: str) -> Screen:
        """Adds what the person has typed on the page, as a hand edit would."""
        text = as_text(one_line(typed))
        if not key_of(name):
            return Screen(tr("This cannot be empty."), has_failed=True)
        if not 0 < len(text) <= LONGEST_ITEM:
            problem = tr("An item takes up to {count} characters.", count=LONGEST_ITEM)
            return Screen(problem, has_failed=True, field=1)
        items = self._lists.items(name)
        origin = self.origin_for(items)
        update = Update(items)
        update.add([text], self._lists.files_of(name)[0], origin, id_for(name, origin))
        if self._lists.is_too_long(name, update):
            problem = tr("A list holds {count:,} open items.", count=MOST_ITEMS)
            return Screen(problem, has_failed=True)
        with self.messenger.store.db.transaction():
            self._lists.apply(update)
        return Screen(tr("Added: {text}", text=plain(text)))

    def _panel(self, key: str, items: list[Row], most: int) -> Panel:
        waiting = [one for one in items if one.is_open]
        ticked = [one for one in items if not one.is_open][-5:]
        shown = [
            replace(self.row(one, _ON_THE_PAGE), text=plain(one.text), is_done=not one.is_open)
            for one in (*waiting[:most], *ticked)
        ]
        more = tr("and {count} more", count=len(waiting) - most)
        links = [(more, link("lists", name=key))] if waiting[most:] else []
        form = Form((self.adding, title_of(items[0].file)), [Field(tr("Add an item"))], tr("Add"))
        return Panel(self.heading(items), shown, links=links, form=form)

    def send(self, chat: str, place: Place, quiet: bool = False) -> None:
        items = by_list(self.book.all()).get(place.key, [])
        start = next((at for at, one in enumerate(items, start=1) if one.id == place.after), 0)
        waiting = [one for one in items[start:] if one.is_open]
        if not waiting:
            self.messenger.say(chat, tr("Nothing more is on that list."), quiet=quiet)
            return
        some = waiting[:_IN_A_MESSAGE]
        shown = (filter(None, (one.text, plain(one.note))) for one in map(self.item, some))
        lines = [f"{number}. {' – '.join(parts)}" for number, parts in enumerate(shown, start=1)]
        buttons: tuple[Button, ...] = ()
        if rest := len(waiting) - len(some):
            label = tr("and {count} more", count=rest)
            buttons = (self.button(chat, label, Place(place.key, some[-1].id)),)
        text = "\n".join([f"{self.sign} **{plain(title_of(some[0].file))}**", *lines])
        self.offer(chat, Outgoing(RADA, text, buttons, quiet=quiet), some, LISTED)

    def button(self, chat: str, label: str, place: Place) -> Button:
        return self.showing.button(label, self.messenger.keep(chat, self.showing, place))


def show_lists(views: Sequence[ListView], call: Call) -> None:
    chat = call.chat
    lists = [(view, key, own) for view in views for key, own in by_list(view.listed()).items()]
    named = [one for one in lists if one[1] == key_of(call.text)]
    if named or (0 < len(lists) <= _SHOWN_AT_ONCE and not call.text.strip()):
        for view, key, _ in named or lists:
            view.send(chat, Place(key))
        return
    buttons = [
        view.button(chat, f"{view.sign} {title_of(own[0].file)} ({len(own)})", Place(key))
        for view, key, own in lists
    ]
    views[0].messenger.say(chat, tr("Which list?") if lists else views[0].empty(), buttons=buttons)


def page_of(views: Sequence[ListView], query: Query) -> list[Panel]:
    """The first view is of the person's own lists, where a new one goes."""
    own = views[0]
    having = [view for view in views if query.get("name", "") in by_list(view.book.all())]
    panels = [panel for view in having or views for panel in view.panels(query)]
    if having:
        return panels
    form = Form((own.adding,), [Field(tr("Name")), Field(tr("Its first item"))])
    new = Panel(items=[Item(tr("New list"), form=form, key=own.adding)])
    return [*(panels or [Panel(empty=own.empty())]), new]
