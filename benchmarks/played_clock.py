"""Runs Rada on the clock of a played life, and says when it next has something to do.

CLOCK_FILE has the seconds by which the clock is ahead. The file `due` beside it gets the next time
of any timer, so that weeks can pass in hops and yet nothing is late.
"""

import os
import sys
import time
from pathlib import Path

from bot.cli.main import main
from bot.core.scheduler import Scheduler
from bot.support.clock import Clock

CLOCK = Path(os.environ["CLOCK_FILE"])
NEVER = float("inf")
next_times = {}
run_due = Scheduler.run_due


def now(clock: Clock | None = None) -> float:
    return time.time() + float(CLOCK.read_text())


async def run_and_tell(scheduler, timer) -> float:
    wait = await run_due(scheduler, timer)
    if timer.name in ("beats", "agenda"):
        return wait  # They look every few minutes. Here they look at each hop.
    times = (due.at.timestamp() for due in timer.plan())
    present = now()
    next_times[scheduler, timer.name] = min((at for at in times if at > present), default=NEVER)
    (draft := CLOCK.with_name(f"due.{os.getpid()}")).write_text(str(min(next_times.values())))
    draft.replace(CLOCK.with_name("due"))
    return wait


Clock.time = now
Scheduler.run_due = run_and_tell
sys.exit(main())
