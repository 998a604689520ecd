"""`rada schedule` shows the jobs' next firings."""

import heapq
import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from bot.api.shell import Shell
from bot.api.terminal import UsageError
from common.folders import named
from workspaces import cron
from workspaces.schedule import Job, load_heartbeat


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="start", metavar="TIME", help="default: now")
    parser.add_argument("--count", type=int, default=10, metavar="N")
    parser.add_argument("--json", action="store_true")


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    now = shell.open(home).clock.now()
    zone = home.settings.timezone
    try:
        start = datetime.fromisoformat(arguments.start) if arguments.start else now
    except ValueError:
        raise UsageError("--from is not a time. Write it like 2027-01-05T08:00.") from None
    if not 0 < arguments.count <= 10_000 or not 1971 <= start.year < 3000:
        raise UsageError("--count goes from 1 to 10000, and --from from 1971 to 2999.")
    start = start if start.tzinfo else start.replace(tzinfo=zone)

    def firings(persona: str, job: Job) -> Iterator[tuple[float, str, str, datetime]]:
        for at in cron.firings(job.cron, start.astimezone(job.zone or zone)):
            yield at.timestamp(), persona, job.name, at

    each = [
        firings(persona, job)
        for persona in home.persona_names()
        for job in load_heartbeat(named(home.workspaces / persona, "HEARTBEAT.md")).jobs
    ]
    upcoming = list(islice(heapq.merge(*each), arguments.count))
    if arguments.json:
        rows = [
            {"persona": who, "name": name, "at": at.isoformat()} for _, who, name, at in upcoming
        ]
        print(json.dumps(rows, indent=2))
    else:
        lines = (f"{at:%a} {at.isoformat()}  {who}  {name}" for _, who, name, at in upcoming)
        print("\n".join(lines) or "No persona has `jobs` in its HEARTBEAT.md.")
    return 0
