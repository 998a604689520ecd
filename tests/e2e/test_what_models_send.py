"""Control words, reasoning, calls written as text, and failures."""

import asyncio

import pytest

from tests.fakes.model import KEY, Fail, FakeModel, Say, call, say
from tests.fakes.server import until


def shown(telegram):
    return "\n".join(message.text for message in telegram.messages + telegram.drafts)


async def test_a_control_word_never_shows_and_the_question_is_answered(
    serving, phone, model, telegram
):
    model.script(say("**NO_RE", 0.4, "PLY**.", 0.4), say("It is ", "Friday. HEART", 0.4, "BEAT_OK"))
    assert (await phone.ask("What day is it?")).body == "It is Friday."
    assert telegram.drafts
    assert "NO_" not in shown(telegram) and "HEART" not in shown(telegram)


async def test_nothing_but_control_words_ends_in_a_notice(serving, phone, model):
    model.otherwise["chat"] = "NO_REPLY"
    assert "no usable answer" in (await phone.ask("What day is it?")).body


async def test_no_update_leaves_no_entry(serving, phone, model):
    model.script(say("**NO_", "UPDATE**."), "NO_UPDATE: only small talk.", "Real.", cause="closing")
    for _ in range(3):
        await phone.ask("Hello")
        await phone.ask("/new")
    await until(lambda: serving.stream)
    assert serving.stream == f"## {serving.logs[2].stem} · coach\nReal.\n\n"


async def test_reasoning_reaches_neither_phone_nor_memory(
    either_api, serving, phone, model, telegram
):
    model.script(
        say("<thi", 0.3, "nk>hidden one", 0.3, "</th", "ink>Sleep more."),
        say("Walk daily. <think>hidden two", 0.3, reasoning="hidden three"),
        "```xml\n<think>kept</think>\n```",
    )
    model.script("<think>hidden four</think>An entry.", cause="closing")
    answers = [(await phone.ask("Advise me")).body for _ in range(3)]
    assert answers == ["Sleep more.", "Walk daily.", "<think>kept</think>"]
    await phone.ask("/new")
    await until(lambda: "An entry." in serving.stream)
    assert "hidden" not in shown(telegram) + serving.read("state/**/*.md")
    assert "<thi" not in "".join(draft.text for draft in telegram.drafts)


async def test_a_call_written_as_text_goes_through_the_gate(serving, phone, model, telegram):
    draft = serving.write("workspaces/coach/artifacts/a.md", "x")
    written = (
        '_call>{"name": "delete_files", "arguments": {"paths": ["artifacts/a.md"]}}</tool_call>'
    )
    model.script(say("<tool", 0.3, written, 0.3, " All done!"), "Gone.")
    card = await phone.ask("Delete it")
    assert card.buttons and draft.exists()
    assert (await phone.tap(card, "Approve")).body == "Gone."
    assert not draft.exists()
    assert "{" not in shown(telegram) and "All done" not in shown(telegram)


@pytest.mark.parametrize(
    "reply",
    [
        'Done! <tool_call>{"name": "write_file", "arguments": {"path": </tool_call>',
        'Done! <tool_call>{"name": "book_flight", "arguments": {}}</tool_call>',
        Say(calls=(("write_file", '{"path": "artifacts/a.md", "content": "x"}'),), finish="length"),
        Say(calls=(("write_file", '{"path": "artifacts/a.md", "cont'),)),
    ],
)
async def test_a_broken_call_runs_nothing_and_the_model_is_asked_again(
    serving, phone, model, reply
):
    model.script(reply, "I could not do it.")
    assert (await phone.ask("Do it")).body == "I could not do it."
    assert not (serving.home / "workspaces/coach/artifacts").exists()


async def test_stop_ends_the_answer_and_the_next_request_is_valid(
    either_api, serving, phone, model, telegram
):
    model.script(call("list_files", path="."), say("Let me", asyncio.Event()))
    phone.send("Look around")
    phone.send("And another thing")
    await until(lambda: telegram.drafts)
    assert (await phone.ask("/stop")).body == "Let me\n\n(Stopped here.)"
    assert (await phone.next()).body == "Stopped."
    assert (await phone.ask("/stop")).body == "There is nothing to stop."
    assert (await phone.ask("Hello")).body == "Fine."
    assert len(model.asked()) == 3
    assert "And another thing" in model.asked()[-1].history


async def test_the_drafts_own_stop_button_stops_too(serving, phone, model, telegram):
    model.script(say("Let me", asyncio.Event()))
    phone.send("Go")
    (draft, *_) = await until(lambda: telegram.drafts)
    chat = {"id": phone.user, "type": "private"}
    telegram.push(stopped_message_generation={"chat": chat, "draft_id": draft.id})
    assert (await phone.next()).body == "Let me\n\n(Stopped here.)"
    assert (await phone.next()).body == "Stopped."


async def test_text_beside_a_call_is_delivered_and_may_be_the_whole_answer(serving, phone, model):
    model.script(Say(("Start small.",), (("list_files", '{"path": "."}'),)), Say())
    phone.send("Advise me")
    assert [message.body for message in await phone.unread()] == ["Start small."]


async def test_a_cut_answer_says_so(serving, phone, model):
    model.script(say("```\nlong", finish="length"))
    answer = await phone.ask("Go")
    assert answer.styled("pre") == ["long"] and "cut off" in answer.styled("italic")[0]


async def test_a_model_that_never_stops_calling_is_stopped(serving, phone, model):
    model.otherwise["chat"] = lambda _: call("recall", query=f"try {len(model.requests)}")
    assert "taking longer than I may" in (await phone.ask("Go")).body
    assert len(model.requests) == 25


async def test_a_model_that_repeats_a_call_is_told_to_use_words(either_api, serving, phone, model):
    model.otherwise["chat"] = call("list_files", path=".")
    assert "kept making the same call" in (await phone.ask("Go")).body
    assert ["tool_choice" in request.body for request in model.requests] == [
        False,
        False,
        True,
        True,
    ]


async def test_a_failure_gives_the_servers_words_and_the_fix_and_the_message_is_kept(
    rada, phone, model
):
    rada.configure(model={"key_env": "MY_KEY"})
    rada.env["MY_KEY"], model.key = KEY, "another"
    await rada.start()
    notice = await phone.ask("My knee hurts")
    assert notice.body == (
        "I could not answer, because the model's server refused the key; your message is kept.\n\n"
        "The server said: Wrong key: Bearer [secret]\n\n"
        "Put a working key after MY_KEY= in the home's .env, then write again."
    )
    model.key = KEY
    assert (await phone.ask("Try again")).body == "Fine."
    assert "My knee hurts" in model.asked()[0].history
    assert "Wrong key" in rada.read("run/logs/*")
    assert KEY not in rada.read("run/logs/*") + rada.output


async def test_a_stream_that_breaks_is_asked_for_again_and_arrives_once(
    either_api, serving, phone, model
):
    model.script(say("Half of", finish=None), "The whole answer.")
    phone.send("Go")
    assert [message.body for message in await phone.unread()] == ["The whole answer."]


async def test_the_fallback_answers_when_the_model_fails(rada, phone, model):
    other = await FakeModel().start()
    rada.configure(model={"fallback": {"api": "anthropic", "base_url": other.url, "name": "spare"}})
    model.script(call("list_files", path="."))
    model.otherwise["chat"] = Fail(529, headers={"retry-after": "0"})
    other.script("From the spare.")
    await rada.start()
    assert (await phone.ask("Go")).body == "From the spare."
    await other.stop()
    assert other.violations == []


async def test_a_closing_that_gives_no_entry_keeps_the_persons_words(serving, phone, model):
    model.script(call("list_files", path="."), cause="closing")
    await phone.ask("I moved to Gdańsk")
    await phone.ask("/new")
    await until(lambda: 'The person said: "I moved to Gdańsk"' in serving.stream)


@pytest.mark.parametrize(("name", "is_weak"), [("llama3.2:3b", True), ("qwen3:8b", False)])
async def test_a_weak_model_that_only_says_it_acted_is_shown_up(rada, phone, model, name, is_weak):
    rada.configure(model={"name": name})
    rada.write("workspaces/coach/artifacts/a.md", "x")
    await rada.start()
    model.script("I will remind you.")
    assert ("nothing has been set" in (await phone.ask("Remind me to stretch")).body) is is_weak
    assert (await phone.ask("What did you remind me of?")).body == "Fine."
    model.script(call("delete_files", paths=["artifacts/a.md"]), "Gone.")
    card = await phone.ask("Delete artifacts/a.md")
    assert (await phone.tap(card, "Approve")).body == "Gone."


async def test_with_cued_tools_a_server_gets_one_form_and_no_list(rada, phone, model):
    rada.configure(model={"tools": "cued"})
    model.checks_types = False  # `grammar` is llama.cpp's own field.
    rada.write("workspaces/coach/artifacts/a.md", "x")
    await rada.start()
    form = '<tool_call>[{"name": "list_files", "arguments": {"path": "artifacts"}}]</tool_call>'
    model.script(form)
    await phone.ask("Which files are in artifacts?")
    first, second = model.asked()
    assert first.last.endswith(form) and "tools" not in first.body and "a.md" in second.last
