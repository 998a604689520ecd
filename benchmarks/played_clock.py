"""Runs Rada on the clock of a played life, and says when it next has something to do.

CLOCK_FILE has the seconds by which the clock is ahead. The file `due` beside it gets the time up to
which all timers have run, and the next time of any. Weeks can then pass in hops, with nothing late.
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
times = {}
run_due = Scheduler.run_due


def now(clock: Clock | None = None) -> float:
    return time.time() + float(CLOCK.read_text())


async def run_and_tell(scheduler, timer) -> float:
    began = now()
    wait = await run_due(scheduler, timer)
    # These look every few minutes. Here they look at each hop.
    plan = () if timer.name in ("beats", "agenda") else timer.plan()
    # What is due at once, and waits for something else, must not hold the clock back.
    asked = now()
    moments = [due.at.timestamp() for due in plan]
    answered = now()
    coming = [at for at in moments if began < at < asked or at > answered]
    times[scheduler, timer.name] = began, min(coming, default=NEVER)
    ran, following = map(min, zip(*times.values(), strict=True))
    (draft := CLOCK.with_name(f"due.{os.getpid()}")).write_text(f"{ran} {following}")
    draft.replace(CLOCK.with_name("due"))
    return wait


Clock.time = now
Scheduler.run_due = run_and_tell
sys.exit(main())
