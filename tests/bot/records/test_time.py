"""Once for each period, in any zone, by any rule that a calendar can hold."""

from datetime import datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.times import resolve
from tests.fakes.model import call
from tests.harness import needs
from workspaces import cron

PRAGUE = ZoneInfo("Europe/Prague")
NOW = datetime(2027, 3, 10, 10, tzinfo=PRAGUE)


@pytest.mark.parametrize(
    ("words", "first_three"),
    [
        ("every other Tuesday at 7pm", "03-16 19, 03-30 19, 04-13 19"),
        ("every other Wednesday at 7pm", "03-10 19, 03-24 19, 04-07 19"),
        ("every other Tuesday at 7pm from 23 March", "03-23 19, 04-06 19, 04-20 19"),
        ("every 3 days at 8am", "03-11 08, 03-14 08, 03-17 08"),
        ("every three weeks on Monday and Friday at 8am", "03-12 08, 03-29 08, 04-02 08"),
        ("the first Monday of every month at 9am", "04-05 09, 05-03 09, 06-07 09"),
        ("last day of the month at 18:00", "03-31 18, 04-30 18, 05-31 18"),
        ("every 2 months on the 15th at noon", "03-15 12, 05-15 12, 07-15 12"),
        ("every year on 5 May at 9am", "05-05 09, 05-05 09, 05-05 09"),
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17", "03-31 17, 04-30 17, 05-31 17"),
        ("DTSTART:20270302T190000 RRULE:FREQ=WEEKLY;INTERVAL=2", "03-16 19, 03-30 19, 04-13 19"),
        ("RRULE:FREQ=DAILY;COUNT=2;BYHOUR=20", "03-10 20, 03-11 20"),
        ("FREQ=DAILY;UNTIL=20270311;BYHOUR=20", "03-10 20, 03-11 20"),
        ("FREQ=HOURLY;INTERVAL=8", "03-10 18, 03-11 02, 03-11 10"),
    ],
)
def test_peoples_repeats_fall_on_their_days(words, first_three):
    due = resolve(words, NOW)
    moments = [due.first]
    while len(moments) < 3 and (later := cron.following(due.rule, moments[-1], moments[-1])):
        moments.append(later)
    assert ", ".join(f"{one:%m-%d %H}" for one in moments) == first_three


@pytest.mark.parametrize(
    "words",
    [
        "every other Tuesday",
        "every second Tuesday at 7pm",
        "every other weekday at 7pm",
        "every 0 days at 7pm",
        "FREQ=WEEKLY;BYDAY=TU",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30;BYHOUR=9",
        "FREQ=SECONDLY;BYHOUR=9",
        "FREQ=WEEKLY;BYDAY=XX;BYHOUR=9",
        "DTSTART;TZID=Asia/Dubai:20270316T190000 RRULE:FREQ=DAILY",
    ],
)
def test_what_is_unclear_or_never_comes_is_refused(words):
    with pytest.raises(ValueError):
        resolve(words, NOW)


@given(
    st.sampled_from(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]),
    st.integers(1, 4),
    st.sampled_from(["", ";BYDAY=TU,SA", ";BYMONTHDAY=-1", ";BYHOUR=2,20"]),
    st.integers(0, 400),
)
def test_a_rule_keeps_its_days_though_its_start_moves_on(frequency, interval, more, days):
    rule, start = f"FREQ={frequency};INTERVAL={interval}{more}", NOW + timedelta(days)
    expected = list(islice(cron.firings(rule, start, start), 6))
    stepped = [cron.following(rule, one, one) for one in expected[:-1]]
    assert stepped == expected[1:]


async def rung(live, until, step=1800):
    return [message.body for message in await live(until, step)]


@needs("reminders")
async def test_every_other_tuesday_rings_on_those_days(attempt, live):
    _, (receipt,) = await attempt(call("remind", text="Bins", when="every other Tuesday at 7pm"))
    assert "every 2 weeks on Tuesdays at 19:00, next on Tuesday" in receipt.body
    for day, times in (("16", 1), ("23", 0), ("30", 1)):
        offset = "+02:00" if day == "30" else "+01:00"
        assert await live(f"2027-03-{day}T18:59{offset}") == []
        assert len(await live(f"2027-03-{day}T19:00{offset}")) == times


@needs("reminders")
async def test_a_flight_neither_skips_a_days_pill_nor_repeats_it(attempt, live, rada):
    await attempt(
        call("remind", text="Pill", when="every day at 20:00"),
        call("remind", text="Call", when="2027-03-10T19:30"),
    )
    await live("2027-03-10T18:00")
    rada.configure(timezone="Asia/Dubai")
    (pill,) = await rung(live, "2027-03-10T19:00")
    assert pill.startswith("⏰ Pill") and "Late" in pill
    assert await rung(live, "2027-03-10T19:30") == ["⏰ Call"]
    assert await rung(live, "2027-03-11T20:30+04:00") == [
        "Still open\n\n1. ⏰ Call – yesterday at 22:30",
        "⏰ Pill",
    ]
    rada.configure(timezone="America/New_York")
    assert await rung(live, "2027-03-13T00:59+00:00", 3 * 3600) == []
    assert await rung(live, "2027-03-13T01:00+00:00", None) == ["⏰ Pill"]


@needs("schedules", "briefs", "promises")
async def test_a_flight_to_the_west_repeats_no_job_and_no_brief(live, rada, model):
    job = '---\njobs: [{name: weekly, cron: "0 9 * * SUN", do: Sum up.}]\n---\n'
    rada.write("workspaces/finance/HEARTBEAT.md", job)
    rada.write("state/commitments.md", "- [ ] 2027-03-14 23:59 Pack\n- [x] 2027-03-12 Run\n")
    rada.configure(briefs={"morning": "09:00", "review": "09:30"})
    await live("2027-03-10T16:00")
    assert len(await live("2027-03-14T10:00")) == 2 and len(model.requests) == 2
    rada.configure(timezone="America/New_York")
    assert await live("2027-03-14T23:00", 1800) == [] and len(model.requests) == 2
    await live("2027-03-21T13:00+00:00")
    assert sum("Sum up" in one.last for one in model.requests) == 2


@needs("schedules")
async def test_a_flight_to_the_east_skips_no_job_and_a_job_takes_a_calendar_rule(live, rada, model):
    rule = "DTSTART:20270308T200000 RRULE:FREQ=DAILY;INTERVAL=2"
    job = (
        f'---\njobs: [{{name: a, cron: "{rule}", do: Sum up., covers: since-last-success}}]\n---\n'
    )
    rada.write("workspaces/finance/HEARTBEAT.md", job)
    await live("2027-03-10T18:00")
    rada.configure(timezone="Asia/Dubai")
    await live("2027-03-12T16:59", 3600)
    assert len(model.requests) == 1
    await live("2027-03-12T17:00")
    assert len(model.requests) == 2


@needs("promises", "reminders")
@pytest.mark.parametrize("file", ["state/commitments.md", "state/reminders.md"])
async def test_ticking_a_repeating_row_by_hand_leaves_the_next_one_due(live, rada, file):
    rada.write(file, "- [x] 2027-03-12 19:00 Swim `0 19 * * FRI`\n")
    assert await live("2027-03-19T18:59", 12 * 3600) == []
    (asked,) = await live("2027-03-19T19:00")
    assert "Swim" in asked.body


@needs("reminders")
async def test_a_row_that_has_rung_rings_again_only_if_it_is_moved_by_hand(live, rada):
    rada.write(
        "state/reminders.md", "My own\n\n- 2027-03-10 11:00 Stretch\n- Water `0 9 * * MON`\n"
    )
    assert await rung(live, "2027-03-10T13:00") == ["⏰ Stretch"]
    moved = rada.read("state/reminders.md").replace("] 2027-03-10 11:00", "] 2027-03-10 14:00")
    rada.write("state/reminders.md", moved)
    assert await rung(live, "2027-03-10T15:00") == ["⏰ Stretch"]
    assert await rung(live, "2027-03-15T09:00", None) == [
        "⏰ Water",
        "Still open\n\n1. ⏰ Stretch – on 10 March at 14:00",
    ]
    assert rada.read("state/reminders.md").startswith("My own\n")


@needs("reminders")
async def test_a_daily_reminder_does_not_fill_its_file(attempt, live, rada, phone):
    await attempt(call("remind", text="Pill", when="every day at 8am"))
    for day in range(11, 28):
        (pill,) = await live(f"2027-03-{day}T08:00")
        if day < 16:
            await phone.choose(pill, "Done")
    assert rada.read("state/reminders.md").count("Pill") == 2


@needs("reminders")
async def test_an_hourly_reminder_goes_on_through_a_change_of_clocks_and_a_flight(
    attempt, live, rada, clock
):
    clock.set("2027-10-31T00:30+02:00")
    await attempt(call("remind", text="Drink", when="0 * * * *"))
    *earlier, last = await rung(live, "2027-10-31T04:30+01:00")
    assert earlier == ["⏰ Drink\n\nIt has rung again since."] * 4 and last == "⏰ Drink"
    rada.configure(timezone="America/New_York")
    assert len(await rung(live, "2027-10-31T07:30+01:00")) == 3


@needs("promises")
async def test_two_rules_with_the_same_words_stay_two(live, rada):
    rada.write("state/commitments.md", "- Run `0 19 * * TUE`\n- Run `0 19 * * THU`\n")
    await live("2027-03-10T11:00", 600)
    assert rada.read("state/commitments.md").count("Run") == 2


def test_a_monthly_repeat_on_a_day_that_some_months_lack_is_refused():
    with pytest.raises(ValueError, match="every month has"):
        resolve("every 3 months at 5pm", NOW.replace(day=31))


@needs("reminders")
async def test_a_reminder_from_a_channel_that_is_gone_rings_in_the_main_chat(use, live):
    assert use("remind", text="Stretch", when="1h").startswith("Set for")
    assert await rung(live, "2027-03-10T11:00") == ["⏰ Stretch"]
