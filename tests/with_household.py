"""A host and their guests in one process, each with a phone."""

import asyncio
import re
from contextlib import asynccontextmanager

import httpx
import pytest

from bot.app.web import server
from bot.app.web.sessions import ADDRESS, Sessions
from bot.app.web.settings import WEB
from bot.support.net import tls
from state.notes import Note
from tests.fakes.server import until
from tests.harness import serving, tick


class Person:
    def __init__(self, house, key, phone):
        self.house, self.key, self.phone = house, key, phone

    @property
    def running(self):
        if self.key == "host":
            return self.house.parts, self.house.app, None
        seat = self.house.app.front.hall.seats.get(self.key)
        return seat and seat.serving

    @property
    def parts(self):
        return self.running[0]

    @property
    def root(self):
        return self.house.rada.home / ("" if self.key == "host" else f"people/{self.key}")

    @property
    def seen(self):
        return "\n".join(message.text for message in self.phone.messages)

    async def does(self, *replies, words="Go ahead"):
        """Has the model reply so in a new conversation, and gives the last message."""
        self.house.model.scripts["chat"][:] = replies
        self.phone.send(f"/new {words}")
        return (await self.phone.unread())[-1]

    async def approves(self, *replies, words="Go ahead"):
        card = await self.does(*replies, words=words)
        self.phone.press(card, "Approve")
        await self.phone.unread()
        return card

    async def told(self, *replies, words="Go ahead"):
        """Gives what the model is told in answer to those calls."""
        await self.does(*replies, words=words)
        return self.house.model.asked()[-1].last

    async def finds(self, words):
        return await until(
            lambda: next((m for m in self.phone.messages[::-1] if words in m.text), None)
        )

    async def catch_up(self):
        parts, app, context = self.running

        async def work():
            await tick(app, parts)
            await parts.eraser.finish()
            await app.until_answered()

        await asyncio.create_task(work(), context=context and context.copy())

    @asynccontextmanager
    async def browser(self, signs_in=True):
        address = self.house.parts.store.notes.get(ADDRESS)
        async with httpx.AsyncClient(
            base_url=address, headers={"origin": address}, trust_env=False, verify=tls(False)
        ) as client:
            if signs_in:
                await client.get(self.link())
            yield client

    def link(self):
        return Sessions(self.parts.home, self.parts.store.notes, self.parts.clock).new_link()


class House:
    def __init__(self, rada, parts, app):
        self.rada, self.parts, self.app, self.model = rada, parts, app, rada.model
        self.host = Person(self, "host", rada.telegram.phone())
        self.host.phone._from["first_name"] = "Adam"
        self.people = [self.host]

    async def code_for(self, name):
        self.host.phone.send(f"/invite {name}")
        return re.search(r"start=(\S+)", (await self.host.phone.unread())[-1].text)[1]

    async def join(self, name, language="en"):
        phone = self.rada.telegram.phone(2000 + len(self.people))
        phone._from |= {"first_name": name, "language_code": language}
        person = Person(self, name.lower(), phone)
        self.people.append(person)
        person.welcome = await phone.ask(f"/start {await self.code_for(name)}")
        await self.host.phone.next()
        # A starter's first answer is otherwise followed by that offer.
        person.parts.store.notes.set(Note("briefs:offered", bool), True)
        return person

    async def settle(self):
        for _ in range(2):
            for person in self.people:
                if person.running:
                    await person.catch_up()
        for person in self.people:
            person.phone._read = len(person.phone.messages)

    def common(self, pattern="**/*"):
        paths = sorted(
            filter(lambda path: path.is_file(), self.rada.home.glob(f"household/{pattern}"))
        )
        return "".join(path.read_bytes().decode(errors="replace") for path in paths)


@pytest.fixture
async def house(rada, parts):
    rada.configure(web={"listen": "127.0.0.1:0"})
    rada.model.checks_types = False

    def page(front):
        return server.connected(parts, parts.home.setting(WEB), front.pages)

    async with serving(parts, page) as app:
        yield House(rada, parts, app)


@pytest.fixture
def adam(house):
    return house.host


@pytest.fixture
async def eva(house):
    return await house.join("Eva")
