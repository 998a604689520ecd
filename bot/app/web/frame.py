"""What stands around every view: the tabs, the side bar, and the counts of news."""

from dataclasses import dataclass

from msgspec import Struct

from bot.app.parts import Parts
from bot.core.events import OpenWanted
from bot.core.pages import TITLES, Page

TABS = ("today", "chat", "life", "settings")
_ORDER = ["goals", "numbers", "money", "lists", "documents", "people", "decisions", "memory"]
_ORDER += ["advisors"]


class Place(Struct, frozen=True):
    name: str
    title: str
    tab: str


@dataclass(eq=False, repr=False)
class Frame:
    parts: Parts
    unread: int = 0
    due: int = 0
    """This and `unread` are as an open page last heard them."""

    def pages(self, name: str = "") -> list[Page]:
        pages = (page for feature in self.parts.registry.features for page in feature.pages)
        pages = (page for page in pages if page.is_shown())
        return sorted((one for one in pages if name in ("", one.name)), key=lambda one: one.place)

    def places(self) -> dict[str, Place]:
        places = {name: Place(name, TITLES[name](), name) for name in TABS}
        known = {name: number for number, name in enumerate(_ORDER)}
        for page in sorted(self.pages(), key=lambda one: known.get(one.name, len(known))):
            title = page.title or TITLES.get(page.name)
            if title and page.name not in places:
                tab = "settings" if page.is_a_setting else "life"
                places[page.name] = Place(page.name, title(), tab)
        return places

    def around(self, name: str) -> dict[str, object]:
        places = self.places()
        return {
            "place": places.get(name, Place(name, "Rada", "")),
            "places": places,
            "news": {"today": self.due, "chat": self.unread},
            "today": self.parts.clock.now().date(),
        }

    def count_due(self) -> int:
        """Counts the cards, and the open things whose time has come."""
        now = self.parts.clock.now()
        things = (one for some in self.parts.registry.emit(OpenWanted()) for one in some)
        due = [
            one
            for one in things
            if one.day and (one.day, one.at or now.time()) <= (now.date(), now.time())
            if not one.has_own_panel
        ]
        self.due = len(due) + len(self.parts.store.approvals.pending())
        return self.due
