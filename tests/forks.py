"""Starts `rada` and its children as forks of a process that has imported their modules.

That saves about a second for each. A fork is a process of its own, with its own environment,
streams, signals and exit code. Run as a script, this file is the process that forks.
"""

import asyncio
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_")
_PACKAGES = ("bot", "channels", "state")
# These run when they are imported, or bring libraries that start threads, which a fork would lose.
_NOT_IMPORTED = ("bot.cli.__main__", "bot.models.embedded.", "bot.models.voice.")
_NOT_IMPORTED += ("bot.features.speech.", "bot.memory.meaning_server")
_LIBRARIES = ("anyio._backends._asyncio", "httpcore", "httpx", "telegram", "babel.dates", "chardet")
_LIBRARIES += ("mcp.client.oauth", "prompt_toolkit", "reportlab.platypus", "pdfplumber", "segno")
_LIBRARIES += ("icalendar", "recurring_ical_events", "trafilatura", "feedparser", "PIL.ImageDraw")
OWN_CHILDREN = {"OWN_CHILDREN": "1"}
"""With this in its environment, a fork starts its children as Rada does, and is their parent."""


class Fork:
    """It has what the tests use of asyncio's `Process`."""

    def __init__(self, pid, reader, writer):
        self.pid, self.returncode = pid, None
        self._end = asyncio.create_task(self._follow(reader, writer))

    async def _follow(self, reader, writer):
        try:
            self.returncode = int(await reader.readline())
        finally:
            writer.close()

    async def wait(self):
        await asyncio.shield(self._end)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


class Child:
    """It stands for a child process of Rada's, and is forked once its input is known."""

    def __init__(self, forker, module, arguments):
        self._forker, self._script, self._arguments = forker, find_spec(module).origin, arguments
        self._fork = None

    @property
    def returncode(self):
        return self._fork.returncode

    async def communicate(self, given):
        """Its output goes to sockets, since a query may write to no file."""
        ours, theirs = zip(socket.socketpair(), socket.socketpair(), strict=True)
        with ours[0], ours[1]:
            with theirs[0], theirs[1], tempfile.TemporaryFile() as source:
                os.pwrite(source.fileno(), given, 0)
                self._fork = await self._forker.start(
                    self._script, self._arguments, os.environ, None, (source, *theirs)
                )
            written = await asyncio.gather(*map(_read_to_the_end, ours))
        await self._fork.wait()
        return written

    def kill(self):
        if self._fork:
            self._fork.kill()

    async def wait(self):
        if self._fork:
            await self._fork.wait()


async def _read_to_the_end(line):
    line.setblocking(False)
    pieces = []
    while piece := await asyncio.get_running_loop().sock_recv(line, 2**20):
        pieces.append(piece)
    return b"".join(pieces)


class Forker:
    def __init__(self, address, env):
        self._address, self._env = address, env

    def can_start(self, env):
        """Python reads some variables only as it starts."""
        names = [name for name in {*env, *self._env} if name.startswith(_READ_AT_START)]
        return all(env.get(name) == self._env.get(name) for name in names)

    async def start_child(self, module, *arguments):
        return Child(self, module, arguments)

    async def start(self, script, arguments, env, cwd, streams):
        order = {
            "argv": [str(script), *map(str, arguments)],
            "env": {name: str(value) for name, value in env.items()},
            "cwd": str(cwd or Path.cwd()),
        }
        line = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        line.connect(self._address)
        answers, theirs = socket.socketpair()
        with line, theirs:
            handles = [one.fileno() for one in (*streams, theirs)]
            socket.send_fds(line, [json.dumps(order).encode()], handles)
        reader, writer = await asyncio.open_unix_connection(sock=answers)
        return Fork(int(await reader.readline()), reader, writer)


@contextmanager
def forker(env):
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener,
    ):
        listener.bind(address := f"{folder}/socket")
        listener.listen()
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        own = env | {"HOME": folder, "OPENBLAS_NUM_THREADS": "1"}
        with subprocess.Popen(command, env=own, pass_fds=[listener.fileno()]) as process:
            listener.close()  # If that process has died, an order then fails and does not wait.
            try:
                yield Forker(address, env)
            finally:
                process.kill()


def _import_rada():
    from bot.support.startup import long_lived

    with long_lived():
        for package in map(import_module, _PACKAGES):
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                if not module.name.startswith(_NOT_IMPORTED):
                    import_module(module.name)
        for name in _LIBRARIES:
            import_module(name)
    assert len(list(Path("/proc/self/task").iterdir())) == 1, "an import has started a thread"


def _next_order(listener):
    """Returns only in a fork. A process between the two reports the fork's ID and its end."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as line:
            order, handles, _, _ = socket.recv_fds(line, 2**18, 4)
        if not order:
            continue  # A test has killed the one that was about to give it.
        *streams, answers = handles
        if os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if (pid := os.fork()) == 0:
                os.close(answers)
                return json.loads(order), streams
            with suppress(OSError):
                os.write(answers, b"%d\n" % pid)
                os.write(answers, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            os._exit(0)
        for handle in handles:
            os.close(handle)


def _become(order, streams, address):
    for number, handle in enumerate(streams):
        os.dup2(handle, number)
        os.close(handle)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.environ.clear()
    os.environ.update(order["env"])
    if not OWN_CHILDREN.keys() & os.environ.keys():
        import_module("bot.support.children").start = Forker(address, os.environ).start_child
    time.tzset()
    os.chdir(order["cwd"])
    sys.argv = order["argv"]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    orders = socket.socket(fileno=int(sys.argv[1]))
    own_address = orders.getsockname()
    _import_rada()
    _become(*_next_order(orders), own_address)
