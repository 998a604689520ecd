"""state/decisions/<ID>.md: what was advised, what was chosen, and how it turned out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from bot.core.formats import Erasing, Format
from bot.documents.cells import moment
from state.merges import union
from state.pages import comparable, one_line
from workspaces.text import FileError

OUTCOMES = {"well": 1.0, "mixed": 0.5, "badly": 0.0}
UNDECIDED, DROPPED = "not decided", "dropped"
LOOK_AGAIN, CHOICE, OUTCOME, ACCOUNT = _FIELDS = "Look again", "Choice", "Outcome", "In my words"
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


@dataclass(frozen=True)
class Decision:
    id: str
    question: str
    options: tuple[str, ...]
    positions: tuple[Position, ...]
    look_again: date | None
    choice: str = ""
    outcome: str = ""
    account: str = ""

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
    found = _line(name).search(text)
    return one_line(found[1]).strip("* ") if found else ""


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


def parse(name: str, text: str) -> Decision:
    head, question, options, positions = _head(text), "", "", []
    pieces = _HEADING.split(text)
    for level, title, body in zip(
        pieces[1::3], map(one_line, pieces[2::3]), pieces[3::3], strict=True
    ):
        if level == "#":
            question = question or title
        elif level == "###":
            positions.append(position_in(title, body))
        elif title.lower() == "options":
            options = body
    days = set(moment(field(head, LOOK_AGAIN)).values())
    return Decision(
        name,
        question,
        tuple(map(one_line, _OPTION.findall(options))),
        tuple(positions),
        date.fromisoformat(str(days.pop())[:10]) if len(days) == 1 else None,
        field(head, CHOICE),
        field(head, OUTCOME).lower().strip(". "),
        field(head, ACCOUNT),
    )


def dump(decision: Decision, advice: str) -> str:
    lines = [f"# {one_line(decision.question)}", "", f"- Council: [[{decision.id}]]"]
    values = (decision.look_again, decision.choice, decision.outcome, decision.account)
    lines += [
        f"- {name}: {value or ''}".rstrip() for name, value in zip(_FIELDS, values, strict=True)
    ]
    lines += ["", "## Options", *(f"{n}. {one}" for n, one in enumerate(decision.options, start=1))]
    lines += ["", "## Positions"]
    for one in decision.positions:
        chances = ("" if number is None else f"{number}%" for number in (one.chance, one.otherwise))
        names = ("Position", "Backs", "Expects", "Chance", "Otherwise", "Sources")
        said = zip(
            names, (one.position, one.backs, one.expects, *chances, one.sources), strict=True
        )
        lines += [
            "",
            f"### {one.persona}",
            *(f"- {name}: {value}" for name, value in said if value),
        ]
    lines += ["", "## Advice", *(f"> {line}".rstrip() for line in advice.splitlines())]
    return "\n".join(lines) + "\n"


def with_field(text: str, name: str, value: object) -> str:
    """All else stays as the person has left it."""
    head, line = _head(text), f"- {name}: {one_line(str(value))}".rstrip()
    if field(head, name) == one_line(str(value)):
        return text
    changed, count = _line(name).subn(lambda _: line, head, count=1)
    return (changed if count else f"{head.rstrip()}\n{line}\n\n") + text[len(head) :]


def _head(text: str) -> str:
    return re.split(r"(?m)^(?=[^\S\n]*##)", text, maxsplit=1)[0]


def _line(name: str) -> re.Pattern[str]:
    words = r"[^\S\n]+".join(name.split())
    return re.compile(
        rf"(?im)^[^\w\n#>]{{0,8}}{words}[*_]*[^\S\n]*:[*_]*(.*(?:\n[^\S\n]+[^\s*+#-].*)*)"
    )


def problems(path: Path, text: str) -> Iterator[FileError]:
    decision = parse(path.stem, text)

    def at(name: str, problem: str) -> FileError:
        found = _line(name).search(text)
        return FileError(path, problem, text.count("\n", 0, found.start()) + 1 if found else None)

    if decision.is_open and decision.look_again is None:
        yield at(LOOK_AGAIN, "has no date to look again. Write: - Look again: 2027-04-09")
    if decision.outcome not in ("", DROPPED, *OUTCOMES):
        yield at(OUTCOME, "the outcome is not counted. Write well, mixed, badly or dropped.")


def erase(path: Path, text: str, erasing: Erasing) -> str:
    return (
        ""
        if path.stem == erasing.conversation
        else erasing.redact(text, path.stem in erasing.sources)
    )


def rename(path: Path, text: str, old: str, new: str) -> str:
    return re.sub(rf"(?m)^### {re.escape(old)}[^\S\n]*$", lambda _: f"### {new}", text)


def merge(base: str, ours: str, theirs: str) -> str:
    """Field by field, so that a choice on one machine and an outcome on another both stay."""
    values = {}
    for name in _FIELDS:
        old, mine, other = (field(_head(text), name) for text in (base, ours, theirs))
        both = f"{other} / {mine}" if name == ACCOUNT else other
        values[name] = other if mine in (old, other) else mine if other == old else both
    texts = [base, ours, theirs]
    for name, value in values.items():
        texts = [with_field(text, name, value) if text else "" for text in texts]
    if texts[1] in (texts[0], texts[2]) or texts[2] == texts[0]:
        return texts[1] if texts[2] == texts[0] else texts[2]
    kept, lines = union(str.splitlines, *texts), texts[2].splitlines()
    return (
        "\n".join(
            [*(one for one in lines if one in kept), *(one for one in kept if one not in lines)]
        )
        + "\n"
    )


FORMAT = Format("state/decisions/*.md", problems, erase, rename, merge)
