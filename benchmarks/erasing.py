"""Erases a fact from a ten-year home while it is talked to. docs/figures.md has the method."""

import asyncio
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import bots, old_home
from benchmarks.asking import indexed
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table
from bot.app.features import build
from bot.core.erasing.subject import Request
from bot.home.home import Home
from state import history, logs, stream

SECRETS = {"a month ago": ("Skin", "shingles", -170), "nine years ago": ("Lender", "Kvorrax", 2000)}


def plant(home: Path) -> None:
    every = sorted(home.glob("state/conversations/*/*.md"))
    for topic, word, number in SECRETS.values():
        for log, speaker in ((every[number], logs.PERSON), (every[number + 50], "coach")):
            with log.open("a") as file:
                file.write(logs.entry(datetime.now(UTC), speaker, f"It is about {word}."))
        name = every[number].stem
        month = home / f"state/stream/{name[:7]}.md"
        month.write_text(stream.rewrite(month.read_text(), _with_word(name, word)))
        with (home / "state/pages/coach.md").open("a") as page:
            page.write(f'- **{topic}**: {word}. "It is about {word}" ({name[:10]}, [[{name}]])\n')


def _with_word(name: str, word: str):
    return lambda own, entry: f"{entry.rstrip()} Spoke of {word}.\n\n" if own == name else entry


def commit_each(home: Path) -> None:
    """Gives each conversation a commit with its log, its entry and the rows that came of it."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=home, check=True)
    added = defaultdict(list)
    for month in home.glob("state/stream/*.md"):
        for entry in stream.parse(month.read_text()):
            added[entry.conversation].append((month, f"{entry}\n\n"))
    for page in home.glob("state/pages/*.md"):
        for row in page.read_text().splitlines(True):
            added[row.rpartition("[[")[2].partition("]]")[0]].append((page, row))
    texts: dict[Path, str] = defaultdict(str)
    importer = subprocess.Popen(["git", "fast-import", "--quiet"], cwd=home, stdin=subprocess.PIPE)
    assert importer.stdin
    for log in sorted(home.glob("state/conversations/*/*.md")):
        at = datetime.strptime(f"{log.stem}Z", "%Y-%m-%dT%H-%M-%S%z").timestamp()
        committer = f"committer Rada <rada@localhost> {at:.0f} +0000"
        importer.stdin.write(f"commit refs/heads/main\n{committer}\ndata 5\nClose\n".encode())
        for path, text in added[log.stem]:
            texts[path] = text + texts[path] if path.parent.name == "stream" else texts[path] + text
        for path, text in ((log, log.read_text()), *((p, texts[p]) for p, _ in added[log.stem])):
            data = text.encode()
            line = f"M 100644 inline {path.relative_to(home)}\ndata {len(data)}\n"
            importer.stdin.write(line.encode() + data + b"\n")
    importer.stdin.close()
    importer.wait()
    subprocess.run(["git", "reset", "--quiet"], cwd=home, check=True)
    history.commit(home, history.Change("The rest"))
    subprocess.run(["git", "gc", "--quiet"], cwd=home, check=True)


def is_in_git(home: Path, word: str) -> bool:
    objects = "git cat-file --batch-all-objects --unordered --batch"
    return not subprocess.run(f"{objects} | grep -aqi {word}", shell=True, cwd=home).returncode


async def erase(folder: Path, far: FarSide, topic: str, word: str) -> dict[str, str]:
    """Another Rada serves a chat meanwhile, and this process's own loop is watched too."""
    home = folder / ".rada"
    parts = build(Home(home))
    turns = []
    stalls = []

    async def talk() -> None:
        while True:
            turns.append(await far.turn(bots.USERS[0]))
            await asyncio.sleep(1)

    async def watch() -> None:
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.01)
            stalls.append(time.perf_counter() - before)

    tasks = [asyncio.create_task(talk()), asyncio.create_task(watch())]
    began = time.perf_counter()
    plan = await parts.eraser.plan(Request(topic))
    listed = time.perf_counter()
    job = parts.eraser.begin(plan, plan.first_ticks)
    cut = time.perf_counter()
    await parts.eraser.wait_for(job)
    done = time.perf_counter()
    for task in tasks:
        task.cancel()
    await parts.aclose()
    return {
        "Until the list is shown": f"{listed - began:.1f} s",
        "From the tap until no model can meet it": f"{cut - listed:.2f} s",
        "From the tap until git and the index are clean": f"{done - listed:.1f} s",
        "The longest turn meanwhile": f"{max(turns):.2f} s",
        "The longest stall of the erasing process": f"{max(stalls):.2f} s",
        "Still in a git object": "yes" if is_in_git(home, word) else "no",
    }


def prepare(folder: Path) -> None:
    home = folder / ".rada"
    bots.rada(folder, FarSide())
    shutil.rmtree(home / ".git")
    old_home.generate(home, 20_000, [])
    plant(home)
    commit_each(home)
    indexed(home)


async def measure(folder: Path) -> None:
    far = FarSide()
    await far.start()
    async with bots.running(bots.rada(folder, far), folder, far):
        await far.turn(bots.USERS[0])
        await asyncio.sleep(10)
        told = {f"Told {when}": secret[:2] for when, secret in SECRETS.items()}
        print_table({name: await erase(folder, far, *secret) for name, secret in told.items()})
    await far.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        asyncio.run(measure(Path(scratch)))
