"""The application in this process, on a clock that the test moves."""

import asyncio
import itertools
import json
from datetime import datetime

import pytest

from bot.app import running
from bot.cli.pair import connect
from bot.clock import Clock
from bot.gate import Refuse, judge
from bot.home import Home
from bot.models.base import ToolCall
from bot.prompt import Prompt
from bot.services import Services
from bot.tools import registry
from bot.tools.base import Scene, ToolError
from channels.telegram.channel import Telegram
from tests.fakes.telegram import TOKEN


class MovableClock(Clock):
    def __init__(self):
        self.set("2027-03-10T10:00:00+01:00")

    def set(self, moment):
        self.at = datetime.fromisoformat(moment).timestamp()

    def time(self):
        return self.at


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
async def services(rada, clock):
    services = Services(Home(rada.home), clock)
    yield services
    await services.aclose()


@pytest.fixture
async def app(services, telegram, clock):
    api = connect(TOKEN, telegram.url)
    channel, started = Telegram(api, 20, clock.time), asyncio.Future()

    async def serve():
        async with running(services, channel) as app:
            started.set_result(app)
            await channel.listen(app.receive)

    task = asyncio.create_task(serve())
    yield await started
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    await api.aclose()


@pytest.fixture
def use(services):
    """Runs a tool as the coach would with every card approved, and gives what the model is told."""
    conversation = services.store.conversations.open("c", "coach", services.now(), shared=True)
    ids = itertools.count()

    def use(name, /, **arguments):
        persona = services.persona(use.persona)
        scene = Scene(services, persona, conversation, Prompt(services, persona), use.said)
        try:
            action = registry.plan(ToolCall(str(next(ids)), name, json.dumps(arguments)), scene)
            verdict = judge(action.effects, scene.persona.boundaries, scene.reach)
            return f"Refused: {verdict.reason}" if isinstance(verdict, Refuse) else action.run()
        except ToolError as error:
            return str(error)

    use.conversation, use.persona, use.said = conversation, "coach", []
    return use
