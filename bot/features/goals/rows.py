"""The goals in state/goals.md. Each is a task list's row, with its measure between backticks.

- [ ] 2027-06-01 Get lighter `weight down to 87 kg, since 2027-03-10` "quote" (by coach) ^3fa2c1
- [ ] Less coffee `spending/coffee at most 30 EUR a week, since 2027-03-10`
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from bot.core.records.book import Collection
from bot.core.records.layout import Layout
from bot.core.records.record import NOBODY, Record
from bot.core.records.rows import Row, Status, TaskList
from bot.features.tracks.series import plain_number
from common.text import Text

AT_MOST = "at most"
AT_LEAST = "at least"
DOWN = "down to"
UP = "up to"
EITHER_WAY = "to"
"""A level's first number will tell which way it has to go."""

_ROWS = TaskList("Goals")
_TEXT = re.compile(r"(?s)(?:(?P<text>.*) )?`(?P<measure>[^`]+)`")
_MEASURE = re.compile(
    r"(?P<series>[^\s`][^`]*?) (?P<aim>at most|at least|down to|up to|to) "
    r"(?P<amount>-?\d{1,12}(?:\.\d+|,\d\d?)?)(?![\d.]|[, ]\d) ?(?P<unit>[^,]*?)"
    r"(?: ?\b(?:a|per|each) (?P<per>day|week|month))?(?:, since (?P<since>\d{4}-\d\d-\d\d))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Goal(Record):
    text: str = ""
    quote: str = ""
    series: str = ""
    """It is empty if the measure cannot be read, which then stays in the text."""
    aim: str = ""
    amount: Decimal = Decimal()
    unit: str = ""
    per: str = ""
    """This is `day`, `week` or `month`. A level has none."""
    by: date | None = None
    since: date | None = None
    status: Status = "open"
    closed: date | None = None

    @property
    def words(self) -> str:
        return "\n".join(filter(None, (self.text, self.quote, self.series)))

    @property
    def is_open(self) -> bool:
        return self.status == "open"

    @property
    def measure(self) -> str:
        per = f"a {self.per}" if self.per else ""
        parts = (self.series, self.aim, plain_number(self.amount), self.unit, per)
        return " ".join(filter(None, parts))


class GoalList(Layout[Goal]):
    title = _ROWS.title
    texts = ("text",)
    together = ("series", "aim", "amount", "unit", "per", "by", "since")

    def read(self, file: str, text: str) -> Sequence[Goal | str]:
        return [one if isinstance(one, str) else _goal(one) for one in _ROWS.read(file, text)]

    def row(self, record: Goal, old: Goal | None, text: str) -> str:
        return _ROWS.row(_row(record), _row(old) if old else None, text)


GOALS = Collection("goals", "state/goals.md", GoalList())


def _row(goal: Goal) -> Row:
    since = f", since {goal.since}" if goal.since else ""
    return Row(
        id=goal.id,
        origin=goal.origin,
        typed=goal.typed,
        text=f"{goal.text} `{goal.measure}{since}`" if goal.series else goal.text,
        day=goal.by,
        quote=goal.quote,
        status=goal.status,
        closed=goal.closed,
    )


def _goal(row: Row) -> Goal:
    goal = Goal(
        id=row.id,
        origin=row.origin,
        typed=row.typed,
        problem=row.problem if row.origin.persona == NOBODY else "",
        text=row.text,
        quote=row.quote,
        by=row.day,
        status=row.status,
        closed=row.closed,
    )
    with suppress(ValueError):
        return _measured(goal)
    problem = Text(
        "I cannot measure this goal. Write it like: - [ ] 2027-06-01 Get lighter `weight down to "
        "87 kg`, or: - [ ] Less coffee `spending/coffee at most 30 EUR a week`"
    )
    return replace(goal, problem=problem) if goal.is_open else goal


def _measured(goal: Goal) -> Goal:
    """Raises ValueError."""
    parts = _TEXT.fullmatch(goal.text)
    found = _MEASURE.fullmatch(parts["measure"][:200]) if parts else None
    if not (parts and found):
        raise ValueError("it has no measure")
    aim = found["aim"].lower()
    per = (found["per"] or "").lower()
    if bool(per) != (aim in (AT_MOST, AT_LEAST)) or not (per or goal.by):
        raise ValueError("a level needs its day, and an amount its period")
    return replace(
        goal,
        text=parts["text"] or found["series"],
        series=found["series"],
        aim=aim,
        amount=Decimal(plain_number(Decimal(found["amount"].replace(",", ".")))),
        unit=found["unit"].strip(),
        per=per,
        since=date.fromisoformat(found["since"]) if found["since"] else None,
    )
