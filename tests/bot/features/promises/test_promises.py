import pytest

from tests.fakes.model import call
from tests.harness import needs

SAID = "I'll call the bank on Thursday"
FILE = "state/commitments.md"


@pytest.fixture(autouse=True)
def granted(rada):
    rada.configure(quiet_hours="22:00-08:00")
    for name in ("coach", "finance"):
        rada.bound(name, "tools: [promise]")


@pytest.fixture
def promise(app, phone, model):
    async def promise(text="Call the bank", due="Thursday", said=SAID):
        model.script(call("promise", text=text, quote=said, due=due), "Good.")
        phone.send(said)
        return (await phone.unread())[0]

    return promise


async def test_it_comes_back_once_in_their_words_and_the_tap_reaches_advisor_and_journal(
    promise, live, phone, model, rada
):
    assert (await promise()).body == "Good.\n\n🤝 I will ask tomorrow: Call the bank"
    assert await live("2027-03-11T17:59") == []
    calls = len(model.requests)
    (asked,) = await live("2027-03-11T18:00")
    assert (asked.speaker, asked.body) == ("Coach", f"You said:\n“{SAID}”\n\nHow did it go?")
    assert list(asked.buttons) == ["✅ Done", "⏭ Later", "🗑 Drop"]
    phone.press(asked, "Later")
    await phone.unread()
    (again,) = await live("2027-03-12T20:00", 7200)
    assert await live("2027-03-15T20:00", 7200) == []
    phone.press(again, "Done")
    await phone.unread()
    assert len(model.requests) == calls and not again.buttons
    assert "- [x] 2027-03-12 Call the bank" in rada.read(FILE)
    assert "Promise kept: Call the bank" in rada.stream
    await phone.ask("Hello")
    assert "done, for 2027-03-12: Call the bank" in model.asked()[-1].last


async def test_a_typed_answer_counts_with_or_without_the_model(promise, live, phone, model, rada):
    await promise()
    await live("2027-03-11T18:00")
    calls = len(model.requests)
    assert (await phone.ask("Done!")).body == "✅ Done" and len(model.requests) == calls
    await promise("Pay the rent", "tomorrow", "I will pay the rent tomorrow")
    await phone.ask("/finance")
    (asked,) = await live("2027-03-12T18:00")
    model.script(call("promise", text="rent", quote="I paid it at noon", due="done"), "Well done.")
    phone.send("I paid it at noon", reply_to=asked)
    assert [m.text for m in await phone.unread()] == ["Coach\nWell done.\n\n✅ Kept: Pay the rent"]
    assert rada.read(FILE).count("[x]") == 2 and "kept: Pay the rent" in rada.stream


async def test_a_days_promises_come_as_one_message_and_hand_edits_hold(live, phone, rada):
    rows = (
        "- [ ] 2027-03-11 09:00 Run\n* 11. 3. 2027 Write *the* letter\n- [x] 2027-03-11 Shop\n"
        "- [ ] 2027-03-11 23:00 Pack\n- [ ] Some day\n"
    )
    rada.write(FILE, f"# Mine\n\n{rows}".replace("\n", "\r\n").encode("utf-16"))
    (both,) = await live("2027-03-11T23:30", 3600)
    assert "1. “Run”\n2. “Write *the* letter”" in both.body and len(both.buttons) == 6
    phone.press(both, "Drop 2")
    await phone.unread()
    assert list(both.buttons) == ["✅ Done 1", "⏭ Later 1", "🗑 Drop 1"]
    assert rada.read(FILE).startswith(
        "# Mine\n\n- [ ] 2027-03-11 09:00 Run\n* [-] 2027-03-11 Write"
    )
    assert await live("2027-03-12T07:59", 3600) == []
    assert "“Pack” (yesterday at 23:00)" in (await live("2027-03-12T08:00"))[0].body
    listed = await phone.ask("/promises")
    assert listed.body.endswith("3. Some day – no date")


async def test_a_closing_does_not_note_what_a_colleague_has_of_the_same_message(
    app, phone, model, rada, clock
):
    said = "I will bring Kral the paper on Friday"
    model.script(call("promise", text="Bring Kral the notice", quote=said, due="Friday"), "Ok.")
    model.script("Talked.", cause="closing")
    await phone.ask(f"/finance {said}")
    await phone.ask(f"/coach {said}")
    again = call("promise", text="Take Kral the paper", quote=said, due="Friday")
    model.script(again, "Talked.", cause="closing")
    clock.set("2027-03-11T09:00+01:00")
    await app.upkeep.tidy()
    assert "was dealt with" in model.asked("closing")[-1].last
    assert rada.read(FILE).count("- [ ]") == 1


async def test_closing_catches_a_missed_one_and_brings_back_none_that_was_undone(
    promise, app, phone, model, rada, clock
):
    phone.press(await promise(), "Undo")
    await phone.ask("And tomorrow I will go running")
    model.script(
        call("promise", text="Call the bank", quote=SAID, due="Thursday"),
        call("promise", text="Run", quote="tomorrow I will go running", due="tomorrow"),
        "Talked.",
        cause="closing",
    )
    clock.set("2027-03-11T09:00+01:00")
    await app.upkeep.tidy()
    assert "Call `promise`" in model.asked("closing")[0].last
    assert "2027-03-11 Run" in rada.read(FILE) and "bank" not in rada.read(FILE)


async def test_one_that_repeats_goes_on_unanswered_until_it_is_dropped(promise, live, phone):
    await promise("Swim", "every Friday at 7pm", "I will swim every Friday")
    first, second = await live("2027-03-20T10:00", 6 * 3600)
    assert not first.buttons
    phone.press(second, "Drop")
    await phone.unread()
    assert await live("2027-03-27T10:00", 86400) == []


@pytest.mark.parametrize("is_undone", [False, True])
async def test_dropping_one_in_words_ends_its_repeats_too(promise, live, phone, is_undone):
    await promise("Swim", "every Friday at 7pm", "I will swim every Friday")
    assert len(await live("2027-03-12T19:00")) == 1
    notice = await promise("Swim", "never", "I have given up swimming")
    assert notice.body == "Good.\n\nDropped: Swim"
    if is_undone:
        phone.press(notice, "Undo")
        await phone.unread()
    assert len(await live("2027-03-19T19:00")) == (1 if is_undone else 0)


def test_it_needs_their_words_and_a_time(use, rada):
    use.said.append(SAID)
    assert "did not write" in use("promise", text="Call", quote="I will ring them", due="Friday")
    assert "write the time like" in use("promise", text="Call", quote=SAID, due="soonish")
    assert "must fit one" in use("promise", text="Call", quote=SAID, due="done")
    assert rada.read(FILE) == ""
    for due in ("Thursday", "Friday at 9am"):
        use("promise", text="Call", quote=SAID, due=due)
    assert rada.read(FILE).count("- [ ]") == 1 and "2027-03-12 09:00" in rada.read(FILE)


async def test_a_private_advisors_promise_reaches_no_other(promise, live, phone, model, rada):
    rada.write("workspaces/coach/AGENTS.md", "---\nprivate: true\n---\nYou are the coach.")
    await promise()
    phone.press((await live("2027-03-11T18:00"))[0], "Later")
    await phone.ask("/finance What about the bank?")
    assert "Call the" not in model.asked()[-1].everything and "bank" not in rada.stream


@needs("briefs", "reminders", "tasks", "tracks")
async def test_the_briefs_are_offered_once_and_come_only_with_something_to_say(
    app, live, phone, model, rada
):
    rada.bound("coach", "tools: [promise, track]")
    model.script(call("remind", text="Dentist", when="2027-03-12T15:00"), "Set.")
    phone.send("Hello")
    *_, offer = await phone.unread()
    phone.press(offer, "Morning")
    phone.press(offer, "Sunday")
    phone.send("Hello again")
    assert len(await phone.unread()) == 1 and "Morning brief: 08:00" in offer.body
    await live("2027-03-10T23:00")
    rada.write(FILE, "- [ ] 2027-03-12 Call the bank\n- [x] 2027-03-09 Run\n")
    rada.write("workspaces/finance/tasks/tax.md", "# File the return\nDue: 2027-03-12\n")
    rada.write("state/tracks/weight.csv", "date,value,unit\n2027-03-01,82,kg\n2027-03-12,81.3,kg\n")
    calls = len(model.requests)
    (brief,) = await live("2027-03-12T09:00", 3600)
    for words in ("15:00 Dentist", "Call the bank", "File the return"):
        assert words in brief.body
    _, _, left_open = await live("2027-03-14T18:00", 3 * 3600)
    assert "Dentist – yesterday" in left_open.body and len(model.requests) == calls
    model.script("What got in the way of the call?")
    (review,) = await live("2027-03-14T21:00", 3600)
    assert review.speaker == "Coach" and review.body.endswith("What got in the way of the call?")
    for words in ("✅ Run", "⏳ Call the bank", "weight: 81.3 kg, -0.7 since 1 March"):
        assert words in review.body
    assert await live("2027-03-22T21:00", 12 * 3600) == [] and len(model.requests) == calls + 1


async def test_the_review_shows_what_is_due_next_week(app, live, rada):
    rada.configure(briefs={"review": "19:00"})
    await live("2027-03-10T23:00")
    rada.write(FILE, "- [x] 2027-03-09 Swim\n- [ ] 2027-03-21 Call the bank\n- [ ] 2027-03-22 Run")
    (review,) = await live("2027-03-14T21:00", 3600)
    assert "21 March" in review.body and "Call the bank" in review.body
    assert "Run" not in review.body


@pytest.mark.parametrize(
    ("due", "button"), [("Thursday", "↩️ Undo"), ("every Thursday", "✅ Approve")]
)
async def test_after_untrusted_text_only_a_repeating_one_needs_a_tap_to_close(
    promise, phone, due, button
):
    await promise(due=due)
    await phone.ask(
        "Hi", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "X"}
    )
    assert button in (await promise(due="never", said="Forget about the bank")).buttons


async def test_words_that_do_not_say_what_it_is_come_with_its_name(promise, live):
    await promise("Send Novak the invoice", said="He will get it on Thursday")
    (asked,) = await live("2027-03-11T19:00")
    assert "“He will get it on Thursday” – Send Novak the invoice" in asked.body


async def test_an_advisor_knows_of_an_overdue_promise_beside_many_ahead(app, phone, model, rada):
    ahead = "".join(f"- [ ] 2027-04-{day:02} Errand {day}\n" for day in range(1, 20))
    rada.write(FILE, f"- [ ] 2027-02-20 Write to the bank\n{ahead}")
    await phone.ask("I have not done it yet")
    told = model.asked()[-1].last
    assert "Write to the bank" in told and "Errand 1" in told
