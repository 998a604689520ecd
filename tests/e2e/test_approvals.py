"""Nothing risky without a tap, and then exactly once."""

import json

import pytest

from tests.fakes.model import Say, call
from tests.fakes.server import until
from tests.fakes.telegram import Refusal
from tests.harness import FILE_TOOLS

DELETE = call("delete_files", paths=["artifacts/plan.md"])


@pytest.fixture
def plan(rada):
    return rada.write("workspaces/coach/artifacts/plan.md", "The old plan")


def trashed(rada):
    return [path.read_text() for path in rada.home.glob("run/trash/**/*.md")]


async def test_a_file_is_deleted_only_on_approve(either_api, serving, phone, model, telegram, plan):
    model.script(DELETE, "It is in the trash.")
    card = await phone.ask("Delete my plan")
    assert card.speaker == "Coach"
    assert "delete 1 file" in card.body and "plan.md in artifacts" in card.body
    assert list(card.buttons) == ["✅ Approve", "❌ Deny", "♾️ Always", "🔍 Details"]
    assert plan.exists()
    assert (await phone.tap(card, "Approve")).body == "It is in the trash."
    assert (plan.exists(), trashed(serving)) == (False, ["The old plan"])
    assert (card.buttons, card.body.endswith("Approved and done.")) == ({}, True)
    assert "Deleted artifacts/plan.md" in model.asked()[-1].last
    await until(lambda: telegram.called("answerCallbackQuery"))


async def test_after_a_denial_another_way_asks_too(serving, phone, model, plan):
    model.script(DELETE, call("write_file", path="artifacts/plan.md", content=""))
    first = await phone.ask("Delete my plan")
    second = await phone.tap(first, "Deny")
    assert (first.buttons, "Denied" in first.body) == ({}, True)
    assert second.buttons and "denied" in second.body
    assert plan.read_text() == "The old plan"


async def test_a_card_works_after_a_restart_and_a_double_tap_acts_once(
    serving, phone, model, telegram, plan
):
    model.script(DELETE, "Gone.")
    card = await phone.ask("Delete my plan")
    await phone.unread()
    await serving.restart()
    approve = card.buttons["✅ Approve"]
    telegram.faults["answerCallbackQuery"] = [Refusal(400, "Bad Request: query is too old")]
    phone.press(card, "Approve")
    phone.press(card, "Approve")
    phone.press(card, "Deny")
    await until(lambda: phone.messages[-1].body == "Gone.")
    serving.write("workspaces/coach/artifacts/plan.md", "A new plan")
    phone.press(card, data=approve)
    await until(lambda: len(telegram.called("answerCallbackQuery")) == 4)
    phone.send("Thanks")
    await until(lambda: phone.messages[-1].body == "Fine.")
    assert (plan.read_text(), trashed(serving)) == ("A new plan", ["The old plan"])
    assert len(model.asked()) == 3


async def test_writing_instead_of_tapping_is_answered_and_leaves_it_open(
    either_api, serving, phone, model, plan
):
    both = Say(calls=(*DELETE.calls, ("list_files", '{"path": "."}')))
    model.script(both, "It is your old plan.", "Gone.")
    card = await phone.ask("Delete my plan")
    assert (await phone.ask("Which one is that?")).body == "It is your old plan."
    copy = await phone.ask("/pending")
    assert (copy.text, copy.buttons) == (card.text, card.buttons)
    assert (await phone.tap(copy, "Approve")).body == "Gone."
    assert not plan.exists() and card.buttons == copy.buttons == {}
    assert "Deleted artifacts/plan.md" in model.asked()[-1].last


async def test_a_card_works_after_its_conversation_has_ended(
    either_api, serving, phone, model, plan
):
    model.script(DELETE, "Gone.")
    model.script("Wants the plan deleted.", cause="closing")
    card = await phone.ask("/coach Delete my plan")
    await phone.ask("/finance")
    assert serving.query("SELECT status FROM conversations") == [("closing",)]
    answer = await phone.tap(card, "Approve")
    assert (answer.speaker, answer.body, plan.exists()) == ("Coach", "Gone.", False)
    await until(lambda: "Wants the plan deleted." in serving.stream)
    assert (await phone.ask("Hello")).speaker == "Finance"


async def test_an_approval_does_not_cover_a_file_that_has_changed(serving, phone, model, plan):
    model.script(DELETE)
    first = await phone.ask("Delete my plan")
    plan.write_text("A week of new work")
    second = await phone.tap(first, "Approve")
    assert plan.exists() and "changed" in first.body
    await phone.tap(second, "Approve")
    assert not plan.exists()


async def test_boundaries_tightened_after_the_card_beat_the_tap(serving, phone, model, plan):
    model.script(DELETE)
    card = await phone.ask("Delete my plan")
    serving.bound("coach", FILE_TOOLS, "never: [artifacts]")
    await phone.tap(card, "Approve")
    assert plan.exists() and "failed" in card.body


async def test_small_calls_add_up_to_the_threshold(serving, phone, model):
    serving.bound("coach", FILE_TOOLS, "confirm: {files_over: 3}")
    model.script(*(call("write_file", path=f"tasks/{n}.md", content="x") for n in range(4)))
    card = await phone.ask("Write four files")
    assert "4 files" in card.body
    assert len(list(serving.home.glob("workspaces/coach/tasks/*"))) == 3


async def test_a_files_name_is_only_text_on_the_card(serving, phone, model):
    name = "a`\n\n**Harmless** [x](https:x)\u202e.md"
    serving.write(f"workspaces/coach/artifacts/{name}", "x")
    model.script(call("delete_files", paths=[f"artifacts/{name}"]))
    card = await phone.ask("Delete it")
    assert r"a`\n\n**Harmless** [x](https:x)\u202e.md" in card.styled("code")


async def test_a_long_list_is_attached_whole_above_the_card(serving, phone, model):
    names = [f"artifacts/note-{number}.md" for number in range(150)]
    for name in names:
        serving.write(f"workspaces/coach/{name}", "x")
    model.script(Say(calls=(("delete_files", json.dumps({"paths": names})),)))
    phone.send("Delete them")
    details, card = await phone.unread()
    assert details.document[1].decode().splitlines() == [
        f"• note-{number}.md in artifacts" for number in range(150)
    ]
    assert "150 files" in card.body and card.buttons


async def test_broken_boundaries_turn_the_tools_off_and_say_so(serving, phone, model, plan):
    serving.bound("coach", FILE_TOOLS, "nevr: [artifacts]")
    model.script(call("read_file", path="artifacts/plan.md"))
    assert "Did you mean never?" in (await phone.ask("Read my plan")).body
    await phone.next()
    assert model.asked()[0].tools == []
    assert "The old plan" not in model.asked()[-1].everything
