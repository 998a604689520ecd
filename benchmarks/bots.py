"""Each bot under test, as a real process in a scratch home that talks only to the far side."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import yaml

from benchmarks.far_side import TOKEN, FarSide

USERS = list(range(1001, 1051))

# nanobot has no setting for the Bot API's address.
_START_NANOBOT = """
import sys
from telegram.ext import ApplicationBuilder
url, build = sys.argv.pop(), ApplicationBuilder.build
ApplicationBuilder.build = lambda self: build(self.base_url(url))
from nanobot.cli.commands import app
app()
"""


def floor(folder: Path, far: FarSide) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("floor.py")), far.url, TOKEN, far.url]


def rada(folder: Path, far: FarSide) -> list[str]:
    home, command = folder / ".rada", str(Path(sys.executable).with_name("rada"))
    home.mkdir(exist_ok=True)
    settings = {
        "model": {"api": "openai", "base_url": f"{far.url}/v1", "name": "m", "context": 128_000},
        "telegram": {"owners": USERS, "api_url": far.url},
    }
    (home / "rada.yaml").write_text(yaml.safe_dump(settings))
    (home / ".env").write_text(f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    subprocess.run([command, "init", "--yes"], env=_env(folder), check=True, capture_output=True)
    return [command, "serve"]


def nanobot(python: str, folder: Path, far: FarSide) -> list[str]:
    settings = {
        "providers": {"custom": {"apiKey": "none", "apiBase": f"{far.url}/v1"}},
        "agents": {"defaults": {"provider": "custom", "model": "m"}},
        "channels": {"telegram": {"enabled": True, "token": TOKEN, "allowFrom": ["*"]}},
        "tools": {"web": {"enable": False}},
        "gateway": {"host": "127.0.0.1"},
    }
    (folder / ".nanobot").mkdir(exist_ok=True)
    (folder / ".nanobot/config.json").write_text(json.dumps(settings))
    return [python, "-c", _START_NANOBOT, "gateway", "--foreground", f"{far.url}/bot"]


@asynccontextmanager
async def running(command: list[str], folder: Path, far: FarSide) -> AsyncIterator[int]:
    # Whatever a bot would fetch from the internet ends at the far side, which has no such page.
    env = {**_env(folder), "HTTPS_PROXY": far.url, "NO_PROXY": "127.0.0.1"}
    with (folder / "output.txt").open("a") as output:
        process = await asyncio.create_subprocess_exec(
            *command, env=env, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        yield process.pid
    except TimeoutError:
        print((folder / "output.txt").read_text()[-3000:], file=sys.stderr)
        raise
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


def _env(folder: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(folder)}
