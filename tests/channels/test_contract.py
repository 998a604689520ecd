"""What the application expects of every channel. A new one needs only a `Person` here."""

import asyncio
import os
import re
import sys
from contextlib import aclosing, asynccontextmanager

import pytest

from bot.app.channels import connected
from bot.app.features import build
from bot.app.web import server
from bot.app.web.settings import WEB
from bot.home.home import Home
from channels.base import (
    Attachment,
    Button,
    Downloads,
    HasGroups,
    HasMenu,
    HasTopics,
    Incoming,
    Outgoing,
    Rejected,
    Tap,
    place_of,
)
from channels.telegram.connection import TELEGRAM
from channels.terminal.channel import Terminal
from tests.fakes.server import until
from tests.fakes.telegram import Refusal
from tests.harness import signed_in


class Person:
    """The person's side: `write(text)`, `press(label)`, and `screen()` for all that they see."""

    def __init__(self, channel, chat, write, press, screen):
        self.channel, self.chat, self.events = channel, chat, []
        self.write, self.press, self.screen = write, press, screen

    async def receive(self, event):
        self.events.append(event)

    async def send(self, message, skip=0):
        return [part async for part in self.channel.send(self.chat, message, skip)]


@asynccontextmanager
async def at_telegram(request):
    rada, phone = request.getfixturevalue("rada"), request.getfixturevalue("phone")
    rada.telegram.faults["getFile"] = [Refusal(400, "Bad Request: invalid file_id")]

    def screen():
        return "\n".join(f"{m.text} {m.document} {list(m.buttons)}" for m in phone.messages)

    async with (
        aclosing(build(Home(rada.home))) as parts,
        connected(TELEGRAM, parts.home, parts.store.notes, parts.clock) as connection,
    ):
        yield Person(
            connection.channel,
            f"telegram:{phone.user}",
            phone.send,
            lambda label: phone.press(phone.messages[-1], label),
            screen,
        )


@asynccontextmanager
async def at_terminal(request):
    capsys, shown = request.getfixturevalue("capsys"), []
    (reading, writing), stdin = os.pipe(), os.dup(0)
    os.dup2(reading, 0)

    def write(text):
        os.write(writing, f"{text}\n".encode())

    def screen():
        shown.append(capsys.readouterr().out)
        return "".join(shown)

    assert not sys.stdin.isatty()
    history = request.getfixturevalue("tmp_path") / "typed"
    yield Person(Terminal("terminal:1", lambda: 1.0, history), "terminal:1", write, write, screen)
    os.dup2(stdin, 0)
    for descriptor in (writing, reading, stdin):
        os.close(descriptor)


@asynccontextmanager
async def at_the_page(request):
    rada, jobs = request.getfixturevalue("rada"), asyncio.Queue()
    rada.configure(web={"listen": "127.0.0.1:0"})

    def shown():
        return [one.message for one in connection.channel.transcript.all()]

    def press(label):
        jobs.put_nowait({"data": next(b.data for b in shown()[-1].buttons if label in b.label)})

    async def post():
        while form := await jobs.get():
            await browser.post("/chat", data=form)

    async with (
        aclosing(build(Home(rada.home))) as parts,
        server.connected(parts, parts.home.setting(WEB)) as connection,
        signed_in(parts) as browser,
    ):
        posting = asyncio.create_task(post())
        yield Person(
            connection.channel,
            "web:me",
            lambda text: jobs.put_nowait({"text": text}),
            press,
            lambda: "\n".join(f"{m.speaker} {m.text} {m.outcome} {m.file}" for m in shown()),
        )
        posting.cancel()


@pytest.fixture(params=[at_telegram, at_terminal, at_the_page])
async def person(request, rada, phone):
    async with request.param(request) as person:
        listening = asyncio.create_task(person.channel.listen(person.receive))
        yield person
        listening.cancel()
        await asyncio.gather(listening, return_exceptions=True)


async def test_messages_arrive_in_order_as_written_each_with_its_own_key(person):
    texts = ["Příliš *žluťoučký* 🐎 <b>", "same", "same", "/who"]
    for text in texts:
        person.write(text)
    await until(lambda: len(person.events) == 4)
    assert [(type(e), e.chat, e.text) for e in person.events] == [
        (Incoming, person.chat, t) for t in texts
    ]
    assert len({event.key for event in person.events}) == 4
    assert person.channel.serves(person.chat) and not person.channel.serves("other:1")
    if isinstance(person.channel, HasGroups):
        await person.channel.require_privacy(person.chat)


async def test_a_long_message_arrives_whole_under_its_speaker_and_resumes_after_a_part(person):
    message = Outgoing("Coach", " ".join(words := [f"w{number}" for number in range(2000)]))
    parts = await person.send(message)
    assert await person.send(message, skip=len(parts)) == []
    assert person.screen().startswith("Coach") and re.findall(r"w\d+", person.screen()) == words
    assert len(set(parts)) == len(parts) > 0


async def test_a_button_comes_back_as_a_tap_and_an_edit_shows_the_outcome(person):
    buttons = (Button("✅ Schválit", "yes:1"), Button("❌ Zamítnout", "no:1"))
    *_, last = await person.send(Outgoing("Coach", "May I?", buttons))
    person.press("Zamítnout")
    (tap,) = await until(lambda: person.events)
    assert (type(tap), tap.chat, tap.data) == (Tap, person.chat, "no:1")
    for _ in range(2):
        await person.channel.edit(person.chat, last, Outgoing("Coach", "May I?", outcome="Denied."))
    assert person.screen().count("Denied.") == 1


async def test_nothing_of_the_progress_lasts(person):
    async with person.channel.progress(person.chat, "Coach", lambda: "Half a thou"):
        await asyncio.sleep(0.3)
    await person.send(Outgoing("Coach", "Whole."))
    assert "Half" not in person.screen() and "Whole." in person.screen()


async def test_a_file_is_handed_over_and_the_optional_verbs_work(person, tmp_path):
    (tmp_path / "plan.txt").write_text("Monday")
    await person.send(Outgoing("Coach", "Here", file=str(tmp_path / "plan.txt")))
    assert "plan.txt" in person.screen()
    if isinstance(person.channel, HasMenu):
        await person.channel.set_menu([("coach", "Coach")])
    if isinstance(person.channel, Downloads):
        with pytest.raises(Rejected):
            await person.channel.download(Attachment("document", "unknown"))
    if isinstance(person.channel, HasTopics):
        topic = await person.channel.open_topic(person.chat, "Coach")
        assert topic != place_of(topic) == person.chat and person.channel.serves(topic)
