"""How a provider ends a reply, what it bills, and when an account has reached a limit."""

import asyncio
import io
import json

import pytest
from hypothesis import given
from PIL import Image

from bot.models.base import Usage
from bot.models.wire import usage_of
from bot.support.server_words import quote, words_in
from tests.e2e.test_what_people_send import photo
from tests.fakes.model import Fail, call, say
from tests.fakes.server import until
from tests.harness import made_of, needs


def spent(parts):
    today = parts.clock.now().date()
    (total,) = parts.store.usage.totals(today, today)
    return total


def error(status, message, **more):
    return Fail(status, json.dumps({"error": {"message": message, **more}}))


@pytest.mark.parametrize("reason", ["content_filter: PROHIBITED_CONTENT", "IMAGE_SAFETY", "SPII"])
async def test_an_answer_that_a_filter_has_stopped_is_not_sent(reason, app, phone, model):
    model.dialect = "gemini"
    model.script(say("The usual dose is", finish=reason))
    notice = (await phone.ask("How much?")).body
    assert "declined" in notice and reason in notice and "dose" not in notice


@pytest.mark.parametrize(
    ("api", "reason"),
    [("openai", "OTHER"), ("anthropic", "pause_turn"), ("responses", "max_messages")],
)
async def test_an_unknown_ending_is_named_and_its_call_is_not_run(
    api, reason, rada, attempt, model
):
    rada.configure(model={"api": api})
    model.checks_types = api != "openai"
    write = call("write_file", path="artifacts/a.md", content="x")
    write.finish = reason
    _, (answer,) = await attempt(write, say("The first step is", finish=reason))
    assert answer.body.startswith("The first step is\n\n(The answer may be incomplete")
    assert reason in answer.body and not rada.read("workspaces/coach/artifacts/a.md")


async def test_thinking_that_shows_only_in_the_total_is_counted(app, parts, phone, model):
    model.dialect = "gemini"
    model.script(say("Yes.", reasoning="x" * 1200))
    await phone.ask("Well?")
    assert spent(parts).output == 1207


@pytest.mark.parametrize(
    ("prices", "extra", "price_of_a_write"),
    [
        ({}, {}, 5),
        ({"cache_write": 6}, {}, 6),
        ({}, {"cache_control": {"type": "ephemeral", "ttl": "1h"}}, 8),
    ],
)
async def test_a_write_to_the_cache_costs_its_surcharge(
    prices, extra, price_of_a_write, rada, app, parts, phone
):
    prices = {"input": 4, "cached": 1, "output": 20, **prices}
    rada.configure(model={"api": "anthropic", "prices": prices, "extra": extra})
    await phone.ask("Hello")
    assert spent(parts).cost * 1e6 == pytest.approx(5 * 4 + 900 + 100 * price_of_a_write + 7 * 20)


@pytest.mark.parametrize("tools", ["native", "text"])
async def test_an_answer_that_broke_off_is_counted(
    tools, either_api, rada, app, parts, phone, model
):
    rada.configure(model={"tools": tools})
    busy = Fail(503, headers={"retry-after": "0"})
    model.script(say("word " * 400, finish=None), busy, "Whole.")
    assert (await phone.ask("Hello")).body == "Whole."
    assert spent(parts).calls == 2 and spent(parts).output >= 500


async def test_an_answer_that_was_stopped_is_counted(app, parts, phone, model, telegram):
    model.script(say("word " * 400, asyncio.Event()))
    phone.send("Hello")
    await until(lambda: telegram.drafts)
    assert "Stopped" in (await phone.ask("/stop")).body
    assert spent(parts).output >= 500 and spent(parts).input > 100


@pytest.mark.parametrize("api", ["openai", "anthropic", "responses"])
async def test_a_call_that_broke_off_is_counted(api, rada, app, parts, phone, model):
    rada.configure(model={"api": api})
    write = call("write_file", path="artifacts/a.md", content="word " * 400)
    write.finish = None
    model.script(write, "Whole.")
    assert (await phone.ask("Hello")).body == "Whole."
    assert spent(parts).output >= 500


async def test_thinking_that_broke_off_is_counted(either_api, app, parts, phone, model):
    model.script(say("So", reasoning="word " * 400, finish=None), "Whole.")
    assert (await phone.ask("Hello")).body == "Whole."
    assert spent(parts).output >= 500


@pytest.mark.parametrize(
    "command", ["/status", pytest.param("/model other", marks=needs("settings"))]
)
async def test_the_request_that_checks_a_model_is_counted(command, app, parts, phone):
    phone.send(command)
    await phone.unread()
    assert (spent(parts).cause, spent(parts).output) == ("check", 7)


async def test_the_reason_for_answers_that_stay_empty_is_named(app, phone, model):
    model.dialect = "gemini"
    model.otherwise["chat"] = say(finish="function_call_filter: MALFORMED_FUNCTION_CALL")
    assert "MALFORMED_FUNCTION_CALL" in (await phone.ask("Hello")).body


@pytest.mark.parametrize(
    ("api", "refusal"),
    [
        ("anthropic", error(400, "You have reached your specified workspace API usage limits.")),
        ("openai", error(403, "Key limit exceeded (monthly limit).")),
        ("openai", error(429, "Your project has exceeded its monthly spending cap.")),
    ],
)
async def test_a_spending_limit_is_named_and_the_history_is_left_alone(
    api, refusal, rada, app, phone, model
):
    rada.configure(model={"api": api})
    model.script(call("list_files", path="."), "Listed.")
    await phone.ask("Look")
    model.otherwise["chat"] = refusal
    notice = (await phone.ask("Again")).body
    assert "spending limit" in notice and words_in(refusal.body) in notice
    assert len(model.requests) == 3


@pytest.mark.parametrize(("period", "answer"), [("Day", "quota for today"), ("Minute", "Fine.")])
async def test_only_a_quota_of_minutes_is_waited_for(period, answer, app, phone, model):
    violations = [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]
    details = [{"violations": violations}, {"retryDelay": "0.1s"}]
    model.script(error(429, "You exceeded your current quota.", details=details))
    assert answer in (await phone.ask("Hello")).body


@pytest.mark.parametrize(("affordable", "answer"), [(9000, "Fine."), (40, "run out of credit")])
async def test_a_small_balance_asks_for_a_shorter_answer(affordable, answer, app, phone, model):
    model.dialect = "openrouter"
    model.affordable = affordable
    assert answer in (await phone.ask("Hello")).body
    assert "can only afford" in model.refusals.pop()


@pytest.mark.parametrize(("name", "marks"), [("anthropic/claude-sonnet-5.6", 2), ("z-ai/glm", 0)])
async def test_claude_behind_openrouter_is_asked_to_cache(name, marks, rada, attempt, parts, model):
    model.dialect = "openrouter"
    rada.configure(model={"name": name})
    await attempt(call("list_files", path="."))
    assert [asked.everything.count("cache_control") for asked in model.asked()] == [marks, marks]
    assert spent(parts).cached == 40


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "Country, region, or territory not supported"),
        error(404, "No endpoints found matching your data policy"),
    ],
)
async def test_a_refusal_of_unknown_cause_is_quoted_with_no_fix(refusal, app, phone, model):
    model.otherwise["chat"] = refusal
    notice = (await phone.ask("Hello")).body
    assert notice.endswith(words_in(refusal.body)) and "key" not in notice


async def test_a_third_album_of_large_photos_is_seen_with_the_first_two(
    rada, app, phone, model, telegram
):
    rada.configure(model={"api": "anthropic", "context": 200_000})
    for album in range(3):
        for number in range(10):  # Rada waits for more after a smaller album.
            data = io.BytesIO()
            Image.new("RGB", (2560, 64), (album * 80, number * 25, 0)).save(data, "JPEG")
            phone.send(media_group_id=str(album), **photo(telegram, data.getvalue()))
        assert (await phone.next()).body == "Fine."
    sizes = [Image.open(io.BytesIO(data)).size for data in model.asked()[-1].pictures]
    assert sizes == [(2000, 50)] * 30
    for path in rada.home.glob("state/documents/*/*/*.*g"):
        with Image.open(path) as kept:
            assert kept.width == 2560


@given(made_of('{"error": ', '"', "}", "[", "<html>", "<script>", "&#27;", "\n", "hunter2hunter2"))
def test_any_answer_is_quoted_as_one_short_line_without_the_secret(body):
    line = quote(words_in(body * 30), ["hunter2hunter2"])
    assert line.isprintable() and len(line) <= 301 and "hunter2hunter2" not in line


def test_a_token_that_is_reported_as_both_read_and_written_costs_once():
    details = {"cached_tokens": 80, "cache_write_tokens": 80}
    counts = {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": details}
    assert usage_of(counts, "prompt_tokens", "completion_tokens") == Usage(100, 80, 5, 20)
