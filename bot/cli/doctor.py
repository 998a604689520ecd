"""`rada doctor` names each problem, with its fix."""

import asyncio
from argparse import Namespace
from contextlib import aclosing

from bot.app.doctor import examine
from bot.app.features import build
from bot.core.report import Report
from bot.home.home import Home


def run(home: Home, arguments: Namespace) -> int:
    async def look() -> None:
        async with aclosing(build(home)) as parts:
            await examine(parts, report)

    report = Report(home.redact)
    with report.catching():
        asyncio.run(look())
    print(f"\nProblems: {report.problems}." if report.problems else "\nNo problems found.")
    return int(report.problems > 0)
