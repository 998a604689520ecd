"""Each web page of a ten-year home, from the real process. docs/figures.md has the method."""

import asyncio
import random
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import httpx

from benchmarks import bots, money, old_home, shelf
from benchmarks.asking import indexed
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table
from bot.features.council.records import DECISIONS, Position, new_decision
from state import history

_TIMES = 20
_SEARCH = "q=the+rent+and+the+tax+return"
_PATHS = ["/today", "/chat", f"/chat?before={date.today().year - 5}-01-01T00-00-00"]  # noqa: DTZ011
_PATHS += [f"/chat?{_SEARCH}", "/life", "/goals", "/numbers", "/numbers?all=1"]
_PATHS += [
    "/numbers?name=weight",
    "/money",
    "/money?rules=1",
    "/money?payments=1",
    "/money?q=albert",
]
_PATHS += ["/money?q=albert&older=1", "/lists", "/documents", "/people"]
_PATHS += ["/decisions", "/memory", f"/memory?{_SEARCH}", "/settings", "/advisors"]
_PATHS += ["/advisors?name=coach", "/usage"]


def one_life(home: Path) -> None:
    """Adds what a person has besides conversations: goals, documents and the books."""
    follow_ups(home)
    shelf.write_shelf(home, 2000, random.Random(1))
    money.fill(SimpleNamespace(write=partial(_write, home)), money.Bank(), 40)


def follow_ups(home: Path) -> None:
    """Three daily series, two promises a week, a decision every other week, lists and goals."""
    writer, state = old_home.Writer(2), home / "state"
    days = [date.today() - timedelta(days=n) for n in range(3650, 0, -1)]  # noqa: DTZ011
    for folder in ("tracks", "decisions"):
        (state / folder).mkdir()
    for name, unit in (("weight", "kg"), ("sleep", "h"), ("spending", "EUR")):
        rows = (f"{day},{writer.random.randrange(60, 90)},{unit}\n" for day in days)
        (state / f"tracks/{name}.csv").write_text("date,value,unit\n" + "".join(rows))
    rows = (f"- [x] {day} {writer.text('en', 1)}\n" for day in days[::3])
    ahead = (f"- [ ] {days[-1] + timedelta(n)} {writer.text('en', 1)}\n" for n in range(-5, 15))
    (state / "commitments.md").write_text("".join(rows) + "".join(ahead))
    (state / "lists").mkdir()
    for name in ("shopping", "books", "packing"):
        items = (f"- [{' x'[n > 15]}] {writer.text('en', 1)[:30]}\n" for n in range(100))
        (state / f"lists/{name}.md").write_text("".join(items))
    goals = (
        f"{days[-1] + timedelta(90)} Get lighter `weight down to 55 kg, since {days[-300]}`",
        "Sleep `sleep at least 7 h a day`",
        "Spend less `spending at most 500 EUR a week`",
    )
    (state / "goals.md").write_text("".join(f"- [ ] {goal}\n" for goal in goals))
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


def _write(home: Path, name: str, text: str) -> None:
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(text)


async def first_visit(browser: httpx.AsyncClient, address: httpx.URL) -> int:
    """Counts the bytes of the view, and of all that it and the service worker fetch."""
    page = await browser.get(address)
    worker = await browser.get(address.join("/sw.js"))
    named = set(re.findall(r'"(/static/[^"]+)"', page.text + worker.text))
    more = [await browser.get(address.join(one)) for one in (*named, "/offline")]
    return sum(one.num_bytes_downloaded for one in (page, worker, *more))


async def measure(folder: Path) -> dict[str, dict[str, str]]:
    far, home = FarSide(), folder / ".rada"
    await far.start()
    command = bots.rada(folder, far)
    with (home / "rada.yaml").open("a") as settings:
        settings.write("web: {listen: 127.0.0.1:0}\n")
    old_home.generate(home, 20_000, [])
    one_life(home)
    history.commit(home, history.Change("Generated"))
    indexed(home)
    columns: dict[str, dict[str, str]] = {"First": {}, "Median": {}, "First visit": {}}
    async with bots.running(command, folder, far), httpx.AsyncClient(trust_env=False) as browser:
        await far.turn(bots.USERS[0])
        printed = subprocess.check_output([command[0], "--home", home, "web"], text=True)
        link = httpx.URL(re.findall(r"http://\S+", printed)[0])
        await browser.get(link)
        origin = f"http://{link.netloc.decode()}"
        for number in range(75):
            form = {"text": f"Message {number}"}
            await browser.post(link.join("/chat"), data=form, headers={"origin": origin})
            await asyncio.sleep(0.2)
        await asyncio.sleep(10)
        for path in _PATHS:
            times = []
            for _ in range(_TIMES):
                began = time.perf_counter()
                (await browser.get(link.join(path))).raise_for_status()
                times.append(1000 * (time.perf_counter() - began))
            columns["First"][f"`{path}`"] = f"{times[0]:.0f} ms"
            columns["Median"][f"`{path}`"] = f"{statistics.median(times):.0f} ms"
            size = await first_visit(browser, link.join(path))
            columns["First visit"][f"`{path}`"] = f"{size / 1000:.0f} kB"
    await far.stop()
    return columns


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(asyncio.run(measure(Path(scratch))))
