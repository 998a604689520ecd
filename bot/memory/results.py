"""Shows hits to a model: in pages, under their sources, with what has since changed."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from bot.memory.read_set import pages_of
from state.pages import Page, Pages, Row, comparable
from state.search_query import Hit
from state.stems import main_stems
from workspaces.persona import Persona
from workspaces.text import FileError

PAGE_TOKENS = 1250
"""This is by Rada's cautious estimate, and makes about 1,000 of a model's own."""
_MOST_HITS = 40
_MOST_PASSED_OVER = 10
_FOOTER_TOKENS = 20


class _Change(NamedTuple):
    old: Row
    now: Row | None


class Presenter:
    def __init__(self, pages: Pages, persona: Persona) -> None:
        self._pages = pages
        self._persona = persona
        self._others: dict[str, dict[str, list[_Change]]] = {}

    def page(
        self, hits: list[Hit], number: int, tokens: int, count: Callable[[str], int]
    ) -> tuple[list[Hit], bool]:
        """Returns the hits of that page, and whether there are more."""
        left = list({_gist(hit): hit for hit in hits}.values())
        taken: list[Hit] = []
        for _ in range(number):
            taken = []
            passed: list[Hit] = []
            room = tokens - _FOOTER_TOKENS
            labels = set()
            for hit in left:
                if len(taken) == _MOST_HITS or len(passed) == _MOST_PASSED_OVER:
                    break
                label = self._label(hit)
                size = count(self._text(hit)) + 1 + (0 if label in labels else count(label) + 2)
                if size <= room or not taken:
                    taken.append(hit)
                    labels.add(label)
                    room -= size
                else:
                    passed.append(hit)
            left = passed + left[len(taken) + len(passed) :]
        return taken, bool(left)

    def shown(self, hits: list[Hit]) -> str:
        """Gives each source one label, the best first, and keeps its passages in their order."""
        groups = defaultdict(list)
        for hit in hits:
            groups[self._label(hit)].append(hit)
        return "\n\n".join(
            f"({label}) " + "\n".join(map(self._text, sorted(group)))
            for label, group in groups.items()
        )

    def _label(self, hit: Hit) -> str:
        group, _, name = hit.owner.partition(":")
        if group in ("said", "local", "file") and name.lower() != self._persona.name.lower():
            return f"{hit.source} to {name}"
        return f"the person's note {hit.source}" if group == "wiki" else hit.source

    def _text(self, hit: Hit) -> str:
        if hit.kind == "replaced":
            topic = Row("story", hit.text).topic
            every = (change for own in self._own_texts for change in _changes_in(own))
            changes = [c for c in every if topic and c.old.text.startswith(hit.text)][:1]
        elif hit.kind in ("said", "entry", "answer") or hit.source.endswith("Story"):
            told = (
                c for own in self._own_texts for c in _by_source(own).get(_conversation(hit), ())
            )
            changes = [change for change in told if _tells(hit.text, change)]
            later = "" if changes else self._changed_elsewhere(hit)
            if later:
                return f"{hit.text} [Some of this has changed since: [[{later}]].]"
        else:
            changes = []
        return hit.text + "".join(dict.fromkeys(map(_mark, changes)))

    def _changed_elsewhere(self, hit: Hit) -> str:
        """Names the conversation in which another persona heard a new value, but not its page."""
        group, _, name = hit.owner.partition(":")
        if group not in ("said", "local", "entry", "excerpt") or not name or "/" in name:
            return ""
        if name not in self._others:
            self._others[name] = {}
            with suppress(FileError):
                self._others[name] = _by_source(self._pages.text(self._pages.of(name)))
        told = (c for c in self._others[name].get(_conversation(hit), ()) if _tells(hit.text, c))
        return next((change.old.sources[-1] for change in told), "")

    @cached_property
    def _own_texts(self) -> list[str]:
        return list(map(self._pages.text, pages_of(self._pages, self._persona)))


def is_untrusted(hit: Hit) -> bool:
    """A web page may have been copied into a note, or into another program's answer."""
    if hit.kind == "answer":
        return not hit.source.endswith(" you said")
    return hit.path.startswith("/") or hit.path.split("/")[2:3] == ["knowledge"]


def _conversation(hit: Hit) -> str:
    return f"{hit.source} {hit.text[-40:]}".partition("[[")[2].partition("]]")[0]


def _gist(hit: Hit) -> tuple[str, str]:
    """The gist is the same for an entry and for its copy in Story."""
    text = hit.text[2:].rpartition(" ([[")[0] if hit.source.endswith("Story") else ""
    return _conversation(hit), text or " ".join(hit.text.split())


@lru_cache(maxsize=32)
def _by_source(page: str) -> dict[str, list[_Change]]:
    found = defaultdict(list)
    for change in _changes_in(page):
        for source in change.old.own_sources:
            found[source].append(change)
    return found


@lru_cache(maxsize=32)
def _changes_in(text: str) -> list[_Change]:
    page = Page(text)
    present = {comparable(row.topic): row for row in page.rows()}
    old = (row for row in page.rows(("story",)) if row.topic)
    return [_Change(row, present.get(comparable(row.topic))) for row in old]


def _tells(text: str, change: _Change) -> bool:
    """Says whether it has old words that the present value lacks. Numbers count first."""
    if change.now is None:
        return False
    gone = main_stems(change.old.claim) - main_stems(f"{change.now.topic} {change.now.claim}")
    return bool(({stem for stem in gone if stem.isdigit()} or gone) & main_stems(text))


def _mark(change: _Change) -> str:
    now = change.now
    if now is None:
        return ""
    since = f", since {now.sources[-1][:10]}" if now.sources else ""
    return f" [Replaced. {now.topic} is now: {now.claim[:300]}{since}.]"
