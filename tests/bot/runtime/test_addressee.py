"""Who reads a message."""

import asyncio
import shutil

import pytest

from bot.app.web import server
from bot.app.web.settings import WEB
from bot.core.inbox_items import Lane
from bot.runtime.addressee import Addressees
from channels.base import Address, Incoming
from channels.web.channel import CHAT, OWNER
from tests.fakes.model import say
from tests.fakes.server import until
from tests.harness import needs, serving, signed_in


@pytest.fixture
async def app(rada, parts):
    rada.configure(web={"listen": "127.0.0.1:0"})
    async with serving(parts, server.connected(parts, parts.home.setting(WEB))) as app:
        yield app


@pytest.fixture
async def browser(app, parts):
    async with signed_in(parts) as client:
        yield client


async def test_a_plain_form_for_nobody_comes_back_with_its_text(app, browser, model):
    page = await browser.post("/chat", data={"text": "My <rash>", "to": "health"})
    await app.until_answered()
    assert page.status_code == 409 and "My &lt;rash&gt;</textarea>" in page.text
    assert " selected" not in page.text and not model.requests


@pytest.mark.parametrize("text", ["My debt", "/new My debt"])
async def test_nobody_reads_a_waiting_message_whose_advisor_goes(app, browser, rada, model, text):
    gate = asyncio.Event()
    model.script(say("Wait. ", gate))
    await browser.post("/chat", data={"text": "First", "to": "coach"})
    await until(model.asked)
    await browser.post("/chat", data={"text": "Second", "to": "coach"})
    form = {"text": text, "to": "finance", "key": "same"}
    await browser.post("/chat", data=form)
    shutil.rmtree(rada.home / "workspaces/finance")
    assert (await browser.post("/chat", data=form)).status_code == 303
    gate.set()
    await app.until_answered()
    page = (await browser.get("/chat")).text
    assert page.count("Nobody has read that") == 1 and "My debt" in page
    assert "Second" in model.asked()[-1].last
    assert not any("My debt" in request.everything for request in model.requests)


@needs("council")
async def test_only_a_picker_that_was_moved_overrules_a_question(app, browser, parts):
    async def speakers_after_an_answer_to_the_council():
        parts.questions.expect(CHAT, "council", "coach/finance")
        await browser.post("/chat", data={"text": "Move?", "to": "finance", "reply_to": "1"})
        await app.until_answered()
        return {parts.store.logs.persona_of(path.stem) for path in parts.store.logs.all()}

    assert await speakers_after_an_answer_to_the_council() == {"finance"}
    assert await speakers_after_an_answer_to_the_council() == {"finance", "council"}


async def test_a_decision_holds_after_a_restart_and_only_for_its_message(parts):
    def decide(key):
        p = parts
        addressees = Addressees(p.store, p.personas, p.questions, p.announcer, p.registry)
        return addressees.decide(Incoming(key, CHAT, OWNER, p.clock.time(), "Hello"))

    parts.personas.choose(CHAT, "finance")
    parts.questions.expect(CHAT, "typed", "1")
    first = await decide("a")
    parts.personas.choose(CHAT, "coach")
    parts.questions.take(CHAT)
    parts.store.db.close()
    assert await decide("a") == first
    assert (first.persona, first.question.kind) == ("finance", "typed")
    assert (await decide("b")).persona == "coach"


@pytest.mark.parametrize(
    ("stored", "lane"),
    [
        ("web:me", Lane(Address("web", "me"))),
        ("telegram:-100/7", Lane(Address("telegram", "-100", "7"))),
        ("telegram:5#task-master", Lane(Address("telegram", "5"), persona="task-master")),
        ("telegram:5/7#/task-a1", Lane(Address("telegram", "5", "7"), task="a1")),
    ],
)
def test_a_stored_lane_reads_and_writes_the_same(stored, lane):
    assert Lane.parse(stored) == lane and lane.id == stored
