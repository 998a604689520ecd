"""Model calls in thirty days with nobody writing. docs/figures.md has the method."""

import asyncio
import tempfile
from contextlib import aclosing
from pathlib import Path

from benchmarks import bots
from benchmarks.far_side import TOKEN, FarSide
from benchmarks.speed import print_table
from bot.app import running
from bot.bot_api import connect
from bot.cli.serve import telegram_for
from bot.clock import Clock
from bot.home import Home
from bot.models.tokens import estimate
from bot.services import Services
from channels.telegram.updates import chat_id

_CHECKLIST = "---\nevery: 30m\nmax_every: {}\n---\n- If a commitment on the board is due, ask.\n"
_STEP = 600


class SteppedClock(Clock):
    at = 1_803_855_600.0

    def time(self) -> float:
        return self.at


async def month(heartbeat: str) -> dict[str, str]:
    far, clock, chat = FarSide(), SteppedClock(), chat_id(bots.USERS[0])
    await far.start()
    with tempfile.TemporaryDirectory() as scratch:
        bots.rada(Path(scratch), far)
        home = Home(Path(scratch, ".rada"))
        if heartbeat:
            (home.workspaces / "coach/HEARTBEAT.md").write_text(heartbeat)
        async with (
            aclosing(Services(home, clock)) as services,
            aclosing(connect(TOKEN, far.url)) as api,
            running(services, telegram_for(services, api)) as app,
        ):
            for _ in range(30 * 86400 // _STEP):
                await app.tick(chat)
                await app.agendas.look(chat)
                await app.until_answered()
                await app.tidy()
                clock.at += _STEP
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
