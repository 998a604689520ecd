"""Slow or large work holds nothing up. benchmarks/stalls.py has the times."""

import asyncio
import os
import re
import sqlite3
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from bot.support import children
from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.forks import OWN_CHILDREN


async def test_a_backlog_is_answered_once_for_each_persona(rada, phone, model):
    rada.configure(model={"context": 128_000})
    yesterday = int(time.time()) - 86400
    for number in range(500):
        to = {0: "/coach ", 7: "/finance "}.get(number % 10, "")
        phone.send(f"{to}note-{number}", date=yesterday + 60 * number)
        if number in (100, 300):
            phone.send(f"/unknown{number}", date=yesterday + 60 * number)
    await rada.start()
    shown = await phone.unread()
    assert [m.speaker for m in shown] == ["Rada", "Rada", "Coach", "Finance"]
    assert "unknown100" in shown[0].body and len(model.asked()) == 2 and len(rada.logs) == 2
    for asked, ends in zip(model.asked(), (range(7), range(7, 10)), strict=True):
        heard = re.findall(r"(?s)Sent [^<]*?\d\d:\d\d.*?</context>\nnote-(\d+)", asked.history)
        assert list(map(int, heard)) == [n for n in range(500) if n % 10 in ends]


async def test_a_backlog_over_the_context_is_read_in_stages(rada, phone, model):
    rada.configure(model={"context": 8000})
    for number in range(400):
        phone.send(f"note-{number} " + "and so on " * 5)
    await rada.start()
    assert [message.body for message in await phone.unread()] == ["Fine."]
    read = "".join(asked.history for asked in model.requests)
    assert {*map(int, re.findall(r"note-(\d+)", read))} == {*range(400)}


async def test_new_and_a_tap_keep_their_place_in_a_backlog(serving, phone, model):
    old = serving.write("workspaces/coach/artifacts/old.md", "x")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    card = await phone.ask("Delete it")
    await phone.unread()
    await serving.kill()
    phone.press(card, "Deny")
    phone.press(card, "Approve")
    for text in ("One", "Two", "/new", "Three", "Four"):
        phone.send(text, date=int(time.time()) - 30)
    await serving.start()
    await phone.unread()
    assert old.exists() and "Two" in model.asked()[-2].last
    assert "Three" in model.asked()[-1].last and "Two" not in model.asked()[-1].history


async def test_who_shows_every_persona_and_the_menu_keeps_its_own_commands(rada, phone, telegram):
    for number in range(120):
        rada.write(f"workspaces/p{number}/AGENTS.md", "Hello")
    await rada.start()
    phone.send("/who")
    assert sum(len(message.buttons) for message in await phone.unread()) == 122
    assert "who" in str(await until(lambda: telegram.menu))


async def test_a_held_database_loses_nothing_and_repeats_no_model_call(serving, phone, model):
    model.script(say(release := asyncio.Event(), "Paid for."))
    phone.send("Hello")
    await until(model.asked)
    with closing(sqlite3.connect(serving.home / "run/rada.db", timeout=30)) as db:
        db.execute("BEGIN IMMEDIATE")
        release.set()
        phone.send("And this")
        await until(lambda: "another program holds it" in serving.output)
    assert [message.body for message in await phone.unread()] == ["Paid for.", "Fine."]
    assert len(model.asked()) == 2


async def test_a_server_that_never_answers_is_waited_for_once(rada, phone, model):
    starts = rada.write("../starts", "")
    hang = f"open({str(starts)!r}, 'a').write('x'); import time; time.sleep(99)"
    rada.configure(mcp={"dead": {"command": [sys.executable, "-c", hang]}})
    rada.bound("coach", "tools: [dead.*]")
    await rada.start()
    for _ in range(4):
        assert (await phone.ask("Hello")).body == "Fine."  # All before it is given up.
    assert starts.read_text() == "x"


async def test_stop_ends_the_parser_and_a_page_past_the_limit_is_refused(rada, phone, model, site):
    site.pages["/long"] = "<html><body>" + "<div><p>Some words, and more.</p></div>" * 110_000
    rada.env |= OWN_CHILDREN
    site.pages["/vast"] = site.pages["/long"] * 3
    rada.bound("coach", "tools: [fetch]", f"network: [{site.url.removeprefix('http://')}]")
    await rada.start()
    model.script(
        call("fetch", url=f"{site.url}/vast"), "Too long.", call("fetch", url=f"{site.url}/long")
    )
    assert (await phone.ask("Read it")).body == "Too long." and "over 10 MB" in model.asked()[
        -1
    ].last

    def parsers():
        with suppress(psutil.Error):
            below = psutil.Process(rada.process.pid).children()
            return [child for child in below if "bot.support.children" in child.cmdline()]

    phone.send("The other")
    await until(parsers)
    assert (await phone.ask("/stop")).body == "Stopped." and parsers() == []


async def test_a_folder_of_notes_is_indexed_by_a_child(rada, phone, model):
    await rada.start()
    await phone.ask("Hello")
    for number in range(1500):
        rada.write(
            f"workspaces/coach/knowledge/{number}.md", f"The code of box{number} is {number}77"
        )
    model.otherwise["chat"] = lambda asked: (
        "Found." if "149977" in asked.last else call("recall", query="box1499", page=1)
    )
    assert (await phone.ask("Look")).body == "Found."


@pytest.mark.parametrize(
    ("work", "limit"),
    [
        ((time.sleep, 60), "over 2 seconds"),
        ((bytearray, 2 * 10**9), "MB of memory"),
        ((os.abort,), "ended it"),
    ],
)
async def test_a_child_has_limits(own_children, work, limit):
    with pytest.raises(children.ChildError, match=limit):
        await children.call(*work, seconds=2 if "seconds" in limit else 30)


async def test_erasing_a_fact_leaves_other_buttons_working(serving, phone, model):
    notices = []
    for topic, words in (("Knee", "my knee hurts"), ("Rent", "the rent is 900")):
        model.script(call("remember", topic=topic, text=words, quote=words))
        notices.append(await phone.ask(f"Note that {words}"))
        await phone.unread()
    assert (await serving.run("forget", "Knee", "--yes")).code == 0
    await until(lambda: notices[0] not in phone.messages)
    assert "already closed" in (await phone.tap(notices[0], "Undo")).body
    phone.press(notices[1], "Undo")
    await until(lambda: "Undone" in notices[1].text)
    assert "Rent" not in serving.read("state/pages/coach.md")
