"""A tool as a persona calls it, in this process."""

import asyncio
import inspect
import time
from collections.abc import Callable
from pathlib import Path

from bot.app.features import build
from bot.app.parts import Parts
from bot.core.tools import ToolContext
from bot.gate.paths import PathPolicy
from bot.home.home import Home
from workspaces.text import FileError


def indexed(home: Path) -> Parts:
    parts = build(Home(home))
    while not parts.recall.catch_up(patience=3600, every_file=True):
        time.sleep(0.1)
    while parts.recall.meaning.ask(3600, "missing"):
        time.sleep(0.2)
    return parts


def tool_of(parts: Parts, tool: str, name: str = "coach") -> Callable[..., str]:
    """It gives what the model would be told."""
    persona, now = parts.personas.get(name), parts.clock.now()
    talk = parts.store.conversations.open("", name, now, shared=True, background=True)
    parts.store.conversations.discard(talk.id)
    paths, prompt = PathPolicy(parts.home, persona), parts.prompts.of(persona)
    context, plan = (
        ToolContext(persona, paths, talk, prompt, now, []),
        parts.registry.tools()[tool].plan,
    )

    def call(**arguments: object) -> str:
        action = plan(context, arguments)
        try:
            if action.prepare and tool != "recall":  # Here no conversation waits to be closed.
                asyncio.run(action.prepare())
            return asyncio.run(result) if inspect.iscoroutine(result := action.run()) else result
        except FileError as error:
            return str(error)

    return call
