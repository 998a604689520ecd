"""How long others wait while Rada does something slow. docs/figures.md has the method."""

import argparse
import asyncio
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil

from benchmarks import old_home
from benchmarks.speed import print_table
from tests.fakes.model import FakeModel, call, say
from tests.fakes.server import until
from tests.fakes.telegram import FakeTelegram
from tests.harness import FILE_TOOLS, Rada

WORKER, OTHER, STOPPER, REMINDED = OWNERS = [1001, 1002, 1003, 1004]
_SECONDS = 8


class Bench:
    def __init__(self, rada: Rada) -> None:
        self.rada, self.telegram = rada, rada.telegram
        self.site: subprocess.Popen[bytes] | None = None
        self.work: Callable[[], object] = lambda: "Done."
        """The model's reply to the worker's message."""
        rada.model.checks_types = rada.telegram.checks_replies = False
        rada.model.otherwise["chat"] = self._reply
        rada.configure(telegram={"owners": OWNERS}, limits={"daily_tokens": 10**10})

    def _reply(self, asked: object) -> object:
        last = asked.last
        if "Think" in last[-200:]:
            return say(asyncio.Event())
        return self.work() if "Work" in last[-200:] else "Done."

    async def timed(self, user: int, text: str, answer: str) -> float:
        seen, began = len(self.telegram.messages), time.perf_counter()
        self.telegram.phone(user).send(text)
        await self._arrival(seen, user, answer)
        return time.perf_counter() - began

    async def _arrival(self, seen: int, user: int, text: str) -> None:
        async with asyncio.timeout(120):
            while not any(m.chat == user and text in m.text for m in self.telegram.messages[seen:]):
                await asyncio.sleep(0.002)

    async def another_chat(self) -> float:
        """As a conversation's first turn, which is the slowest."""
        return await self.timed(OTHER, "/new How is my rent?", "Done.")

    async def stop(self) -> float:
        asked = len(self.rada.model.requests)
        self.telegram.phone(STOPPER).send("/finance Think")
        await until(lambda: any("Think" in r.last for r in self.rada.model.requests[asked:]), 120)
        return await self.timed(STOPPER, "/stop", "Stopped")

    async def reminder(self) -> float:
        seen, due = len(self.telegram.messages), int(time.time()) + 3
        name = f"{due % 16**6:06x}"
        note = f"REPLACE INTO notes VALUES ('reminder-chat:{name}', 'telegram:{REMINDED}')"
        await asyncio.to_thread(self.rada.query, note)
        row = f"- [ ] {time.strftime('%F %T', time.gmtime(due))} UTC Ring (by finance) ^{name}\n"
        self.rada.write("state/reminders.md", row)
        await self._arrival(seen, REMINDED, "Ring")
        return time.time() - due

    def keep_working(self, text: str = "Work") -> Callable[[], Awaitable[None]]:
        async def again() -> None:
            while True:
                await self.timed(WORKER, f"/new {text}", "Done.")

        return again


async def _nothing() -> None:
    pass


def at_rest(bench: Bench) -> Callable[[], Awaitable[None]]:
    return _nothing


def notes(bench: Bench) -> Callable[[], Awaitable[None]]:
    writer, outside = old_home.Writer(1), bench.rada.user / "notes"
    outside.mkdir()
    for number in range(10_000):
        (outside / f"{number}.md").write_text(writer.text("en", 30))
    bench.work = lambda: call("recall", query="rent")

    async def move_in() -> None:
        outside.rename(bench.rada.home / "workspaces/coach/knowledge")
        await bench.keep_working()()

    return move_in


def moves(bench: Bench) -> Callable[[], Awaitable[None]]:
    bench.rada.bound("coach", FILE_TOOLS, "confirm: {files_over: 1000}")
    own = bench.rada.home / "workspaces/coach"
    for number in range(1000):
        bench.rada.write(f"workspaces/coach/artifacts/a/scan {number}.pdf", "x")

    def move() -> object:
        source, target = ("a", "b") if any((own / "artifacts/a").iterdir()) else ("b", "a")
        paths = [str(path.relative_to(own)) for path in (own / "artifacts" / source).iterdir()]
        return call("move_files", paths=paths, to=f"artifacts/{target}")

    bench.work = move
    return bench.keep_working()


def commands(bench: Bench) -> Callable[[], Awaitable[None]]:
    async def run() -> None:
        while True:
            for words in ("chat -m Hello", f"backup {bench.rada.user}", "doctor"):
                await bench.rada.run(*words.split())

    return run


def held(bench: Bench) -> Callable[[], Awaitable[None]]:
    async def hold() -> None:
        while True:
            with closing(sqlite3.connect(bench.rada.home / "run/rada.db", timeout=30)) as db:
                db.execute("BEGIN IMMEDIATE")
                await asyncio.sleep(3)
            await asyncio.sleep(1)

    return hold


def page(megabytes: int) -> Callable[[Bench], Callable[[], Awaitable[None]]]:
    def prepare(bench: Bench) -> Callable[[], Awaitable[None]]:
        body = b"<div><p>Some words, and some more.</p></div>" * 22_700 * megabytes
        folder = bench.rada.write("../site/index.html", b"<html><body>" + body).parent
        # In a process of its own, or serving it would hold up the far side that is timed.
        command = [sys.executable, "-u", "-m", "http.server", "0", "-b", "127.0.0.1", "-d", folder]
        bench.site = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        host = re.search(r"127.0.0.1:\d+", bench.site.stdout.readline().decode())[0]
        rules = ("tools: [fetch]", f"network: [{host}]", "confirm: {download_over: 100MB}")
        bench.rada.bound("coach", *rules)
        bench.work = lambda: say(0.3, calls=(("fetch", json.dumps({"url": f"http://{host}"})),))
        return bench.keep_working()

    return prepare


def dead_server(bench: Bench) -> Callable[[], Awaitable[None]]:
    hanging = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    bench.rada.configure(mcp={"dead": {"command": hanging}})
    bench.rada.write("workspaces/agent/AGENTS.md", "An agent.")
    bench.rada.bound("agent", "tools: [dead.*]")

    async def ask() -> None:
        await bench.timed(WORKER, "/agent Hello", "Done.")

    return ask


def watching(bench: Bench) -> Callable[[], Awaitable[None]]:
    (folder := bench.rada.user / "Inbox").mkdir()
    for number in range(10_000):
        (folder / str(number)).touch()
    bench.rada.write(
        "workspaces/coach/HEARTBEAT.md", "---\nevery: 1s\nwatch: [~/Inbox]\n---\n- Look"
    )
    return _nothing


ROWS = {
    "nothing else happens": at_rest,
    "10,000 notes, just moved in, are indexed": notes,
    "1,000 files are moved": moves,
    "`rada chat`, `backup` and `doctor` use the database": commands,
    "another program holds its write lock for 3 s": held,
    "a 46 MB page is asked for": page(46),
    "a 9 MB page is read": page(9),
    "an MCP server is dead": dead_server,
    "`watch` looks at 10,000 files": watching,
}


async def measure(
    bench: Bench, prepare: Callable[[Bench], Callable[[], Awaitable[None]]]
) -> dict[str, str]:
    work, rada = prepare(bench), bench.rada
    await rada.start()
    probes = {
        "Another chat": bench.another_chat,
        "`/stop`": bench.stop,
        "A reminder": bench.reminder,
    }
    for probe in probes.values():
        await probe()
    working, end = asyncio.ensure_future(work()), time.monotonic() + _SECONDS

    async def worst(probe: Callable[[], Awaitable[float]]) -> str:
        waits = []
        while time.monotonic() < end:
            waits.append(await probe())
            await asyncio.sleep(0.25)
        return f"{max(waits):.2f} s"

    row = dict(zip(probes, await asyncio.gather(*map(worst, probes.values())), strict=True))
    if working.done():
        working.result()
    began = time.perf_counter()
    rada.process.terminate()
    await rada.process.wait()
    working.cancel()
    return {**row, "SIGTERM": f"{time.perf_counter() - began:.1f} s"}


async def idle(bench: Bench, personas: int) -> None:
    """A home with few personas is looked at more often than one with many, so both are measured."""
    rada = bench.rada
    for number in range(500):
        front = f"name: s{number}\ndescription: Step {number}.\ntriggers: [word{number}]"
        rada.write(f"skills/s{number}/SKILL.md", f"---\n{front}\n---\nDo step {number}.")
    for number in range(personas - 2):
        rada.write(f"workspaces/p{number}/AGENTS.md", f"You are number {number}.")
        rada.write(f"workspaces/p{number}/HEARTBEAT.md", "# Nothing yet")
    await rada.start()
    await bench.timed(OTHER, "Hello", "Done.")
    await asyncio.sleep(35)
    process = psutil.Process(rada.process.pid)
    before = sum(process.cpu_times()[:4])
    await asyncio.sleep(120)
    share = (sum(process.cpu_times()[:4]) - before) / 120
    print(f"Idle, with 500 skills and {personas} personas: {share:.2%} of a core")
    rada.write("workspaces/coach/AGENTS.md", "Edited by hand.")
    rada.write("workspaces/coach/SOUL.md", "This too.")
    taken = await bench.timed(OTHER, "And now?", "Done.")
    holds = len(re.findall("Edited by hand|This too", rada.model.asked()[-1].system)) == 2
    print(f"The next message took {taken:.2f} s. A hand edit held: {holds}")


async def with_bench(run: Callable[[Bench], Awaitable[object]]) -> object:
    servers = [await kind().start() for kind in (FakeTelegram, FakeModel)]
    # A git command can outlive Rada, and still write there.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        rada = Rada(Path(scratch), *servers).furnish()
        bench = Bench(rada)
        try:
            return await run(bench)
        finally:
            await rada.kill()
            if bench.site:
                bench.site.kill()
            if "Traceback" in rada.read("run/logs/rada.log"):
                print(rada.read("run/logs/rada.log"), file=sys.stderr)
            for server in servers:
                await server.stop()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="words of the rows to run, or `idle`")
    only = parser.parse_args().only
    rows = {
        name: await with_bench(lambda bench, prepare=prepare: measure(bench, prepare))
        for name, prepare in ROWS.items()
        if re.search(only, name)
    }
    if rows:
        columns = next(iter(rows.values()))
        print_table(
            {column: {name: row[column] for name, row in rows.items()} for column in columns}
        )
    if re.search(only, "idle"):
        for personas in (10, 100):
            await with_bench(partial(idle, personas=personas))


if __name__ == "__main__":
    asyncio.run(main())
