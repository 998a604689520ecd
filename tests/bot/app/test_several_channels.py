"""Channels side by side, each with its own owners, however few or many verbs it has."""

import asyncio
import itertools
import time
from contextlib import aclosing, asynccontextmanager

import pytest
from msgspec import Struct

from bot.app import channels, commands, doctor
from bot.app.features import build
from bot.cli import serve
from bot.core.report import Report
from bot.home.home import Home
from channels.base import Attachment, Incoming, Rejected, Tap
from channels.kind import ChannelKind, Connection
from tests.fakes.model import call
from tests.fakes.server import until
from tests.fakes.telegram import OWNER
from tests.harness import serving


class Least:
    def __init__(self):
        self.events, self.sent, self.keys = asyncio.Queue(), [], map(str, itertools.count())

    def write(self, sender, text, **more):
        key = f"pipe:{next(self.keys)}"
        self.events.put_nowait(Incoming(key, f"pipe:{sender}", sender, time.time(), text, **more))

    def serves(self, chat):
        return chat.startswith("pipe:")

    async def listen(self, receive):
        while True:
            await receive(await self.events.get())

    async def send(self, chat, message, skip=0):
        self.sent.append(message)
        yield next(self.keys)


class Most(Least):
    """It has all nine verbs."""

    async def edit(self, chat, last_part, message):
        self.sent.append(message)

    @asynccontextmanager
    async def progress(self, chat, speaker, text):
        yield

    async def require_privacy(self, chat):
        pass

    async def download(self, attachment):
        raise Rejected("there are no files")

    async def open_topic(self, chat, title):
        raise Rejected("there are no topics")

    async def set_menu(self, commands):
        pass


@pytest.fixture(params=[Least, Most])
async def pipe(request, parts, monkeypatch):
    """What `rada serve` runs, with one more line in its list of channels."""
    channel = request.param()

    @asynccontextmanager
    async def connect(host):
        yield Connection("pipe", channel, lambda: ["eva"], lambda owner: f"pipe:{owner}")

    kind = ChannelKind("pipe", Struct, lambda machine: "", connect)
    monkeypatch.setattr(serve, "KINDS", (*channels.KINDS, kind))
    monkeypatch.setattr(serve, "_prepare", lambda home: None)  # It takes over the signals.
    serving = asyncio.create_task(serve._serve(parts))
    yield channel
    serving.cancel()
    await asyncio.gather(serving, return_exceptions=True)


async def test_each_channel_answers_only_its_own_owners(pipe, phone, model):
    pipe.write(str(OWNER), "The same number, on another channel")
    pipe.write("eva", "Hello")
    assert (await phone.ask("/finance Hi")).text == "Finance\nFine."
    await until(lambda: pipe.sent)
    assert [(message.speaker, message.text) for message in pipe.sent] == [("Coach", "Fine.")]
    assert len(model.asked()) == 2


async def test_a_card_and_its_outcome_reach_any_channel(rada, pipe, model):
    old = rada.write("workspaces/coach/artifacts/old.md", "x")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    pipe.write("eva", "Delete it")
    (card,) = await until(lambda: pipe.sent)
    pipe.events.put_nowait(Tap("tap", "pipe:eva", "eva", card.buttons[0].data))
    await until(lambda: len(pipe.sent) == 3)
    assert "Approved and done" in pipe.sent[1].text + pipe.sent[1].outcome and not old.exists()


async def test_what_a_channel_cannot_do_is_said(pipe):
    pipe.write("eva", "", files=(Attachment("document", "1", "a.pdf"),))
    await until(lambda: pipe.sent)
    pipe.write("eva", "/topics")
    await until(lambda: len(pipe.sent) == 2)
    assert "cannot take files" in pipe.sent[0].text or "not be downloaded" in pipe.sent[0].text
    assert "cannot make topics" in pipe.sent[1].text


class PipeSettings(Struct, frozen=True):
    owners: tuple[str, ...] = ()
    width: int = 1


async def test_one_line_gives_a_channel_its_settings_its_pairing_and_its_checks(rada, monkeypatch):
    pipe, codes, findings = Least(), [], []

    @asynccontextmanager
    async def connect(host):
        codes.append(host.new_pairing_code())
        yield Connection(
            "pipe", pipe, lambda: host.settings.owners, "pipe:{}".format, host.add_owner
        )

    async def check(host, report):
        report.ok(f"{host.settings.width} wide, for {', '.join(host.settings.owners)}")

    kind = ChannelKind("pipe", PipeSettings, lambda machine: "", connect, check)
    for module in (commands, doctor):
        monkeypatch.setattr(module, "KINDS", (*channels.KINDS, kind))
    rada.configure(pipe={"width": 3})
    async with aclosing(build(Home(rada.home))) as parts:
        async with serving(
            parts, channels.connected(kind, parts.home, parts.store.notes, parts.clock)
        ):
            pipe.write("@eva", f"/start {codes[0]}")
            await until(lambda: pipe.sent)
            pipe.write("@eva", "Hello")
            await until(lambda: pipe.sent[-1].text == "Fine.")
        await doctor.examine(parts, Report(str, lambda kind, text: findings.append(text)))
    assert "3 wide, for @eva" in findings
