import asyncio
import time
from dataclasses import replace
from datetime import timedelta
from email.utils import formatdate

import pytest

from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.models import discovery
from bot.models.base import (
    ContextTooLong,
    ModelError,
    Request,
    ToolResult,
    ToolSpec,
    Usage,
    UserMessage,
    ignore_text,
)
from bot.models.pool import ModelPool, weakness
from tests.fakes.model import Fail, Raw, Say, data, say

pytestmark = pytest.mark.slow

HELLO = Request("Be brief.", (UserMessage("Hello"),))


@pytest.fixture
async def ask(tmp_path, model):
    pool = ModelPool(Home(tmp_path))

    async def ask(request=HELLO, api="openai", retries=False, **more):
        settings = ModelSettings(api, f"{model.url}/v1", "m", **more)
        return await (pool.get if retries else pool.single)(settings).reply(request, ignore_text)

    yield ask
    await pool.close()


async def test_a_stream_is_split_on_line_feeds_alone_wherever_its_chunks_end(ask, model):
    text = "a\u2028b\x85ž🦊"
    stream = b": comment\n\n" + data({"content": text}) + data(finish="stop")
    model.script(Raw([piece for byte in stream for piece in (bytes([byte]), 0)]))
    assert (await ask()).message.text == text


async def test_calls_without_an_index_keep_their_unknown_fields(ask, model):
    signed = {"id": "a", "function": {"name": "one", "arguments": ""}, "extra_content": {"s": "x"}}
    plain = {"id": "b", "function": {"name": "two", "arguments": {"n": 1}}}
    model.script(Raw([data({"tool_calls": [signed, plain]}, "stop")]))
    message = (await ask()).message
    assert [(c.name, c.valid_arguments()) for c in message.calls] == [
        ("one", {}),
        ("two", {"n": 1}),
    ]
    results = (ToolResult("a", "ok"), ToolResult("b", "ok"))
    await ask(replace(HELLO, messages=(*HELLO.messages, message, *results)))
    assert model.requests[1].body["messages"][2]["tool_calls"][0]["extra_content"] == {"s": "x"}


async def test_anthropic_is_asked_to_cache_and_gets_its_thinking_back(ask, model):
    model.script(Say(calls=(("look", '{"at": "this"}'),), reasoning="hmm"))
    reply = await ask(api="anthropic")
    assert reply.usage == Usage(input=1005, cached=900, output=7, cache_writes=100)
    (call,) = reply.message.calls
    await ask(
        replace(HELLO, messages=(*HELLO.messages, reply.message, ToolResult(call.id, "ok"))),
        "anthropic",
    )
    body = model.requests[1].body
    assert body["cache_control"] == body["system"][0]["cache_control"] == {"type": "ephemeral"}
    thinking, use = body["messages"][1]["content"]
    assert thinking["thinking"] == "hmm"
    assert use == {"type": "tool_use", "id": call.id, "name": "look", "input": {"at": "this"}}


async def test_no_setting_is_sent_that_the_person_did_not_ask_for(ask, model):
    assert (await ask()).usage.cached == 20
    await ask(max_tokens=50)
    assert set(model.requests[0].body) == {"model", "messages", "stream", "stream_options"}
    assert model.requests[1].body["max_tokens"] == 50


@pytest.mark.parametrize(
    ("reply", "reason", "tries"),
    [
        (Fail(500, headers={"retry-after": "0"}), "in trouble", 4),
        (Fail(429, headers={"retry-after-ms": "1"}), "rate limit", 4),
        (Fail(429, headers={"retry-after": "3600"}), "rate limit", 1),
        (Fail(429, '{"error": {"code": "insufficient_quota"}}'), "out of credit", 1),
        (Fail(400), "refused the request", 1),
        (Fail(404), "does not know the model", 1),
    ],
)
async def test_only_a_passing_failure_is_retried_and_within_a_bound(
    ask, model, reply, reason, tries
):
    model.otherwise["chat"] = reply
    with pytest.raises(ModelError, match=reason):
        await ask(retries=True)
    assert len(model.requests) == tries


async def test_retry_after_is_waited_for_and_may_be_a_date(ask, model):
    until = int(time.time()) + 2
    model.script(Fail(503, headers={"retry-after": formatdate(until, usegmt=True)}))
    assert (await ask(retries=True)).message.text == "Fine."
    assert time.time() >= until


@pytest.mark.parametrize(
    ("api", "reply", "reason"),
    [
        ("openai", Raw([data({"content": "a"}), b'data: {"error": {"code": 502}}\n\n']), "trouble"),
        (
            "anthropic",
            Raw([b'data: {"type": "error", "error": {"type": "overloaded"}}\n']),
            "trouble",
        ),
        ("openai", Raw([b'data: {"object": "error", "code": 503}\n\n']), "trouble"),
        ("openai", Raw([data({"content": "a"}, "null")]), "broke off"),
        ("openai", Raw([b"data: <html>\n"]), "unreadable"),
        ("anthropic", Raw([b"data: [1]\n"]), "unreadable"),
        ("openai", say("a", finish=None), "broke off"),
        ("anthropic", say("a", asyncio.Event()), "silent"),
    ],
)
async def test_a_stream_that_goes_wrong_is_no_answer(ask, model, api, reply, reason):
    model.script(reply)
    with pytest.raises(ModelError, match=reason) as caught:
        await ask(api=api, timeout=timedelta(seconds=1 if reason == "silent" else 60))
    assert caught.value.may_pass


HI = data({"content": "Hi."}, "stop")


@pytest.mark.parametrize(
    "chunks",
    [
        [b"data: [PING]\n\n", HI],
        [
            data({"content": "Hi."}),
            b'data: {"choices":[{"message":{"content":""}}]}\n',
            data({}, "stop"),
        ],
        [HI, b'data: {"choices": [], "usage": {"prompt_tokens_details": [1]}}\n\n'],
        [HI, b'data: {"choices": [], "usa'],
        [HI, b'data: {"error": {"code": 502}}\n\n'],
    ],
)
async def test_an_oddity_beside_a_complete_answer_does_not_lose_it(ask, model, chunks):
    model.script(Raw(chunks))
    assert (await ask()).message.text == "Hi."


async def test_too_long_a_prompt_is_told_apart(ask, model):
    model.script(Fail(400, '{"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}'))
    with pytest.raises(ContextTooLong):
        await ask()


@pytest.mark.parametrize(
    ("name", "is_weak"),
    [("llama3.2:1b", True), ("SmolLM2-360M", True), ("qwen3-30b-a3b", False), ("gpt-5.4", False)],
)
def test_a_small_model_is_called_weak(name, is_weak):
    assert bool(weakness(ModelSettings("openai", name=name))) is is_weak


async def test_tools_as_text_take_any_schema_that_an_mcp_server_may_give(ask, model):
    properties = {"level": {"enum": [1, 2, None]}, "anything": True}
    tool = ToolSpec("dim", "Dims.", {"type": "object", "properties": properties})
    await ask(replace(HELLO, tools=(tool,)), tools="text")
    assert "- dim(level?: 1|2|null, anything?): Dims." in model.requests[0].system


@pytest.mark.parametrize("ending", ["", "/v1"])
async def test_anthropics_models_are_listed_at_each_address_that_it_answers_at(model, ending):
    settings = ModelSettings("anthropic", model.url + ending, "m")
    assert "test-model" in await discovery.names_at(settings, "key")


@pytest.mark.parametrize("api", ["openai", "responses"])
async def test_a_server_is_sent_only_the_keys_of_a_tool_that_it_knows(ask, model, api):
    tool = ToolSpec("dim", "Dims.", {"type": "object", "properties": {}}, counts_each=True)
    await ask(replace(HELLO, tools=(tool,)), api=api)
    (sent,) = model.requests[0].body["tools"]
    keys = set(sent.get("function", sent)) - {"type", "strict"}
    assert keys == {"name", "description", "parameters"}
