"""Counts the made-up PDF statements that are read right, refused, or read wrong."""

import argparse
import random
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from bot.documents.banks import proof
from bot.documents.statements.base import Unclear
from tests.bot.features.money import banks, printers
from workspaces.text import FileError

_VERDICTS = ("Right", "Refused", "Wrong")
_FORMS = {
    "As printed": lambda data: data,
    "Scanned at 200 dpi, 0.3° askew": partial(printers.scanned, dots=200, angle=0.3),
    "Scanned at 100 dpi, 0.7° askew, with noise": partial(
        printers.scanned, dots=100, angle=0.7, noise=40
    ),
}


def judge(data: bytes, cut: banks.Cut) -> str:
    """Every day and amount must agree."""
    try:
        (statement,) = proof.proved(data, Path("statement.pdf"), proof.Wanted())
    except (FileError, Unclear):
        return "Refused"
    rows = [(one.day, one.amount) for one in statement.payments]
    return "Right" if rows == [one[:2] for one in cut.rows] else "Wrong"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--months", type=int, default=2, help="for each layout and form")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(arguments.parse_args().months):
        month = random.Random(seed).randint(1, 12)
        rows = banks.year(seed, a_day=1)
        cut = banks.between(rows, f"2026-{month:02}-01", f"2026-{month:02}-28")
        for layout in printers.LAYOUTS:
            for title, form in _FORMS.items():
                verdict = judge(form(layout(cut)), cut)
                counts[title][verdict] += 1
                if verdict != "Right":
                    print(f"{verdict}: {layout.__name__}, {title}", flush=True)
    print(f"\n| Form | {' | '.join(_VERDICTS)} |\n|{'---|' * (len(_VERDICTS) + 1)}")
    for title, count in counts.items():
        print(f"| {title} | {' | '.join(str(count[one]) for one in _VERDICTS)} |")


if __name__ == "__main__":
    main()
