"""An advisor passes a message to a colleague."""

import pytest

from tests.fakes.model import Fail, call, together
from tests.fakes.server import until
from tests.harness import needs

PASS = call("pass_to", persona="health")
pytestmark = pytest.mark.usefixtures("health")


def logs_with(rada, words):
    texts = (path.read_text() for path in rada.logs)
    return [text.partition("\n")[0].split(" · ")[1] for text in texts if words in text]


async def test_the_colleague_answers_once_and_alone_has_the_message(rada, talk, model, telegram):
    scan = telegram.upload(b"Ferritin 9", file_name="lab.txt")
    passing = together(PASS, text="Let me ask my colleague.")
    (answer,) = await talk(None, passing, "It is low.", caption="Is this bad?", document=scan)
    assert ("Health" in answer.speaker, answer.body) == (True, "It is low.")
    assert "Ferritin 9" in model.asked()[1].last and len(model.asked()) == 2
    assert logs_with(rada, "Is this bad?") == logs_with(rada, "Ferritin") == ["health"]
    assert not list(rada.home.glob("workspaces/coach/**/lab.txt"))
    (following,) = await talk("And the other one?")
    assert "Health" in following.speaker and "It is low." in model.asked()[-1].history


async def test_a_follow_up_that_is_passed_keeps_what_it_refers_to(rada, talk, model):
    await talk("I take Alpha and Beta", "Alpha is the cheap one.")
    await talk("And the other one, is it safe?", PASS, "Yes.")
    assert "Alpha and Beta" in model.asked()[-1].last
    assert logs_with(rada, "I take Alpha") == ["coach"]
    assert logs_with(rada, "is it safe") == ["health"]


async def test_a_sensitive_advisor_passes_on_only_the_message(talk, model):
    await talk("/health I have shingles", "Rest.")
    await talk("What is a bond?", call("pass_to", persona="finance"), "A loan.")
    assert "finance persona" in model.asked()[-1].system
    assert "shingles" not in model.asked()[-1].everything


@needs("mail")
@pytest.mark.parametrize("label", ["Approve", "Deny"])
async def test_one_that_can_send_mail_is_told_a_sensitive_thing_only_by_a_tap(
    rada, parts, talk, phone, model, label
):
    rada.bound("finance", "tools: [send_mail]")
    await talk("/health I have shingles", "Rest.")
    assert "finance: told nothing of yours" in model.asked()[-1].system
    passing = call("pass_to", persona="finance", about="Off sick until Friday")
    (card,) = await talk("Write to my boss", passing, "An answer.")
    assert "Off sick until Friday" in card.body and len(model.asked()) == 2
    answer = await phone.tap(card, label)
    assert ("Finance" in answer.speaker) is (label == "Approve")
    if label == "Approve":
        assert "Off sick until Friday" in model.asked()[-1].last
        assert "shingles" not in model.asked()[-1].everything
        await talk("Thanks", call("answer", text="Get well.", entry="Is off sick until Friday."))
        await talk("/new")
        await parts.closer.close_all()
        assert "Write to my boss" in rada.stream and "off sick" not in rada.stream


@needs("mail")
async def test_with_nothing_to_tell_it_that_pass_needs_no_tap(rada, talk):
    rada.bound("finance", "tools: [send_mail]")
    await talk("/health I have shingles", "Rest.")
    (answer,) = await talk("Any mail?", call("pass_to", persona="finance"), "None.")
    assert "Finance" in answer.speaker


async def test_a_message_is_passed_once_at_most(talk, model):
    back = call("pass_to", persona="finance")
    (answer,) = await talk("My foot", PASS, back, "Mine after all.")
    assert "Health" in answer.speaker and "this message is yours" in model.asked()[-1].last


async def test_a_message_stays_with_an_advisor_that_was_named(talk):
    (answer,) = await talk("/finance My foot", PASS, "I will try.")
    assert "Finance" in answer.speaker


@needs("mail")
async def test_a_reply_that_wants_a_mail_reaches_who_can_send_it_by_a_tap(rada, talk, phone, model):
    rada.bound("finance", "tools: [send_mail]")
    (draft,) = await talk("/health Word my complaint", "Dear clinic, my shingles are no better.")
    passing = call("pass_to", persona="finance", about="Dear clinic, my shingles are no better.")
    (card,) = await talk("Mail that", passing, reply_to=draft)
    assert "pass your message" in card.body and len(model.asked()) == 2
    model.script("Here is the mail.")
    assert "Finance" in (await phone.tap(card, "Approve")).speaker
    assert "Dear clinic" in model.asked()[-1].last


@needs("mail")
@pytest.mark.parametrize("label", ["✅ Approve", "✅ Approve after all"])
async def test_a_pass_from_a_chosen_advisor_keeps_its_message_until_the_tap(
    rada, talk, phone, model, live, label
):
    rada.bound("finance", "tools: [send_mail]")
    (card,) = await talk("/coach Mail the landlord", call("pass_to", persona="finance"))
    await talk("/coach My knee hurts", "Rest.")
    if "after all" in label:
        await live("2027-03-12T10:00")
    model.script("Here is the mail.")
    phone.press(card, data=card.buttons[label])
    await until(lambda: phone.messages[-1].body == "Here is the mail.")
    request = model.asked()[-1]
    assert "finance persona" in request.system and "Mail the landlord" in request.last
    assert "knee" not in request.last


@needs("mail")
async def test_nothing_is_passed_out_of_an_advisors_own_topic(rada, talk, model, telegram):
    rada.bound("finance", "tools: [send_mail]")
    await talk("/topics")
    topic = next(number for number, (_, name) in telegram.topics.items() if "Coach" in name)
    coach = telegram.phone(topic=topic)
    await coach.unread()
    model.script(call("pass_to", persona="finance"), "Ask /finance.")
    answer = await coach.ask("Mail the landlord")
    assert answer.body == "Ask /finance." and "this message is yours" in model.asked()[-1].last


async def test_an_advisor_that_the_person_made_is_known_by_its_own_file(rada, talk, model):
    rada.write("workspaces/garden/AGENTS.md", "# Garden\nYou help with the allotment.\n\nMore.")
    rada.write("workspaces/diary/AGENTS.md", "---\nprivate: true\n---\nYou hear of the divorce.")
    (answer,) = await talk("Slugs!", call("pass_to", persona="/garden"), "Beer traps.")
    assert "Garden" in answer.speaker
    assert "garden: You help with the allotment." in model.asked()[0].system
    assert "divorce" not in model.asked()[0].system


@needs("privacy")
@pytest.mark.parametrize("label", ["Approve", "Deny"])
async def test_nothing_leaves_a_private_conversation_without_a_tap(rada, talk, phone, model, label):
    await talk("I drink too much")
    await talk("/private")
    (card,) = await talk("Is my liver all right?", PASS, "An answer.")
    assert "kept from the other advisors" in card.body and len(model.asked()) == 2
    assert "Is my liver all right?\n\n⏳ Until you tap, nothing in it" in card.body
    answer = await phone.tap(card, label)
    assert ("Health" in answer.speaker) is (label == "Approve")
    if label == "Approve":
        assert "I drink" not in model.asked()[-1].everything
        assert rada.query("SELECT DISTINCT shared FROM conversations") == [(0,)]


async def test_nothing_goes_from_a_local_model_to_a_hosted_one_without_a_tap(rada, talk, model):
    hosted = "model: {base_url: 'https://models.example.org/v1', name: large}"
    rada.write("workspaces/health/AGENTS.md", f"---\n{hosted}\n---\nYou advise on health.")
    (card,) = await talk("My foot", PASS)
    assert "I run on a local model" in card.body and len(model.requests) == 1


@pytest.fixture
def researcher(rada):
    page = "---\nshared_memory: false\n---\nYou answer from the web."
    rada.write("workspaces/researcher/AGENTS.md", page)
    return call("pass_to", persona="researcher")


@needs("privacy")
async def test_an_advisor_apart_lets_go_with_no_tap_unless_the_person_sought_it(
    talk, clock, researcher
):
    await talk("Find me a kettle", researcher, "This one.")
    assert "Health" in (await talk("My foot", PASS, "Rest."))[-1].speaker
    await talk("Find me a brace", researcher, "This one.")
    assert (await talk("/health", "That one."))[-1].body == "That one."
    for wish in ("/researcher", "/private", "Just between us, I snore"):
        clock.at += 3600
        await talk("Find me a pillow", researcher, "This one.")
        await talk(wish)
        assert "kept from the other advisors" in (await talk("My foot", PASS))[-1].body


@needs("reminders")
async def test_a_command_alone_tells_no_more_than_a_pass_would(rada, talk, model, researcher):
    await talk("Remind me", PASS, call("remind", text="Shingles cream", when="2h"), "Set.")
    await talk("/researcher")
    assert "Remind me" in model.asked()[-1].last and "Shingles" not in model.asked()[-1].everything
    hosted = "model: {base_url: 'https://models.example.org/v1', name: large}"
    rada.write("workspaces/finance/AGENTS.md", f"---\n{hosted}\n---\nYou advise on money.")
    await talk("/coach")
    await talk("My debts")
    assert [one.body for one in await talk("/finance")] == ["I'm listening."]


async def test_a_late_answer_that_is_passed_keeps_what_it_refers_to(talk, model, clock):
    await talk("Hello", "How is the knee?")
    clock.at += 7200
    await talk("Worse", call("pass_to", persona="health", about="the knee"), "Rest it.")
    assert "the knee" in model.asked()[-1].last


@needs("web")
async def test_the_colleague_reads_a_link_from_the_message_before(rada, talk, model, site):
    rada.bound("health", "network: lan")
    site.pages["/pill"] = "Take one a day"
    await talk(f"See {site.url}/pill", "What about it?")
    await talk("Is it safe?", PASS, call("fetch", url=f"{site.url}/pill"), "Yes.")
    assert "Take one a day" in model.asked()[-1].last


@needs("facts", "schedules")
async def test_what_is_told_only_once_is_not_lost_with_a_pass(app, parts, talk, model, live):
    chat = parts.topics.channels.main_chat()
    parts.announcer.send(chat, parts.personas.get("coach"), "Mind the ice.", "ice", True)
    await live("2027-03-10T10:05")
    await talk("My foot", PASS, "Rest.")
    assert "You know nothing about this person" in model.asked()[-1].last
    assert "Mind the ice" not in model.asked()[-1].everything
    await talk("/coach What did you mean")
    assert "Mind the ice" in model.asked()[-1].last
    assert parts.store.conversations.current(chat).has_read_untrusted
    await talk("Thanks")
    assert "Mind the ice" not in model.asked()[-1].last


@needs("reminders")
async def test_an_edit_follows_a_mended_choice(rada, talk, phone, model):
    phone.send("Pill at five")
    sent = phone.last_sent
    await phone.unread()
    await talk("/health", call("remind", text="Pill", when="2027-03-10 17:00"), "Set.")
    phone.last_sent = sent
    phone.edit("No pill today")
    (answer,) = await phone.unread()
    assert "Health" in answer.speaker and "Pill" not in rada.read("state/reminders.md")


async def test_a_choice_that_is_mended_in_an_outage_leaves_one_log(rada, talk, model):
    model.otherwise["chat"] = Fail(429, headers={"retry-after": "600"})
    await talk("My nose runs")
    model.otherwise["chat"] = "Rest."
    assert [one.body for one in await talk("/health")] == ["Rest."]
    assert logs_with(rada, "nose") == ["health"] and "just answered" not in model.asked()[-1].last


@needs("publish", "settings")
@pytest.mark.parametrize("has_colleague", [True, False])
async def test_no_tap_makes_an_advisor_a_publisher_unwarned_or_beside_one_that_is(
    rada, app, phone, model, has_colleague
):
    rada.configure(telegram={"channels": {"notes": "@field_notes"}})
    rada.bound("finance", "tools: [publish]" if has_colleague else "tools: []")
    model.script(call("publish", text="Hello"), "That is for /finance.")
    answer = await phone.ask("/coach Post a hello")
    assert any("Allow" in label for label in answer.buttons) is not has_colleague
    assert ("I will no longer see" in answer.body) is not has_colleague
    assert ("that is for finance" in model.asked()[-1].last) is has_colleague


@needs("mail")
@pytest.mark.parametrize("has_talked_before", [False, True])
async def test_an_ordinary_advisor_too_tells_one_that_sends_mail_only_by_a_tap(
    rada, talk, phone, model, has_talked_before
):
    rada.bound("finance", "tools: [send_mail]")
    if has_talked_before:
        await talk("My boss is Ota", "I see.")
    passing = call("pass_to", persona="finance", about="Off sick until Friday")
    (card,) = await talk("Write to my boss", passing, "An answer.")
    assert "finance: never hear from sensitive" in model.asked()[-1].system
    assert "Off sick until Friday" in card.body
    assert "Finance" in (await phone.tap(card, "Approve")).speaker
    told = model.asked()[-1].last
    assert told.count("Off sick until Friday") == 1 and "Ota" not in told


@needs("privacy")
@pytest.mark.parametrize("then", ["And my taxes?", "/health Hello", "/finance Hello"])
async def test_a_pass_still_works_after_a_further_message(app, rada, talk, phone, model, then):
    await talk("/private I drink too much")
    (card,) = await talk("Is my liver all right?", PASS)
    await talk(then, "I see.")
    calls = len(model.asked())
    model.script("Have it tested.")
    for _ in range(2):
        phone.press(card, data=card.buttons["✅ Approve"])
    shown = await phone.unread() + await phone.unread()
    (answer,) = [one for one in shown if "Rada" not in one.speaker]
    assert ("Health" in answer.speaker, answer.body) == (True, "Have it tested.")
    (asked,) = model.asked()[calls:]
    assert "my liver" in asked.last and "I drink" not in asked.everything
    assert "taxes" not in asked.everything and "Approved and done" in card.body
    assert rada.query("SELECT shared FROM conversations ORDER BY rowid DESC LIMIT 1") == [(0,)]
