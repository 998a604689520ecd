"""What the person tells a council, and what a second round costs."""

import re

import pytest

from tests.fakes.model import call, together
from tests.harness import needs

pytestmark = needs("council", "tracks", "promises", "privacy")

QUESTION = "/council finance coach: Should I take the job?"
REPLY = "My rent is 900, I have 5200 saved, and I will call Ota on Friday"
NOTES = (
    call("remember", topic="Rent", text="900 a month", quote="My rent is 900", where="profile"),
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


async def test_private_afterwards_leaves_the_notes_with_a_member(app, council, rada, phone, model):
    await phone.ask(QUESTION)
    phone.send(REPLY)
    await app.until_answered()
    await phone.unread()
    await phone.ask("/private")
    assert "900" not in rada.read("state/profile.md")
    holders = [one.stem for one in rada.home.glob("state/pages/*.md") if "900" in one.read_text()]
    assert holders in (["finance"], ["coach"])
    rada.add_starters("health")
    model.script("Hello.")
    answer = await phone.ask("/health What are my rent, my savings and my promise to call?")
    assert answer.body == "Hello."
    assert not re.search("900|5200|Ota", model.requests[-1].everything)
