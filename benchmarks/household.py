"""What each further person of a household costs. docs/figures.md has the method."""

import asyncio
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

import psutil
import yaml

from benchmarks import bots
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table
from bot.home.household import MOST_PEOPLE

HOST = bots.USERS[0]
GUESTS = list(range(2001, 2000 + MOST_PEOPLE))


def add_guests(home: Path) -> None:
    people = {}
    for account in GUESTS:
        key = f"guest{account}"
        people[key] = {"name": key, "account": f"telegram:{account}", "daily_tokens": 10**9}
        (home / "people" / key).mkdir(parents=True)
        (home / "people" / key / "rada.yaml").write_text("version: 1\n")
    (home / "people/people.yaml").write_text(yaml.safe_dump({"people": people}))


async def start(stack: AsyncExitStack, has_guests: bool) -> tuple[FarSide, psutil.Process]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    far = FarSide()
    await far.start()
    stack.push_async_callback(far.stop)
    command = bots.rada(folder, far)
    if has_guests:
        add_guests(folder / ".rada")
    process = psutil.Process(await stack.enter_async_context(bots.running(command, folder, far)))
    for account in [HOST, *(GUESTS if has_guests else ())]:
        for _ in range(5):
            await far.turn(account)
    return far, process


async def idle(process: psutil.Process) -> tuple[float, float]:
    """Gives the memory in MiB, and the share of a core."""
    before = sum(process.cpu_times()[:4])
    await asyncio.sleep(30)
    share = (sum(process.cpu_times()[:4]) - before) / 30
    family = [process, *process.children(recursive=True)]
    return sum(one.memory_info().rss for one in family) / 2**20, share


async def measure() -> None:
    async with AsyncExitStack() as stack:
        alone, alones_process = await start(stack, has_guests=False)
        full, fulls_process = await start(stack, has_guests=True)
        await asyncio.sleep(20)
        rests = await asyncio.gather(idle(alones_process), idle(fulls_process))
        turns: list[list[float]] = [[], [], []]
        for _ in range(60):
            speakers = ((alone, HOST), (full, HOST), (full, GUESTS[0]))
            for own, (far, account) in zip(turns, speakers, strict=True):
                own.append(await far.turn(account))
                await asyncio.sleep(0.4)
    names = ("A home of one", f"{MOST_PEOPLE} people")
    rows = {
        name: {"Idle memory": f"{memory:.0f} MiB", "Idle share of a core": f"{share:.2%}"}
        for name, (memory, share) in zip(names, rests, strict=True)
    }
    times = [f"{1000 * median(own):.1f} ms" for own in turns]
    rows[names[0]]["A turn, p50"] = times[0]
    rows[names[1]]["A turn, p50"] = f"{times[1]} for the host, {times[2]} for a guest"
    print_table(rows)
    print(f"Each further person: {(rests[1][0] - rests[0][0]) / len(GUESTS):.1f} MiB")


if __name__ == "__main__":
    asyncio.run(measure())
