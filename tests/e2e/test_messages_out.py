"""Whatever a model writes arrives whole and readable."""

import asyncio

from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.fakes.telegram import Refusal


async def test_every_character_arrives(serving, phone, model):
    text = "Try Map<K, V> if x < y & y > z, write to <jo@example.com>, open some_long_name.csv"
    model.script(text)
    answer = await phone.ask("Go")
    assert answer.body == text
    assert answer.entities == [{"type": "bold", "offset": 0, "length": 5}]


async def test_a_long_code_block_stays_code_in_every_part(serving, phone, model):
    lines = [f"    total_{number:03} = add(total, {number:03})" for number in range(195)]
    model.script("Here:\n\n```python\n" + "\n".join(lines) + "\n```\n\nThat is all.")
    phone.send("Go")
    parts = await phone.unread()
    assert len(parts) == 2
    assert "\n".join(code for part in parts for code in part.styled("pre")).split("\n") == lines
    assert [e["language"] for p in parts for e in p.entities if e["type"] == "pre"] == [
        "python"
    ] * 2
    assert [part.speaker for part in parts] == ["Coach", "Coach"]
    assert parts[-1].body.endswith("That is all.")


async def test_wide_characters_are_counted_and_never_halved(serving, phone, model):
    model.script("🦊" * 3000 + " **the end**")
    phone.send("Go")
    parts = await phone.unread()
    assert "".join(part.body for part in parts) == "🦊" * 3000 + " the end"
    assert parts[-1].styled("bold") == ["Coach", "the end"]


async def test_a_stream_past_the_limit_goes_on_in_a_new_message(serving, phone, model, telegram):
    first, second = asyncio.Event(), asyncio.Event()
    words = [f"word{number}" for number in range(900)]
    model.script(say(" ".join(words[:300]), first, " " + " ".join(words[300:]), second))
    phone.send("Go")
    await until(lambda: telegram.drafts)
    assert telegram.called("sendChatAction")[0]["action"] == "typing"
    assert telegram.drafts[0].text.startswith("Coach\nword0 word1")
    first.set()
    await until(lambda: telegram.drafts[-1].text.endswith("word899"))
    assert telegram.drafts[-1].id != telegram.drafts[0].id
    assert phone.messages == []
    second.set()
    assert " ".join(part.body for part in await phone.unread()).split() == words


async def test_the_outbox_waits_out_429_and_an_outage(serving, phone, model, telegram):
    loop, tries = asyncio.get_running_loop(), []

    async def note(method, parameters):
        tries.extend([loop.time()] * (method == "sendMessage"))

    telegram.on_call = note
    telegram.faults["sendMessage"] = [Refusal(429, "Too Many Requests", 1), *[Refusal(502, "")] * 2]
    model.script("First.", "Second.")
    phone.send("One")
    phone.send("Two")
    assert [message.body for message in await phone.unread()] == ["First.", "Second."]
    assert tries[1] - tries[0] >= 1


async def test_an_answer_outlives_an_outage_and_a_restart(serving, phone, model, telegram):
    telegram.faults["sendMessage"] = [Refusal(502, "")] * 1000
    phone.send("Hello")
    await until(lambda: telegram.called("sendMessage"))
    await serving.kill()
    telegram.faults.clear()
    await serving.start()
    assert [message.body for message in await phone.unread()] == ["Fine."]
    assert len(model.requests) == 1


async def test_a_send_with_an_unknown_outcome_is_repeated(serving, phone, telegram):
    telegram.faults["sendMessage"] = ["drop"]
    phone.send("Hello")
    assert [message.body for message in await phone.unread()] == ["Fine.", "Fine."]


async def test_refused_styling_costs_no_text(serving, phone, model, telegram):
    telegram.faults["sendMessage"] = [Refusal(400, "Bad Request: wrong HTTP URL")]
    model.script("See [the form](https://example.org/form).")
    assert (await phone.ask("Go")).body == "See the form.\nhttps://example.org/form"


async def test_what_waited_for_a_blocked_bot_arrives_when_the_person_is_back(
    serving, phone, telegram
):
    telegram.faults["sendMessage"] = [Refusal(403, "Forbidden: bot was blocked by the user")]
    phone.send("Hello")
    await until(lambda: "blocked" in serving.output)
    assert [message.body for message in await phone.unread()] == ["Fine."]


async def test_with_no_drafts_an_answer_grows_in_one_message_that_outlives_a_kill(
    serving, phone, model, telegram
):
    telegram.has_drafts = False
    model.script(say("Half", asyncio.Event()), "Whole. " * 700)
    phone.send("Go")
    preview = await phone.next()
    assert preview.body == "Half"
    await until(lambda: serving.query("SELECT 1 FROM notes WHERE key LIKE 'preview:%'"))
    await serving.restart()
    (second,) = await phone.unread()
    assert f"{preview.body} {second.body}".split() == ["Whole."] * 700


async def test_a_status_line_shows_while_a_tool_runs(serving, phone, model, telegram, site):
    release = asyncio.Event()
    serving.bound("coach", "tools: [fetch]", "network: lan")
    model.script(call("fetch", url=f"{site.url}/missing"), say(release, "Nothing there."))
    phone.send("Look")
    assert "while I fetch from 127.0.0.1" in (await until(lambda: telegram.drafts))[0].body
    release.set()
    assert [message.body for message in await phone.unread()] == ["Nothing there."]


async def test_a_chart_arrives_as_a_picture_and_bad_values_go_back_to_the_model(
    serving, phone, model
):
    serving.bound("coach", "tools: [chart]")
    days = ["2027-01-03", "2027-01-10", "2027-02-20"]
    model.script(
        call("chart", title="Weight", labels=days, values=[82, "a lot", 80]),
        call("chart", title="$5 to $6", labels=days, values=[82, 81.5, "80"], unit="kg"),
    )
    picture = await phone.ask("Draw it")
    assert (picture.is_photo, picture.body) == (True, "$5 to $6")
    assert picture.document[1].startswith(b"\x89PNG")
    assert "got `str` - at `values[1]`" in model.asked()[1].last
