"""What the person tells a council, and what a second round costs."""

import re

import pytest

from bot.core.erasing.subject import Request
from bot.features.check.lint import check_files
from tests.fakes.model import call, together
from tests.harness import needs

pytestmark = needs("council", "tracks", "promises", "privacy")

QUESTION = "/council finance coach: Should I take the job?"
REPLY = "My rent is 900, I have 5200 saved, and I will call Ota on Friday"
NOTES = (
    call("remember", topic="Rent", text="900 a month", quote="My rent is 900", where="shared"),
    call("track", series="savings", value=5200, quote="I have 5200 saved"),
    call("promise", text="Call Ota", quote="I will call Ota on Friday", due="2027-03-12"),
)


def who(request):
    return "".join(re.findall(r"the (\w+) persona", request.system)[:1]) or "chair"


@pytest.fixture
def council(rada, model):
    """Both advisors try to take notes."""

    def reply(request):
        name = who(request)
        if name == "chair":
            return "What is the rent?" if "lack these facts" in request.last else "Agree: take it."
        if "5200" not in request.history:
            return f"First view of {name}.\nPosition: Wait\nMissing: the rent"
        objection = "Coach forgets the tax." if name == "finance" else "none"
        opinion = f"Second view of {name}.\nPosition: Take it\nObjection: {objection}"
        is_done = request.messages[-1]["role"] == "tool"
        return opinion if is_done else together(*NOTES, text=opinion)

    for name in ("finance", "coach"):
        rada.bound(name, "tools: [track, promise]")
    model.otherwise["chat"] = reply


async def test_one_member_notes_what_is_told_once_and_it_can_be_undone(
    app, council, rada, phone, model
):
    await phone.ask(QUESTION)
    phone.send(REPLY)
    await app.until_answered()
    receipt, advice = await phone.unread()
    assert receipt.is_quiet and "Call Ota" in receipt.body and advice.body == "Agree: take it."
    assert rada.read("state/profile.md").count("900 a month") == 1
    assert rada.read("state/tracks/savings.csv").count(",5200,") == 1
    assert rada.read("state/commitments.md").count("2027-03-12 Call Ota") == 1
    assert [who(one) for one in model.requests].count("finance") == 2
    assert all(("track" in one.tools) == (who(one) == "finance") for one in model.requests)

    phone.press(receipt, "Undo")
    await phone.unread()
    phone.press(receipt, "Call Ota")
    await phone.unread()
    assert "Call Ota" not in rada.read("state/commitments.md") and "Finance" in advice.buttons


async def test_the_second_opinions_carry_their_objections(app, council, phone, model):
    await phone.ask(QUESTION)
    phone.send(REPLY)
    await app.until_answered()
    advice = (await phone.unread())[-1]
    second = next(one for one in model.requests if who(one) == "finance" and "5200" in one.last)
    assert "First view of coach" in second.last
    assert "Coach forgets the tax." in model.requests[-1].last
    assert not any("If you agree, write only" in one.last for one in model.requests)
    opinion = (await phone.tap(advice, "Finance")).body
    assert opinion.count("Coach forgets the tax.") == 1 and "Objection" not in opinion
    assert "others' answers" not in (await phone.tap(advice, "Coach")).body


async def test_private_afterwards_leaves_the_notes_with_a_member(
    app, council, rada, phone, model, use
):
    use.said.append("My rent is 700")
    use("remember", topic="Rent", text="700 a month", quote=use.said[0], where="shared")
    await phone.ask(QUESTION)
    phone.send(REPLY)
    await app.until_answered()
    await phone.unread()
    await phone.ask("/private")
    assert "900" not in rada.read("state/profile.md") + rada.stream
    assert "700" in rada.read("state/profile.md").partition("## Details")[2]
    holders = [one.stem for one in rada.home.glob("state/pages/*.md") if "900" in one.read_text()]
    assert holders in (["finance"], ["coach"])
    rada.add_starters("health")
    model.script("Hello.")
    answer = await phone.ask("/health What are my rent, my savings and my promise to call?")
    assert answer.body == "Hello."
    assert not re.search("900|5200|Ota", model.requests[-1].everything)


@pytest.fixture
def ask(app, phone):
    """Gives the last message, since a receipt may come first."""

    async def ask(words, **more):
        await phone.ask(words, **more)
        await app.until_answered()
        await phone.unread()
        return next(one for one in reversed(phone.messages) if "Council" in one.speaker)

    return ask


def noting(*calls, ending=""):
    """The secretary makes those calls whenever it is asked to take notes."""

    def reply(request):
        if who(request) == "chair":
            return "What else?" if "lack these facts" in request.last else "Agree: go."
        opinion = f"View of {who(request)}.\nPosition: Go{ending}"
        if "take the council's notes" in request.last:
            return together(*calls, text=opinion)
        return opinion

    return reply


async def test_a_tap_that_brings_no_new_words_notes_nothing_again(council, ask, rada, phone, model):
    spent = call("track", series="spending", value=300, quote="I spent 300")
    model.otherwise["chat"] = noting(spent, ending="\nMissing: the rest")
    question = await ask("/council finance coach: I spent 300. Too much?")
    assert (await phone.tap(question, "Advise without")).body == "Agree: go."
    assert rada.read("state/tracks/spending.csv").count(",300,") == 1


async def test_a_correction_goes_to_the_member_that_has_the_fact(council, ask, rada, model):
    rada.write("state/pages/finance.md", "## Board\n- **Rent**: 900\n")
    rent = call("remember", topic="Rent", text="1200", quote="My rent is now 1200")
    model.otherwise["chat"] = noting(rent)
    await ask("/council coach finance: My rent is now 1200. Move?")
    assert "**Rent**: 1200" in rada.read("state/pages/finance.md").partition("## Story")[0]
    assert "**Rent**" not in rada.read("state/pages/coach.md")


@needs("publish")
async def test_nothing_of_a_sensitive_member_reaches_one_that_can_publish(
    council, ask, rada, phone, model
):
    rada.write("workspaces/doc/AGENTS.md", "---\nsensitive: true\n---\nYou are the doc persona.")
    rada.write("workspaces/poster/AGENTS.md", "You are the poster persona.")
    rada.bound("doc", "tools: [promise]")
    rada.bound("poster", "tools: [publish]")
    plan = call("promise", text="Start lithium", quote="I will start it", due="2027-03-12")
    usual = noting(plan)

    def reply(request):
        has_heard = who(request) == "coach" and "View of doc" in request.history
        return (
            "Position: Go\nObjection: Doc overrates the lithium." if has_heard else usual(request)
        )

    model.otherwise["chat"] = reply
    advice = await ask("/council coach doc poster: I will start it on Friday. Wise?")
    for words in ("And then?", "And after that?"):
        advice = await ask(words, reply_to=advice)
    await phone.ask("/poster What have I promised?")
    assert "Start lithium" in rada.read("state/commitments.md")
    own = [one.everything for one in model.requests if who(one) == "poster"]
    assert len(own) > 3 and not any("lithium" in one for one in own)


@pytest.mark.parametrize(("word", "stays"), [("Kvorrax", True), ("take the job", False)])
async def test_erasing_a_later_remark_leaves_the_facts_of_a_councils_other_messages(
    app, council, rada, phone, parts, word, stays
):
    await phone.ask(QUESTION)
    phone.send(REPLY)
    await app.until_answered()
    phone.send("Kvorrax owes me", reply_to=(await phone.unread())[-1])
    await app.until_answered()
    plan = await parts.eraser.plan(Request(word))
    await parts.eraser.wait_for(parts.eraser.begin(plan, plan.first_ticks, "", ""))
    assert not (rada.logs or list(rada.home.glob("state/decisions/*")))
    assert ("900 a month" in rada.read("state/profile.md")) == stays
    assert check_files(rada.home, parts.registry.formats) == []


@pytest.mark.parametrize(
    "text",
    [
        "lent my ex Klara 7000 today, she will pay it back in May",
        "remind me to call mum tomorrow",
        "whats on the list",
        "Přidej mléko na seznam",
    ],
)
async def test_a_message_about_something_else_is_no_answer_to_the_chair(
    app, council, phone, model, text
):
    question = await phone.ask(QUESTION)
    model.script("Noted.")
    phone.send(text)
    waits, other, *_ = await phone.unread()
    assert waits.is_quiet and "still waits" in waits.body
    assert other.body == "Noted." and who(model.requests[-1]) == "coach"
    phone.send(REPLY, reply_to=question)
    await app.until_answered()
    assert (await phone.unread())[-1].body == "Agree: take it."


async def test_any_next_message_stays_with_a_private_council(app, council, phone, rada):
    phone.send(f"{QUESTION} Between us.")
    await phone.unread()
    phone.send("I pay my landlord 5200 every month, plus secret alimony to Klara")
    await app.until_answered()
    assert (await phone.unread())[-1].body == "Agree: take it." and len(rada.logs) == 1
