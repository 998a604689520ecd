"""Shows hits to a model: in pages, under their sources, with what has since changed."""

from collections import defaultdict
from collections.abc import Callable

from bot.memory.corrections import Marker
from state.pages import Row
from state.search_query import Hit
from workspaces.persona import Persona

PAGE_TOKENS = 1250
"""This is by Rada's cautious estimate, and makes about 1,000 of a model's own."""
_MOST_HITS = 40
_MOST_PASSED_OVER = 10
_FOOTER_TOKENS = 20


class Presenter:
    def __init__(self, marker: Marker, persona: Persona) -> None:
        self._marker = marker
        self._persona = persona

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
                size = count(self.text(hit)) + 1 + (0 if label in labels else count(label) + 2)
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
            f"({label}) " + "\n".join(map(self.text, sorted(group)))
            for label, group in groups.items()
        )

    def _label(self, hit: Hit) -> str:
        group, _, name = hit.owner.partition(":")
        if group in ("said", "local", "file") and name.lower() != self._persona.name.lower():
            return f"{hit.source} to {name}"
        return f"the person's note {hit.source}" if group == "wiki" else hit.source

    def text(self, hit: Hit) -> str:
        """Returns its words, with a mark at each value that has changed since."""
        if hit.kind == "replaced":
            return self._marker.old_row(hit.text)
        is_told = hit.kind in ("said", "entry", "answer") or hit.source.endswith("Story")
        return self._marker.marked(hit.text, conversation_of(hit)) if is_told else hit.text


def is_untrusted(hit: Hit) -> bool:
    """A web page may have been copied into a note, or into another program's answer."""
    if hit.kind == "answer":
        return not hit.source.endswith(" you said")
    if hit.kind in ("row", "replaced") and Row("board", hit.text).document:
        return True
    return hit.path.startswith("/") or hit.path.split("/")[2:3] == ["knowledge"]


def conversation_of(hit: Hit) -> str:
    return f"{hit.source} {hit.text[-40:]}".partition("[[")[2].partition("]]")[0]


def _gist(hit: Hit) -> tuple[str, str]:
    """The gist is the same for an entry and for its copy in Story."""
    text = hit.text[2:].rpartition(" ([[")[0] if hit.source.endswith("Story") else ""
    return conversation_of(hit), text or " ".join(hit.text.split())
