"""Each web page of a ten-year home, from the real process. docs/figures.md has the method."""

import asyncio
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import httpx

from benchmarks import bots, old_home
from benchmarks.asking import indexed
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table
from bot.features.council.records import DECISIONS, Position, new_decision
from state import history

_TIMES = 20
_PATHS = (
    "/today",
    "/chat",
    "/memory",
    "/memory?q=the+rent+and+the+tax+return",
    "/decisions",
    "/numbers",
    "/numbers?all=1",
    "/advisors",
    "/advisors?name=coach",
    "/settings",
)


def follow_ups(home: Path) -> None:
    """Three daily series, two promises a week, and a decision every other week."""
    writer, state = old_home.Writer(2), home / "state"
    days = [date.today() - timedelta(days=n) for n in range(3650, 0, -1)]  # noqa: DTZ011
    for folder in ("tracks", "decisions"):
        (state / folder).mkdir()
    for name, unit in (("weight", "kg"), ("sleep", "h"), ("spending", "EUR")):
        rows = (f"{day},{writer.random.randrange(60, 90)},{unit}\n" for day in days)
        (state / f"tracks/{name}.csv").write_text("date,value,unit\n" + "".join(rows))
    rows = (f"- [x] {day} {writer.text('en', 1)}\n" for day in days[::3])
    (state / "commitments.md").write_text("".join(rows))
    for day in days[::14]:
        question = writer.text("en", 1)
        positions = tuple(
            Position(one, writer.text("en", 2), 1, writer.text("en", 1), 70, 40)
            for one in old_home.PERSONAS[:3]
        )
        decision = replace(
            new_decision(f"{day}T10-00-00"),
            question=question,
            options=("Yes", "No"),
            positions=positions,
            advice=writer.text("en", 6),
            look_again=day,
            choice="Yes",
            outcome="well",
        )
        (home / decision.file).write_text(DECISIONS.layout.row(decision, None, ""))


async def measure(folder: Path) -> dict[str, dict[str, str]]:
    far, home = FarSide(), folder / ".rada"
    await far.start()
    command = bots.rada(folder, far)
    with (home / "rada.yaml").open("a") as settings:
        settings.write("web: {listen: 127.0.0.1:0}\n")
    old_home.generate(home, 20_000, [])
    follow_ups(home)
    history.commit(home, history.Change("Generated"))
    indexed(home)
    columns: dict[str, dict[str, str]] = {"First": {}, "Median": {}}
    async with bots.running(command, folder, far), httpx.AsyncClient(trust_env=False) as browser:
        await far.turn(bots.USERS[0])
        printed = subprocess.check_output([command[0], "--home", home, "web"], text=True)
        link = httpx.URL(re.findall(r"http://\S+", printed)[0])
        await browser.get(link)
        await asyncio.sleep(10)
        for path in _PATHS:
            times = []
            for _ in range(_TIMES):
                began = time.perf_counter()
                (await browser.get(link.join(path))).raise_for_status()
                times.append(1000 * (time.perf_counter() - began))
            columns["First"][f"`{path}`"] = f"{times[0]:.0f} ms"
            columns["Median"][f"`{path}`"] = f"{statistics.median(times):.0f} ms"
    await far.stop()
    return columns


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(asyncio.run(measure(Path(scratch))))
