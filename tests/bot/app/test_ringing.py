"""Where a notice rings, with a push service on loopback."""

import pytest

from bot.app.web import ringer
from bot.app.web.push import Pusher
from bot.app.web.sessions import Subscription
from tests.bot.app.test_page import fill, press
from tests.bot.with_page import app_with_page, signed_in_browser  # noqa: F401
from tests.fakes.model import call
from tests.fakes.push import FakePush
from tests.fakes.server import until
from tests.harness import needs

pytestmark = needs("reminders")


@pytest.fixture
async def push(rada, browser, monkeypatch):
    monkeypatch.setattr(ringer, "_TRIES", (0, 0))
    monkeypatch.setattr(ringer, "_GRACE", 0.3)
    push = await FakePush().start()
    rada.configure(web={"push_services": [push.url]})
    assert (await browser.post("/push?try", json=push.subscription)).status_code == 204
    assert push.messages.pop()["body"] == "Notifications work."
    yield push
    await push.stop()
    assert push.violations == []


@pytest.fixture
def ring(rada, live, phone, parts):
    """Has a reminder ring, and gives what the phone has got once the page has done its part."""

    async def ring(text):
        at = parts.clock.now()
        rada.write("state/reminders.md", f"- [ ] 2027-03-10 10:{at.minute + 1:02} {text}\n")
        got = await live(f"2027-03-10T10:{at.minute + 1:02}")
        await dealt_with(parts)
        return [*got, *await phone.unread()]

    return ring


async def dealt_with(parts):
    def is_done():
        shown = parts.channels.channel("web:me").transcript.all()
        return parts.store.notes.get(ringer._RUNG) == max((one.number for one in shown), default=0)

    await until(is_done)


async def test_the_person_chooses_where_it_rings_and_whether_the_words_show(push, browser, ring):
    assert [one.body for one in await ring("Take the pill")] == ["⏰ Take the pill"]
    (hidden,) = push.messages
    assert "pill" not in str(hidden) and hidden["url"] == "/chat#m1"

    settings = await browser.get("/settings")
    await fill(browser, settings, "Text in notifications", "yes")
    await fill(browser, settings, "Where Rada rings", "app")
    assert await ring("Call Ota " + "ž" * 3000) == []
    assert push.messages[1]["body"].startswith("⏰ Call Ota")

    await fill(browser, settings, "Where Rada rings", "telegram")
    assert len(await ring("Stretch")) == 1 and len(push.messages) == 2


async def test_a_notice_goes_to_telegram_when_a_push_fails_or_has_ended(push, rada, ring, phone):
    rada.configure(web={"rings": "app"})
    push.status = 503
    (copy,) = await ring("Take the pill")
    await phone.choose(copy, "Done")
    assert "[x]" in rada.read("state/reminders.md") and push.tries == 3
    push.status = 410
    copy, told = await ring("Call Ota")
    assert "Call Ota" in copy.body and "no longer takes notifications" in told.body
    assert [one.body for one in await ring("Stretch")] == ["⏰ Stretch"] and push.tries == 4


async def test_an_answer_or_a_card_rings_unless_it_is_seen_and_never_goes_to_telegram(
    push, browser, app, parts, phone, model, rada
):
    async def write(text, seen=None):
        await browser.post("/chat", data={"text": text})
        await app.until_answered()
        if seen:
            await browser.post(f"/seen/{seen}")
        await dealt_with(parts)

    ringer._GRACE = 30
    await write("Hello", seen=2)
    ringer._GRACE = 0.1
    assert push.messages == []
    rada.write("workspaces/coach/artifacts/a", "x")
    model.script(call("delete_files", paths=["artifacts/a"]), "About your rash.")
    await write("Delete a")
    assert [one["body"] for one in push.messages] == ["Your answer is ready."]
    push.status = 500
    await write("And my rash?")
    assert [one.body for one in await phone.unread()] == [
        "A message waits in the app, which could not ring."
    ]
    tries = push.tries
    await press(browser, await browser.get("/settings"), "Sign out")
    assert parts.channels.also_shown_in("telegram:1001") == [] and push.tries == tries


async def test_only_a_push_services_address_is_taken(push, browser, parts):
    def accepts(endpoint):
        """It only reads the address."""
        own = Subscription(**push.subscription | {"endpoint": endpoint})
        return Pusher(parts.home, parts.store.notes, parts.clock).accepts(own)

    assert accepts("https://fcm.googleapis.com/x") and accepts("https://web.push.apple.com/x")
    for host in ("push.apple.com.example", "xpush.apple.com", "push.apple.com:8", "a@example.org"):
        assert not accepts(f"https://{host}/x")
    assert not accepts("http://fcm.googleapis.com/x")
    other = await FakePush().start()
    for body in (other.subscription, push.subscription | {"p256dh": "x"}, {"endpoint": 1}):
        assert (await browser.post("/push?try", json=body)).status_code == 400
    await other.stop()
    assert other.tries == 0
