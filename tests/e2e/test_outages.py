"""A message that met an outage is answered by itself."""

import pytest

from tests.fakes.model import Fail, Raw, call, data
from tests.fakes.server import until
from tests.harness import needs

DOWN = Fail(503, '{"error": {"message": "Back soon"}}', {"retry-after": "0"})


async def test_messages_wait_across_a_restart_with_one_notice(serving, phone, model):
    model.otherwise["chat"] = DOWN
    notice = await phone.ask("First")
    assert "by myself" in notice.body and notice.styled("code") == ["Back soon"]
    phone.send("Second")
    phone.send("/finance Third")
    assert await phone.unread() == []
    await serving.restart()
    assert await phone.unread() == []

    model.otherwise["chat"] = lambda asked: " ".join(
        word for word in ("First", "Second", "Third") if word in asked.history
    )
    answers = [(await phone.next()).text for _ in range(2)]
    assert answers == ["Coach\nFirst Second", "Finance\nThird"]
    assert await phone.unread() == []

    model.otherwise["chat"] = DOWN
    assert "by myself" in (await phone.ask("A new outage is told anew")).body


async def test_a_server_that_is_off_is_waited_for(rada, phone, model):
    working = rada.settings["model"]["base_url"]
    gone = await type(model)().start()
    await gone.stop()
    rada.configure(model={"base_url": gone.url})
    await rada.start()
    assert "cannot be reached" in (await phone.ask("Hello")).body
    rada.configure(model={"base_url": working})
    assert (await phone.next()).body == "Fine."


@pytest.mark.parametrize("to", ["", "/finance "])
async def test_a_turn_goes_on_from_its_last_call_and_taps_work_meanwhile(serving, phone, model, to):
    old = serving.write("workspaces/coach/artifacts/old.md", "x")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    card = await phone.ask("Delete it")
    model.otherwise["chat"] = DOWN
    await phone.ask(f"{to}Is that safe?")
    phone.press(card, "Approve")
    await until(lambda: not old.exists() and not card.buttons)
    model.otherwise["chat"] = "Gone."
    assert [(await phone.next()).body for _ in range(2 if to else 1)][-1] == "Gone."
    assert await phone.unread() == []


async def test_stop_ends_the_wait(serving, phone, model):
    model.otherwise["chat"] = DOWN
    await phone.ask("Hello")
    assert (await phone.ask("/stop")).body == "Stopped."
    assert await phone.unread() == []
    assert serving.query("SELECT 1 FROM inbox WHERE status = 'deferred'") == []


async def test_a_conversation_is_not_closed_before_its_answer(serving, phone, model):
    serving.configure(memory={"conversation_gap": "1s"})
    model.otherwise["chat"] = DOWN
    await phone.ask("Hello")
    await until(lambda: len(model.asked()) >= 5)
    assert model.asked("closing") == []
    model.otherwise["chat"] = "Late."
    assert "Late." in (await until(lambda: model.asked("closing")))[0].history


@needs("council")
async def test_a_council_waits_too(serving, phone, model):
    model.otherwise["chat"] = DOWN
    assert "by myself" in (await phone.ask("/council Should I move?")).body
    model.otherwise["chat"] = "Stay."
    assert list((await phone.next()).buttons)[:2] == ["Coach", "Finance"]


@pytest.mark.parametrize(
    ("failure", "fix"),
    [
        (Fail(401), "rada model"),
        (Fail(400, '{"error": {"message": "API key not valid."}}'), "rada model"),
        (Fail(400, '{"error": "Incorrect API key provided: xa***"}'), "rada model"),
        (Fail(402), "Add credit"),
        (Fail(403, '{"error": "Your team does not have any credits yet."}'), "Add credit"),
        (Fail(429, '{"error": {"type": "exceeded_current_quota_error"}}'), "Add credit"),
        (Fail(404, '{"error": "model llama3.2-vision not found"}'), "Correct model"),
        (Fail(429, '{"error": {"code": "insufficient_quota"}}'), "Add credit"),
        (Fail(400, '{"error": {"message": "Your credit balance is too low"}}'), "Add credit"),
    ],
)
async def test_a_wrong_key_or_an_empty_account_is_said_at_once(serving, phone, model, failure, fix):
    model.otherwise["chat"] = failure
    notice = await phone.ask("Hello")
    assert fix in notice.body and "by myself" not in notice.body and len(model.requests) == 1


async def test_a_fallback_that_is_down_does_not_hide_a_wrong_key(rada, phone, model):
    rada.configure(model={"fallback": {"name": "spare"}})
    model.otherwise["chat"] = lambda asked: DOWN if asked.body["model"] == "spare" else Fail(401)
    await rada.start()
    assert "refused the key" in (await phone.ask("Hello")).body


async def test_a_stream_with_no_progress_times_out(rada, phone, model):
    rada.configure(model={"timeout": "1s"})
    empty = [data(), data({"content": ""}), data({"content": [{"type": "text", "text": ""}]})]
    model.script(Raw([b": alive\n\n", *empty, 0.2] * 1000), "At last.")
    await rada.start()
    assert (await phone.ask("Hello")).body == "At last."


async def test_a_script_is_told_at_once_and_leaves_nothing_waiting(rada, model):
    model.otherwise["chat"] = DOWN
    result = await rada.run("chat", "-m", "Hello")
    assert result.code == 1 and "Back soon" in result.out + result.err
    assert rada.query("SELECT 1 FROM inbox WHERE status != 'done'") == []
