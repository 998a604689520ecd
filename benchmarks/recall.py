"""Recall of planted facts that are asked about in other words. docs/figures.md has the method."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil
import yaml

from benchmarks import bots, old_home
from benchmarks.asking import indexed, tool_of
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table

_CONVERSATIONS = 1000


def planted_facts() -> dict[str, dict[str, str]]:
    facts: dict[str, dict[str, str]] = yaml.safe_load(
        Path(__file__).with_name("planted_facts.yaml").read_text()
    )
    return facts


def score(home: Path, embeddings: bool) -> dict[str, str]:
    settings = yaml.safe_load((home / "rada.yaml").read_text())
    (home / "rada.yaml").write_text(
        yaml.safe_dump(settings | {"memory": {"embeddings": embeddings}})
    )
    began = time.perf_counter()
    parts = indexed(home)
    built, recall, column, times = time.perf_counter() - began, tool_of(parts, "recall"), {}, []
    for language, pairs in planted_facts().items():
        found = 0
        for fact, question in pairs.items():
            began = time.perf_counter()
            found += fact in recall(query=question)
            times.append(1000 * (time.perf_counter() - began))
        column[f"On the first page, {language}"] = f"{found} of {len(pairs)}"
    memory = sum(child.memory_info().rss for child in psutil.Process().children())
    parts.recall.close()
    return column | {
        "A search, p50": f"{statistics.median(times):.0f} ms",
        "Building the index": f"{built:.0f} s",
        "The model's process": f"{memory / 2**20:.0f} MiB",
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bots.rada(Path(scratch), FarSide())
        home = Path(scratch, ".rada")
        old_home.generate(
            home, _CONVERSATIONS, [f for pairs in planted_facts().values() for f in pairs]
        )
        print_table({"Keywords": score(home, False), "Hybrid": score(home, True)})


if __name__ == "__main__":
    main()
