import sys
from pathlib import Path

import pytest

from tests.fakes.mastodon import TOKEN, FakeMastodon
from tests.fakes.model import call
from tests.fakes.server import until
from tests.fakes.telegram import CHANNEL, Refusal
from tests.harness import needs, started, tick

TEXT, REGISTER = "Frost is coming.\n\nCover the *figs*.", "workspaces/coach/PUBLISHED.md"
POST = {"text": TEXT, "to": "notes, mastodon", "when": "Tuesday at 9"}
PNG = b"\x89PNG\r\n\x1a\n a picture"


@pytest.fixture
async def mastodon(rada):
    server = await FakeMastodon().start()
    rada.configure(
        telegram={"channels": {"notes": "@field_notes"}},
        publish={"mastodon": {"mastodon": server.url}},
    )
    rada.write(".env", f"{rada.read('.env')}MASTODON_TOKEN={TOKEN}\n")
    rada.bound("coach", "tools: [publish]")
    yield server
    await server.stop()
    assert server.violations == []


def in_channel(telegram):
    return [message for message in telegram.messages if message.chat == CHANNEL["id"]]


async def approve(phone, model, **changes):
    model.script(call("publish", **POST | changes))
    phone.send("Post it")
    *_, card = await phone.unread()
    phone.press(card, "Approve")
    return card, await phone.unread()


async def test_one_tap_posts_once_in_each_place_at_its_time_across_restarts(
    mastodon, rada, clock, phone, telegram, model
):
    for name in "ab":
        rada.write(f"workspaces/coach/artifacts/{name}.png", PNG + name.encode())
    async with started(rada, clock):
        card, _ = await approve(phone, model, pictures=["artifacts/a.png", "artifacts/b.png"])
    assert f"@field_notes, {mastodon.url}, on Tuesday 16 March at 9:00" in card.body
    assert sum(message.is_photo for message in phone.messages) == 2
    rada.write("workspaces/coach/artifacts/a.png", PNG + b"swapped")
    mastodon.faults, calls = [503, "drop"], len(model.requests)
    for moment, count in (("08:59", 0), ("09:00", 2), ("09:01", 2), ("09:05", 2), ("11:00", 2)):
        clock.set(f"2027-03-16T{moment}+01:00")
        async with started(rada, clock) as (app, parts):
            await tick(app, parts)
            await app.until_answered()
        assert len(in_channel(telegram)) == count
    assert [status["status"] for status in mastodon.statuses.values()] == [TEXT]
    assert in_channel(telegram)[0].document[1] == mastodon.media[0] == PNG + b"a"
    assert f"- mastodon ({mastodon.url}): published, {mastodon.url}/@me/1" in rada.read(REGISTER)
    assert "- notes (@field_notes): published, https://t.me/" in rada.read(REGISTER)
    assert len(model.requests) == calls and not list(rada.home.glob("run/posts/*"))
    async with started(rada, clock):
        await phone.unread()
        model.script(call("publish", text=TEXT, to="mastodon"))
        assert f"has gone to {mastodon.url} before" in (await phone.ask("Again")).body


@needs("agenda")
async def test_a_post_that_waits_is_open_and_can_be_withdrawn_there(mastodon, app, phone, model):
    await approve(phone, model)
    shown = await phone.ask("/open")
    assert shown.body.endswith("1. 📣 Frost is coming. Cover the *figs*. – on Tuesday at 9:00")
    await phone.choose(shown, "Withdraw")
    assert (await phone.ask("/open")).body == "Nothing is open."


@pytest.mark.parametrize("change", ["register", "draft", "destination", "withdrawal", "lateness"])
async def test_what_the_tap_no_longer_covers_does_not_go(
    mastodon, live, rada, phone, telegram, model, change
):
    draft = rada.write("workspaces/coach/artifacts/drafts/frost.md", f"# Draft\n{TEXT}")
    _, (waiting, _) = await approve(phone, model, to="notes")
    if change == "withdrawal":
        await phone.choose(waiting, "Withdraw")
    elif change == "destination":
        rada.configure(telegram={"channels": {"notes": "@other_notes"}})
    elif change != "lateness":
        path = draft if change == "draft" else rada.home / REGISTER
        path.write_text(path.read_text().replace("figs", "vines"))
    said = await live("2027-03-17T09:00" if change == "lateness" else "2027-03-16T09:00")
    assert in_channel(telegram) == [] and await live("2027-03-18T09:00") == []
    assert ["Not published" in message.body for message in said] == [True] * (
        change != "withdrawal"
    )


async def test_a_change_asks_again_and_only_the_failed_place_is_tried_again(
    mastodon, live, rada, phone, telegram, model
):
    await approve(phone, model)
    old = rada.read(REGISTER).split(" · ")[1][:8]
    card, _ = await approve(phone, model, text="No frost after all.", replaces=old)
    assert "It replaces the post that would go out on Tuesday" in card.body
    mastodon.faults = [403]
    (said,) = await live("2027-03-16T09:00")
    assert "Not published on mastodon" in said.body and "Published, and checked" in said.body
    again = said.buttons["Try again"]
    await phone.choose(said, "Try again")
    await live("2027-03-16T09:01")
    phone.press(said, data=again)
    assert "already closed" in (await phone.next()).body
    await live("2027-03-16T09:02")
    assert (
        [m.text for m in in_channel(telegram)]
        == [s["status"] for s in mastodon.statuses.values()]
        == ["No frost after all."]
    )


@needs("mcp")
async def test_an_mcp_tool_is_a_destination(live, rada, phone, model):
    posts, server = rada.user / "posts.txt", Path(__file__).parents[3] / "mcp_blog.py"
    blog = {"tool": "blog.publish", "arguments": {"channel": "garden"}}
    rada.configure(
        mcp={"blog": {"command": [sys.executable, str(server), str(posts)]}}, publish={"blog": blog}
    )
    rada.bound("coach", "tools: [publish, blog.publish]")
    await approve(phone, model, to="blog")
    assert "https://blog.example/garden/1" in (await live("2027-03-16T09:00"))[0].body
    assert posts.read_text() == f"garden: {TEXT}\n"


async def test_a_post_that_is_withdrawn_while_a_try_fails_stays_withdrawn(
    mastodon, live, rada, phone, telegram, model
):
    _, (waiting, _) = await approve(phone, model, to="notes")

    async def withdraw(method, parameters):
        if method == "getChat" and telegram.faults[method]:
            phone.press(waiting, "Withdraw")
            await until(lambda: ": withdrawn" in rada.read(REGISTER))

    telegram.on_call, telegram.faults["getChat"] = withdraw, [Refusal(502, "Bad Gateway")]
    await live("2027-03-16T09:00")
    await live("2027-03-16T09:10")
    assert in_channel(telegram) == [] and ": withdrawn" in rada.read(REGISTER)


@needs("facts")
async def test_erasing_words_of_a_waiting_post_withdraws_it_with_its_pictures(
    mastodon, live, rada, phone, telegram, model
):
    rada.write("workspaces/coach/artifacts/a.png", PNG)
    await approve(phone, model, to="notes", pictures=["artifacts/a.png"])
    await phone.tap(await phone.ask("/memory"), "Erase")
    await phone.choose(await phone.ask("Frost is coming"), "Erase for good")
    assert "Frost" not in rada.read(REGISTER)
    assert not list(rada.home.glob("run/posts/*"))
    assert await live("2027-03-16T09:00") == [] and in_channel(telegram) == []


async def test_a_mention_counts_without_its_domain_and_a_link_without_its_full_stop(
    mastodon, attempt, phone
):
    text = f"@eva@{'long' * 10}.example see https://example.org/{'a' * 60}. ".ljust(606, "x")
    assert "Shorten" in (await attempt(call("publish", text=f"{text}x", to="mastodon")))[0]
    _, (card,) = await attempt(call("publish", text=text, to="mastodon"))
    phone.press(card, "Approve")
    await phone.unread()
    assert [status["status"] for status in mastodon.statuses.values()] == [text]


@pytest.mark.parametrize(
    ("faults", "words"), [([], "character limit of 500 exceeded"), ([403], "currently disabled")]
)
async def test_mastodons_reason_for_a_refusal_is_quoted(
    faults, words, mastodon, rada, app, phone, model
):
    rada.configure(publish={"mastodon": {"mastodon": mastodon.url, "characters": 900}})
    mastodon.faults = faults
    card, said = await approve(phone, model, text="x" * 600, to="mastodon", when="")
    shown = "\n".join(message.body for message in (card, *said))
    assert words in shown and "MASTODON_TOKEN" not in shown
