from tests.harness import needs


async def test_a_past_conversation_is_listed_opened_sent_continued_and_erased(
    app, rada, phone, model, clock
):
    for day, text in (("10", "/finance My rent is 18 500"), ("11", "/coach I want to run")):
        clock.set(f"2027-03-{day}T10:00+01:00")
        await phone.ask(text)
    model.script("Rent noted.", cause="closing")
    await app.until_answered()
    await app.upkeep.tidy()
    panel = await phone.ask("/history")
    assert panel.body.split("\n\n") == [
        "Thursday 11 March\n1 · 10:00 Coach: I want to run",
        "Wednesday 10 March\n2 · 10:00 Finance: Rent noted.",
    ]
    assert "You: My rent is 18 500\nFinance: Fine." in (await phone.choose(panel, "2")).body
    await phone.choose(panel, "Send as a file")
    assert (await phone.next()).document[1] == rada.logs[0].read_bytes()
    await phone.choose(panel, "Continue")
    assert (await phone.ask("Is that a lot?")).speaker == "Finance"
    assert "me: My rent is 18 500" in model.asked()[-1].history
    await phone.choose(
        await phone.ask("/history 2027-03-10"), "1", "Erase for good", "Erase for good"
    )
    assert "Rent noted" not in rada.stream and "18 500" not in rada.read("state/**/*.md")


@needs("privacy")
async def test_the_overview_does_not_show_what_a_private_conversation_was_about(app, phone):
    phone.send("/private I owe Quillon 900")
    await phone.unread()
    panel = await phone.ask("/history")
    assert "🔒" in panel.body and "Quillon" not in panel.body
    assert "Quillon" in (await phone.choose(panel, "1")).body
