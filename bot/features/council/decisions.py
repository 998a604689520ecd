"""The decisions on record, and what they say of each advisor."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from bot.features.council import records
from bot.features.council.records import OUTCOMES, Decision
from state import files
from state.markdown import MarkdownFiles
from state.stems import main_stems
from workspaces.text import FileError, read_text

ENOUGH = 5
"""Outcomes, before a score says anything."""


@dataclass(frozen=True)
class Score:
    count: int
    brier: float | None
    """The mean squared error of its chances: 0 is perfect, and always saying 50% gives 0.25."""


@dataclass(frozen=True)
class Decisions:
    markdown: MarkdownFiles

    def path(self, name: str) -> Path:
        return self.markdown.home / "state" / "decisions" / f"{name}.md"

    def all(self) -> list[Decision]:
        found = []
        for path in records.FORMAT.files(self.markdown.home):
            with suppress(FileError):  # `rada check` reports it.
                found.append(_read(path, files.stamp(path)))
        return found

    def find(self, name: str) -> Decision | None:
        return next((one for one in self.all() if one.id == name), None)

    def write(self, decision: Decision, advice: str) -> None:
        text = records.dump(decision, advice)
        self.markdown.change(
            self.path(decision.id), lambda _: text, f"Record the council {decision.id}"
        )

    def set(self, name: str, key: str, value: object) -> None:
        message = f"Update the decision {name}"
        self.markdown.change(
            self.path(name), lambda text: records.with_field(text, key, value), message
        )

    def related(self, question: str) -> list[Decision]:
        """Those with a choice whose words are the nearest."""
        words = main_stems(question)

        def nearness(one: Decision) -> int:
            return len(words & main_stems(f"{one.question} {one.choice} {one.account}"))

        found = (
            one for one in reversed(self.all()) if (one.is_chosen or one.account) and nearness(one)
        )
        return sorted(found, key=nearness, reverse=True)[:3]


def scores(decisions: Iterable[Decision]) -> dict[str, Score]:
    """An advisor is judged by the chance that it gave to what the person really did."""
    errors = defaultdict[str, list[float]](list)
    for decision in decisions:
        for one in decision.positions:
            own = errors[one.persona]
            chance = one.chance if one.backs == decision.chosen else one.otherwise
            is_judged = decision.is_chosen and decision.outcome in OUTCOMES and one.backs
            if is_judged and chance is not None:
                own.append((chance / 100 - OUTCOMES[decision.outcome]) ** 2)
    return {
        name: Score(len(own), fmean(own) if len(own) >= ENOUGH else None)
        for name, own in errors.items()
    }


@lru_cache(maxsize=1024)
def _read(path: Path, stamp: str) -> Decision:
    return records.parse(path.stem, read_text(path))
