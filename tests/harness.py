"""A home on disk, and the real `rada` process over it."""

import asyncio
import inspect
import os
import shutil
import sqlite3
import sys
import time
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

import httpx
import pytest
import yaml
from hypothesis import strategies as st

from bot.app.app import running
from bot.app.channels import connected
from bot.app.features import build
from bot.app.household.front import hosting
from bot.app.web.sessions import ADDRESS, Sessions
from bot.core.messenger import unprompted
from bot.home.home import Home
from bot.support.net import tls
from channels.telegram.connection import TELEGRAM
from tests.fakes.server import until
from tests.fakes.telegram import OWNER, TOKEN
from workspaces.persona import STARTERS

RADA = str(Path(sys.executable).with_name("rada"))
HUB_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rada-tests"
FILE_TOOLS = "tools: [read_file, list_files, write_file, edit_file, move_files, delete_files]"

_PASSED_ON = ("PATH", "LANG", "SSL_", "HF_", "UV_", "REQUESTS_CA", "HTTPS_PROXY", "https_proxy")


@dataclass
class Finished:
    code: int
    out: str
    err: str


def clean_environment(user):
    """No key, and no look at this machine's own model servers."""
    kept = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    return {**kept, "HOME": str(user), "RADA_MODEL_SERVERS": ""}


class Rada:
    forker = None
    """The tests set it. A benchmark starts each process afresh."""

    def __init__(self, folder, telegram, model):
        self.user = folder / "user"
        self.home = self.user / ".rada"
        self.user.mkdir()
        self.telegram, self.model = telegram, model
        self.env = clean_environment(self.user)
        self.command = [RADA]
        self.process = None
        self._output = folder / "output.txt"
        self.settings = {
            "version": 1,
            "timezone": "Europe/Prague",
            "default_persona": "coach",
            "model": {"api": "openai", "base_url": f"{model.url}/v1", "name": "test-model"},
            "telegram": {"owners": [OWNER], "api_url": telegram.url},
        }

    def furnish(self):
        self.configure()
        self.write(".env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n").chmod(0o600)
        for name in ("coach", "finance"):
            self.write(f"workspaces/{name}/AGENTS.md", f"You are the {name} persona.")
        self.bound("coach", FILE_TOOLS)
        return self

    def configure(self, **sections):
        for key, value in sections.items():
            merged = (
                {**self.settings.get(key, {}), **value}
                if value and isinstance(value, dict)
                else value
            )
            self.settings[key] = merged
        self.write("rada.yaml", yaml.safe_dump(self.settings))

    def add_starters(self, *names):
        """Leaves out their skills, which would each wait for a tap."""
        for name in names:
            folder = self.home / "workspaces" / name
            shutil.copytree(STARTERS / name, folder, ignore=shutil.ignore_patterns("skills"))

    def bound(self, persona, *lines):
        self.write(f"workspaces/{persona}/BOUNDARIES.md", "\n".join(["---", *lines, "---\n"]))

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(".draft")
        draft.write_bytes(text if isinstance(text, bytes) else text.encode())
        return draft.replace(path)

    def read(self, pattern):
        return "".join(path.read_text() for path in sorted(self.home.glob(pattern)))

    @property
    def logs(self):
        return sorted(self.home.glob("state/conversations/*/*.md"), key=lambda path: path.stem)

    @property
    def stream(self):
        return self.read("state/stream/*.md")

    @property
    def output(self):
        return self._output.read_text()

    async def _spawn(self, arguments, streams, cwd=None):
        *before, script = self.command
        is_script = self.command == [RADA] or before == [sys.executable]
        if is_script and self.forker and self.forker.can_start(self.env):
            return await self.forker.start(script, arguments, self.env, cwd, streams)
        named = dict(zip(("stdin", "stdout", "stderr"), streams, strict=True))
        return await asyncio.create_subprocess_exec(
            *self.command, *arguments, env=self.env, cwd=cwd, **named
        )

    async def start(self, *arguments):
        with self._output.open("a") as output, Path(os.devnull).open() as nothing:
            self.process = await self._spawn(arguments or ["serve"], (nothing, output, output))

    async def kill(self):
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()
            await until(lambda: not self.telegram.open_polls)

    def query(self, sql, home=""):
        with closing(sqlite3.connect(self.home / home / "run/rada.db", timeout=30)) as db, db:
            return db.execute(sql).fetchall()

    async def restart(self):
        """Not between a send and its record, where a kill rightly repeats the message."""
        await until(lambda: not self.query("SELECT 1 FROM outbox WHERE status = 'waiting'"))
        await self.kill()
        await self.start()

    async def run(self, *arguments, typed="", cwd=None):
        with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
            given.write(typed.encode())
            given.seek(0)
            process = await self._spawn(arguments, (given, output, errors), cwd)
            try:
                await process.wait()
            finally:
                if process.returncode is None:
                    process.kill()
            out, err = (os.pread(one.fileno(), 2**24, 0) for one in (output, errors))
        assert b"Traceback" not in err, err.decode()
        return Finished(process.returncode, out.decode(), err.decode())


def snapshot(rada):
    """Every file of the user's, but for those that any turn changes."""
    skipped = {"run", "conversations", ".git"}
    paths = (
        p
        for p in rada.user.rglob("*")
        if p.is_file() and skipped.isdisjoint(p.relative_to(rada.user).parts)
    )
    return {path: path.read_bytes() for path in paths}


async def tick(app, parts):
    """Does at once what the clock has made due, in an application of this process."""

    async def run(chore):
        unprompted.set(True)
        if work := chore():
            await work

    for timer in (app.upkeep.timer(), *parts.registry.timers):
        await asyncio.create_task(run(partial(parts.scheduler.run_due, timer)))
    for chore in parts.registry.chores:
        if chore.is_needed():
            await asyncio.create_task(run(chore.run))


def needs(*features):
    """For a test outside a feature's own folder that cannot do without it."""
    gone = [name for name in features if not find_spec(f"bot.features.{name}")]
    return pytest.mark.skipif(bool(gone), reason=f"there is no feature {gone}")


def made_of(*pieces, size=20):
    """Texts for a property test: those pieces, with a little of anything between them."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=size).map("".join)


def await_vectors(parts):
    parts.recall.catch_up(patience=60)
    while parts.recall.meaning.ask(200, "missing"):
        time.sleep(0.1)


@asynccontextmanager
async def serving(parts, *more):
    """The application in this process, with Telegram and `more` connections.

    One of those may be a function, which is given the household's front.

    It has a task of its own, since a fixture is not torn down in the task that set it up.
    """
    ready = asyncio.Future()

    async def serve():
        async with AsyncExitStack() as stack:
            channels = (connected(TELEGRAM, parts.home, parts.store.notes, parts.clock), *more)
            front = await stack.enter_async_context(hosting(parts))
            channels = [one(front) if inspect.isfunction(one) else one for one in channels]
            connections = [await stack.enter_async_context(one) for one in channels]
            async with running(parts, connections) as app:
                app.front = front
                ready.set_result(app)
                await front.listen(app)

    task = asyncio.create_task(serve())
    try:
        await asyncio.wait([ready, task], return_when=asyncio.FIRST_COMPLETED)
        yield ready.result() if ready.done() else task.result()
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


@asynccontextmanager
async def started(rada, clock):
    """Rada in this process, for a test that restarts it on a clock of its own."""
    parts = build(Home(rada.home), source=lambda: clock.at)
    async with aclosing(parts), serving(parts) as app:
        yield app, parts


@asynccontextmanager
async def signed_in(parts):
    """A client of the page, as a browser would be after `rada web`."""
    address = parts.store.notes.get(ADDRESS)
    async with httpx.AsyncClient(
        base_url=address,
        headers={"origin": address},
        trust_env=False,
        verify=tls(False),
        timeout=30,
    ) as client:
        await client.get(Sessions(parts.home, parts.store.notes, parts.clock).new_link())
        yield client
