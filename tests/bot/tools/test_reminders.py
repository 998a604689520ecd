from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.proactive import reminders
from tests.fakes.model import call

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
    assert reminders.resolve(when, EVE)[0].isoformat() == moment


@pytest.mark.parametrize("when", ["tomorrow", "2020-01-01T08:00", "2027-13-01T08:00", "0 9 31 2 *"])
def test_a_time_that_never_comes_is_refused(use, when):
    assert use("remind", text="Stretch", when=when).startswith("Not set")


async def test_a_reminder_fires_with_no_model_and_can_be_snoozed_or_cancelled(
    attempt, services, phone, model, clock
):
    async def after(seconds):
        clock.at += seconds
        reminders.fire_due(services, lambda chat: True, None)
        return await phone.unread()

    _, (first, _, _) = await attempt(
        call("remind", text="Stretch", when="10m"), call("remind", text="Pills", when="0 8 * * *")
    )
    assert first.body == "⏰ Wednesday 2027-03-10 10:10 (Europe/Prague): Stretch"
    assert await after(599) == []
    (fired,) = await after(1)
    phone.press(fired, "Snooze")
    await phone.unread()
    assert [message.body for message in await after(600)] == ["⏰ Stretch"]
    (late,) = await after(3 * 86400)
    assert "Pills" in late.body and "Late" in late.body
    assert len(await after(900 * 86400)) == 1
    clock.at -= 900 * 86400
    reminders.undo_clock_error(services)
    assert len(await after(86400)) == 1
    await phone.tap(await phone.ask("/reminders"), "Cancel 1")
    assert await after(86400) == [] and len(model.requests) == 3
