"""state/decisions/<ID>.md: what was advised, what was chosen, and how it turned out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from bot.core.records.book import Collection
from bot.core.records.layout import Layout
from bot.core.records.record import Origin, Record
from bot.documents.cells import moment
from bot.support.languages import tr
from common.text import Text
from state.logs import ERASED
from state.pages import comparable, one_line
from workspaces.text import FileError

OUTCOMES = {"well": 1.0, "mixed": 0.5, "badly": 0.0}
UNDECIDED = "not decided"
DROPPED = "dropped"
_LOOK_AGAIN = "Look again"
_OUTCOME = "Outcome"
_HOUSEHOLD = "Household"
_HEADING = re.compile(r"(?m)^[^\S\n]*(#{1,3})[^\S\n]*([^#\s].*)$")
_OPTION = re.compile(r"(?m)^[^\S\n]*(?:\d+[.)]|[-*+])[^\S\n]+(\S.*)$")


@dataclass(frozen=True)
class Position:
    persona: str
    position: str = ""
    backs: int | None = None
    """An option's number."""
    expects: str = ""
    chance: int | None = None
    """In percent, that it goes well if the person follows this."""
    otherwise: int | None = None
    sources: str = ""


@dataclass(frozen=True, kw_only=True)
class Decision(Record):
    """Its ID is that of the council's conversation."""

    question: str = ""
    options: tuple[str, ...] = ()
    positions: tuple[Position, ...] = ()
    advice: str = ""
    steps: tuple[str, ...] = ()
    """The chair's next step while nothing is decided, and then that of each option."""
    step_day: date | None = None
    look_again: date | None = None
    choice: str = ""
    outcome: str = ""
    account: str = ""
    tags: tuple[str, ...] = ()
    """If the household made it together, these are the tags of its question and its summary."""

    @property
    def words(self) -> str:
        return "\n".join([self.question, self.choice, self.account]).strip()

    @property
    def told_question(self) -> str:
        """The household's question may be another person's words, which come only with a call."""
        return (
            tr("the household's question of {day}", day=self.id[:10])
            if self.tags
            else self.question
        )

    @property
    def is_chosen(self) -> bool:
        return self.choice.lower() not in ("", UNDECIDED)

    @property
    def is_open(self) -> bool:
        return not self.outcome

    @property
    def chosen(self) -> int | None:
        """Its number among the options."""
        wanted = comparable(self.choice).strip(" .")
        numbered = enumerate(self.options, start=1)
        return next(
            (n for n, one in numbered if wanted in (str(n), comparable(one).strip(" ."))), None
        )


def field(text: str, name: str) -> str:
    return _typed(text, name).strip("* ")


def _typed(text: str, name: str) -> str:
    found = _line(name).search(text)
    return one_line(found[1]) if found else ""


def percent(text: str) -> int | None:
    if not (found := re.match(r"\D{0,12}(\d{1,3}(?:[.,]\d+)?) ?(%?)", text)):
        return None
    number = float(found[1].replace(",", "."))
    number *= 100 if number < 1 and not found[2] else 1
    return round(number) if number <= 100 else None


def position_in(persona: str, text: str) -> Position:
    backs = field(text, "Backs")
    return Position(
        persona,
        field(text, "Position")[:300],
        int(backs) if re.fullmatch("[0-9]", backs) else None,
        field(text, "Expects")[:300],
        percent(field(text, "Chance")),
        percent(field(text, "Otherwise")),
        field(text, "Sources"),
    )


class DecisionFile(Layout[Decision]):
    texts = ("account",)

    def read(self, file: str, text: str) -> Sequence[Decision | str]:
        return [_parse(Path(file).stem, text) if text.strip() else text]

    def row(self, record: Decision, old: Decision | None, text: str) -> str:
        # What was advised is written once. After that, only the fields at the top are Rada's.
        if old is None or not record.typed:
            return _dump(record)
        typed = old.typed
        before = _values(old)
        for name, value in _values(record).items():
            if value != before[name]:
                typed = _with_field(typed, name, value)
        return typed

    def problems(self, path: Path, text: str) -> Iterator[FileError]:
        def at(name: str, problem: str) -> FileError:
            found = _line(name).search(text)
            return FileError(
                path, problem, text.count("\n", 0, found.start()) + 1 if found else None
            )

        for decision in self.records(str(path), text):
            if decision.is_open and decision.look_again is None:
                problem = Text("has no date to look again. Write: - Look again: 2027-04-09")
                yield at(_LOOK_AGAIN, problem)
            if decision.outcome not in ("", DROPPED, *OUTCOMES):
                problem = Text("the outcome is not counted. Write well, mixed, badly or dropped.")
                yield at(_OUTCOME, problem)

    def without_copies(self, text: str, tags: Sequence[str]) -> str:
        """The person's choice, and how it turned out, are their own and stay."""
        question, summary, *_ = *field(_head(text), _HOUSEHOLD).split(), "", ""
        if question in tags:
            text = re.sub(r"(?m)^# .*$", f"# {ERASED}", text, count=1)
        if summary in tags:
            text = re.sub(r"(?m)(^>.*\n?)+", f"> {ERASED}\n", text)
            text = re.sub(r"(?m)(?<=^## Options\n)(\d+\. .*\n)+", "", text)
        return text

    def rename(self, path: Path, text: str, old: str, new: str) -> str:
        return re.sub(rf"(?m)^### {re.escape(old)}[^\S\n]*$", lambda _: f"### {new}", text)


DECISIONS = Collection("decisions", "state/decisions/*.md", DecisionFile())


def new_decision(conversation: str) -> Decision:
    file = f"state/decisions/{conversation}.md"
    return Decision(id=conversation, origin=Origin(conversation=conversation), file=file)


def _parse(name: str, text: str) -> Decision:
    head = _head(text)
    question = ""
    sections = {}
    positions = []
    pieces = _HEADING.split(text)
    for level, title, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if level == "#":
            question = question or one_line(title)
        elif level == "###":
            positions.append(position_in(one_line(title), body))
        else:
            sections[one_line(title).lower()] = body
    steps = field(head, "Steps")
    return replace(
        new_decision(name),
        typed=text,
        question=question,
        options=tuple(map(one_line, _OPTION.findall(sections.get("options", "")))),
        positions=tuple(positions),
        advice="\n".join(re.findall(r"(?m)^> ?(.*)", sections.get("advice", ""))),
        steps=tuple(step.strip() for step in steps.split("|")) if steps else (),
        step_day=_day(field(head, "Remind")),
        look_again=_day(field(head, _LOOK_AGAIN)),
        choice=field(head, "Choice"),
        outcome=field(head, _OUTCOME).lower().strip(". "),
        account=_typed(head, "In my words"),
        tags=tuple(field(head, _HOUSEHOLD).split()),
    )


def _day(text: str) -> date | None:
    days = set(moment(text).values())
    return date.fromisoformat(str(days.pop())[:10]) if len(days) == 1 else None


def _values(decision: Decision) -> dict[str, str]:
    return {
        _LOOK_AGAIN: str(decision.look_again or ""),
        "Choice": decision.choice,
        _OUTCOME: decision.outcome,
        "In my words": decision.account,
        "Steps": " | ".join(step.replace("|", "/") for step in decision.steps),
        "Remind": str(decision.step_day or ""),
        _HOUSEHOLD: " ".join(decision.tags),
    }


def _dump(decision: Decision) -> str:
    lines = [f"# {one_line(decision.question)}", "", f"- Council: [[{decision.id}]]"]
    for name, value in _values(decision).items():
        if value or name not in ("Steps", "Remind", _HOUSEHOLD):
            lines.append(f"- {name}: {one_line(value)}".rstrip())
    lines += ["", "## Options"]
    lines += [f"{number}. {one}" for number, one in enumerate(decision.options, start=1)]
    lines += ["", "## Positions"]
    for one in decision.positions:
        said = {
            "Position": one.position,
            "Backs": one.backs,
            "Expects": one.expects,
            "Chance": "" if one.chance is None else f"{one.chance}%",
            "Otherwise": "" if one.otherwise is None else f"{one.otherwise}%",
            "Sources": one.sources,
        }
        lines += ["", f"### {one.persona}"]
        lines += [f"- {name}: {value}" for name, value in said.items() if value]
    lines += ["", "## Advice", *(f"> {line}".rstrip() for line in decision.advice.splitlines())]
    return "\n".join(lines) + "\n"


def _with_field(text: str, name: str, value: str) -> str:
    head = _head(text)
    line = f"- {name}: {one_line(value)}".rstrip()
    changed, count = _line(name).subn(lambda _: line, head, count=1)
    return (changed if count else f"{head.rstrip()}\n{line}\n\n") + text[len(head) :]


def _head(text: str) -> str:
    return re.split(r"(?m)^(?=[^\S\n]*##)", text, maxsplit=1)[0]


def _line(name: str) -> re.Pattern[str]:
    words = r"[^\S\n]+".join(name.split())
    return re.compile(
        rf"(?im)^[^\w\n#>]{{0,8}}{words}[*_]*[^\S\n]*:[*_]*(.*(?:\n[^\S\n]+[^\s*+#-].*)*)"
    )
