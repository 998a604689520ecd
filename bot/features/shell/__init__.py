"""Commands, in a sandbox that sees only what the boundaries give."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.feature import Chore, Feature
from bot.core.report import Report
from bot.core.tools import tool
from bot.features.shell import mounts
from bot.features.shell.command import is_redone, shell
from bot.features.shell.keeper import Keeper
from common.text import Text
from workspaces.persona import Persona


def feature(rada: Context) -> Feature:
    def check(report: Report) -> None:
        if problem := mounts.problem():
            note = Text("There is no sandbox, so the shell tool is off: {problem}", problem=problem)
            report.note(note)

    def check_persona(persona: Persona, report: Report) -> None:
        if "shell" in persona.boundaries.tools and (problem := mounts.problem()):
            report.problem(
                Text(
                    "{folder}: the shell is off, because {problem}",
                    folder=persona.folder / "BOUNDARIES.md",
                    problem=problem,
                )
            )

    keeper = Keeper(rada.messenger)
    command = tool(partial(shell, rada.resolve, keeper), lambda persona: not mounts.problem())
    return Feature(
        tools=[replace(command, plans_in_thread=True, redoes=is_redone)],
        chores=[Chore(keeper.recover, 60)],
        check=check,
        check_persona=check_persona,
    )
