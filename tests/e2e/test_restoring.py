"""A restored home repeats no outward action, and holds all that would go out for a new tap."""

import asyncio
import shutil
import sys
from pathlib import Path

import pytest

from state import git, history
from tests.fakes.model import call, say
from tests.fakes.server import until
from tests.fakes.telegram import CHANNEL
from tests.harness import needs

PNG = b"\x89PNG\r\n\x1a\n a picture"
BLOG = Path(__file__).parents[1] / "mcp_blog.py"


@pytest.fixture
def back_up(rada, tmp_path):
    async def back_up():
        await until(lambda: not rada.query("SELECT 1 FROM outbox"))
        await rada.run("backup", str(tmp_path / "backup.tgz"), "--with-secrets")

    return back_up


@pytest.fixture
def restore(rada, tmp_path, phone):
    """Restores into another folder, and gives the one message that follows."""

    async def restore(seconds_later=0):
        await phone.unread()
        await rada.kill()
        shutil.rmtree(rada.home)
        rada.home = rada.user / "restored"
        rada.env["RADA_HOME"] = str(rada.home)
        assert (await rada.run("restore", str(tmp_path / "backup.tgz"))).code == 0
        rada.env["CLOCK_FILE"] = str(rada.write("run/clock", str(seconds_later)))
        rada.command = [sys.executable, str(Path(__file__).with_name("shifted_clock.py"))]
        await rada.start()
        (listing,) = await phone.unread()
        assert "restored from a backup" in listing.body
        return listing

    return restore


@needs("publish")
async def test_a_post_that_was_withdrawn_after_the_backup_waits_for_a_new_tap(
    rada, phone, model, telegram, back_up, restore
):
    def posted():
        return [message for message in telegram.messages if message.chat == CHANNEL["id"]]

    rada.configure(telegram={"channels": {"notes": "@field_notes"}})
    rada.bound("coach", "tools: [publish]")
    rada.write("workspaces/coach/artifacts/a.png", PNG)
    await rada.start()
    waiting = []
    for text in ("Frost is coming.", "Buy bulbs."):
        model.script(call("publish", text=text, when="1h", pictures=["artifacts/a.png"]))
        phone.send("Post it")
        phone.press((await phone.unread())[-1], "Approve")
        waiting.append((await phone.unread())[0])
    await back_up()
    assert "Withdrawn" in (await phone.choose(waiting[0], "Withdraw")).body

    listing = await restore(4000)
    assert "Frost is coming." in listing.body and "Buy bulbs." in listing.body
    await asyncio.sleep(2.5)
    assert posted() == []

    keys = dict(listing.buttons)
    await phone.choose(listing, "Drop 1", "Go on 2")
    await until(posted)
    assert "Published" in (await phone.next()).body
    phone.press(listing, data=keys["▶️ Go on 1"])
    assert "already closed" in (await phone.next()).body
    assert [(one.text, one.document[1]) for one in posted()] == [("Buy bulbs.", PNG)]
    await rada.restart()
    assert "Nothing waits" in (await phone.ask("/pending")).body


@needs("mcp", "schedules")
async def test_a_card_a_grant_and_a_job_are_held_in_one_message(
    rada, phone, model, site, back_up, restore
):
    posts = rada.user / "posts.txt"
    rada.configure(mcp={"blog": {"command": [sys.executable, str(BLOG), str(posts)]}})
    rada.configure(search={"url": site.url})
    site.pages["/search"] = {"results": []}
    rada.bound("coach", "tools: [blog.publish, web_search]")
    job = '---\njobs: [{name: digest, cron: "0 0 1 1 *", do: Publish the digest.}]\n---\n'
    rada.write("workspaces/coach/HEARTBEAT.md", job)
    await rada.start()
    model.script(call("web_search", query="figs"))
    await phone.tap(await phone.ask("Search"), "Always")
    model.script(call("blog__publish", channel="garden", text="Figs"))
    card = await phone.ask("Post it")
    approve = card.buttons["✅ Approve"]
    await back_up()
    await phone.tap(card, "Approve")

    listing = await restore(370 * 86400)
    for words in ("blog.publish", "Always for", "digest"):
        assert words in listing.body
    assert "Nothing is allowed" in (await phone.ask("/grants")).body
    phone.press(card, data=approve)
    again = await phone.next()
    assert "may have been done since the backup" in again.body and "Approve" in str(again.buttons)
    assert "Approved and done" in card.body and posts.read_text() == "garden: Figs\n"

    await phone.choose(listing, "Go on 2", "Go on 3")
    assert "web_search" in (await phone.ask("/grants")).body
    await asyncio.sleep(1.5)
    assert not any("Publish the digest" in one.everything for one in model.requests)
    await phone.tap(again, "Approve")
    assert posts.read_text() == "garden: Figs\n" * 2


async def test_a_message_that_waited_at_the_backup_is_not_answered_again_unasked(
    serving, phone, model, back_up, restore
):
    gate = asyncio.Event()
    model.script(say(gate, "First."))
    phone.send("One")
    await until(model.asked)
    phone.send("Two")
    await until(lambda: len(serving.query("SELECT 1 FROM inbox WHERE status = 'waiting'")) == 2)
    await back_up()
    gate.set()
    await phone.unread()
    asked = len(model.asked())
    listing = await restore()
    assert "Your message: Two" in listing.body and len(model.asked()) == asked
    assert (await phone.tap(listing, "Go on")).body == "Fine."


@needs("schedules", "web")
async def test_a_held_schedule_can_be_released_after_its_persona_is_renamed(
    rada, phone, back_up, restore
):
    rada.bound("finance", "tools: [fetch]")
    job = '---\njobs: [{name: digest, cron: "0 0 1 1 *", do: Digest.}]\n---\n'
    rada.write("workspaces/finance/HEARTBEAT.md", job)
    await rada.start()
    await phone.ask("Hello")
    await back_up()
    listing = await restore()
    assert (await rada.run("rename", "finance", "purse")).code == 0
    held = "SELECT key FROM notes WHERE key LIKE 'schedule-held:%'"
    assert rada.query(held) == [("schedule-held:purse",)]
    await phone.choose(listing, "Go on")
    assert rada.query(held) == []


async def test_a_message_that_was_being_answered_at_the_backup_is_named(
    rada, phone, model, back_up, restore
):
    async def never(request):
        await asyncio.Future()

    model.script(never)
    await rada.start()
    phone.send("What about the lease?")
    await until(model.asked)
    await back_up()
    phone.send("/stop")
    listing = await restore()
    assert "What about the lease? – I was answering it" in listing.body and not listing.buttons
    assert "restored" not in (await phone.ask("/pending")).body


async def test_commits_go_on_after_a_restore_from_the_middle_of_one(rada, tmp_path, monkeypatch):
    page = rada.write("state/profile.md", "- One\n")
    history.commit(rada.home, history.Change("First"))
    page.write_text("- Two\n")
    with monkeypatch.context() as killed:
        killed.setattr(history, "_follow_own_commit", lambda home: None)
        history.commit(rada.home, history.Change("Second"))
    await rada.run("backup", backup := str(tmp_path / "backup.tgz"))
    shutil.rmtree(rada.home)
    await rada.run("restore", backup)
    page.write_text("- Three\n")
    history.commit(rada.home, history.Change("Third"))
    assert git.run(rada.home, "show", "HEAD:state/profile.md") == "- Three\n"
