from datetime import date

import pytest

from bot.core.acts import is_same_act, is_same_but_for_time
from bot.features.agenda.deadlines import last_warning
from bot.features.agenda.working_days import public_holidays
from tests.bot.app.test_page import press
from tests.bot.with_page import app_with_page, signed_in_browser  # noqa: F401
from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import needs

pytestmark = needs("reminders", "promises", "briefs", "tasks", "tracks")
NOTICE = "Give notice on the lease"


@pytest.fixture(autouse=True)
def granted(rada):
    for name in ("coach", "finance"):
        rada.bound(name, "tools: [promise, delete_files, write_file]")


@pytest.fixture
def promise(use):
    def promise(text, due, said=None):
        use.said.append(said or f"I will {text.lower()}")
        return use("promise", text=text, quote=use.said[-1], due=due)

    return promise


async def test_a_reminder_that_got_no_tap_stays_in_sight_until_it_is_done(
    browser, phone, model, live, rada
):
    rada.configure(briefs={"morning": "08:00"})
    model.script(call("remind", text=NOTICE, when="2027-03-10T17:00"), "Set.")
    await phone.ask("Remind me at five to give notice on the lease")
    rung = (await live("2027-03-10T17:00"))[-1]
    (brief,) = await live("2027-03-11T08:00")
    assert brief.body == f"☀️ Today\n\nStill open\n\n• ⏰ {NOTICE} – yesterday at 17:00"
    assert await live("2027-03-12T08:00") == []
    rada.write("state/commitments.md", "- [ ] 2027-03-15 08:30 Run\n")
    (monday,) = await live("2027-03-15T08:00")
    assert brief.is_quiet and monday.is_quiet  # The promise will ring by itself.
    assert monday.body.endswith(f"• 🤝 08:30 Run\n• ⏰ {NOTICE} – on 10 March at 17:00")
    rada.write("state/commitments.md", "")
    assert NOTICE in (await browser.get("/today")).text
    model.script("One thing.")
    await phone.ask("/finance Is there anything that I have forgotten?")
    assert f"not done yet: {NOTICE} (2027-03-10)" in model.asked()[-1].last

    first = await phone.ask("/open")
    second = await phone.ask("/open")
    assert first.body == f"Still open\n\n1. ⏰ {NOTICE} – on 10 March at 17:00"
    await phone.choose(first, "Done")
    assert await live("2027-03-22T08:00") == []
    await until(lambda: not (rung.buttons or second.buttons))
    assert (await phone.ask("/open")).body == "Nothing is open."


async def test_with_no_brief_it_comes_back_the_next_morning_and_on_some_mondays(
    app, use, live, phone, model
):
    use("remind", text=NOTICE, when="1h")
    use("remind", text="Take the pill", when="0 20 * * *")
    await live("2027-03-10T11:00")
    (pill,) = await live("2027-03-10T20:00")
    await phone.choose(pill, "Snooze")
    await live("2027-03-10T20:10")
    (again,) = await live("2027-03-11T09:00")
    assert again.body == f"Still open\n\n1. ⏰ {NOTICE} – yesterday at 11:00"
    await live("2027-03-11T20:00")
    assert (await phone.ask("/open")).body.count("Take the pill") == 2  # Today's, and the next.
    use("change_reminder", which="pill", when="never")
    days = ("03-12", "03-15", "03-16", "04-05", "04-12")
    assert [len(await live(f"2027-{day}T10:00")) for day in days] == [0, 1, 0, 1, 0]
    use("remind", text="Pay the fine", when="1h")
    (late,) = await live("2027-04-14T12:00")
    assert "Late" in late.body and model.asked() == []


async def test_an_advisor_hears_of_a_closed_thing_once(app, promise, use, live, phone, model):
    promise("Call the bank", "2027-03-10T10:30")
    use("remind", text=NOTICE, when="1h")
    for message in await live("2027-03-10T11:00"):
        await phone.choose(message, "Done")
    for is_told in (True, False):
        phone.send("/new Hello")
        await phone.unread()
        told = model.asked()[-1].last
        assert ("promise, done" in told, "marked as done" in told) == (is_told, is_told)


@needs("skills")
async def test_a_skill_is_open_until_it_is_approved_or_denied(app, phone, rada):
    rada.write("skills/figs/SKILL.md", "---\nname: figs\ndescription: Figs\n---\nCover them.")
    shown = await phone.ask("/open")
    assert shown.body.endswith("1. ✋ Skills that are inactive until you review them (1): figs")
    phone.press(shown, "Show")
    *_, card = await phone.unread()
    await phone.choose(card, "Deny")
    assert (await phone.ask("/open")).body == "Nothing is open."


async def test_the_list_has_every_kind_and_each_button_works_once(
    browser, phone, model, promise, use, rada
):
    promise("Call the bank", "2027-03-12")
    use("remind", text="Water the fern", when="0 20 * * *")
    rada.write("workspaces/finance/tasks/tax.md", "---\ndue: 2027-03-09\n---\n# File the tax\n")
    rada.write("workspaces/coach/artifacts/old.md", "Old")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    card = await phone.ask("Bin my old note")
    shown = await phone.ask("/open")
    assert [line[:4] for line in shown.body.split("\n")[2:]] == ["1. ⏰", "2. ✋", "3. 📌", "4. 🤝"]
    assert (await phone.tap(shown, "Show 2")).body == card.body
    later = shown.buttons["⏭ Later 4"]
    for _ in range(2):
        phone.press(shown, data=later)
    phone.press(shown, "Done 3")
    await phone.unread()
    assert "2027-03-13 Call the bank" in rada.read("state/commitments.md")
    assert rada.read("workspaces/finance/tasks/tax.md").endswith("Status: done\n")
    page = await press(browser, await browser.get("/today"), "Done")
    assert "Call the bank" not in page.text and "Water the fern" in page.text


async def test_a_deadline_is_raised_by_working_days_and_again_until_it_is_closed(
    app, promise, live, phone, model
):
    promise(NOTICE, "by 2027-03-31")
    days = []
    for number in (10, 12, 15, 16, 23, 24, 25, 31):
        days += [number] * len(await live(f"2027-03-{number}T10:00"))
    # Good Friday and Easter Monday are the 26th and the 29th.
    assert days == [15, 24, 31]
    assert phone.messages[-1].body == f"Deadlines\n\n1. 🤝 {NOTICE} – due today"
    assert len(await live("2027-03-31T18:00")) == 1
    assert [one.is_quiet for one in phone.messages] == [True, False, False, True]
    (late,) = await live("2027-04-01T10:00")
    assert late.body.endswith("was due yesterday") and await live("2027-04-07T10:00") == []
    (again,) = await live("2027-04-08T10:00")
    assert late.is_quiet and not again.is_quiet
    assert list(again.buttons) == ["✅ Done", "🗑 Drop"]
    await phone.choose(again, "Done")
    assert await live("2027-04-15T10:00") == [] and model.asked() == []


async def test_a_deadline_that_was_told_too_late_for_a_warning_rings_on_its_evening(
    app, promise, live
):
    promise(NOTICE, "by 2027-03-10")
    (question,) = await live("2027-03-10T18:00")
    assert not question.is_quiet


async def test_a_deadline_is_not_raised_on_the_morning_after_it_was_told(app, promise, live):
    promise(NOTICE, "by 2027-03-16")
    assert await live("2027-03-11T10:00") == [] and await live("2027-03-15T10:00") == []
    (raised,) = await live("2027-03-16T10:00")
    assert not raised.is_quiet


@needs("reminders")
async def test_a_warning_makes_no_sound_beside_ones_own_reminder_for_it(app, promise, use, live):
    promise("Hand in the chimney report", "by 2027-03-19")
    use("remind", text="Ask the chimney sweep for his report", when="2027-03-16T08:00")
    (own,) = await live("2027-03-16T08:30")
    (warning,) = await live("2027-03-16T10:00")
    assert warning.is_quiet and not own.is_quiet
    await live("2027-03-17T10:00")
    assert not (await live("2027-03-19T10:00"))[0].is_quiet


@needs("briefs", "calendar")
async def test_an_early_warning_makes_no_sound_after_a_brief_that_rang(app, promise, live, rada):
    event = "BEGIN:VEVENT\nUID:a\nSUMMARY:Dentist\nDTSTART:20270316T130000Z\nRRULE:FREQ=DAILY"
    path = rada.write("../own.ics", f"BEGIN:VCALENDAR\n{event}\nEND:VEVENT\nEND:VCALENDAR\n")
    rada.configure(briefs={"morning": "08:00"}, calendars={"mine": {"path": str(path)}})
    promise(NOTICE, "by 2027-03-19")
    for day, is_quiet in (("16", True), ("19", False)):
        *_, brief = await live(f"2027-03-{day}T08:00")
        (warning,) = await live(f"2027-03-{day}T09:00")
        assert NOTICE in brief.body and not brief.is_quiet and warning.is_quiet == is_quiet


@needs("briefs")
async def test_what_is_weeks_overdue_is_only_in_mondays_brief(app, live, rada, phone):
    rada.configure(briefs={"morning": "08:00"})
    rows = ("2027-02-10 Talk to Filip", "2027-03-11 Run", "2027-03-15 Swim")
    rada.write("state/commitments.md", "".join(f"- [ ] {row}\n" for row in rows))
    for day, is_listed in (("11", False), ("15", True)):
        (brief,) = [one for one in await live(f"2027-03-{day}T08:00") if "☀️" in one.body]
        assert ("Filip" in brief.body) == is_listed
    assert "Filip" in (await phone.ask("/open")).body


def test_a_plan_to_do_it_sooner_leaves_the_deadline(promise, rada):
    promise("Get the blood test", "by 2027-04-30")
    assert "deadline stays 2027-04-30" in promise("Get the blood test", "2027-04-27", "On Tuesday")
    assert "deadline stays" in promise("Get the blood test", "2027-04-30T08:00", "Early that day")
    assert "2027-04-30 Get" in rada.read("state/commitments.md")
    assert promise("Get the blood test", "by 2027-04-27", "She wants it sooner").startswith("Moved")


@needs("reminders")
async def test_a_stopped_repeat_leaves_no_ringing_open(app, use, live, phone):
    use("remind", text="Order flour", when="0 11 * * MON")
    await live("2027-03-15T11:00")
    use("change_reminder", which="Order flour", when="never")
    assert (await phone.ask("/open")).body == "Nothing is open."


async def test_a_weekly_deadline_is_not_raised_as_soon_as_the_last_is_asked_about(
    app, promise, live, phone
):
    promise("Send the hours", "by every Friday at 5pm")
    await live("2027-03-12T10:00")
    (asked,) = await live("2027-03-12T17:00")
    await phone.choose(asked, "Done")
    assert await live("2027-03-15T10:00") == []
    (raised,) = await live("2027-03-16T10:00")
    await phone.choose(raised, "Done")
    assert await live("2027-03-17T10:00") == []


async def test_a_flight_to_the_west_raises_no_deadline_twice(app, promise, live, rada):
    rada.configure(timezone="Asia/Tokyo")
    promise(NOTICE, "by 2027-03-18")
    assert len(await live("2027-03-15T09:30+09:00")) == 1
    assert len(await live("2027-03-18T09:30+09:00")) == 1
    rada.configure(timezone="America/Los_Angeles")
    assert await live("2027-03-18T01:00+00:00") == []
    assert await live("2027-03-18T16:30+00:00") == []


def test_a_deadline_on_a_weekend_is_last_raised_on_the_friday():
    sunday = date(2027, 3, 21)
    assert last_warning(sunday, sunday, ()) == (date(2027, 3, 19), "-0")
    assert last_warning(sunday, date(2027, 3, 4), ()) is None
    friday = date(2027, 3, 19)
    assert last_warning(friday, friday, (), is_early=True) == (date(2027, 3, 18), "-0")
    assert public_holidays("UTC", 2027) == []


async def test_a_repeat_keeps_only_its_newest(app, promise, live, phone):
    promise("Swim", "every Friday at 7pm")
    (first,) = await live("2027-03-12T19:00")
    await live("2027-03-19T19:00")
    assert not first.buttons and first.body.endswith("It has come round again since.")
    assert (await phone.ask("/open")).body.split("\n")[2:] == [
        "1. 🤝 Swim – today at 19:00",
        "2. 🤝 Swim – on 26 March at 19:00",
    ]


@needs("reminders")
async def test_last_weeks_ring_does_not_stand_beside_todays(app, use, live, phone):
    use("remind", text="Pack", when="0 19 * * FRI")
    await live("2027-03-12T19:00")
    await live("2027-03-18T09:00")
    assert "12 March" in (await phone.ask("/open")).body
    await live("2027-03-19T09:00")
    assert (await phone.ask("/open")).body.count("Pack") == 1


async def test_a_moved_promise_is_asked_about_in_its_new_words(app, promise, use, live, phone):
    promise("Call the bank on Thursday", "Thursday")
    use.persona = "finance"
    assert promise("Call the bank", "Friday", "I'll ring the bank on Friday").startswith("Moved")
    (asked,) = await live("2027-03-12T18:00")
    assert "“I'll ring the bank on Friday”" in asked.body and "Thursday" not in asked.body
    await phone.choose(asked, "Later")
    (again,) = await live("2027-03-13T18:00")
    assert "“Call the bank”" in again.body and "Friday" not in again.body


@pytest.mark.parametrize(
    ("one", "other", "is_again", "is_one_act"),
    [
        ("Zavolat v pátek do banky", "Zavolat do banky", True, True),
        ("Read chapter 2", "Read chapter 3", False, False),
        ("Email Vienna to accept the offer", "Accept the Vienna offer", False, True),
        ("Call the bank", "Call the dentist", False, False),
    ],
)
def test_two_wordings_are_one_act_only_if_they_say_the_same(one, other, is_again, is_one_act):
    assert (is_same_but_for_time(one, other), is_same_act(one, other)) == (is_again, is_one_act)


@needs("council")
@pytest.mark.parametrize("is_promised_first", [False, True])
async def test_a_councils_step_and_a_promise_of_it_are_one_thing(
    app, promise, phone, model, is_promised_first
):
    if is_promised_first:
        promise("Sign the Vienna contract", "2027-03-15")
    summary = "Go.\nOptions: Go | Stay\nSteps: Sign the contract. | Say no.\nRemind: 2027-03-12"
    model.otherwise["chat"] = lambda request: summary if "You chair" in request.system else "Go."
    await phone.choose(await phone.ask("/council coach finance: Vienna?"), "Go")
    if not is_promised_first:
        assert "⏰ Sign the contract" in (await phone.ask("/open")).body
        promise("Sign the Vienna contract", "2027-03-15")
    assert (
        await phone.ask("/open")
    ).body == "Still open\n\n1. 🤝 Sign the Vienna contract – on Monday"


async def test_done_on_a_weigh_in_asks_for_the_number(app, use, live, phone, model, rada):
    use.said.append("92 kg")
    use("track", series="weight", value=92, quote="92 kg")
    use("remind", text="Weigh-in", when="0 7 * * 1")
    use("remind", text="Lift weights", when="2027-03-15T07:00")
    weigh_in, lift = await live("2027-03-15T07:00")
    phone.press(lift, "Done")
    assert (await phone.tap(weigh_in, "Done")).body == "weight: what was the number?"
    receipt = await phone.ask("91,4")
    assert receipt.body == "📈 weight: 91.4 kg" and model.asked() == []
    assert "2027-03-15,07:00,91.4,kg" in rada.read("state/tracks/weight.csv")
    await phone.choose(receipt, "Undo")
    assert "91.4" not in rada.read("state/tracks/weight.csv")


async def test_one_that_has_rung_is_closed_in_words(app, use, live, phone):
    use("remind", text=NOTICE, when="1h")
    (rung,) = await live("2027-03-10T11:00")
    assert use("change_reminder", which="lease", when="done").startswith("Done")
    assert (await phone.ask("/open")).body == "Nothing is open." and not rung.buttons


async def test_an_unanswered_reminder_comes_back_without_a_sound(app, use, live):
    use("remind", text=NOTICE, when="1h")
    await live("2027-03-10T11:00")
    days = ("03-11", "03-15", "03-22")
    shown = [one for day in days for one in await live(f"2027-{day}T10:00")]
    assert [one.is_quiet for one in shown] == [True, True, True]


@pytest.mark.parametrize("day", ["03-17", "03-24"])
async def test_a_repeat_that_is_moved_to_a_time_of_its_own_rings_once(app, use, live, day):
    use("remind", text="Take out the bins", when="0 19 * * 3")
    use("change_reminder", which="bins", when=f"2027-{day}T19:00")
    assert await live(f"2027-{day}T18:00") == []
    assert len(await live(f"2027-{day}T19:00")) == len(await live("2027-03-31T19:00")) == 1


@pytest.mark.parametrize("rule", ["0 19 * * 3", "every other Wednesday at 7pm"])
@pytest.mark.parametrize("day", ["03-24", "04-21"])
async def test_a_pause_can_be_shortened_or_said_again(app, use, live, rada, rule, day):
    use("remind", text="Take out the bins", when=rule)
    use("change_reminder", which="bins", when="2027-04-21T19:00")
    use("change_reminder", which="bins", when=f"2027-{day}T19:00")
    (row,) = (one for one in rada.read("state/reminders.md").splitlines() if "bins" in one)
    assert f"2027-{day}" in row
    assert len(await live(f"2027-{day}T19:00")) == 1
    following = {"03-24": "04-07", "04-21": "05-05"}[day]
    assert any(one.body.startswith("⏰") for one in await live(f"2027-{following}T19:00"))


def test_one_that_has_rung_is_told_from_its_namesake_that_repeats(use, rada):
    rung = "- [ ] 2027-03-0{0} 19:00 Bins (by coach, rang 2027-03-0{0} 19:00) ^aaaaa{0}\n"
    weekly = "- [ ] 2027-03-17 19:00 Bins `0 19 * * 3`\n"
    rada.write("state/reminders.md", weekly + "".join(map(rung.format, (1, 2, 3))))
    assert "rung-aaaaa1. Bins" in use("change_reminder", which="Bins", when="done")
    use("change_reminder", which="rung-aaaaa1", when="done")
    use("change_reminder", which="Bins (2027-03-02)", when="never")
    still = [line[6:16] for line in rada.read("state/reminders.md").split("\n") if "[ ]" in line]
    assert still == ["2027-03-17", "2027-03-03"]


@needs("mail")
@pytest.mark.parametrize("name", ["Quillon", "HMRC"])
async def test_a_deadline_that_the_advisor_may_not_see_comes_with_its_button(
    app, rada, phone, model, name
):
    rada.write("workspaces/finance/AGENTS.md", "---\nsensitive: true\n---\nYou advise.")
    rada.bound("coach", "tools: [send_mail]")
    said = f"Send the tax papers to {name}"
    model.script(call("promise", text=said, quote=said, due="by 2027-03-25"))
    await phone.ask(f"/finance {said}")

    async def answers(text):
        phone.send(text)
        return await phone.unread()

    for text in (f"Has {name} got them?", "/coach The papers say that it may rain"):
        assert len(await answers(text)) == 1
    _, offer = await answers(f"{name.lower()} has everything")
    assert offer.is_quiet and "Send the tax papers" in offer.body
    assert len(await answers(f"yes, {name}")) == 1
    assert "tax papers" not in model.asked()[-1].everything
    await phone.choose(offer, "Done")
    assert "[x]" in rada.read("state/commitments.md")


@needs("mail", "files")
@pytest.mark.parametrize("tap", ["Approve", "Deny"])
async def test_it_asks_again_whether_a_deadline_is_done_only_after_an_approved_card(
    app, rada, phone, model, tap
):
    rada.write("workspaces/finance/AGENTS.md", "---\nsensitive: true\n---\nYou advise.")
    rada.bound("coach", "tools: [send_mail, delete_files]")
    rada.write("workspaces/coach/artifacts/old.md", "Old")
    said = "Send the tax papers to Quillon"
    model.script(call("promise", text=said, quote=said, due="by 2027-03-25"))
    await phone.ask(f"/finance {said}")
    phone.send("/coach Quillon wants them")
    assert "Is this done?" in (await phone.unread())[-1].body
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    await phone.choose(await phone.ask("Deal with Quillon"), tap)
    await phone.unread()
    questions = [one for one in phone.messages if "Is this done?" in one.body]
    assert len(questions) == (2 if tap == "Approve" else 1)


@needs("privacy")
async def test_a_private_deadline_does_not_come_with_a_chance_word(app, phone, model):
    said = "Book the lawyer without telling Marta"
    model.script(call("promise", text=said, quote=said, due="by 2027-03-25"))
    phone.send(f"/finance Between us: {said}")
    assert "Book the lawyer" in (await phone.unread())[-1].body
    phone.send("/coach What film could Marta and I watch?")
    assert [one.body for one in await phone.unread()] == ["Fine."]


async def test_a_long_list_comes_in_parts(app, phone, rada):
    rows = (f"- [ ] 2027-04-{day:02} Errand number {day}.\n" for day in range(1, 28))
    rada.write("state/commitments.md", "".join(rows))
    parts = [await phone.ask("/open")]
    parts.append(await phone.tap(parts[-1], "and 15 more"))
    parts.append(await phone.tap(parts[-1], "and 3 more"))
    shown = "".join(one.body for one in parts)
    assert [shown.count(f"number {day}.") for day in range(1, 28)] == [1] * 27


async def test_a_deadline_of_a_few_days_rings_once_on_its_day(app, promise, live):
    promise(NOTICE, "by 2027-03-15")
    await live("2027-03-15T08:00")
    moments = ("15T10:00", "15T18:00", "16T10:00")
    messages = [one for moment in moments for one in await live(f"2027-03-{moment}")]
    assert [one.is_quiet for one in messages] == [False, True, True]


async def test_a_heads_up_that_got_no_tap_comes_back_without_a_sound(app, use, live):
    use("remind", text="Check-up tomorrow at 8:30", when="2027-03-10T19:00")
    await live("2027-03-10T19:00")
    (again,) = await live("2027-03-11T09:00")
    assert again.is_quiet
    assert await live("2027-03-15T09:00") == []


@pytest.mark.parametrize(("weeks", "returns"), [(1, 0), (8, 1)])
async def test_a_rare_repeat_that_got_no_tap_comes_back_as_a_single_one_does(
    app, rada, live, weeks, returns
):
    rule = f"FREQ=WEEKLY;INTERVAL={weeks};BYDAY=WE"
    rada.write("state/reminders.md", f"- [ ] 2027-03-10 11:00 Renew the prescription `{rule}`\n")
    assert len(await live("2027-03-10T11:00")) == 1
    assert len(await live("2027-03-11T09:00")) == returns
    assert len(await live("2027-03-15T09:00")) == returns


async def test_reminders_of_one_minute_make_one_sound(app, use, live):
    for text, clock in (("Sign it", "11:00"), ("Post it", "11:00"), ("Rest", "11:01")):
        use("remind", text=text, when=f"2027-03-10T{clock}")
    rung = await live("2027-03-10T11:00") + await live("2027-03-10T11:01")
    assert [one.is_quiet for one in rung] == [False, True, False]


async def test_a_reworded_repeat_shows_its_old_words_nowhere(app, use, live, phone):
    use("remind", text="Her birthday is on the 17th", when="every month on the 10th at 11am")
    await live("2027-03-10T11:00")
    use("change_reminder", which="birthday", text="Her birthday is on the 18th")
    listed = (await phone.ask("/open")).body
    assert listed.count("the 18th") == 2 and "17th" not in listed


@needs("files")
@pytest.mark.parametrize("days", [0, 1])
async def test_after_a_card_it_asks_about_the_advisors_own_deadline_of_an_earlier_day(
    app, promise, rada, phone, model, clock, days
):
    promise("Send the quote to Bilkova", "by 2027-03-25")
    clock.at += days * 86400
    rada.write("workspaces/coach/artifacts/old.md", "Old")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    await phone.choose(await phone.ask("Deal with Bilkova"), "Approve")
    await app.until_answered()
    questions = [one for one in await phone.unread() if one.body.startswith("Is this done?")]
    assert [one.is_quiet for one in questions] == [True] * days


async def test_a_heads_up_is_in_the_next_brief_and_soon_leaves_it(app, use, live, rada):
    rada.configure(briefs={"morning": "08:00"})
    use("remind", text="Pay the tax today", when="2027-03-10T11:00")
    use("remind", text="Water the fern", when="2027-03-15T11:00")
    await live("2027-03-10T11:00")
    (first,) = await live("2027-03-11T08:00")
    (later,) = await live("2027-03-15T08:00")
    assert "Pay the tax" in first.body and "Pay the tax" not in later.body


@needs("publish")
@pytest.mark.parametrize(
    ("text", "is_asked"), [("We give notice on our lease.", True), ("Hi.", False)]
)
async def test_what_was_sent_brings_up_its_matter_whatever_the_last_message_said(
    app, phone, model, rada, text, is_asked
):
    rada.configure(telegram={"channels": {"notes": "@field_notes"}})
    rada.bound("coach", "tools: [publish]")
    rada.write("state/commitments.md", f"- [ ] 2027-03-02 {NOTICE}\n")
    await app.upkeep.tidy()
    model.script(call("publish", text=text), "It is out.")
    phone.send("Yes, go on")
    await phone.choose((await phone.unread())[-1], "Approve")
    await app.until_answered()
    asked = [one for one in phone.messages if one.body.startswith("Is this done?")]
    assert [NOTICE in one.body for one in asked] == [True] * is_asked
