"""Case 37: whatever a server refuses in a history, and in whatever words, the chat goes on."""

import json

import pytest

from tests.fakes.model import KEY, Fail, Say, call, say

LOOKING = Say(calls=(("list_files", '{"path": "artifacts"}'),), reasoning="Hm.")


def refuse(model, is_refused, status=400):
    """The scripts are used up first."""
    failure = Fail(status, '{"error": {"message": "Fehler 1214"}}', {"retry-after": "0"})
    for cause, answer in (("chat", "Fine."), ("compacting", "Notes so far.")):
        model.otherwise[cause] = lambda asked, a=answer: failure if is_refused(asked) else a


@pytest.mark.parametrize("status", [400, 404, 502])
@pytest.mark.parametrize(
    ("refused", "kept"),
    [
        ("Hm.", "plan.md"),
        ('"role": "tool"', "plan.md"),
        ("plan.md", "My knee"),
        ("My knee", "What now?"),
    ],
    ids=["reasoning", "any call", "a result", "the person's words"],
)
async def test_as_little_as_possible_is_given_up_and_the_repair_lasts(
    rada, app, phone, model, refused, kept, status
):
    rada.write("workspaces/coach/artifacts/plan.md", "x")
    model.script(LOOKING, "One file.")
    await phone.ask("My knee hurts")
    refuse(model, lambda asked: refused in asked.everything, status)
    answer = await phone.ask("What now?")
    if status == 502:  # It looks like an outage at first.
        assert "by myself" in answer.body
        answer = await phone.next()
    assert answer.body.startswith("Fine.")
    assert ("no longer see" in answer.body) is (refused == "My knee")
    before = len(model.requests)
    assert (await phone.ask("And then?")).body == "Fine."
    assert kept in model.asked()[-1].history or "Notes so far." in model.asked()[-1].history
    assert ("plan.md" in model.asked()[-1].history) is (kept == "plan.md")
    assert len(model.requests) == before + 1 and "My knee" in rada.read("state/conversations/*/*")


async def test_an_overflow_in_unknown_words_is_summarised(app, phone, model):
    await phone.ask("Hello")
    limit = len(model.asked()[0].everything) + 5000
    refuse(model, lambda asked: len(asked.everything) > limit)
    for _ in range(12):
        assert (await phone.ask("A long story. " * 30)).body == "Fine."
    assert "Notes so far." in model.asked()[-1].history


async def test_a_refused_result_is_withheld_and_the_call_is_not_made_again(rada, app, phone, model):
    rada.write("workspaces/coach/artifacts/a.md", "forbidden words")
    model.script(call("read_file", path="artifacts/a.md"))
    refuse(model, lambda asked: "forbidden" in asked.history)
    assert (await phone.ask("Read it")).body == "Fine."
    assert "refused its result" in model.asked()[-1].last
    assert "Read it" in model.asked()[-1].history


async def test_a_card_still_works_after_its_call_was_repaired(rada, app, phone, model):
    old = rada.write("workspaces/coach/artifacts/old.md", "x")
    model.script(call("delete_files", paths=["artifacts/old.md"]))
    card = await phone.ask("Delete it")
    refuse(model, lambda asked: "tool_call_id" in asked.everything)
    assert (await phone.ask("Is that safe?")).body == "Fine."
    assert (await phone.tap(card, "Approve")).body == "Fine." and not old.exists()


async def test_a_refusal_that_no_repair_helps_is_quoted_and_loses_nothing(rada, app, phone, model):
    rada.configure(model={"key_env": "MY_KEY"})
    rada.write(".env", f"MY_KEY={KEY}")
    model.script(LOOKING, "Nothing.")
    await phone.ask("My knee hurts")
    words = f"Key {KEY} may not use *this* [model](https://example.org)"
    model.otherwise["chat"] = Fail(400, json.dumps([{"error": {"message": words}}]))
    notice = await phone.ask("What now?")
    assert notice.styled("code") == [words.replace(KEY, "[secret]")]
    model.otherwise["chat"] = "Fine."
    await phone.ask("Again")
    assert all(kept in model.asked()[-1].everything for kept in ("My knee", "Hm.", "What now?"))


@pytest.mark.parametrize(
    "refusal", [Fail(400), say(finish="content_filter")], ids=["400", "ending"]
)
async def test_only_the_refused_message_is_left_out(app, phone, model, refusal):
    await phone.ask("My number is 7007")
    model.otherwise["chat"] = lambda asked: refusal if "anthrax" in asked.history else "Fine."
    assert "could not answer" in (await phone.ask("Tell me about anthrax")).body
    answer = await phone.ask("Never mind. What was my number?")
    assert answer.body.startswith("Fine.") and "no longer see" in answer.body
    assert "7007" in model.asked()[-1].history
    assert (await phone.ask("Thanks")).body == "Fine."


async def test_an_outage_that_ends_during_a_repair_costs_no_history(app, phone, model):
    for number in range(3):
        await phone.ask(f"My number is 700{number}")
    left = [Fail(500, headers={"retry-after": "0"})] * 7
    for cause in ("chat", "compacting"):
        model.otherwise[cause] = lambda asked: left.pop() if left else "Back."
    assert "by myself" in (await phone.ask("What were they?")).body
    assert (await phone.next()).body == "Back."
    await phone.ask("Again")
    assert "7000" in model.asked()[-1].history
