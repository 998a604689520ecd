"""One conversation's hard moments, against each provider's own rules."""

import json

import pytest

from tests.fakes.model import Fail, Say, call, say
from tests.fakes.providers import CHAT_DIALECTS


def thinking_call(name, /, *words, **arguments):
    return Say(words, ((name, json.dumps(arguments)),), reasoning="Let me see.")


async def test_a_call_an_approval_an_edit_and_a_compaction(dialect, rada, app, phone, model):
    rada.configure(model={"context": 8000})
    old = rada.write("workspaces/coach/artifacts/old.md", "x")
    assert (await phone.ask("Hello")).body == "Fine."

    two = (("list_files", '{"path": "artifacts"}'), ("recall", '{"query": "drafts"}'))
    model.script(Say((" Looking. ",), two, "Where is it?"), say("One file.", reasoning="Found."))
    assert (await phone.ask("What do I have?")).body == "Looking."
    assert (await phone.next()).body == "One file."
    assert "old.md" in model.asked()[-1].history
    sent_back = {"anthropic": "Where is it?", "responses": 'encrypted_content": "'}
    assert sent_back.get(dialect, "") in model.asked()[-1].everything

    model.script(thinking_call("delete_files", paths=["artifacts/old.md"]), "It waits.", "Gone.")
    card = await phone.ask("Delete it")
    assert (await phone.ask("Case 37: is that safe?")).body == "It waits."
    assert (await phone.tap(card, "Approve")).body == "Gone." and not old.exists()

    rada.write("workspaces/coach/AGENTS.md", "You are a stern coach.")
    model.script(thinking_call("list_files", path="artifacts"), "Nothing left.")
    assert (await phone.ask("And now?")).body == "Nothing left."
    assert "stern" in model.asked()[-1].system

    while not model.asked("compacting"):
        model.script(thinking_call("list_files", path="."), "Noted it.")
        assert (await phone.ask("A long story. " * 200)).body == "Noted it."
    assert (await phone.ask("Still there?")).body == "Fine."
    assert "Notes so far." in model.asked()[-1].history


@pytest.mark.parametrize("first", ["openai", "anthropic", "responses"])
async def test_a_conversation_goes_on_at_another_provider(first, dialect, rada, app, phone, model):
    second, model.dialect = dict(rada.settings["model"]), "openai"
    rada.configure(model={"api": first, "name": "the-first"})
    model.script(thinking_call("list_files", path="."), "Listed.")
    assert (await phone.ask("Look")).body == "Listed."

    rada.configure(model=second)
    model.dialect = dialect if dialect in CHAT_DIALECTS else "openai"
    model.script(thinking_call("list_files", path="artifacts"), "Again.")
    assert (await phone.ask("Look again")).body == "Again."
    if dialect == "deepseek":  # Until it has answered once, nothing says that it is DeepSeek.
        model.refusals.pop()


async def test_openais_current_models_get_tools_by_the_responses_api(rada, app, phone, model):
    rada.configure(model={"name": "gpt-6-luna"})
    notice = await phone.ask("Hello")
    assert "Please use /v1/responses" in notice.body and "api: responses" in notice.body
    model.refusals.clear()

    rada.configure(model={"api": "responses", "extra": {"reasoning_effort": "low"}})
    model.script(call("list_files", path="."), "Listed.")
    assert (await phone.ask("Look")).body == "Listed."
    assert model.asked()[-1].body["reasoning"] == {"effort": "low"}
    assert "has moved" in model.refusals.pop()


async def test_extra_is_sent_as_it_is_written(rada, app, phone, model):
    model.checks_types = False
    extra = {"topK": 40, "top_p": 0.9, "think": False, "stop": ["1"], "provider": {"sort": "price"}}
    rada.configure(model={"extra": extra, "fallback": {"name": "spare"}})
    model.script(Fail(404))
    await phone.ask("Hello")
    assert [extra.items() <= asked.body.items() for asked in model.asked()] == [True, True]
