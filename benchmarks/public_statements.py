"""Imports other projects' sample statements into empty books. docs/figures.md has the method."""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal
from pathlib import Path

from benchmarks import public_answers
from benchmarks.public_answers import Answer, Ledger
from bot.core.records.record import Origin
from bot.documents.statements.base import Unclear
from bot.features.money import import_plan
from bot.features.money.entries import Entry
from workspaces.text import FileError

_VERDICTS = ("Right", "Asks the model", "Refused", "Wrong, with a warning", "Wrong in silence")
_ZONE = "Europe/Prague"
_UNJUDGED = "Imported, with no sound answer"


def judge(path: Path, answer: Answer | Ledger | None) -> tuple[str, str]:
    """No model is asked: the account has a name, and the home is in Prague."""
    with tempfile.TemporaryDirectory() as root:
        today = date(2030, 1, 1)
        order = import_plan.Order(Path(root), path, path.name, today, Origin(), "main", zone=_ZONE)
        try:
            outcomes = import_plan.make(order).outcomes
        except FileError as error:
            return "Refused", error.problem
        except Unclear as error:
            return "Asks the model", str(error).partition("\n")[0]
    entries = [entry for one in outcomes for entry in one.added]
    if answer is not None and _agrees(entries, answer):
        return "Right", ""
    if answer is None or path.name in public_answers.FAULTY_ANSWERS:
        return _UNJUDGED, ""
    doubts = [one for outcome in outcomes for one in outcome.doubts if "no currency" not in one]
    return ("Wrong, with a warning", " ".join(doubts)) if doubts else ("Wrong in silence", "")


def _agrees(entries: list[Entry], answer: Answer | Ledger) -> bool:
    if isinstance(answer, Ledger):
        free = list(entries)
        for day, posted in answer.entries:
            found = next(
                (one for one in free if one.day == day and abs(one.amount) in posted), None
            )
            if found is None and any(posted):
                return False
            free = [one for one in free if one is not found]
        return True
    expected = Counter((day, amount) for day, amount in answer.rows if amount)
    has_days = any(day for day, _ in expected)
    signs = (1, -1) if answer.may_be_mirrored else (1,)
    return any(
        Counter((one.day if has_days else "", one.amount * Decimal(sign)) for one in entries)
        == expected
        for sign in signs
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, help="it has each project's files, by its name")
    folder = arguments.parse_args().folder
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    files = [one for one in sorted(folder.rglob("*")) if one.is_file()]
    for title, pattern, answer_to in public_answers.SETS:
        if answer_to is public_answers.by_mailparse:
            continue
        for path in (one for one in files if re.fullmatch(pattern, str(one.relative_to(folder)))):
            verdict, why = judge(path, answer_to(path))
            counts[title][verdict] += 1
            if verdict != "Right":
                print(f"{verdict}: {path.relative_to(folder)}. {why[:200]}".strip())
    names = (*_VERDICTS, _UNJUDGED)
    counts["All"] = sum(counts.values(), Counter())
    print(f"\n| Files | Tried | {' | '.join(names)} |\n|{'---|' * (len(names) + 2)}")
    for title, count in counts.items():
        print(f"| {title} | {count.total()} | {' | '.join(str(count[v]) for v in names)} |")


if __name__ == "__main__":
    main()
