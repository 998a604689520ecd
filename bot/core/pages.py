"""What a feature shows on the web page. It gives values, and never HTML."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal
from urllib.parse import urlencode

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
    """Markdown."""
    title: str = ""
    note: str = ""
    """Small print."""
    links: Sequence[tuple[str, str]] = ()
    """Each label, with an address from `link`."""
    choices: Sequence[tuple[str, Step]] = ()
    is_marked: bool = False
    """The page opens at it."""
    folded: str = ""
    """Markdown that is shown on demand."""


@dataclass(frozen=True)
class Chart:
    points: Sequence[tuple[date, float]]
    unit: str = ""
    has_bars: bool = False


@dataclass(frozen=True)
class Form:
    """A file's text, to edit. What is saved is added to the step."""

    text: str
    step: Step


@dataclass(frozen=True)
class Panel:
    title: str = ""
    items: Sequence[Item] = ()
    empty: str = ""
    """What to say when there is nothing. With none, an empty panel is left out."""
    layout: Literal["list", "columns"] = "list"
    links: Sequence[tuple[str, str]] = ()
    chart: Chart | None = None
    form: Form | None = None
    search: str | None = None
    """The words in a search field, which sets `q`."""
    screen: Screen | None = None


Query = Mapping[str, str]


@dataclass(frozen=True)
class Page:
    """Those of the same name make one page together."""

    name: str
    show: Callable[[Query], Awaitable[Sequence[Panel]] | Sequence[Panel]]
    title: Callable[[], str] | None = None
    """For a name that TITLES lacks."""
    place: int = 50


def link(page: str, anchor: str = "", /, **query: str) -> str:
    return f"/{page}" + f"?{urlencode(query)}" * bool(query) + f"#{anchor}" * bool(anchor)


def tap(chat: str, data: str) -> Step:
    """As if that button had been tapped in that chat."""
    return "tap", chat, data
