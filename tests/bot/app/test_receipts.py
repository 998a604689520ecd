import re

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
async def test_one_replys_notes_are_one_line_whose_undo_opens_the_choice(app, rada, phone, model):
    rada.bound("coach", "tools: [track]")
    rada.configure(language="cs")
    model.script(noting())
    phone.send(SAID)
    (answer,) = await phone.unread()
    assert answer.body.startswith("Fine.\n\n📈 body weight: 94,5 kg · ")
    assert list(answer.buttons) == ["↩️ Vrátit"] and "Evening pills" in answer.body
    assert len((await phone.choose(answer, "Vrátit")).buttons) == 3
    assert len((await phone.choose(answer, "Prestarium")).buttons) == 2
    assert "↩️ Vráceno. Zapamatováno: Pills" in answer.body
    assert "Prestarium" not in rada.read("state/pages/*") and "94.5" in rada.read("state/tracks/*")
    assert len((await phone.choose(answer, "94,5")).buttons) == 1
    assert "94.5" not in rada.read("state/tracks/*")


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
    for words in ("94.5 kg", "Evening pills"):
        await phone.choose(preview, re.search(rf"(?m)^. (\d) In .* of: .*{words}", preview.body)[1])
    await phone.choose(preview, "Erase for good")
    assert "Prestarium" not in rada.read("state/**/*.*") and "94.5" in rada.read("state/tracks/*")
    assert "Evening pills" in (await phone.ask("/reminders")).body
