"""The tokens that llama.cpp's server evaluates on each of ten turns, by its own count."""

import asyncio
import sys
import tempfile
from contextlib import aclosing
from pathlib import Path

from benchmarks.real_model import Stage
from bot.probing.run import FILLER


async def main(model: str = "{name: smollm2-135m, max_tokens: 40}") -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with aclosing(Stage(Path(folder), model)) as stage, stage.visit({}) as person:
            for text in FILLER.read_text().splitlines()[:10]:
                await person.say(text)
            rows = person.services.store.db.run("SELECT input, cached FROM usage").fetchall()
    for turn, (read, cached) in enumerate(rows, start=1):
        print(f"Turn {turn:>2}: {read - cached:>5,} evaluated, of a prompt of {read:,}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
