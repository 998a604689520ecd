"""A thread for each persona, groups, and updates by webhook."""

import asyncio
import socket

import httpx
import pytest

from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.fakes.telegram import GROUP, OWNER


async def make_topics(telegram, chat):
    plain = telegram.phone(chat=chat)
    assert "New ones: 2" in (await plain.ask("/topics")).body
    phones = [telegram.phone(chat=chat, topic=number) for number in telegram.topics]
    for phone in phones:
        await phone.next()
    return plain, *phones


@pytest.mark.parametrize("chat", [OWNER, GROUP])
async def test_each_persona_answers_notifies_and_asks_in_its_own_topic(
    serving, model, telegram, chat
):
    plain, coach, finance = await make_topics(telegram, chat)
    assert "New ones: 0" in (await plain.ask("/topics")).body
    assert [name for _, name in telegram.topics.values()] == ["Coach", "Finance"]
    assert (await finance.ask("Rent?")).speaker == "Finance"
    assert (await plain.ask("Hello")).speaker == "Coach"
    assert "its own topic" in (await coach.ask("/finance And tax?")).body
    assert (await finance.next()).speaker == "Finance" and "Rent?" in model.asked()[-1].history

    old = serving.write("workspaces/coach/artifacts/old.md", "x")
    deleting = call("delete_files", paths=["artifacts/old.md"])
    model.script(call("notify", text="Time to tidy."), deleting, cause="heartbeat")
    serving.write("workspaces/coach/HEARTBEAT.md", "---\nevery: 1h\n---\n- Tidy up")
    assert (await coach.next()).body == "Time to tidy."
    card = await coach.next()
    plain.press(await plain.ask("/pending"), "Approve")
    await until(lambda: not old.exists() and not card.buttons)


async def test_a_chat_without_topics_is_told_how_to_get_them(serving, phone, telegram):
    telegram.has_topics = False
    assert "@BotFather" in (await phone.ask("/topics")).body
    assert (await phone.ask("Hello")).body == "Fine."


async def test_a_deleted_topics_answer_goes_to_the_plain_chat_and_it_can_be_made_again(
    serving, telegram
):
    plain, _, finance = await make_topics(telegram, OWNER)
    telegram.topics.popitem()
    finance.send("Rent?")
    assert (await plain.next()).text == "Finance\nFine."
    assert "New ones: 1" in (await plain.ask("/topics")).body


@pytest.mark.parametrize("exposure", ["a member", "a public name"])
async def test_nothing_is_said_where_another_can_read(serving, phone, model, telegram, exposure):
    old = serving.write("workspaces/coach/artifacts/old.md", "x")
    group, release = telegram.phone(chat=GROUP), asyncio.Event()
    deleting = call("delete_files", paths=["artifacts/old.md"]).calls
    model.script(say(release, "Your diagnosis…", 0.3, calls=deleting))
    group.send("Tidy up")
    await until(model.asked)
    if exposure == "a member":
        telegram.members.add(666)
    else:
        telegram.group["username"] = "open_to_all"
    release.set()
    await until(lambda: len(phone.messages) == 3)
    (card,) = (message for message in phone.messages if message.buttons)
    assert sum("do not speak in a group" in message.body for message in phone.messages) == 1
    phone.press(card, "Approve")
    await until(lambda: not old.exists() and not card.buttons and len(phone.messages) == 4)

    for text in ("/memory", "What do you know?"):
        group.send(text)
        telegram.phone(666, GROUP).send(text)
    await until(lambda: not telegram.updates)
    await until(lambda: not serving.query("SELECT 1 FROM inbox WHERE status = 'waiting'"))
    assert group.messages == [] and len(model.requests) == 2 and len(phone.messages) == 4


async def test_a_group_streams_by_edits_and_ends_with_the_answer_once(serving, model, telegram):
    group, release = telegram.phone(chat=GROUP), asyncio.Event()
    model.script(say("Half", release, " and half."))
    preview = await group.ask("Go")
    assert preview.body == "Half"
    release.set()
    assert await group.unread() == [] and preview.body == "Half and half."


async def test_the_webhook_takes_only_telegrams_updates_and_stores_each_once(
    rada, phone, model, telegram
):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    rada.configure(telegram={"webhook": {"url": "https://rada.example/in", "listen": port}})
    await rada.start()
    assert await until(lambda: telegram.webhook) == "https://rada.example/in"
    update, signed = phone.send("Hello"), {"X-Telegram-Bot-Api-Secret-Token": telegram.secret}
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        for status, request in (
            (403, {"json": update}),
            (403, {"json": update, "headers": dict.fromkeys(signed, "guess")}),
            (400, {"content": b"[", "headers": signed}),
            (413, {"content": b" " * 1_000_001, "headers": signed}),
            (200, {"json": {"update_id": 1, "message": 7}, "headers": signed}),
        ):
            assert (await client.post("/in", **request)).status_code == status
        assert rada.query("SELECT COUNT(*) FROM inbox") == [(0,)]
        for _ in range(2):
            assert (await client.post("/in", json=update, headers=signed)).status_code == 200
            assert rada.query("SELECT COUNT(*) FROM inbox") == [(1,)]
    assert (await phone.next()).body == "Fine." and not telegram.called("getUpdates")

    rada.configure(telegram={"webhook": {}})
    await rada.restart()
    assert await phone.unread() == [] and len(model.asked()) == 1
