"""Time added to a turn, start-up and idle memory. docs/figures.md has the method."""

import argparse
import asyncio
import itertools
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from benchmarks import bots
from benchmarks.far_side import FarSide

Prepare = Callable[[Path, FarSide], list[str]]

_STARTS = 5
_TURNS = 50
# Each message finds the bot at rest, as a person's does. Sooner, it would fall into what is left of
# the 0.2 s for which nanobot gathers messages, or not, depending on the machine's speed.
_PAUSE = 0.5


async def measure(prepare: Prepare, folder: Path) -> dict[str, str]:
    far, user = FarSide(), bots.USERS[0]
    await far.start()
    command = prepare(folder, far)
    starts = []
    # The first start is not counted: it fills caches, and makes each bot's own files.
    for _ in range(1 + _STARTS):
        began = time.perf_counter()
        async with bots.running(command, folder, far):
            await far.turn(user)
            starts.append(time.perf_counter() - began)
            await asyncio.sleep(0.5)
    first_prompt = len(far.requests[0])
    async with bots.running(command, folder, far) as pid:
        await far.turn(user)
        await asyncio.sleep(2)
        before, turns = len(far.requests), []
        for _ in range(_TURNS):
            turns.append(1000 * await far.turn(user))
            await asyncio.sleep(_PAUSE)
        calls = (len(far.requests) - before) / _TURNS
        shares = list(itertools.starmap(repeated, itertools.pairwise(far.requests[before:])))
        await asyncio.sleep(5)
        memory = resident(pid)
        far.model_seconds = 1
        crowd = max(await asyncio.gather(*map(far.turn, bots.USERS)))
    await far.stop()
    return {
        "Added to a turn, p50 / p95": f"{statistics.median(turns):.1f} / {p95(turns):.1f} ms",
        "From start to the first reply": f"{statistics.median(starts[1:]):.2f} s",
        "Idle memory": f"{memory:.0f} MiB",
        "First request, as JSON": f"{first_prompt:,} characters",
        "Share of a request that the next repeats": f"{min(shares):.0%}",
        "Model calls for a turn": f"{calls:.2g}",
        "50 chats at once, the model taking 1 s": f"{crowd:.2f} s",
    }


def repeated(one: str, following: str) -> float:
    """How much of a request's tools and messages the next one begins with."""
    first, second = (
        json.dumps([body.get("tools"), *body["messages"]])[:-1]
        for body in map(json.loads, (one, following))
    )
    return len(os.path.commonprefix([first, second])) / len(first)  # noqa: RUF071


def resident(pid: int) -> float:
    """In MiB, with its children."""
    process = psutil.Process(pid)
    return sum(p.memory_info().rss for p in (process, *process.children(recursive=True))) / 2**20


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print(f"| Measure | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nanobot", metavar="PYTHON", help="a Python that has nanobot installed")
    arguments = parser.parse_args()
    contenders: dict[str, Prepare] = {"Floor": bots.floor, "Rada": bots.rada}
    if arguments.nanobot:
        contenders["nanobot"] = partial(bots.nanobot, arguments.nanobot)
    columns = {}
    for name, prepare in contenders.items():
        with tempfile.TemporaryDirectory() as folder:
            columns[name] = await measure(prepare, Path(folder))
    print_table(columns)


if __name__ == "__main__":
    asyncio.run(main())
