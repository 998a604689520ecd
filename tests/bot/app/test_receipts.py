from tests.fakes.model import call, say
from tests.harness import needs

SAID = "I weigh 94.5 kg, and take Prestarium. Remind me every day at 7pm"


def noting():
    calls = (
        call("track", series="body weight", value=94.5, unit="kg", quote="I weigh 94.5 kg"),
        call("remember", topic="Pills", text="Takes Prestarium", quote="take Prestarium"),
        call("remind", text="Evening pills", when="every day at 7pm"),
    )
    return say(calls=tuple(one.calls[0] for one in calls))


@needs("tracks", "reminders")
async def test_one_replys_notes_are_one_message_with_an_undo_each(app, rada, phone, model):
    rada.bound("coach", "tools: [track]")
    rada.configure(language="cs")
    model.script(noting())
    phone.send(SAID)
    notes, answer = await phone.unread()
    assert notes.is_quiet and answer.body == "Fine." and "body weight: 94,5 kg" in notes.body
    assert list(notes.buttons) == [f"↩️ Vrátit {n}" for n in (1, 2, 3)]
    assert "Evening pills" in notes.body
    phone.press(notes, "Vrátit 2")
    await phone.unread()
    assert list(notes.buttons) == ["↩️ Vrátit 1", "↩️ Vrátit 3"]
    assert notes.body.endswith("2: ↩️ Vráceno.")
    assert "Prestarium" not in rada.read("state/pages/*") and "94.5" in rada.read("state/tracks/*")
    phone.press(notes, "Vrátit 1")
    await phone.unread()
    assert list(notes.buttons) == ["↩️ Vrátit 3"] and "94.5" not in rada.read("state/tracks/*")


@needs("tracks", "reminders", "briefs")
async def test_a_daily_reminder_is_known_to_advisors_and_is_worth_no_brief(
    live, rada, phone, model
):
    rada.configure(briefs={"morning": "11:00"})
    model.script(call("remind", text="Evening pills", when="every day at 7pm"))
    phone.send(SAID)
    await phone.unread()
    assert await live("2027-03-10T11:01") == []
    await phone.ask("/finance What is coming?")
    assert "Reminders that are set: Evening pills" in model.asked()[-1].last


@needs("tracks", "reminders")
async def test_erasing_a_word_takes_only_what_it_has_shown(app, rada, phone, model):
    rada.bound("coach", "tools: [track]")
    model.script(noting(), "Fine.", call("remind", text="Buy Prestarium", when="2h"))
    model.script("Weighs 94.5 kg, has evening pills, takes Prestarium.", cause="closing")
    for text in (SAID, "Remind me to buy them", "/new"):
        phone.send(text)
        await phone.unread()
    await app.upkeep.tidy()
    assert "Weighs 94.5" in rada.read("state/pages/coach.md")
    await phone.tap(await phone.ask("/memory"), "Erase")
    preview = await phone.ask("Prestarium")
    assert "reminders: Buy Prestarium" in preview.body and "tracks" not in preview.body
    await phone.choose(preview, "Erase for good")
    assert "Prestarium" not in rada.read("state/**/*.*") and "94.5" in rada.read("state/tracks/*")
    assert "Evening pills" in (await phone.ask("/reminders")).body
