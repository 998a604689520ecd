"""The application in this process, on a clock that the test moves."""

import asyncio
import inspect
import json
from datetime import datetime
from ipaddress import ip_address

import pytest

from bot.app.features import build
from bot.core.tools import Refused, ToolContext, ToolError
from bot.gate.paths import PathPolicy
from bot.gate.rules import Refuse, Standing, judge
from bot.home.home import Home
from bot.models.base import ToolCall
from state.notes import Note
from tests.harness import serving, tick
from workspaces.text import FileError


class MovableClock:
    def __init__(self):
        self.set("2027-03-10T10:00:00+01:00")

    def set(self, moment):
        self.at = datetime.fromisoformat(moment).timestamp()


@pytest.fixture
def clock(telegram):
    clock = MovableClock()
    telegram.now = lambda: clock.at
    return clock


@pytest.fixture
def names():
    """The only name server that the tests have: each name with its address, or several in turn."""
    return {}


@pytest.fixture
async def parts(rada, clock, names):
    async def resolve(name):
        if name not in names:
            raise OSError("no such name")
        return [ip_address(names[name].pop(0) if isinstance(names[name], list) else names[name])]

    parts = build(Home(rada.home), source=lambda: clock.at, resolve=resolve)
    yield parts
    await parts.aclose()


@pytest.fixture
async def app(parts):
    async with serving(parts) as app:
        yield app


@pytest.fixture
def attempt(app, phone, model):
    """Has the model make calls in a new conversation. Gives what it and the person were told."""

    async def attempt(*calls):
        model.scripts["chat"][:] = calls
        phone.send("/new Go ahead")
        shown = (await phone.unread())[1:]
        return model.asked()[-1].last, shown

    return attempt


def _finish(work):
    """On this thread, which the database belongs to, while the test's own loop stands still."""
    outer = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(work)
    finally:
        asyncio._set_running_loop(outer)


@pytest.fixture
def use(parts):
    """Runs a tool as the coach would with every card approved, and gives what the model is told."""
    conversation = parts.store.conversations.open("c", "coach", parts.clock.now(), shared=True)

    def use(name, /, **arguments):
        persona = parts.personas.get(use.persona)
        paths, budget = PathPolicy(parts.home, persona), parts.prompts.of(persona)
        context = ToolContext(persona, paths, conversation, budget, parts.clock.now(), use.said)
        try:
            action = _finish(
                parts.registry.plan(ToolCall("1", name, json.dumps(arguments)), context)
            )
            verdict = judge(action.effects, persona.boundaries, paths, Standing())
            if isinstance(verdict, Refuse):
                return f"Refused: {verdict.reason}"
            # Recall's closes conversations, which needs the model on the test's own loop.
            if action.prepare and name != "recall":
                _finish(action.prepare())
            return (
                _finish(action.run()) if inspect.iscoroutinefunction(action.run) else action.run()
            )
        except (ToolError, FileError) as error:
            return "Refused: " * isinstance(error, Refused) + str(error)

    use.conversation, use.persona, use.said = conversation, "coach", []
    return use


@pytest.fixture
def live(app, parts, clock, phone):
    """Lets time pass in steps until a local moment, and gives the messages that came."""

    async def live(until, step=None):
        before, start = len(phone.messages), clock.at
        clock.set(until if "+" in until else f"{until}+01:00")
        end = clock.at
        for clock.at in [*range(int(start + step), int(end), step), end] if step else [end]:
            for _ in range(1 if step else 2):
                await tick(app, parts)
                await app.until_answered()
        phone._read = len(phone.messages)
        return phone.messages[before:]

    return live


@pytest.fixture
def briefs_offered(parts):
    """A starter's first answer is otherwise followed by that offer."""
    parts.store.notes.set(Note("briefs:offered", bool), True)
