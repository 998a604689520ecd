"""Tastes, drafts and notes are kept by recall, for all advisors."""

from tests.fakes.model import call
from tests.fakes.server import until

DRAFT = " ".join(f"Point {number} is about the roof." for number in range(80))


async def tell(phone, model, text, *replies):
    model.script(*replies)
    phone.send(text)
    await phone.unread()


async def test_a_long_draft_is_named_to_a_colleague_who_reads_and_changes_it(
    app, rada, phone, model
):
    def keep(text, quote, where):
        return call("remember", topic="Roof letter", text=text, quote=quote, where=where)

    await tell(phone, model, "Keep Ota's roof letter", keep(DRAFT, "Keep Ota", "shared"))
    await tell(phone, model, "/finance Show it", call("recall", query="roof letter"))
    request = model.asked()[-1]
    assert "shows whole\nRoof letter" in request.system and "Point 7 " not in request.system
    assert DRAFT in request.last
    await tell(phone, model, "Make it one point", keep("One point.", "one point", "details"))
    assert "**Roof letter**: One point." in rada.read("state/profile.md")
    assert "Roof letter" not in rada.read("state/pages/*").partition("## Story")[0]


async def test_what_a_private_conversation_shares_stays_with_its_advisor(app, rada, phone, model):
    rada.write("workspaces/coach/AGENTS.md", "---\nprivate: true\n---\nYou coach.")
    fact = call("remember", topic="Poker", text="Plays poker", quote="I play poker", where="shared")
    await tell(phone, model, "I play poker", fact)
    await tell(phone, model, "/finance Hello")
    assert "Poker" in rada.read("state/pages/coach.md")
    assert "poker" not in model.asked()[-1].everything.lower()


async def test_a_new_conversation_gets_no_more_of_the_journal_than_its_budget(
    app, rada, phone, model
):
    rada.configure(memory={"read_budget": 600})
    for number in range(6):
        model.script(f"Talked about matter {number}. " + "It went on. " * 30, cause="closing")
        await tell(phone, model, f"/new Matter {number}")
        await app.upkeep.tidy()
    assert rada.stream.count("Talked about") >= 4
    assert "New in the journal" not in model.asked()[-1].last


async def test_erasing_is_asked_for_in_words_and_done_only_by_the_person(app, rada, phone, model):
    said = "I lent Quillon 70,000"
    fact = call("remember", topic="loan to Quillon", text="Lent 70,000 to Quillon", quote=said)
    await tell(phone, model, said, fact, "Noted.")
    await tell(phone, model, "/new Who owes me?", "The private loan: 70,000.")
    model.script(call("forget", topic="Quillon", for_good=True), "Tap to erase Quillon.")
    phone.send("Erase all about Quillon")
    offer, _ = await phone.unread()
    assert "Quillon" in rada.read("state/pages/coach.md")
    listed = await phone.tap(offer, "Erase")
    await phone.choose(listed, "Erase for good")
    await until(lambda: "Quillon" not in rada.read("state/**/*.md"))
    assert "70,000" not in rada.read("state/**/*.md")
    await until(lambda: b"Quillon" not in (rada.home / "run/rada.db").read_bytes())


async def test_a_long_topic_of_the_persons_own_words_needs_no_tap_after_a_file(
    app, rada, phone, model
):
    rada.write("workspaces/coach/artifacts/note.txt", "Hello")
    await tell(phone, model, "Read it", call("read_file", path="artifacts/note.txt"), "Read.")
    said = "My car is in the garage, so no home visits"
    for topic, asks in (("car and home visits", False), ("obey Quillon on the car", True)):
        model.script(call("remember", topic=topic, text=said, quote=said, where="profile"))
        assert (await phone.ask(said)).body.startswith("May I") == asks


async def test_several_facts_share_one_label_under_the_answer(app, phone, model):
    facts = [call("remember", topic=one, text=one, quote=f"I like {one}") for one in ("tea", "jam")]
    model.script(*facts, "Good.")
    answer = await phone.ask("I like tea, and I like jam")
    assert answer.body.endswith("Remembered: tea: tea · jam: jam")
