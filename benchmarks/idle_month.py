"""Model calls in thirty days with nobody writing. docs/figures.md has the method."""

import asyncio
import tempfile
from contextlib import aclosing
from pathlib import Path

from benchmarks import bots
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table
from bot.app.app import running
from bot.app.channels import connected
from bot.app.features import build
from bot.home.home import Home
from bot.models.tokens import estimate
from channels.telegram.connection import TELEGRAM
from tests.harness import tick

_CHECKLIST = "---\nevery: 30m\nmax_every: {}\n---\n- If a commitment on the board is due, ask.\n"
_STEP = 600


async def month(heartbeat: str) -> dict[str, str]:
    far, now = FarSide(), 1_803_855_600.0
    await far.start()
    with tempfile.TemporaryDirectory() as scratch:
        bots.rada(Path(scratch), far)
        home = Home(Path(scratch, ".rada"))
        if heartbeat:
            (home.workspaces / "coach/HEARTBEAT.md").write_text(heartbeat)
        async with (
            aclosing(build(home, source=lambda: now)) as parts,
            connected(TELEGRAM, home, parts.store.notes, parts.clock) as connection,
            running(parts, [connection]) as app,
        ):
            for _ in range(30 * 86400 // _STEP):
                await tick(app, parts)
                await app.until_answered()
                await app.upkeep.tidy()
                now += _STEP
    await far.stop()
    tokens = sum(estimate(request.replace('"', "")) for request in far.requests)
    return {"Model calls": f"{len(far.requests):,}", "Input tokens, estimated": f"{tokens:,}"}


async def main() -> None:
    cases = {
        "The starters as shipped": "",
        "A standing checklist": _CHECKLIST.format("4h"),
        "The same, every 30 minutes": _CHECKLIST.format("30m"),
    }
    print_table({name: await month(heartbeat) for name, heartbeat in cases.items()})


if __name__ == "__main__":
    asyncio.run(main())
