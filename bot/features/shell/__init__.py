"""Commands, in a sandbox that sees only what the boundaries give."""

from functools import partial

from bot.core.feature import Feature
from bot.core.report import Report
from bot.core.routes import Resolve
from bot.core.tools import tool
from bot.features.shell import mounts
from bot.features.shell.command import shell
from workspaces.persona import Persona


def feature(resolve: Resolve) -> Feature:
    def check(report: Report) -> None:
        if problem := mounts.problem():
            report.note(f"There is no sandbox, so the shell tool is off: {problem}")

    def check_persona(persona: Persona, report: Report) -> None:
        if "shell" in persona.boundaries.tools and (problem := mounts.problem()):
            report.problem(
                f"{persona.folder / 'BOUNDARIES.md'}: the shell is off, because {problem}"
            )

    tools = [tool(partial(shell, resolve), lambda persona: not mounts.problem())]
    return Feature(tools=tools, check=check, check_persona=check_persona)
