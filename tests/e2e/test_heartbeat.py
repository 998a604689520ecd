"""A persona writes first when its checklist calls for it, and otherwise stays silent."""

import asyncio
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.fakes.model import Fail, call, say
from tests.fakes.server import until


def checklist(rada, persona="finance", front="every: 1h", body="- Is the insurance due?"):
    rada.write(f"workspaces/{persona}/HEARTBEAT.md", f"---\n{front}\nmax_every: 1s\n---\n{body}\n")


def span(start_hours, end_hours):
    now = datetime.now(ZoneInfo("Europe/Prague"))
    return "-".join(f"{now + timedelta(hours=hours):%H:%M}" for hours in (start_hours, end_hours))


async def test_a_persona_writes_first_and_a_reply_reaches_it(serving, phone, model):
    await phone.ask("Words for the coach alone")
    model.script(call("notify", text="The policy ends soon."), "I told them.", cause="heartbeat")
    checklist(serving)
    notice = await phone.next()
    assert (notice.speaker, notice.body) == ("Finance", "The policy ends soon.")
    woken = model.asked("heartbeat")[0]
    assert "Is the insurance due?" in woken.last and "coach alone" not in woken.history
    await until(lambda: "I told them." in serving.read("state/conversations/*/*.md"))
    answer = await phone.ask("Renew it", reply_to=notice)
    assert (answer.speaker, answer.body) == ("Finance", "Fine.")
    assert "The policy ends soon." in model.asked()[-1].last


async def test_text_without_notify_reaches_nobody(rada, phone, model, telegram):
    model.otherwise["heartbeat"] = say("All is calm.", 0.3)
    checklist(rada, front="every: 1s")
    await rada.start()
    await until(lambda: len(model.asked("heartbeat")) >= 2)
    assert await phone.unread() == []
    assert telegram.drafts == telegram.called("sendChatAction") == rada.logs == []


async def test_what_a_heartbeat_notes_for_itself_reaches_nobody(rada, phone, model):
    model.script(call("remember", topic="Bills", text="None due", inferred=True), cause="heartbeat")
    checklist(rada)
    await rada.start()
    await until(lambda: rada.read("state/pages/finance.md"))
    assert await phone.unread() == []


async def test_nothing_due_makes_no_model_call(rada, phone, model):
    checklist(rada, "coach", "every: 1s", "# Checks\n<!-- none yet -->\n- [ ]")
    checklist(rada, "finance", f"every: 1s\nhours: {span(2, 3)}")
    rada.write("workspaces/witness/AGENTS.md", "You are the witness.")
    checklist(rada, "witness", "every: 1s")
    await rada.start()
    await until(lambda: len(model.requests) >= 2)
    assert all(request.system.startswith("You are the witness.") for request in model.requests)


async def test_a_restart_does_not_repeat_a_beat(rada, phone, model):
    checklist(rada)
    model.script(call("notify", text="Once."), cause="heartbeat")
    await rada.start()
    await until(lambda: "Nothing due" in rada.read("state/conversations/*/*.md"))
    await rada.restart()
    checklist(rada, "coach", body="- A later one")
    await until(lambda: "A later one" in model.requests[-1].last)
    assert len(model.requests) == 3


async def test_a_heartbeat_holds_up_no_message(serving, phone, model):
    model.script(say(asyncio.Event()), cause="heartbeat")
    checklist(serving, "coach")
    await until(lambda: model.requests)
    assert (await phone.ask("Hello")).body == "Fine."


async def test_a_heartbeats_action_passes_the_gate_and_asks_once(rada, phone, model):
    old = rada.write("workspaces/coach/artifacts/old.md", "x")
    delete = call("delete_files", paths=["artifacts/old.md"])
    model.script(delete, delete, cause="heartbeat")
    checklist(rada, "coach", "every: 1s")
    await rada.start()
    card = await phone.next()
    await until(lambda: "already waits" in model.requests[-1].last)
    assert old.exists()
    phone.press(card, "Approve")
    assert await phone.unread() == []
    assert not old.exists() and "done" in card.body


async def test_a_failing_or_broken_heartbeat_is_reported_once(rada, phone, model):
    model.otherwise["heartbeat"] = Fail(401)
    checklist(rada, "finance", "every: 1s")
    checklist(rada, "coach", "every: 30")
    await rada.start()
    await until(lambda: len(model.requests) >= 3)
    broken, failed = await phone.unread()
    assert 'line 2: every: "30" has no unit' in broken.body
    assert "could not go through my checklist" in failed.body
