"""The application in this process, on a clock that the test moves."""

import asyncio
import itertools
import json
from datetime import datetime
from ipaddress import ip_address

import pytest

from bot.actions.gate import Refuse, Standing, judge
from bot.app import running
from bot.bot_api import connect
from bot.cli.serve import telegram_for
from bot.clock import Clock
from bot.home import Home
from bot.models.base import ToolCall
from bot.services import Services
from bot.tools import registry
from bot.tools.base import Refused, Scene, ToolError
from bot.turns.prompt import Prompt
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
def names():
    """The only name server that the tests have: each name with its address, or several in turn."""
    return {}


@pytest.fixture
async def services(rada, clock, names):
    async def resolve(name):
        if name not in names:
            raise OSError("no such name")
        return [ip_address(names[name].pop(0) if isinstance(names[name], list) else names[name])]

    services = Services(Home(rada.home), clock, resolve)
    yield services
    await services.aclose()


@pytest.fixture
async def app(services, telegram, clock):
    api = connect(TOKEN, telegram.url)
    channel, started = telegram_for(services, api), asyncio.Future()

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
def attempt(app, phone, model):
    """Has the model make calls in a new conversation. Gives what it and the person were told."""

    async def attempt(*calls):
        model.scripts["chat"][:] = calls
        phone.send("/new Go ahead")
        shown = (await phone.unread())[1:]
        return model.asked()[-1].last, shown

    return attempt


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
            verdict = judge(action.effects, persona.boundaries, scene.reach, Standing())
            return f"Refused: {verdict.reason}" if isinstance(verdict, Refuse) else action.run()
        except ToolError as error:
            return "Refused: " * isinstance(error, Refused) + str(error)

    use.conversation, use.persona, use.said = conversation, "coach", []
    return use


@pytest.fixture
def live(app, clock, phone):
    """Lets time pass in steps until a local moment, and gives the messages that came."""

    async def live(until, step=None):
        before, start = len(phone.messages), clock.at
        clock.set(until if "+" in until else f"{until}+01:00")
        end = clock.at
        for clock.at in [*range(int(start + step), int(end), step), end] if step else [end]:
            for _ in range(1 if step else 2):
                await asyncio.create_task(app.tick(f"telegram:{phone.user}"))
                await app.agendas.look(f"telegram:{phone.user}")
                await app.until_answered()
        phone._read = len(phone.messages)
        return phone.messages[before:]

    return live
