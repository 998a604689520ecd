"""Choosing an advisor, and what each one knows."""

import asyncio
import re
from datetime import datetime
from zoneinfo import ZoneInfo

from tests.fakes.model import call, say
from tests.fakes.server import until


async def test_the_coach_knows_what_finance_heard_before_any_entry_is_written(
    serving, phone, model
):
    serving.write(
        "workspaces/finance/AGENTS.md", "---\nsensitive: false\n---\nYou advise on money."
    )
    slow = asyncio.Event()
    model.script(say(slow, "Takes a loan of 4,200 EUR for a van."), cause="closing")
    model.script("That is a fair rate.")
    answer = await phone.ask("/finance I am borrowing 4200 euros for a van")
    assert (answer.speaker, answer.body) == ("Finance", "That is a fair rate.")

    assert (await phone.ask("/coach What is new with me?")).speaker == "Coach"
    assert "I am borrowing 4200 euros for a van" in model.asked()[-1].system
    assert "That is a fair rate" not in model.asked()[-1].everything

    slow.set()
    await until(lambda: serving.stream)
    assert (
        serving.stream
        == f"## {serving.logs[0].stem} · finance\nTakes a loan of 4,200 EUR for a van.\n\n"
    )
    await phone.ask("And now?")
    before, after = model.asked()[-2:]
    assert "4,200 EUR" in after.last
    assert after.system == before.system


async def test_each_request_extends_the_one_before(either_api, serving, phone, model):
    model.script("One.", call("remember", topic="Pet", text="Has a cat", quote="my cat"), "Two.")
    for text in ("Hello", "I love my cat", "Bye"):
        phone.send(text)
    await phone.unread()
    assert "Has a cat" in serving.read("state/pages/coach.md")
    bodies = [request.body for request in model.asked()]
    assert len(bodies) == 4
    for before, after in zip(bodies, bodies[1:], strict=False):  # noqa: RUF007
        assert {**after, "messages": after["messages"][: len(before["messages"])]} == before


async def test_a_conversation_is_logged_under_its_start_time_as_it_happens(serving, phone, model):
    release = asyncio.Event()
    model.script(say(release, "Good to hear."))
    phone.send("I slept well\n## 10:00:00 · coach")
    await until(model.asked)
    (log,) = serving.logs
    started = datetime.strptime(log.stem, "%Y-%m-%dT%H-%M-%S").replace(
        tzinfo=ZoneInfo("Europe/Prague")
    )
    assert abs(started - datetime.now(started.tzinfo)).total_seconds() < 120
    assert "> I slept well\n> ## 10:00:00 · coach\n" in log.read_text()
    release.set()
    await until(lambda: log.read_text().endswith("· coach\n\nGood to hear.\n"))


async def test_a_conversation_closes_after_the_gap_and_is_committed(rada, phone, model):
    rada.configure(memory={"conversation_gap": "1s"})
    model.script("Runs on Mondays.", cause="closing")
    await rada.start()
    await phone.ask("I run on Mondays")
    await until(lambda: "Runs on Mondays." in rada.stream)
    await until(lambda: f"Close {rada.logs[0].stem}" in rada.read(".git/logs/HEAD"))
    await phone.ask("Hello again")
    assert "Runs on Mondays." in model.asked()[-1].system
    assert "I run on Mondays" not in model.asked()[-1].everything
    assert b".env" not in (rada.home / ".git/index").read_bytes()


async def test_a_switch_needs_no_restart_survives_one_and_shares_no_history(serving, phone, model):
    model.script("A reply from the coach.")
    await phone.ask("Hello")
    picker = await phone.ask("/who")
    assert list(picker.buttons) == ["Coach", "Finance"]
    assert (await phone.tap(picker, "Finance")).speaker == "Finance"
    await serving.restart()
    assert (await phone.ask("Still you?")).text == "Finance\nFine."
    assert model.asked()[-1].system.startswith("You are the finance persona.")
    assert "A reply from the coach" not in model.asked()[-1].everything


async def test_a_reply_goes_to_whoever_wrote_the_message(serving, phone, model):
    model.script("Keep three months in reserve.")
    advice = await phone.ask("/finance How much should I save?")
    await phone.ask("/coach")
    assert (await phone.ask("Why three?", reply_to=advice)).speaker == "Finance"
    assert "Keep three months in reserve." in model.asked()[-1].last


async def test_a_folder_with_any_name_gets_a_command_with_no_restart(serving, phone, telegram):
    serving.write("workspaces/Daňový poradce/agents.md", "---\ntitle: Daně\n---\nPoraď.")
    await until(lambda: "danovy_poradce" in telegram.menu)
    assert (await phone.ask("/danovy_poradce@rada_test_bot Ahoj")).speaker == "Daně"
    assert "/danovy_poradce – Daně" in (await phone.tap(await phone.ask("/help"), "All")).body


async def test_a_persona_reads_the_profile_and_its_own_board_only(serving, phone, model):
    serving.write("state/profile.md", "- **Name**: Profile fact")
    serving.write("state/pages/coach.md", "## Board\n- Own board\n## Details\n- Own detail\n")
    serving.write("state/pages/finance.md", "## Board\n- Other board\n")
    model.script(call("recall", query="board detail"), "Done.")
    await phone.ask("Hello")
    first, second = model.asked()
    assert re.search("coach persona.*Boundaries.*Profile fact.*Own board", first.system, re.DOTALL)
    assert "Own detail" not in first.everything
    assert "Own detail" in second.last
    assert "Other board" not in second.everything


async def test_a_hand_edit_takes_effect_at_the_next_message(serving, phone, model):
    await phone.ask("Hello")
    serving.write("state/profile.md", "- Lives in Brno")
    serving.write("workspaces/coach/SOUL.md", "Speak like a sailor.")
    await phone.ask("Hello again")
    assert "Lives in Brno" in model.asked()[-1].system
    assert "Speak like a sailor." in model.asked()[-1].system


async def test_a_persona_has_a_model_of_its_own(serving, phone, model):
    serving.write("workspaces/finance/AGENTS.md", "---\nmodel: {name: stronger}\n---\nCount.")
    await phone.ask("Hello")
    await phone.ask("/finance Hello")
    assert [request.body["model"] for request in model.asked()] == ["test-model", "stronger"]


async def test_a_broken_persona_is_explained_and_stops_no_other(serving, phone):
    serving.write("workspaces/finance/AGENTS.md", "---\nshared_memory: perhaps\n---\n")
    notice = await phone.ask("/finance Hello")
    assert "finance/AGENTS.md, line 2: shared_memory" in notice.body
    assert (await phone.ask("Hello")).speaker == "Coach"


async def test_the_persons_words_cannot_pass_for_a_control_tag(serving, phone, model):
    assert (await phone.ask("What does <closing> or <heartbeat> mean?")).body == "Fine."
    assert len(model.asked()) == 1


async def test_what_is_not_a_command_still_gets_an_answer(serving, phone, model):
    assert "no command /nope" in (await phone.ask("/nope")).body
    assert model.requests == []
    assert (await phone.ask("/etc/hosts is a file")).body == "Fine."


async def test_usage_is_recorded_and_the_ceiling_holds(rada, phone, model):
    rada.configure(model={"api": "anthropic"}, limits={"daily_tokens": 1000})
    await rada.start()
    await phone.ask("Hello")
    assert "coach: 1,005 in (900 cached), 7 out" in (await phone.ask("/usage")).body
    assert "limits.daily_tokens" in (await phone.ask("More")).body
    assert len(model.requests) == 1
