"""A feature describes its part of the web page with these values, and never with HTML."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal
from urllib.parse import urlencode, urlunsplit

from msgspec import Struct

from bot.core.screens import Screen, Step
from bot.support.languages import phrase

TITLES = {
    "today": phrase("Today"),
    "chat": phrase("Chat"),
    "life": phrase("Life"),
    "numbers": phrase("Numbers"),
    "decisions": phrase("Decisions"),
    "memory": phrase("Memory"),
    "settings": phrase("Settings"),
    "advisors": phrase("Advisors"),
}


@dataclass(frozen=True)
class Field:
    label: str
    value: str = ""
    kind: Literal["text", "lines", "file", "date", "time", "number"] = "text"
    options: Sequence[tuple[str, str]] = ()
    """With these, each a value and its label, the person chooses one."""
    hint: str = ""
    is_optional: bool = False
    suggestions: Sequence[str] = ()


class Form(Struct, frozen=True):
    """What is saved is added to the step, a value for each field."""

    step: Step
    fields: Sequence[Field]
    button: str = ""
    """Without one, it says Save."""


@dataclass(frozen=True)
class Item:
    """An item is a row. Its links, its form and its choices show once it is opened."""

    text: str
    """The text is Markdown."""
    title: str = ""
    note: str = ""
    """The note is shown in small print."""
    links: Sequence[tuple[str, str]] = ()
    """Each link is a label, and an address from `link`."""
    choices: Sequence[tuple[str, Step]] = ()
    is_marked: bool = False
    """The page opens at a marked item."""
    folded: str = ""
    """This Markdown is shown on demand."""
    form: Form | None = None
    value: str = ""
    """These plain words stand at the row's end."""
    address: str = ""
    """The whole row leads there."""
    key: str = ""
    """It tells the row from the others while its text changes."""
    is_open: bool = False
    """Its choices are in sight from the start."""
    is_late: bool = False
    is_done: bool = False
    has_circle: bool = True
    """A choice that closes it is a circle before its text."""
    sign: str = ""
    """This emoji stands where another row has its circle."""
    hint: str = ""
    """These plain words stand under its choices."""
    progress: float | None = None
    """It runs from 0 to 1."""

    @property
    def tick(self) -> tuple[str, Step] | None:
        """Returns the choice that the row's circle stands for."""
        verbs = ("back",) if self.is_done else ("done", "paid")
        closing = (one for one in self.choices if one[1][-1] in verbs)
        return next(closing, None) if self.has_circle else None


@dataclass(frozen=True)
class Chart:
    points: Sequence[tuple[date, float]]
    unit: str = ""
    has_bars: bool = False
    goal: Sequence[tuple[date, float]] = ()
    """These are the ends of a goal's line."""


@dataclass(frozen=True)
class Panel:
    title: str = ""
    items: Sequence[Item] = ()
    empty: str = ""
    """This is said when there are no items. Without it, an empty panel is left out."""
    layout: Literal["list", "columns", "talk"] = "list"
    links: Sequence[tuple[str, str]] = ()
    chart: Chart | None = None
    form: Form | None = None
    search: str | None = None
    """These words stand in a search field, which sets `q`."""
    screen: Screen | None = None
    heading: str = ""
    """This takes the place of the page's title, which then leads back."""
    above: tuple[str, str] | None = None
    """With a heading, this label and address are the way back, in place of the page's title."""
    tabs: Sequence[tuple[str, str]] = ()
    """These links stand side by side. One with no address is the present one."""
    note: str = ""
    """These plain words stand under it."""
    place: int | None = None
    """With it, the panel stands apart from its page's others, as a page with that place would."""
    part: str = ""
    """This names a template of the page's own that it shows."""

    @property
    def has_content(self) -> bool:
        return bool(self.items or self.chart or self.form or self.screen or self.part)


Query = Mapping[str, str]


class Page(Struct, frozen=True):
    """Pages of the same name are shown as one."""

    name: str
    show: Callable[[Query], Awaitable[Sequence[Panel]] | Sequence[Panel]]
    title: Callable[[], str] | None = None
    """A name that TITLES lacks needs a title."""
    place: int = 50
    glance: Callable[[], Awaitable[str] | str] | None = None
    """It says in a few plain words how things stand, on the way to the page."""
    is_a_setting: bool = False
    """It is reached from Settings, and not from Life."""
    is_shown: Callable[[], bool] = lambda: True


def link(page: str, anchor: str = "", /, **query: str) -> str:
    return urlunsplit(("", "", f"/{page}", urlencode(query), anchor))


def tap(chat: str, data: str) -> Step:
    """Returns the step that acts as if that button had been tapped in that chat."""
    return "tap", chat, data
