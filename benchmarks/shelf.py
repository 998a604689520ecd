"""Finding one of 10,000 documents. docs/figures.md has the method."""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from benchmarks.asking import indexed, tool_of
from benchmarks.speed import print_table
from bot.core.records.record import Origin
from bot.core.shelf.card import DOCUMENTS, Card
from bot.core.shelf.finder import Finder
from bot.core.tools import ToolError
from state import files, shelf

_SETTINGS = "model: {api: openai, name: unused, context: 128000}\nmemory: {share_my_files: true}\n"
_KINDS = ("invoice", "receipt", "letter", "statement", "contract", "ticket", "report", "policy")
_ADVISORS = ("coach", "finance", "health", "business")
_TRIES = 200


def write_shelf(home: Path, count: int, chance: random.Random) -> list[tuple[Card, str]]:
    """Spreads them over ten years. Each has 400 words, as frequent as they are in English."""
    import wordfreq

    words = wordfreq.top_n_list("en", 20_000)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    pool = chance.choices(words, weights, k=1_000_000)
    made = []
    for number in range(count):
        start = chance.randrange(len(pool) - 400)
        text = f"{' '.join(pool[start : start + 400])}. Reference {900_000 + number}."
        day = date(2017, 1, 1) + timedelta(days=number * 3650 // count)
        digest = files.digest(text.encode())
        folder = f"{shelf.FOLDER}/{day:%Y-%m}/{digest}"
        kind = chance.choice(_KINDS)
        party = " ".join(chance.choices(words[5000:], k=2)).title()
        card = Card(
            id=digest[:6],
            origin=Origin(chance.choice(_ADVISORS), number % 20 == 0, f"{day}T10-00-00"),
            title=f"{party} {kind}",
            name=f"scan-{number}.txt",
            kind=kind,
            parties=(party,),
            sent=day,
        )
        (home / folder).mkdir(parents=True)
        (home / folder / card.name).write_text(text)
        written = shelf.with_text(DOCUMENTS.layout.added("", [card]), text, is_whole=True)
        (home / shelf.card_in(folder)).write_text(written)
        made.append((card, text))
    return made


def measure(home: Path, count: int) -> dict[str, dict[str, str]]:
    chance = random.Random(1)
    files.replace(home / "rada.yaml", _SETTINGS)
    for name in _ADVISORS:
        files.replace(home / f"workspaces/{name}/AGENTS.md", f"You are the {name}.")
    made = [one for one in write_shelf(home, count, chance) if not one[0].origin.is_private]
    began = time.perf_counter()
    parts = indexed(home)
    print(f"The index of {count:,} documents was built in {time.perf_counter() - began:.0f} s.")
    read = tool_of(parts, "read_file")
    recall = tool_of(parts, "recall")

    def find(words: str) -> str:
        """Does what a tool's call does before its file is opened."""
        parts.recall.indexer.catch_up(5)
        found = Finder.of(parts.home, parts.personas.get("coach")).meant_by(f"document:{words}")
        return " ".join(card.name for card in found)

    def search(words: str) -> str:
        parts.recall.indexer.catch_up(5)
        return " ".join(card.name for card in Finder(home).search(words))

    def missing(words: str) -> str:
        try:
            return read(path=f"document:{words}")
        except ToolError as error:
            return str(error)

    asks: dict[str, Callable[[Card, str], str]] = {
        "By its title": lambda card, text: find(card.title),
        "By a number in its text": lambda card, text: find(text[-7:-1]),
        "By a kind that 1 in 8 has": lambda card, text: find(card.kind),
        "By words that none has": lambda card, text: missing(f"{card.kind} zzyzx"),
        "/documents, by its party": lambda card, text: search(card.parties[0]),
        "`recall`, by its title": lambda card, text: recall(query=card.title),
    }
    table = {}
    for name, ask in asks.items():
        times = []
        found = []
        for card, text in chance.sample(made, min(_TRIES, len(made))):
            began = time.perf_counter()
            result = ask(card, text)
            times.append(1000 * (time.perf_counter() - began))
            found.append(card.name in result)
        is_one = "kind" not in name and "none" not in name
        table[name] = {
            "p50": f"{statistics.median(times):.0f} ms",
            "p95": f"{statistics.quantiles(times, n=20)[-1]:.0f} ms",
            "Found": f"{statistics.mean(found):.0%}" if is_one else "",
        }
    parts.recall.close()
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    count = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as scratch:
        print_table(measure(Path(scratch), count))


if __name__ == "__main__":
    main()
