"""A real MCP server, and outward actions across kill -9."""

import asyncio
import json
import os
import signal
import socket
import sys
from pathlib import Path

import psutil
import pytest

from tests.fakes.model import call, say
from tests.fakes.server import until

SERVER = str(Path(__file__).parents[1] / "mcp_blog.py")
PUBLISH = call("blog__publish", channel="news", text="We open *today*")
POST = "news: We open *today*\n"


@pytest.fixture
def posts(rada):
    posts = rada.user / "posts.txt"
    posts.touch()
    server = {"command": [sys.executable, SERVER, str(posts)], "env": ["BLOG_KEY", "MODE=test"]}
    rada.configure(mcp={"blog": server})
    rada.env["BLOG_KEY"] = "a-key"
    rada.bound(
        "coach", "tools: [blog.publish, blog.environment]", "levels: {blog.environment: read}"
    )
    return posts


async def decisions(rada):
    return [
        (d["decision"], d["detail"]) for d in json.loads((await rada.run("audit", "--json")).out)
    ]


async def test_tools_are_granted_one_by_one_and_a_post_is_bound_and_made_once(
    either_api, posts, serving, phone, model
):
    model.script(
        call("blog__environment"),
        call("blog__wipe"),
        "No.",
        PUBLISH,
        PUBLISH,
        "Asked.",
        PUBLISH,
        "Out.",
    )
    assert "blog.wipe is not in tools" in (await phone.ask("Look around")).body
    assert [name for name in model.asked()[0].tools if "__" in name] == [
        "blog__publish",
        "blog__environment",
    ]
    seen = model.asked()[1].last
    assert "<untrusted" in seen and "BLOG_KEY" in seen and "MODE" in seen and "TELEGRAM" not in seen

    card = await phone.ask("Publish it")
    assert card.styled("pre") == ["news", "We open *today*"] and posts.read_text() == ""
    assert (await phone.ask("Publish it, I said")).body == "Asked."
    assert (await phone.tap(card, "Approve")).body == "Out."
    assert posts.read_text() == POST and "not repeated" in model.asked()[-1].last
    assert (await decisions(serving))[-3:] == [
        ("reserved", ""),
        ("attempted", ""),
        ("verified", "https://blog.example/news/1"),
    ]
    await phone.ask("/finance Hello")
    assert not [name for name in model.asked()[-1].tools if "__" in name]


async def test_streamable_http_works_too(posts, rada, phone, model):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = await asyncio.create_subprocess_exec(sys.executable, SERVER, posts, str(port))
    try:
        await until(
            lambda: any(c.laddr.port == port for c in psutil.Process(server.pid).net_connections())
        )
        rada.configure(mcp={"blog": {"url": f"http://127.0.0.1:{port}/mcp"}})
        await rada.start()
        model.script(PUBLISH)
        await phone.tap(await phone.ask("Publish it"), "Approve")
        assert posts.read_text() == POST
    finally:
        server.kill()
        await server.wait()


async def test_a_kill_before_the_action_loses_nothing(posts, serving, phone, model):
    model.script(PUBLISH, "Out.")
    card = await phone.ask("Publish it")
    await phone.unread()
    await serving.kill()
    phone.press(card, "Approve")
    await serving.start()
    await until(lambda: phone.messages[-1].body == "Out.")
    assert posts.read_text() == POST and "Approved and done" in card.body


@pytest.mark.parametrize("fault", ["kill", "time-out"])
async def test_an_action_cut_short_is_uncertain_and_no_grant_repeats_it(
    posts, rada, phone, model, fault
):
    if fault == "time-out":
        rada.configure(mcp={"blog": {**rada.settings["mcp"]["blog"], "timeout": "1s"}})
    await rada.start()
    posts.with_suffix(".slow").touch()
    model.script(PUBLISH, "Unsure.", PUBLISH)
    card = await phone.ask("Publish it")
    assert list(card.buttons) == ["✅ Approve", "❌ Deny"]  # Its own result would end an Always.
    phone.press(card, "Approve")
    await until(posts.read_text)
    rada.bound("coach", "tools: [blog.publish]", "confirm_above: external")
    if fault == "kill":
        await rada.kill()
        posts.with_suffix(".slow").unlink()
        await rada.start()
    assert "may or may not have happened" in (await phone.next()).body
    posts.with_suffix(".slow").unlink(missing_ok=True)
    assert "may or may not have happened" in card.body
    await phone.ask("/new")
    assert "an earlier try" in (await phone.ask("Publish it")).body
    assert posts.read_text() == POST
    assert [decision for decision, _ in await decisions(rada)][-3:] == [
        "attempted",
        "uncertain",
        "ask",
    ]


async def test_a_kill_after_the_action_does_not_repeat_it(posts, serving, phone, model):
    model.script(PUBLISH, say(asyncio.Event()), "Out.")
    card = await phone.ask("Publish it")
    phone.press(card, "Approve")
    await until(lambda: len(model.asked()) == 2)
    await serving.restart()
    assert (await phone.next()).body == "Out."
    assert posts.read_text() == POST and "Approved and done" in card.body


async def test_an_approval_that_could_not_be_used_is_not_asked_for_again(
    posts, serving, phone, model
):
    model.script(PUBLISH, "It is down.", PUBLISH, "Out.")
    card = await phone.ask("Publish it")
    posts.with_suffix(".down").touch()
    os.kill(int(posts.with_suffix(".pid").read_text()), signal.SIGKILL)
    assert (await phone.tap(card, "Approve")).body == "It is down."
    assert "Nothing was sent" in card.body
    posts.with_suffix(".down").unlink()
    assert (await phone.ask("Try again")).body == "Out."
    assert posts.read_text() == POST


async def test_a_server_that_does_not_start_is_reported_and_the_chat_goes_on(posts, rada):
    posts.with_suffix(".down").touch()
    out = (await rada.run("chat", "-m", "Hello")).out
    assert (
        "blog did not start (Connection closed). See run/logs/mcp-blog.log" in out
        and "Fine." in out
    )
    assert "PROBLEM The MCP server blog" in (await rada.run("doctor")).out
