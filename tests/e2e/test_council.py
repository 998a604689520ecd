"""Several advisors on one question, a colleague at a tap, and the first interview."""

import asyncio
import re

import pytest

from tests.fakes.model import Fail, say
from tests.fakes.server import until
from tests.harness import needs

pytestmark = needs("council")

ADVISORS = ("coach", "finance", "health")


def who(request):
    found = re.search(r"You are the (\w+) persona", request.system)
    return found[1] if found else "chair" if "You chair" in request.system else "chooser"


def stage(request):
    return who(request) if who(request).startswith("ch") else len(request.body["messages"]) // 2


def advice(request):
    if stage(request) == 2:
        replies = {"health": "Rest comes first.", "coach": "No_reply\n\nWe agree."}
        return replies.get(who(request), "**NO_REPLY**")
    return {"chair": "Go, in June.", "chooser": "health, Finance"}.get(
        who(request), f"The view of {who(request)}."
    )


@pytest.fixture
async def council(rada, model):
    for name in ADVISORS:
        rada.write(f"workspaces/{name}/AGENTS.md", f"You are the {name} persona.")
        rada.write(f"state/pages/{name}.md", f"## Board\n- **Own**: secret-of-{name}\n")
    rada.write("workspaces/garden/AGENTS.md", "You are the garden persona.")
    rada.write("state/profile.md", "- **City**: Brno\n")
    rada.configure(model={"prices": {"input": 1000, "output": 1000}})
    model.otherwise["chat"] = advice
    await rada.start()
    return rada


async def test_three_advisors_take_three_rounds_and_keep_their_pages(council, phone, model):
    """No call of a round is answered before all three have been made."""
    rounds = {1: asyncio.Event(), 2: asyncio.Event()}

    def together(request):
        if stage(request) == "chair":
            return advice(request)
        if sum(stage(other) == stage(request) for other in model.requests) == 3:
            rounds[stage(request)].set()
        return say(rounds[stage(request)], advice(request))

    model.otherwise["chat"] = together
    message = await phone.ask("/council coach, /finance and health: Should I move: yes or no?")
    assert list(map(stage, model.requests)) == [1, 1, 1, 2, 2, 2, "chair"]
    for request in model.requests:
        is_advisor = who(request) in ADVISORS
        assert re.findall(r"secret-of-(\w+)", request.everything) == [who(request)] * is_advisor
        assert ("Brno" in request.system) == is_advisor
        others = set(request.tools) - {"recall", "read_file", "list_files", "query_table"}
        # The member that shares least takes the notes.
        assert others <= ({"remember", "remind", "track"} if who(request) == "finance" else set())
        assert "Should I move: yes or no?" in request.history
        views = set(re.findall(r"The view of (\w+)", request.history))
        assert views == (set() if stage(request) == 1 else set(ADVISORS))
    assert "Rest comes first." in model.requests[-1].last

    ((cost,),) = council.query("SELECT SUM(cost) FROM usage")
    assert message.body == "Go, in June."
    assert f"calls: 7, cost {cost:.4f}" in (await phone.ask("/usage")).body
    opinion = await phone.tap(message, "Health")
    assert (
        opinion.text == "Health\nThe view of health.\n\nOn the others' answers: Rest comes first."
    )
    assert (await phone.tap(message, "Coach")).body == "The view of coach."

    (log,) = council.logs
    assert log.read_text().count("The view of") == 3 and "Go, in June." in log.read_text()
    assert re.findall("(?m)^## .*", council.stream) == [f"## {log.stem} · council"]
    assert (await phone.ask("Why?", reply_to=opinion)).speaker == "Health"
    assert "Go, in June." in model.requests[-1].system and model.asked("closing") == []


async def test_with_no_names_the_relevant_ones_are_chosen_and_the_question_may_follow(
    council, phone, model
):
    assert "What should the council" in (await phone.ask("/council")).body
    assert list((await phone.ask("Note: can I afford the operation?")).buttons)[:2] == [
        "Health",
        "Finance",
    ]
    model.script("No idea.")
    assert "Garden" in (await phone.ask("/council What grows in a garden?")).buttons


async def test_one_who_fails_is_named_and_a_restart_repeats_no_finished_call(council, phone, model):
    def reply(request):
        if who(request) == "finance":
            return Fail(401)
        return say(asyncio.Event()) if who(request) == "chair" else advice(request)

    model.otherwise["chat"] = reply
    phone.send("/council coach finance health: Should I move?")
    await until(lambda: "chair" in map(who, model.requests))
    model.otherwise["chat"] = lambda request: (
        Fail(401) if who(request) == "finance" else advice(request)
    )
    await council.restart()
    (message,) = await phone.unread()
    assert "Finance could not answer" in message.body and list(message.buttons)[:2] == [
        "Coach",
        "Health",
    ]
    assert list(map(who, model.requests)).count("coach") == 2


async def test_a_council_that_cannot_sit_says_why_and_can_be_stopped(council, phone, model):
    council.write("workspaces/garden/AGENTS.md", "---\nshared_memory: false\n---\nApart.")
    for text, words in (
        ("coach finanse: Well?", "no advisor finanse"),
        ("coach: Well?", "from 2 to 6"),
        ("coach garden: Well?", "shared_memory: false"),
    ):
        assert words in (await phone.ask(f"/council {text}")).body
    assert model.requests == []
    model.otherwise["chat"] = say(asyncio.Event())
    phone.send("/council Should I move?")
    await until(lambda: len(model.requests) == 3)
    assert (await phone.ask("/stop")).body == "Stopped."
    assert "Should I move?" in council.stream


async def test_a_button_carries_the_question_to_the_suggested_colleague(serving, phone, model):
    model.script("That is one for /finance. See ~/finance and /coach/notes too.", "Keep receipts.")
    suggestion = await phone.ask("Can I deduct my desk?")
    assert list(suggestion.buttons) == ["Ask Finance"]
    assert (await phone.tap(suggestion, "Ask")).text == "Finance\nKeep receipts."
    assert "Can I deduct my desk?" in model.asked()[1].last
    assert "closed" in (await phone.tap(suggestion, "Ask")).body


async def test_the_interview_fills_the_profile_with_sourced_rows_and_no_model(
    serving, phone, model
):
    assert "call you" in (await phone.ask("/interview")).body
    await phone.tap(await phone.ask("Jitka"), "Skip")
    await phone.ask("A nurse, with two children")
    assert "All your advisors" in (await phone.ask("Sleep")).body
    assert model.requests == []
    rows = re.findall(r"\*\*(.*)\*\*: (\w+).*\[\[(.*)\]\]", serving.read("state/profile.md"))
    assert [row[:2] for row in rows] == [
        ("Name", "Jitka"),
        ("Work and household", "A"),
        ("Wants help with", "Sleep"),
    ]
    await phone.ask("Hello")
    assert "Jitka" in model.asked()[0].system and "interview" not in model.asked()[0].everything
    assert {row[2] for row in rows} == {serving.logs[0].stem}


async def test_whoever_just_writes_is_interviewed_in_the_first_conversation_only(
    serving, phone, model
):
    await phone.ask("Hello")
    await phone.ask("/finance Hello")
    assert ["interview them" in request.last for request in model.asked()] == [True, False]
