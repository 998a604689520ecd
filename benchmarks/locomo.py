"""Recall on LoCoMo, whose file you give. docs/figures.md has the method."""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from datetime import datetime
from pathlib import Path

import psutil

from benchmarks.asking import indexed, tool_of
from benchmarks.speed import print_table
from bot.home.home import cache_folder
from bot.models import tokens
from state import files, logs

_SETTINGS = "model: {{api: openai, name: unused, context: 128000}}\nmemory: {{embeddings: {}}}\n"


def long_answer(turn: str, vocabulary: list[str], chance: random.Random) -> str:
    """It stands in for an advisor's: 1,300 characters, with a fifth of its words from the turn."""
    own = re.findall(r"\w+", turn) or ["yes"]
    sentences = (chance.choices(own, k=4) + chance.choices(vocabulary, k=16) for _ in range(12))
    return "\n".join(f"{' '.join(chance.sample(one, len(one))).capitalize()}." for one in sentences)


def write_home(home: Path, dialogue: dict, with_names: bool, with_answers: bool) -> dict[str, str]:
    """Gives each turn's text by its ID."""
    sittings = [turns for key, turns in dialogue.items() if re.fullmatch(r"session_\d+", key)]
    vocabulary = re.findall(r"\w+", " ".join(turn["text"] for one in sittings for turn in one))
    chance = random.Random(1)
    files.replace(home / "workspaces/coach/AGENTS.md", "You are a coach.")
    texts = {}
    for key, turns in dialogue.items():
        if re.fullmatch(r"session_\d+", key):
            at = datetime.strptime(f"{dialogue[f'{key}_date_time']} Z", "%I:%M %p on %d %B, %Y %z")
            log = logs.title(name := f"{at:%Y-%m-%dT%H-%M-%S}", logs.Head("coach"))
            for turn in turns:
                texts[turn["dia_id"]] = " ".join(turn["text"].split())
                speaker = f"{turn['speaker']}: " if with_names else ""
                log += logs.entry(at, logs.PERSON, speaker + turn["text"])
                if with_answers:
                    log += logs.entry(at, "coach", long_answer(turn["text"], vocabulary, chance))
            files.replace(home / f"state/conversations/{name[:7]}/{name}.md", log)
    return texts


def score(samples: list[dict], embeddings: bool, *form: bool) -> dict[str, str]:
    shares, spread, sizes, times, memory = [], [], [], [], 0
    exact = tokens.has_vocabulary(cache := cache_folder() / "tiktoken")
    count = tokens.exact_counter(cache) if exact else tokens.estimate
    for sample in samples:
        with tempfile.TemporaryDirectory() as scratch:
            files.replace((home := Path(scratch)) / "rada.yaml", _SETTINGS.format(embeddings))
            texts, parts = write_home(home, sample["conversation"], *form), indexed(home)
            recall = tool_of(parts, "recall")
            for question in sample["qa"]:
                evidence = {*re.findall(r"D\d+:\d+", " ".join(question["evidence"]))} & {*texts}
                if question["category"] <= 4 and evidence:
                    began, page = time.perf_counter(), recall(query=question["question"])
                    times.append(1000 * (time.perf_counter() - began))
                    sizes.append((count(page), len(page)))
                    shown = " ".join(page.split())
                    shares.append(statistics.mean(texts[turn] in shown for turn in evidence))
                    if len({turn.partition(":")[0] for turn in evidence}) > 1:
                        spread.append(shares[-1])
            memory = sum(child.memory_info().rss for child in psutil.Process().children())
            parts.recall.close()
    return {
        "Questions": str(len(shares)),
        "Any": f"{statistics.mean(share > 0 for share in shares):.1%}",
        "All": f"{statistics.mean(share == 1 for share in shares):.1%}",
        "Questions that need several conversations": str(len(spread)),
        "All, of those": f"{statistics.mean(share == 1 for share in spread):.1%}",
        "Their evidence on the page": f"{statistics.mean(spread):.1%}",
        "Tokens"
        if exact
        else "Tokens, by Rada's estimate": f"{statistics.mean(s for s, _ in sizes):,.0f}",
        "Characters": f"{statistics.mean(length for _, length in sizes):,.0f}",
        "A query, p50": f"{statistics.median(times):.0f} ms",
        "The model's process": f"{memory / 2**20:.0f} MiB",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--embeddings", action="store_true")
    arguments = parser.parse_args()
    samples = json.loads(arguments.file.read_text())
    forms = {
        "Turns alone": (False, False),
        "With the speaker's name": (True, False),
        "With long answers": (False, True),
    }
    print_table({name: score(samples, arguments.embeddings, *form) for name, form in forms.items()})


if __name__ == "__main__":
    main()
