"""The tokens that llama.cpp's server evaluates on each of ten turns, by its own count."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import bot


def main(model: str = "{name: smollm2-135m, max_tokens: 40}") -> None:
    filler = next(Path(bot.__file__).parent.rglob("filler.txt")).read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        rada = [sys.executable, "-m", "bot.cli", "--home", folder]
        Path(folder, "rada.yaml").write_text(f"timezone: Europe/Prague\nmodel: {model}\n")
        quietly = {"stdout": subprocess.DEVNULL, "env": {**os.environ, "RADA_MODEL_SERVERS": ""}}
        subprocess.run([*rada, "init", "--yes"], check=True, **quietly)
        subprocess.run([*rada, "chat"], input="\n".join(filler[:10]).encode(), **quietly)
        with closing(sqlite3.connect(Path(folder, "run/rada.db"))) as db:
            rows = db.execute("SELECT input, cached FROM usage WHERE cause = 'chat'").fetchall()
    for turn, (read, cached) in enumerate(rows, start=1):
        print(f"Turn {turn:>2}: {read - cached:>5,} evaluated, of a prompt of {read:,}")


if __name__ == "__main__":
    main(*sys.argv[1:])
