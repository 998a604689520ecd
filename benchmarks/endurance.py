"""Kills, outages, awkward answers and 10,000 turns. docs/figures.md has the method."""

import asyncio
import random
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from benchmarks import bots
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table, resident

USER, _KILLS = bots.USERS[0], 20
_AWKWARD = (
    "Use Set<T> when i < n && j > 0",
    "Write to <jo@example.org> about snake_case_name.txt",
    "2*3*4 and a lone ** or _ or `",
    "[1]: a note, and [a label](not a link)",
    r"C:\Users\jo\new_file and &amp; as written",
    "| A | B |\n|---|---|\n| " + "wide cell " * 9 + "| end |",
    "```py\n" + "x = 1  # a line\n" * 400 + "```",
    "🦊" * 3000,
    "```\na fence that never closes",
    "> a quote\n> > in a quote with **bold `code`**",
    " ".join(f"**b{number}**" for number in range(150)),
)


async def arrives(turn: asyncio.Task[float], seconds: float) -> bool:
    with suppress(TimeoutError):
        return bool(await asyncio.wait_for(turn, seconds))
    return False


async def kills(command: list[str], folder: Path, far: FarSide) -> dict[str, str]:
    far.answer, far.streams_slowly, chance = " ".join(["word"] * 20), True, random.Random(1)
    unanswered = lost = 0
    for _ in range(_KILLS):
        async with bots.running(command, folder, far):
            asked, cut = len(far.requests), asyncio.create_task(far.turn(USER))
            while len(far.requests) == asked:
                await asyncio.sleep(0.01)
            await asyncio.sleep(chance.uniform(0.1, 1))
        while_down = asyncio.create_task(far.turn(USER))
        async with bots.running(command, folder, far):
            unanswered += not await arrives(cut, 30)
            lost += not await arrives(while_down, 30)
            await asyncio.sleep(0.2)
    halves = sum("word" in text and "pong" not in text for text in far.shown.values())
    far.streams_slowly = False
    return {
        "`kill -9` in an answer: unanswered 30 s after the restart": f"{unanswered} of {_KILLS}",
        "The same: half a reply left standing": f"{halves} of {_KILLS}",
        "A message sent while it is down is lost": f"{lost} of {_KILLS}",
    }


async def outages(far: FarSide) -> dict[str, str]:
    far.answer, rows = "One whole answer.", {}
    for seconds in (3, 10, 30):
        far.shown.clear()
        far.is_down, turn = True, asyncio.create_task(far.turn(USER))
        await asyncio.sleep(1 + seconds)
        far.is_down = False
        await arrives(turn, 30)
        await asyncio.sleep(1)
        is_exact = [far.answer in text for text in far.shown.values()] == [True]
        rows[f"429, then 502 for {seconds} s"] = "exact" if is_exact else "wrong"
    return rows


async def awkward(far: FarSide) -> dict[str, str]:
    """Whole means every word, emoji and sign that is no markup, in order."""
    whole = 0
    for far.answer in _AWKWARD:
        far.shown.clear()
        far.answer += "\n\n"
        await far.turn(USER)
        pieces = iter(re.findall(r"[^\W_]+|[<&\\@🦊]", "".join(far.shown.values())))
        wanted = re.findall(r"[^\W_]+|[<&\\@🦊]", re.sub(r"```\w*|\| A \| B \|", "", far.answer))
        whole += all(piece in pieces for piece in wanted)
    return {"Awkward Markdown answers that arrive whole": f"{whole} of {len(_AWKWARD)}"}


async def long_run(far: FarSide, pid: int, turns: int) -> dict[str, str]:
    far.answer, sizes = "You are doing well.", []
    for number in range(1, turns + 1):
        await far.turn(USER)
        far.requests.clear()
        if number % 25 == 0:
            far.send(USER, "/new")
        if number in (100, turns):
            await asyncio.sleep(10)
            sizes.append(resident(pid))
    return {
        f"Memory after 100 and after {turns:,} turns": f"{sizes[0]:.0f} and {sizes[-1]:.0f} MiB"
    }


async def main(turns: str = "10000") -> None:
    rows: dict[str, str] = {}
    for is_long in (False, True):
        far = FarSide()
        await far.start()
        with tempfile.TemporaryDirectory() as scratch:
            command = bots.rada(folder := Path(scratch), far)
            rows |= {} if is_long else await kills(command, folder, far)
            async with bots.running(command, folder, far) as pid:
                rows |= (
                    await long_run(far, pid, int(turns))
                    if is_long
                    else await awkward(far) | await outages(far)
                )
        await far.stop()
    print_table({"Rada": rows})


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
