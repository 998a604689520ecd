"""Heartbeats over days. The clock starts on Wednesday 2027-03-10, at 10:00 in Prague."""

import asyncio
import shutil

import pytest

from tests.fakes.model import Fail, call, say, together
from tests.fakes.server import until
from tests.harness import needs, tick
from workspaces.persona import STARTERS

HALF_HOUR = 1800


@pytest.fixture
def checklist(rada):
    def checklist(front="every: 30m", body="- Is anything due?"):
        rada.write("workspaces/finance/HEARTBEAT.md", f"---\n{front}\n---\n{body}\n")

    checklist()
    return checklist


def notifying(model, texts):
    def reply(request):
        is_first = request.body["messages"][-1]["role"] == "user"
        return call("notify", text=next(texts)) if is_first else "Done."

    model.otherwise["heartbeat"] = reply


async def test_the_starters_cost_nothing_in_an_idle_month(rada, live, model):
    shutil.copytree(STARTERS, rada.home / "workspaces", dirs_exist_ok=True)
    assert await live("2027-04-10T10:00", step=7200) == model.requests == []


async def test_twelve_idle_days_carry_no_chat_do_not_grow_and_back_off(
    live, checklist, phone, model, app
):
    for number in range(10):
        await phone.ask(f"/finance Long chat, part {number}")
    await phone.ask("/new")
    await app.until_answered()
    await app.upkeep.tidy()
    assert await live("2027-03-22T10:00", HALF_HOUR) == []
    beats = model.asked("heartbeat")
    assert 12 * 5 < len(beats) <= 12 * 48 / 5
    assert not any("Long chat" in beat.everything for beat in beats)
    assert max(len(beat.everything) for beat in beats) - len(beats[0].everything) < 10


@pytest.mark.parametrize("change", ["a message", "the checklist", "the profile"])
async def test_a_change_ends_the_back_off(live, checklist, phone, model, rada, change):
    await live("2027-03-11T03:00", HALF_HOUR)
    before = len(model.asked("heartbeat"))
    await live("2027-03-11T03:30")
    assert len(model.asked("heartbeat")) == before
    if change == "a message":
        await phone.ask("Hello")
    elif change == "the checklist":
        checklist(body="- Something else?")
    else:
        rada.write("state/profile.md", "- New")
    await live("2027-03-11T03:31")
    assert len(model.asked("heartbeat")) == before + 1


@pytest.mark.parametrize("body", ["# Checks\n<!-- later -->\n- [ ]", "- [x] Done long ago"])
async def test_an_empty_checklist_costs_no_call(live, checklist, model, body):
    checklist(body=body)
    assert await live("2027-03-11T10:00", HALF_HOUR) == model.requests == []


async def test_a_watch_wakes_once_for_a_change_and_again_if_that_failed(
    live, checklist, model, rada
):
    checklist("every: 30m\nwatch: [artifacts]")
    await live("2027-03-10T14:00", HALF_HOUR)
    assert model.requests == []
    rada.write("workspaces/finance/artifacts/in/bill.txt", "x")
    model.script(Fail(401), cause="heartbeat")
    await live("2027-03-11T14:00", HALF_HOUR)
    assert len(model.requests) == 2


async def test_the_same_notice_is_sent_once_and_a_day_has_a_cap(live, checklist, model, rada):
    rada.configure(limits={"daily_notices": 3})
    notifying(model, iter(["Rent is due.", "rent  is due", *(f"Notice {n}" for n in range(99))]))
    assert [m.body for m in await live("2027-03-10T23:30", HALF_HOUR)] == [
        "Rent is due.",
        "Notice 0",
        "Notice 1",
    ]
    assert len(model.requests) == 8
    assert len(await live("2027-03-11T00:00")) == 1


@needs("reminders")
async def test_quiet_hours_and_a_spent_budget_hold_all_but_reminders(
    live, checklist, model, rada, attempt
):
    await attempt(call("remind", text="Take the pill", when="0 23 * * *"))
    rada.configure(quiet_hours="22:00-08:00")
    checklist("jobs: [{name: night, cron: 30 22 * * *, do: Look.}]")
    notifying(model, iter(["From the night job."]))
    assert [m.body for m in await live("2027-03-11T07:30", HALF_HOUR)] == ["⏰ Take the pill"]
    assert [m.body for m in await live("2027-03-11T08:00")] == ["From the night job."]
    rada.configure(limits={"daily_tokens": 0})
    calls = len(model.requests)
    assert [m.body for m in await live("2027-03-11T23:30", HALF_HOUR)] == ["⏰ Take the pill"]
    assert len(model.requests) == calls


@pytest.mark.parametrize("limits", [{"daily_background_tokens": 3000}, {"daily_tokens": 3800}])
async def test_background_work_stops_first_and_says_so_once(
    live, checklist, model, rada, phone, parts, limits
):
    rada.configure(limits=limits)
    checklist("every: 30m\nmax_every: 30m")
    (notice,) = await live("2027-03-10T23:30", HALF_HOUR)
    (total,) = parts.store.usage.totals(parts.clock.now().date(), parts.clock.now().date())
    assert next(iter(limits)) in notice.body and 1500 < total.input + total.output <= 3040
    assert (await phone.ask("Hello")).body == "Fine."
    await live("2027-03-11T00:00")
    assert len(model.asked("heartbeat")) == total.calls + 1


@pytest.mark.parametrize("is_reply", [True, False])
async def test_yes_goes_to_whoever_wrote_first(live, checklist, model, phone, clock, is_reply):
    await phone.ask("/coach Hello")
    notifying(model, iter(["The lease renews in May. Want a letter?"]))
    (notice,) = await live("2027-03-10T10:05")
    answer = await phone.ask("yes", reply_to=notice if is_reply else None, date=int(clock.at))
    assert answer.speaker == "Finance" and "Want a letter?" in model.asked()[-1].last
    await phone.ask("/coach Back to you")
    assert (await phone.ask("More", date=int(clock.at))).speaker == "Coach"


async def test_a_heartbeat_neither_starts_nor_speaks_during_a_turn(
    app, parts, live, checklist, model, phone, clock
):
    beat, turn = asyncio.Event(), asyncio.Event()
    model.script(say(beat, calls=call("notify", text="A notice.").calls), cause="heartbeat")
    model.script(say(turn, "The answer."))
    await tick(app, parts)
    phone.send("A question")
    await until(model.asked)
    beat.set()
    await until(lambda: len(model.asked("heartbeat")) == 2)
    clock.at += 2 * HALF_HOUR
    await tick(app, parts)
    turn.set()
    await app.until_answered()
    assert len(model.asked("heartbeat")) == 2
    await live("2027-03-10T11:01")
    assert [message.body for message in phone.messages] == ["The answer.", "A notice."]


@needs("reminders")
async def test_tomorrow_is_counted_from_this_message(live, model, phone, clock):
    clock.set("2027-03-10T22:50:00+00:00")
    await phone.ask("Still up", date=int(clock.at))
    clock.set("2027-03-10T23:05:00+00:00")
    model.script(call("remind", text="Call Eva", when="2027-03-12T08:00"))
    confirmed = await phone.ask("Remind me tomorrow at 8", date=int(clock.at))
    assert "Sent Thursday 2027-03-11 00:05 Europe/Prague." in model.asked()[1].last
    assert confirmed.body == "Fine.\n\n⏰ tomorrow at 8:00: Call Eva"


async def test_a_heartbeat_ends_beside_its_notice_with_no_second_call(live, checklist, model):
    model.script(together(call("notify", text="Rent is due."), call("answer")), cause="heartbeat")
    assert [one.body for one in await live("2027-03-10T10:05")] == ["Rent is due."]
    assert len(model.requests) == 1
    model.script(call("answer", text="Tax is due."), "Nothing due", cause="heartbeat")
    assert await live("2027-03-10T10:40") == []
    assert "Only `notify` reaches them" in model.requests[-1].last
