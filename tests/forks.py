"""Starts `rada` as a fork of a process that has imported its modules, which saves a second each.

A fork is a process of its own, with its own environment, streams, signals and exit code. Run as a
script, this file is the process that forks.
"""

import asyncio
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_")
_COMMANDS = ("main", "serve", "chat")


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


class Forker:
    def __init__(self, address, env):
        self._address, self._env = address, env

    def can_start(self, env):
        """Python reads some variables only as it starts."""
        names = [name for name in {*env, *self._env} if name.startswith(_READ_AT_START)]
        return all(env.get(name) == self._env.get(name) for name in names)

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
        own = env | {"HOME": folder}
        with subprocess.Popen(command, env=own, pass_fds=[listener.fileno()]) as process:
            try:
                yield Forker(address, env)
            finally:
                process.kill()


def _import_rada():
    from bot.support.startup import long_lived

    with long_lived():
        for name in _COMMANDS:
            import_module(f"bot.cli.{name}")
        for manifest in Path(sys.modules["bot"].__path__[0]).glob("features/*/feature.toml"):
            import_module(f"bot.features.{manifest.parent.name}")


def _next_order(listener):
    """Returns only in a fork. A process between the two reports the fork's ID and its end."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as line:
            order, handles, _, _ = socket.recv_fds(line, 2**18, 4)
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


def _become(order, streams):
    for number, handle in enumerate(streams):
        os.dup2(handle, number)
        os.close(handle)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.environ.clear()
    os.environ.update(order["env"])
    time.tzset()
    os.chdir(order["cwd"])
    sys.argv = order["argv"]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    _import_rada()
    _become(*_next_order(socket.socket(fileno=int(sys.argv[1]))))
