"""A feature describes its part of the web page with these values, and never with HTML."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal
from urllib.parse import urlencode, urlunsplit

from bot.core.screens import Screen, Step
from bot.support.languages import phrase

TITLES = {
    "today": phrase("Today"),
    "chat": phrase("Chat"),
    "memory": phrase("Memory"),
    "decisions": phrase("Decisions"),
    "numbers": phrase("Numbers"),
    "advisors": phrase("Advisors"),
    "settings": phrase("Settings"),
}


@dataclass(frozen=True)
class Item:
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


@dataclass(frozen=True)
class Chart:
    points: Sequence[tuple[date, float]]
    unit: str = ""
    has_bars: bool = False
    goal: Sequence[tuple[date, float]] = ()
    """These are the ends of a goal's line."""


@dataclass(frozen=True)
class Form:
    """A form edits a file's text. What is saved is added to the step."""

    text: str
    step: Step


@dataclass(frozen=True)
class Panel:
    title: str = ""
    items: Sequence[Item] = ()
    empty: str = ""
    """This is said when there are no items. Without it, an empty panel is left out."""
    layout: Literal["list", "columns"] = "list"
    links: Sequence[tuple[str, str]] = ()
    chart: Chart | None = None
    form: Form | None = None
    search: str | None = None
    """These words stand in a search field, which sets `q`."""
    screen: Screen | None = None


Query = Mapping[str, str]


@dataclass(frozen=True)
class Page:
    """Pages of the same name are shown as one."""

    name: str
    show: Callable[[Query], Awaitable[Sequence[Panel]] | Sequence[Panel]]
    title: Callable[[], str] | None = None
    """A name that TITLES lacks needs a title."""
    place: int = 50


def link(page: str, anchor: str = "", /, **query: str) -> str:
    return urlunsplit(("", "", f"/{page}", urlencode(query), anchor))


def tap(chat: str, data: str) -> Step:
    """Returns the step that acts as if that button had been tapped in that chat."""
    return "tap", chat, data
