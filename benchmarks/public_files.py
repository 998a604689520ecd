"""Holds Rada's readers against other projects' sample files. docs/figures.md has the method."""

import argparse
import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations
from pathlib import Path

from benchmarks import public_answers
from benchmarks.public_answers import Answer, Ledger, Letter
from bot.documents import parser, tables
from bot.documents.base import Column, Table, Wanted, parsing
from bot.documents.query import Choices
from workspaces.text import FileError

_VERDICTS = ("Right", "Refused", "Differs, and says why", "Wrong in silence", "No sound answer")
# A note counts as a warning only if it is about the rows, their dates or their amounts.
_WARNING = re.compile(r"Ambiguous|is NULL where|Left out|left out|can be read|its sign from")


@dataclass
class Outcome:
    verdict: str
    why: str = ""


def judge_table(path: Path, answer: Answer | Ledger | None) -> Outcome:
    try:
        with parsing(path, "table"):
            table = tables.load(path.read_bytes(), path, Choices())[0]
    except FileError as error:
        has_rows = isinstance(answer, Ledger) or (answer and answer.rows)
        return Outcome("Refused", error.problem + (" It has payments." if has_rows else ""))
    if answer is None:
        return Outcome("No sound answer")
    if isinstance(answer, Ledger):
        is_right = _holds_all(table, answer)
    else:
        is_right = any(_agree(rows, answer) for rows in _readings(table))
    if is_right:
        return Outcome("Right")
    if not any(column.is_date for column in table.columns) and _has_the_amounts(table, answer):
        return Outcome("Differs, and says why", "Its dates are typed as text.")
    warnings = " ".join(filter(_WARNING.search, table.notes))
    return Outcome("Differs, and says why", warnings) if warnings else Outcome("Wrong in silence")


def _has_the_amounts(table: Table, answer: Answer | Ledger) -> bool:
    if isinstance(answer, Ledger):
        return _holds_all(table, answer, with_days=False)
    undated = Answer([("", amount) for _, amount in answer.rows], answer.may_be_mirrored)
    return any(_agree(rows, undated) for rows in _readings(table))


def _readings(table: Table) -> Iterator[list[tuple[str, Decimal]]]:
    """Yields the payments by each column of dates, and each of amounts or pair of in and out."""
    days = [column.values for column in table.columns if column.is_date] or [[""] * table.size]
    numbers: list[Column] = [column for column in table.columns if column.is_number]
    amounts = [column.numbers() for column in numbers]
    for incoming, outgoing in permutations(list(amounts), 2):
        if not any(a and b for a, b in zip(incoming, outgoing, strict=True)):
            amounts.append([a - abs(b) for a, b in zip(incoming, outgoing, strict=True)])
    for day in days:
        for amount in amounts or [[Decimal()] * table.size]:
            yield [(one[:10], value) for one, value in zip(day, amount, strict=True) if value]


def _agree(rows: list[tuple[str, Decimal]], answer: Answer) -> bool:
    expected = [(day, amount) for day, amount in answer.rows if amount]
    if not any(day for day, _ in expected):
        rows = [("", amount) for _, amount in rows]
    mirrored = [(day, -amount) for day, amount in rows] if answer.may_be_mirrored else rows
    return Counter(expected) in (Counter(rows), Counter(mirrored))


def _holds_all(table: Table, ledger: Ledger, with_days: bool = True) -> bool:
    """Says whether each entry has a row of its own, with its day and one of its amounts."""
    days = [column.values for column in table.columns if column.is_date]
    amounts = [column.numbers() for column in table.columns if column.is_number]
    free = list(range(table.size))
    for day, posted in ledger.entries:
        on_day = (at for at in free if not with_days or any(d[at][:10] == day for d in days))
        row = next((at for at in on_day if any(abs(one[at]) in posted for one in amounts)), None)
        if row is None:
            return False
        free.remove(row)
    return True


def judge_mail(path: Path, letter: Letter | None) -> Outcome:
    try:
        document = parser.read(path.read_bytes(), Path("mail.eml"), Wanted())
    except FileError as error:
        return Outcome("Refused", error.problem)
    if letter is None:
        return Outcome("No sound answer")
    shown = set(_words(str(document)))
    missing = set(_words(" ".join([letter.subject, *letter.file_names]))) - shown
    # Of a text and its HTML form, one is enough.
    forms = (set(_words(text)) - shown for text in letter.forms if text.strip())
    missing |= min(forms, key=len, default=set())
    if not missing:
        return Outcome("Right")
    why = f"It lacks {sorted(missing)[:8]}. {document.warning}"
    is_said = "encoding is damaged" in document.warning
    return Outcome("Differs, and says why" if is_said else "Wrong in silence", why)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", html.unescape(text))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, help="it has each project's files, by its name")
    folder = arguments.parse_args().folder
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for title, pattern, answer_to in public_answers.SETS:
        files = (one for one in sorted(folder.rglob("*")) if one.is_file())
        for path in (one for one in files if re.fullmatch(pattern, str(one.relative_to(folder)))):
            judge = judge_mail if answer_to is public_answers.by_mailparse else judge_table
            outcome = judge(path, answer_to(path))
            fault = public_answers.FAULTY_ANSWERS.get(path.name)
            if fault and outcome.verdict != "Right":
                outcome = Outcome("No sound answer", fault)
            counts[title][outcome.verdict] += 1
            if outcome.verdict != "Right":
                print(f"{outcome.verdict}: {path.relative_to(folder)}. {outcome.why[:300]}".strip())
    print(f"\n| Files | Tried | {' | '.join(_VERDICTS)} |\n|{'---|' * (len(_VERDICTS) + 2)}")
    for title, count in counts.items():
        print(f"| {title} | {count.total()} | {' | '.join(str(count[v]) for v in _VERDICTS)} |")


if __name__ == "__main__":
    main()
