"""A fact may be about somebody or something, such as "Jana Holub (accountant)" or "the car"."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.core.tools import ToolContext, ToolError
from bot.memory.audience import Audience
from bot.memory.read_set import pages_of
from state.pages import ABOUT, Pages, Row, comparable, one_line
from state.stems import main_stems

_LONGEST = 60
_TITLES = main_stems("Mr Mrs Ms Dr pan pani Ing Mgr MUDr")
_ONESELF = ("me", "myself", "i", "the person", "person", "user", "the user", "ja", "já")


@dataclass(frozen=True)
class Subject:
    label: str

    @cached_property
    def stems(self) -> set[str]:
        return main_stems(self.label) - _TITLES

    @cached_property
    def name(self) -> set[str]:
        """What stands in brackets or after a comma only tells it from its namesakes."""
        return main_stems(re.split(r"[(,]", self.label)[0]) - _TITLES

    @property
    def searches(self) -> list[str]:
        """Returns its name, and what stands after that."""
        return [part for part in re.split(r"[(),]", self.label) if main_stems(part)]

    def is_named_in(self, stems: set[str]) -> bool:
        """One proper name is enough. Of everyday words it takes all, so "blue" is not the car."""
        words = re.findall(r"\w+", re.split(r"[(,]", self.label)[0])
        is_proper = all(word[0].isupper() for word in words if main_stems(word))
        role = self.stems - self.name
        has_name = not self.name.isdisjoint(stems) if is_proper else self.name <= stems
        return (bool(self.name) and has_name) or (bool(role) and role <= stems)


def readable_rows(pages: Pages, context: ToolContext) -> list[Row]:
    audience = Audience(context.paths.home, context.persona)
    return [
        row
        for path in pages_of(pages, context.persona)
        for row in pages.facts(path).rows()
        if (audience.may_read_row if path == pages.profile else audience.may_read_own)(row.text)
    ]


def subjects_of(rows: Iterable[Row]) -> list[Subject]:
    found = {comparable(row.about): Subject(row.about) for row in rows if row.about}
    return list(found.values())


def full_topic(topic: str, about: str, known: Sequence[Subject]) -> str:
    """The same words in another order mean the same subject. No other two are ever joined."""
    wanted = Subject(one_line(re.sub(r"[*·\[\]]", " ", about)))
    if not wanted.label or wanted.label.casefold() in _ONESELF:
        return topic
    if len(wanted.label) > _LONGEST:
        raise ToolError(f"Not stored: `about` is over {_LONGEST} characters. Give only the name.")
    same = [one for one in known if comparable(one.label) == comparable(wanted.label)]
    same = same or [one for one in known if _words(one) == _words(wanted)]
    namesakes = [one.label for one in known if wanted.stems and wanted.stems <= one.stems]
    if not same and len(namesakes) > 1:
        raise ToolError(
            f"Not stored: `about` could mean {' or '.join(namesakes)}. Give one of these, add what "
            "tells a new one apart, or ask."
        )
    label = (same[0] if same else wanted).label
    return label + ABOUT + topic.rpartition(ABOUT)[2]


def near_topics(topic: str, rows: Sequence[Row]) -> list[str]:
    """Returns the other rows of which that one may be a newer value."""
    about, _, bare = topic.rpartition(ABOUT)
    own = Subject(about).stems

    def may_be_the_same(row: Row) -> bool:
        other = Subject(row.about).stems
        is_same_topic = comparable(row.topic.rpartition(ABOUT)[2]) == comparable(bare)
        return is_same_topic and (own <= other or other <= own) and not row.is_about(topic)

    return [row.topic for row in rows if may_be_the_same(row)]


def _words(subject: Subject) -> set[str]:
    """Jan and Jana have one stem, so whole words are compared."""
    return {word for word in re.findall(r"\w+", comparable(subject.label)) if main_stems(word)}
