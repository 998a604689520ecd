"""A generated home of ten years, beside an empty one. docs/figures.md has the method."""

import asyncio
import json
import statistics
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from benchmarks import bots, old_home, pages
from benchmarks.asking import indexed, tool_of
from benchmarks.far_side import FarSide
from benchmarks.recall import planted_facts
from benchmarks.speed import p95, print_table
from bot.features.check.lint import check_files
from bot.models.tokens import estimate
from state import history

_CONVERSATIONS, _TURNS = 14, 4


def in_process(home: Path, questions: list[str]) -> dict[str, str]:
    history.commit(home, history.Change("Generated"))
    began = time.perf_counter()
    parts = indexed(home)
    built, recall, times = time.perf_counter() - began, tool_of(parts, "recall"), []
    for question in questions:
        began = time.perf_counter()
        recall(query=question)
        times.append(1000 * (time.perf_counter() - began))
    began = time.perf_counter()
    check_files(home)
    checked, prompt = time.perf_counter() - began, parts.prompts.of(parts.personas.get("coach"))
    read = sum(prompt.count(part.text) for part in prompt.fresh_read_set())
    return {
        "The memory that a conversation starts with": f"{read:,} tokens",
        "Recall, p50 / p95": f"{statistics.median(times):.1f} / {p95(times):.1f} ms",
        "Building the index": f"{built:.1f} s",
        "Checking the files": f"{checked:.2f} s",
    }


def first_request_tokens(request: str | bytes) -> int:
    body = json.loads(request)
    texts = (message["content"] for message in body["messages"])
    return sum(map(estimate, texts)) + estimate(json.dumps(body["tools"]).replace('"', ""))


def fill(folder: Path, facts: list[str]) -> None:
    old_home.generate(folder / ".rada", 20_000, facts)
    pages.one_life(folder / ".rada")
    old_home.vault(folder / "Notes", 10_000)
    with (folder / ".rada/rada.yaml").open("a") as settings:
        settings.write(f"wiki: [{folder / 'Notes'}]\nmemory: {{share_my_words: true}}\n")


async def turns(folders: dict[str, Path], messages: list[str]) -> dict[str, dict[str, str]]:
    """The homes take turns, so that the machine's moods fall on both alike."""
    sides, user = {name: FarSide() for name in folders}, bots.USERS[0]
    times: dict[str, list[float]] = {name: [] for name in folders}
    async with AsyncExitStack() as stack:
        for name, far in sides.items():
            await far.start()
            stack.push_async_callback(far.stop)
            await stack.enter_async_context(
                bots.running(bots.rada(folders[name], far), folders[name], far)
            )
        await asyncio.sleep(5)
        for number in range(_CONVERSATIONS * _TURNS):
            for name, far in sides.items():
                if number % _TURNS == 0:
                    far.send(user, "/new")
                    await asyncio.sleep(4)
                times[name].append(1000 * await far.turn(user, messages[number]))
                await asyncio.sleep(0.05)
        sizes = {name: first_request_tokens(far.requests[0]) for name, far in sides.items()}
    return {
        name: {
            "First request": f"{sizes[name]:,} tokens",
            "Added to a turn, p50 / p95": f"{statistics.median(taken):.1f} / {p95(taken):.1f} ms",
            "A conversation's first turn, p50": f"{statistics.median(taken[::_TURNS]):.1f} ms",
        }
        for name, taken in times.items()
    }


async def main() -> None:
    facts = [pair for pairs in planted_facts().values() for pair in pairs.items()]
    writer = old_home.Writer(1)
    questions = [q for _, q in facts] + [
        writer.text(language, 1) for language in ("en", "cs", "pl") * 40
    ]
    writer.random.shuffle(questions)
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: Path(scratch, name) for name in ("Empty", "Ten years")}
        for folder in folders.values():
            folder.mkdir()
            bots.rada(folder, FarSide())
        fill(folders["Ten years"], [fact for fact, _ in facts])
        columns = {
            name: in_process(folder / ".rada", questions) for name, folder in folders.items()
        }
        for name, rows in (await turns(folders, questions)).items():
            columns[name] |= rows
    print_table(columns)


if __name__ == "__main__":
    asyncio.run(main())
