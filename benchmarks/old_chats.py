"""Imports a generated ChatGPT export of 5,000 conversations. docs/figures.md has the method."""

import json
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import bots, old_home
from benchmarks.far_side import FarSide
from tests.bot.features.past.made_exports import MARCH, chatgpt

_CONVERSATIONS, _EXCHANGES = 5000, 5


def write_export(path: Path) -> int:
    """Gives the size of its JSON."""
    writer = old_home.Writer(1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("conversations.json", "w") as file:
            for number in range(_CONVERSATIONS):
                texts = (writer.text("en", size) for size in (3, 25) * _EXCHANGES)
                chat = chatgpt(str(number), *texts, at=MARCH + number * 4 * 3600)
                file.write(f"{',' if number else '['}{json.dumps(chat)}".encode())
            file.write(b"]")
        return archive.getinfo("conversations.json").file_size


def timed(command: list[str]) -> str:
    """With the most memory that the command and its children had together."""
    began, most = time.perf_counter(), 0
    process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            most = max(most, sum(one.memory_info().rss for one in family))
        time.sleep(0.1)
    summary = next(line for line in process.stdout if line.startswith("Conversations"))
    return f"{time.perf_counter() - began:.0f} s, {most / 2**20:.0f} MiB. {summary.strip()}"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bots.rada(Path(scratch), FarSide())
        print(f"{write_export(export := Path(scratch, 'export.zip')) / 10**6:.0f} MB of JSON")
        command = [
            sys.executable,
            "-m",
            "bot.cli",
            "--home",
            f"{scratch}/.rada",
            "import",
            str(export),
        ]
        for label in ("First", "Again"):
            print(f"{label}: {timed(command)}")


if __name__ == "__main__":
    main()
