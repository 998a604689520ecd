"""Nothing that the person sends is lost or answered twice, and nobody else is heard."""

import asyncio
import itertools
import re
import sqlite3
import time
from datetime import UTC, datetime

from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.fakes.telegram import OWNER, TOKEN, Refusal


def echo(request):
    return "You said " + re.search("</context>\n(.*)", request.last)[1]


async def test_messages_sent_while_down_are_answered_in_order_with_their_times(rada, phone, model):
    model.otherwise["chat"] = echo
    for minute, text in enumerate(("one", "two", "three")):
        phone.send(text, date=int(datetime(2026, 7, 3, 6, minute, tzinfo=UTC).timestamp()))
    await rada.start()
    assert len(await phone.unread()) == 1
    (request,) = model.asked()
    heard = re.findall(r"(?s)2026-07-03 (08:0\d).*?</context>\n(\w+)", request.history)
    assert heard == [("08:00", "one"), ("08:01", "two"), ("08:02", "three")]
    assert "Europe/Prague.\nIt is now" in request.history


async def test_a_repeat_runs_once_and_a_lower_id_is_no_repeat(serving, phone, model, telegram):
    model.otherwise["chat"] = echo
    update = phone.send("first")
    await until(lambda: not telegram.updates)
    telegram.deliver(update)
    assert [message.body for message in await phone.unread()] == ["You said first"]
    await serving.kill()
    telegram.updates.clear()
    telegram.deliver(update)
    await serving.start()
    await until(lambda: not telegram.updates)
    telegram.update_ids = itertools.count(3)
    phone.send("second")
    await until(lambda: phone.messages[-1].body == "You said second")
    assert len(model.asked()) == 2


async def test_a_poll_that_hangs_is_given_up(rada, phone, telegram):
    rada.configure(telegram={"poll_timeout": "1s"})
    telegram.faults["getUpdates"] = ["hang"]
    await rada.start()
    assert (await phone.ask("Hello")).body == "Fine."
    assert telegram.most_open_polls == 1


async def test_a_webhook_is_named_with_its_fix(rada, phone, telegram):
    telegram.webhook = "https://example.org/hook"
    await rada.start()
    await until(lambda: len(telegram.called("getUpdates")) >= 3)
    assert rada.output.count("has a webhook set") == 1
    assert "`rada pair`" in rada.output
    telegram.webhook = ""
    assert (await phone.ask("Hello")).body == "Fine."


async def test_a_second_poller_is_named_and_waited_out(rada, phone, telegram):
    times = []

    async def note(method, parameters):
        times.extend([time.monotonic()] * (method == "getUpdates"))

    telegram.on_call = note
    conflict = Refusal(409, "Conflict: terminated by other getUpdates request")
    telegram.faults["getUpdates"] = [conflict, conflict]
    await rada.start()
    assert (await phone.ask("Hello")).body == "Fine."
    assert "Another program is polling" in rada.output
    assert "webhook" not in rada.output
    assert times[1] - times[0] >= 0.5 and times[2] - times[1] >= 1


async def test_a_second_serve_on_the_home_never_polls(serving, phone, telegram):
    await phone.ask("Hello")
    second = await serving.run("serve")
    assert (second.code, "already serving" in second.err) == (2, True)
    assert telegram.most_open_polls == 1


async def test_an_update_is_stored_before_it_is_acknowledged(serving, phone, model, telegram):
    stored = []

    async def look(method, parameters):
        if method == "getUpdates" and parameters.get("offset"):
            with sqlite3.connect(serving.home / "run/rada.db") as db:
                stored.append(db.execute("SELECT COUNT(*) FROM inbox").fetchone()[0])

    telegram.on_call = look
    await phone.ask("Hello")
    assert await until(lambda: stored) == [1]


async def test_an_update_of_a_strange_shape_holds_up_no_other(rada, phone, telegram):
    telegram.checks_replies = False
    telegram.deliver({"update_id": 1, "message": {"new_thing": [1]}})
    await rada.start()
    assert (await phone.ask("Hello")).body == "Fine."


async def test_a_bad_token_ends_serve_with_the_fix_and_is_never_printed(rada):
    wrong = TOKEN[:-1] + "x"
    rada.env["TELEGRAM_BOT_TOKEN"] = wrong
    result = await rada.run("serve")
    assert (result.code, "@BotFather" in result.err) == (2, True)
    assert wrong not in result.out + result.err + rada.read("run/logs/*")


async def test_chats_run_side_by_side(rada, phone, model, telegram):
    rada.configure(telegram={"owners": [OWNER, 1002]})
    model.script(say(asyncio.Event()))
    await rada.start()
    phone.send("A slow one")
    await until(model.asked)
    assert (await telegram.phone(1002).ask("A quick one")).body == "Fine."


async def test_strangers_and_groups_reach_no_model_tool_or_button(serving, phone, model, telegram):
    draft = serving.write("workspaces/coach/artifacts/a.md", "x")
    model.script(call("delete_files", paths=["artifacts/a.md"]))
    card = await phone.ask("Delete it")
    stranger = telegram.phone(666)
    for text in ("Intruding", "/start", "/start guess", "/who", "/stop"):
        stranger.send(text)
    stranger.press(card, "Approve")
    stranger.send("Intruding", chat=telegram.group)
    assert await phone.unread() == []
    assert {message.chat for message in telegram.messages} == {OWNER}
    assert len(model.requests) == 1
    assert draft.exists() and card.buttons
    assert not any(b"Intruding" in p.read_bytes() for p in serving.home.rglob("*") if p.is_file())


async def test_a_link_pairs_one_phone_once(rada, phone, telegram, model):
    rada.configure(telegram={"owners": []})
    rada.write("rada.yaml", "# My own note\n" + rada.read("rada.yaml"))
    await rada.start()
    code = (
        await until(lambda: re.search(r"t\.me/rada_test_bot\?start=([\w-]{16,64})\n", rada.output))
    )[1]
    phone.send("Too early")
    assert "paired" in (await phone.ask(f"/start {code}")).body
    assert "expired or was used" in (await telegram.phone(666).ask(f"/start {code}")).body
    assert f"owners: [{OWNER}]" in rada.read("rada.yaml")
    assert rada.read("rada.yaml").startswith("# My own note\n")
    assert (await phone.ask("Hello")).body == "Fine."
    assert "Too early" not in model.asked()[0].everything


async def test_rada_pair_adds_a_phone_while_serving_and_an_edit_removes_it(
    serving, phone, telegram
):
    code = re.search(r"start=(\S+)", (await serving.run("pair")).out)[1]
    second = telegram.phone(1002)
    await second.ask(f"/start {code}")
    assert (await second.ask("Hello")).body == "Fine."
    serving.configure()
    second.send("Hello again")
    await phone.unread()
    assert len(second.messages) == 2
