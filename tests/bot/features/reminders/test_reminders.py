from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.core.times import resolve
from bot.core.undo import Notebook
from state.db import Unavailable
from tests.fakes.model import call
from tests.harness import tick

EVE = datetime(2027, 3, 27, 23, 30, tzinfo=ZoneInfo("Europe/Prague"))


@pytest.mark.parametrize(
    ("when", "moment"),
    [
        ("90s", "2027-03-27T23:31:30+01:00"),
        ("4h", "2027-03-28T04:30:00+02:00"),
        ("2027-03-28T08:00", "2027-03-28T08:00:00+02:00"),
        ("0 9 * * MON", "2027-03-29T09:00:00+02:00"),
    ],
)
def test_code_works_out_the_time(when, moment):
    assert resolve(when, EVE).first.isoformat() == moment


@pytest.mark.parametrize("when", ["tomorrow", "2020-01-01T08:00", "2027-13-01T08:00", "0 9 31 2 *"])
def test_a_time_that_never_comes_is_refused(use, when):
    assert use("remind", text="Stretch", when=when).startswith("Not set")


async def test_a_reminder_fires_with_no_model_and_can_be_snoozed_or_cancelled(
    app, attempt, parts, phone, model, clock
):
    async def after(seconds):
        clock.at += seconds
        await tick(app, parts)
        return await phone.unread()

    _, (first,) = await attempt(
        call("remind", text="Stretch", when="10m"), call("remind", text="Pills", when="0 8 * * *")
    )
    assert first.body.endswith(
        "⏰ today at 10:10: Stretch · ⏰ every day at 8:00, next tomorrow: Pills"
    )
    assert await after(599) == []
    (fired,) = await after(1)
    phone.press(fired, "Snooze")
    await phone.unread()
    assert [message.body for message in await after(600)] == ["⏰ Stretch"]
    late, unanswered = await after(3 * 86400)
    assert unanswered.body.startswith("Still open") and "Stretch" in unanswered.body
    await phone.choose(unanswered, "Done")
    assert "Pills" in late.body and "Late" in late.body
    assert len(await after(900 * 86400)) == 1
    clock.at -= 900 * 86400
    assert await after(0) == []
    assert len(await after(86400)) == 1
    await phone.choose(listed := await phone.ask("/reminders"), "Cancel 1")
    assert "Cancelled." in listed.body
    assert await after(86400) == [] and len(model.requests) == 3


@pytest.mark.parametrize(
    ("when", "first", "cron"),
    [
        ("tomorrow at 8", "2027-03-28 08:00", ""),
        ("at 9:15 am", "2027-03-28 09:15", ""),
        ("12 am tomorrow", "2027-03-28 00:00", ""),
        ("tonight at 9", "2027-03-27 21:00", ""),
        ("on Saturday at 9am", "2027-04-03 09:00", ""),
        ("in a week", "2027-04-03 10:00", ""),
        ("5 May at 9", "2027-05-05 09:00", ""),
        ("in 2 days at 9", "2027-03-29 09:00", ""),
        ("every weekday at 7:30", "2027-03-29 07:30", "30 7 * * MON-FRI"),
    ],
)
def test_a_time_in_plain_words_is_worked_out_by_code(when, first, cron):
    due = resolve(when, datetime(2027, 3, 27, 10, tzinfo=ZoneInfo("Europe/Prague")))
    assert (f"{due.first:%F %H:%M}", due.rule) == (first, cron)


@pytest.mark.parametrize("when", ["today at 9", "at 25", "at 9:15", "tomorrow at 5", "Friday"])
def test_words_that_are_past_or_only_partly_understood_set_nothing(when):
    with pytest.raises(ValueError):
        resolve(when, datetime(2027, 3, 27, 10, tzinfo=ZoneInfo("Europe/Prague")))


async def test_a_new_reminder_has_undo(attempt, rada, phone):
    _, (receipt,) = await attempt(call("remind", text="Stretch", when="10m"))
    assert "Stretch" in rada.read("state/reminders.md")
    phone.press(receipt, "Undo")
    await phone.unread()
    assert "Stretch" not in rada.read("state/reminders.md")


async def test_a_call_that_runs_again_after_a_failed_write_keeps_its_time(
    app, rada, phone, model, clock, monkeypatch
):
    announce = Notebook.announce

    def fail_once(*given):
        monkeypatch.setattr(Notebook, "announce", announce)
        clock.at += 120
        raise Unavailable("The disk is full.")

    monkeypatch.setattr(Notebook, "announce", fail_once)
    model.script(call("remind", text="Stretch", when="1m"), "Set.")
    answer = await phone.ask("Remind me")
    assert answer.body.endswith("today at 10:01: Stretch")
    assert rada.read("state/reminders.md").count("10:01") == 1
    await phone.choose(answer, "Undo")
    assert "Stretch" not in rada.read("state/reminders.md")


@pytest.mark.parametrize(("when", "day"), [("", "2027-03-11"), ("2027-03-12T17:00", "2027-03-12")])
async def test_a_reworded_reminder_rings_with_its_new_sum(app, live, use, when, day):
    use("remind", text="Has the refund of 139.95 come?", when="2027-03-11T17:00")
    use("change_reminder", which="refund", text="Has the refund of 167.94 come?", when=when)
    assert await live(f"{day}T16:59") == []
    (rung,) = await live(f"{day}T17:00")
    assert "167.94" in rung.body and "139.95" not in rung.body


@pytest.mark.parametrize(("setter", "changer"), [("coach", "finance"), ("finance", "coach")])
async def test_a_reworded_reminder_has_the_narrower_audience(
    app, model, phone, rada, setter, changer
):
    rada.write("workspaces/finance/AGENTS.md", "---\nsensitive: true\n---\nYou advise.")
    model.script(call("remind", text="Refund of 139", when="2027-03-11T17:00"), "Set.")
    await phone.ask(f"/{setter} Remind me of the refund")
    model.script(call("change_reminder", which="refund", text="Refund of 167"), "Changed.")
    await phone.ask(f"/{changer} The refund is 167")
    assert "Refund of 167 (by finance," in rada.read("state/reminders.md")


async def test_a_repeat_that_is_moved_once_keeps_its_own_words(app, live, use):
    use("remind", text="Swim at the pool", when="every Thursday at 17:00")
    use("change_reminder", which="swim", text="Swim at the lake", when="2027-03-12T17:00")
    assert "lake" in (await live("2027-03-12T17:00"))[-1].body
    assert any("pool" in one.body for one in await live("2027-03-18T17:00"))


async def test_a_reminder_that_is_reworded_after_its_ring_names_no_time(app, live, use, rada):
    use("remind", text="Refund of 139", when="2027-03-10T11:00")
    await live("2027-03-10T15:00")
    assert "11:00" not in use("change_reminder", which="refund", text="Refund of 167")
    assert "Refund of 167" in rada.read("state/reminders.md")
