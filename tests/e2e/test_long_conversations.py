"""Compaction. The fake model refuses any request in which a call and its result are parted."""

import pytest

from tests.fakes.model import Fail, call


@pytest.fixture
async def small(either_api, rada):
    rada.configure(model={"context": 4000}, memory={"character": "reminder"})
    rada.write("workspaces/coach/SOUL.md", "# Tone\nDry as a biscuit. And more besides.")
    await rada.start()
    return rada


async def test_old_turns_become_notes_and_the_log_stays_whole(small, phone, model):
    small.write("workspaces/coach/artifacts/a.md", "x")
    model.script(call("delete_files", paths=["artifacts/a.md"]))
    model.otherwise["compacting"] = "I promised a plan by Friday. We banter."
    card = await phone.ask("My dog is called Bublina. Delete a.md")
    for number in range(10):
        model.script(call("list_files", path="."), "Fine.")
        assert (await phone.ask(f"Part {number}. " + "Some more words. " * 80)).body == "Fine."
    assert max(len(request.everything) // 4 for request in model.requests) < 4000
    order = model.asked("compacting")[0]
    assert "Bublina" in order.history and "commitment" in order.last and "tone" in order.last
    assert "I promised a plan" in model.asked("compacting")[1].history
    last = model.asked()[-1].history
    assert "I promised a plan by Friday" in last and "Still waiting for a tap: delete_files" in last
    assert "Part 0." not in last
    assert all(f"Part {number}." in small.logs[0].read_text() for number in range(10))

    opening = [request.last for request in model.asked() if "<reminder>" in request.last]
    reminder = "Stay in character as Coach. You are the coach persona. Dry as a biscuit."
    assert opening[0].endswith(f"<reminder>{reminder}</reminder>")
    assert any("Under 40%" in text for text in opening[1:])

    assert (await phone.tap(card, "Approve")).body == "Fine."
    model.script(call("remember", topic="Dog", text="Bublina", quote="dog is called Bublina"))
    assert (await phone.ask("Note my dog")).body == "Fine.\n\nRemembered: Dog: Bublina"


async def test_one_long_turn_is_compacted_inside_and_keeps_its_request(small, phone, model):
    for number in range(10):
        small.write(f"workspaces/coach/knowledge/{number}.md", f"File {number}. " + "word " * 300)
        model.script(call("read_file", path=f"knowledge/{number}.md"))
    assert (await phone.ask("Compare all my notes")).body == "Fine."
    last = model.asked()[-1].history
    assert "Compare all my notes" in last and "File 9." in last and "File 1." not in last


async def test_a_server_with_less_room_and_no_summary_still_gets_an_answer(small, phone, model):
    await phone.ask("I am moving to Tartu")
    await phone.ask("In June")
    model.script(Fail(400, '{"error": {"message": "maximum context length exceeded"}}'))
    model.otherwise["compacting"] = Fail(400)
    assert (await phone.ask("What next?")).body == "Fine."
    assert "latest words before that: …I am moving to Tartu" in model.asked()[-1].history


async def test_a_message_too_long_for_the_model_is_refused_and_blocks_nothing(rada, model):
    rada.configure(model={"context": 4000})
    assert "more than the model can read" in (await rada.run("chat", "-m", "word " * 9000)).out
    assert "Fine." in (await rada.run("chat", "-m", "Hello")).out


async def test_by_default_the_identity_is_read_again_every_15_turns(rada, phone, model):
    rada.write("workspaces/coach/SOUL.md", "Dry as a biscuit.")
    await rada.start()
    for number in range(31):
        await phone.ask(f"Part {number}.")
    requests = model.asked()
    assert [at for at, request in enumerate(requests) if "biscuit" in request.last] == [15, 30]
    assert requests[16].history.startswith(requests[15].history)


async def test_reading_a_long_identity_again_leaves_room_for_the_message(rada, phone, model):
    rada.configure(model={"context": 5000})
    rada.write("workspaces/coach/AGENTS.md", "# Coach\n" + "Ask one more question.\n" * 195)
    rada.write("workspaces/coach/SOUL.md", "Dry as a biscuit.\n" * 60)
    await rada.start()
    for number in range(16):
        assert (await phone.ask(f"Part {number}.")).body == "Fine."
    last = model.asked()[-1].last
    assert "Ask one more question." in last and "Dry as a biscuit." in last and "Part 15." in last
    assert len(last) < 3000
