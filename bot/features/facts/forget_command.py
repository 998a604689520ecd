"""`rada forget` erases a fact or a conversation, and says what is left."""

import asyncio
import re
from argparse import ArgumentParser, Namespace
from contextlib import aclosing

from bot.api.shell import OpenHome, Shell
from bot.api.terminal import UsageError, can_ask, find_persona, show
from bot.core.erasing.plan import Plan
from bot.core.erasing.report import Report
from bot.core.erasing.subject import Request
from bot.features.facts import erase_list
from bot.features.facts.erase_menu import can_be_searched

_QUESTION = "Erase this? Answer y or n, or give numbers to tick or untick: [y/N] "


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="+", help="a topic, a conversation's ID, or some words")
    parser.add_argument("--page", metavar="NAME", help="whose topic it is: a persona, or profile")
    parser.add_argument("--all", action="store_true", help="tick everything that holds its words")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")
    parser.add_argument("--dry-run", action="store_true", help="only show what would go")


def run(shell: Shell, arguments: Namespace) -> int:
    what = " ".join(arguments.what).strip()
    if not can_be_searched(what):
        raise UsageError("Say what to forget: a topic, a conversation's ID, or some words.")
    shell.home.require_personas()

    async def work() -> int:
        async with aclosing(shell.open(shell.home)) as rada:
            return await _forget(rada, what, arguments)

    return asyncio.run(work())


async def _forget(rada: OpenHome, what: str, arguments: Namespace) -> int:
    rada.migrate()
    if rada.eraser.is_at_work() and not arguments.dry_run:
        # The same words may mean another thing by now, such as a series of that name.
        print("Finishing an erasure that was cut short. For a new one, run this again.")
        return _show_reports(await rada.eraser.finish())
    plan = await rada.eraser.plan(Request(what, _page(rada, arguments.page)))
    if plan.rivals:
        lines = (f"  {page}: {claim}" for page, claim in plan.rivals.items())
        problem = "Several facts have that topic. Choose one with --page, such as --page profile."
        raise UsageError("\n".join([problem, *lines]))
    if plan.is_empty:
        raise UsageError(f'Nothing in memory matches "{what}". /memory in a chat shows the topics.')
    ticks = set(range(len(plan.found))) if arguments.all else plan.first_ticks
    for line in erase_list.certain(plan):
        show(f"Goes: {line}")
    for path in plan.paths:
        show(f"File: {path}")
    _show_found(plan, ticks)
    if arguments.dry_run:
        return 0
    if not (arguments.yes or can_ask()):
        raise UsageError("Nothing was erased, since there is no terminal to ask in. Add --yes.")
    if not (arguments.yes or _confirms(plan, ticks)):
        print("Nothing was erased.")
        return 1
    report = await rada.eraser.wait_for(rada.eraser.begin(plan, ticks))
    return _show_reports([report] if report else [])


def _show_reports(reports: list[Report]) -> int:
    """There is none if a running Rada was quicker to finish it."""
    show("".join(f"\n{one.text}" for one in reports) or "\nErased.")
    return int(any(one.git_problem for one in reports))


def _page(rada: OpenHome, name: str | None) -> str:
    pages = rada.store.pages
    if not name:
        return ""
    path = pages.profile if name.lower() == "profile" else pages.of(find_persona(rada.home, name))
    return rada.store.markdown.name(path)


def _show_found(plan: Plan, ticks: set[int]) -> None:
    if plan.found:
        print("\nThese came of it, or hold its words. What is ticked goes too:")
    for number, one in enumerate(plan.found):
        show(f"[{'x' if number in ticks else ' '}] {number + 1}. {erase_list.described(one)}")


def _confirms(plan: Plan, ticks: set[int]) -> bool:
    while True:
        answer = input(_QUESTION if plan.found else "Erase this? [y/N] ")
        numbers = {int(one) - 1 for one in re.findall(r"\d+", answer)}
        if not numbers:
            return answer.strip().lower().startswith("y")
        ticks ^= numbers.intersection(range(len(plan.found)))
        _show_found(plan, ticks)
