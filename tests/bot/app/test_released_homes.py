"""A home that a released Rada left in mid-use goes on. `tests/releases/make_home.py` makes one."""

import hashlib
import itertools
import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

from bot.app.web import server
from bot.app.web.settings import WEB
from tests.fakes.model import call
from tests.fakes.server import free_port, until
from tests.fakes.telegram import CHANNEL, TOKEN, Shown
from tests.harness import needs, serving

RELEASES = sorted(path.parent for path in Path(__file__).parents[2].glob("releases/*/rada.sql"))

# The first release's home holds only what the first five tests carry on.
full_homes = pytest.mark.parametrize(
    "rada",
    [path for path in RELEASES if path.name != "2090bd4"],
    ids=lambda path: path.name,
    indirect=True,
)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def rada(request, newcomer, telegram, model, clock):
    rada, release = newcomer, request.param
    shutil.copytree(release / "home", rada.home)
    rada.write(".env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    settings = rada.read("rada.yaml").replace("@TELEGRAM@", telegram.url)
    rada.page_address = f"127.0.0.1:{free_port()}"
    settings = settings.replace("127.0.0.1:0", rada.page_address)
    rada.write("rada.yaml", settings.replace("@MODEL@", model.url))
    (rada.home / "run").mkdir(exist_ok=True)
    with closing(sqlite3.connect(rada.home / "run/rada.db")) as db:
        db.executescript((release / "rada.sql").read_text().replace("@HOME@", str(rada.home)))
    phone = json.loads((release / "phone.json").read_text())
    clock.at, telegram._ids = phone["at"] + 60, itertools.count(1000)
    telegram.update_ids = itertools.count(1000)
    rada.cookie = phone.get("cookie")
    rada.shown = {name: Shown(**fields) for name, fields in phone["messages"].items()}
    return rada


@pytest.fixture
async def app(parts):
    web = parts.home.setting(WEB)
    page = [server.connected(parts, web)] if web else []
    async with serving(parts, *page) as app:
        yield app


@pytest.fixture
async def browser(rada, shown):
    """The browser that signed in under the old release. A cookie is named for its home's path."""
    name = f"rada-{hashlib.sha256(bytes(rada.home)).hexdigest()[:8]}"
    address = f"http://{rada.page_address}"
    async with httpx.AsyncClient(
        base_url=address, headers={"origin": address}, cookies={name: rada.cookie}, trust_env=False
    ) as client:
        yield client


@pytest.fixture
async def shown(rada, app, phone, telegram):
    """The old messages with buttons, once the one that was never sent has come."""
    assert (await phone.next()).text == "Coach\nRest it for two days."
    telegram.messages[:0] = rada.shown.values()
    return rada.shown


async def test_the_conversation_goes_on_in_its_log(rada, shown, phone, model):
    logs = rada.logs
    assert (await phone.ask("And then?")).text == "Coach\nFine."
    assert all(words in model.asked()[0].history for words in ("left knee", "Rest it"))
    await until(lambda: "And then?" in logs[-1].read_text())
    assert rada.logs == logs and logs[-1].read_text().count("Rest it") == 1


async def test_the_approval_runs_at_a_tap(rada, shown, phone):
    assert (await phone.tap(shown["approval"], "Approve")).body == "Fine.\n\nForgot: Loan"
    await until(lambda: "Approved and done" in shown["approval"].text)
    assert "Loan" not in rada.read("state/pages/finance.md")


async def test_the_grant_holds_and_can_be_revoked(rada, shown, phone, model):
    model.script(call("delete_files", paths=["artifacts/older.md"]))
    assert (await phone.ask("The older one too")).body == "Fine."
    assert not (rada.home / "workspaces/coach/artifacts/older.md").exists()
    assert "Revoked" in (await phone.tap(await phone.ask("/grants"), "Revoke")).body


async def test_each_undo_works(rada, shown, phone):
    assert "Knee" in rada.read("state/pages/coach.md")
    for name in ("remembered", "moved"):
        phone.press(shown[name], "Undo")
    await until(lambda: all("Undone" in shown[name].text for name in ("remembered", "moved")))
    assert "Knee" not in rada.read("state/pages/coach.md")
    assert rada.read("workspaces/coach/artifacts/[ab].md") == "ab"


@needs("reminders")
async def test_the_reminder_fires(shown, live, clock):
    (fired,) = await live(datetime.fromtimestamp(clock.at + 1200, UTC).isoformat())
    assert fired.text == "Coach\n⏰ Stretch" and len(fired.buttons) == 2


def about(words, messages):
    return [message for message in messages if words in message.text]


async def press(phone, message, label):
    """Presses a button, and waits until all that it causes has happened."""
    phone.press(message, label)
    await phone.unread()


@full_homes
async def test_a_fact_is_known_in_a_new_conversation_and_can_be_corrected(
    rada, shown, phone, model
):
    await phone.ask("/new")
    model.script(call("remember", topic="Town", text="Lives in Linz", quote="I moved to Linz"))
    phone.send("I moved to Linz")
    await phone.unread()
    assert "Lives in Brno" in model.asked()[0].everything
    page = rada.read("state/pages/coach.md")
    assert "**Town**: Lives in Linz" in page and "**Town** was: Lives in Brno" in page


@full_homes
@needs("promises")
async def test_each_open_promise_is_asked_about_at_its_time_and_no_other_is(shown, live):
    assert about("How did it go?", await live("2026-12-24T17:59", 12 * 3600)) == []
    (single,) = await live("2026-12-24T18:00")
    assert single.text == "Coach\nYou said:\n“I will call the bank on Thursday”\n\nHow did it go?"
    later = await live("2027-01-02T10:00", 12 * 3600)
    assert len(about("I will swim every Friday", later)) == 2
    assert about("bank", later) == about("rent", later) == about("letter", later) == []


@full_homes
@needs("promises")
async def test_the_waiting_follow_up_closes_its_promise(rada, shown, phone):
    assert "Post the letter" in (await phone.ask("/promises")).body
    await press(phone, shown["follow-up"], "Done")
    assert not shown["follow-up"].buttons
    assert re.search(r"\[x\].*Post the letter", rada.read("state/commitments.md"))
    assert "Promise kept: Post the letter" in rada.stream


@full_homes
@needs("promises", "reminders")
async def test_a_private_advisors_promise_and_reminder_stay_with_it(
    rada, shown, live, phone, model
):
    await phone.ask("/finance What is ahead of me?")
    (reminder,) = about("Grief diary", await live("2026-12-23T21:00"))
    (question,) = about("ring my sister", await live("2026-12-26T18:00"))
    assert reminder.speaker == question.speaker == "Therapist"
    await press(phone, reminder, "Done")
    await press(phone, question, "Done")
    for name in ("finance", "coach", "therapist"):
        await phone.ask(f"/{name} What have I done lately?")
    own = [one.everything for one in model.asked() if "You are the therapist" in one.system]
    others = [one.everything for one in model.requests if one.everything not in own]
    assert "Ring my sister" in own[-1]
    assert not re.search("my sister|Grief diary", "".join([*others, rada.stream]))


@full_homes
@needs("tracks", "tables")
async def test_a_track_goes_on_from_its_old_numbers(shown, phone, model):
    model.script(
        call("track", series="weight", value=80.5, quote="I weighed 80.5", unit="kg"),
        call("query_table", path="track:weight", sql="SELECT sum(value) FROM data"),
    )
    phone.send("I weighed 80.5")
    await phone.unread()
    assert re.search(r"\b244(\.0)?$", model.asked()[-1].last)


@full_homes
@needs("council")
async def test_the_councils_buttons_record_the_choice_and_it_is_reviewed(rada, shown, live, phone):
    assert "70%" in (await phone.tap(shown["council"], "Finance")).body
    await press(phone, shown["council"], "Take it")
    assert "Vienna? – Take it" in (await phone.ask("/decisions")).body
    (review,) = about("Vienna", await live("2027-01-11T20:00"))
    assert review.body.endswith("You chose: Take it. How did it turn out?")
    await press(phone, review, "Well")
    assert "- Outcome: well" in rada.read("state/decisions/*.md")


@full_homes
@needs("reminders")
async def test_a_single_reminder_rings_once_and_a_repeating_one_each_week(shown, live):
    def rung(messages):
        """One that got no tap comes back in a list, which is no second ring."""
        return [one for one in messages if not one.body.startswith("Still open")]

    assert about("Dentist", await live("2026-12-23T14:59")) == []
    assert [one.text for one in await live("2026-12-23T15:00")] == ["Coach\n⏰ Dentist"]
    for sunday in ("2026-12-27", "2027-01-03"):
        before = rung(await live(f"{sunday}T08:59"))
        assert about("Pills", before) == about("Dentist", before) == about("figs", before) == []
        assert [one.text for one in rung(await live(f"{sunday}T09:00"))] == ["Coach\n⏰ Pills"]


@full_homes
@needs("reminders")
async def test_an_old_reminder_is_listed_and_can_be_cancelled(shown, live, phone):
    listed = await phone.ask("/reminders")
    names = re.findall("Stretch|Dentist|Grief diary|Pills|figs", listed.body)
    assert names == ["Stretch", "Dentist", "Grief diary", "Pills"]
    await press(phone, listed, "Cancel 2")
    rung = about("⏰", await live("2026-12-23T15:00"))
    assert len(about("Stretch", rung)) == 1 and about("Dentist", rung) == []


@full_homes
@needs("reminders")
@pytest.mark.parametrize(
    ("label", "again"), [("Snooze", ["Coach\n⏰ Water the figs"]), ("Done", [])]
)
async def test_the_reminder_that_has_rung_takes_its_answer(label, again, shown, live, phone):
    await press(phone, shown["rung"], label)
    assert not shown["rung"].buttons and re.search("Done|Again in 10", shown["rung"].body)
    assert [one.text for one in await live("2026-12-22T19:11")] == again


@full_homes
@needs("reminders", "promises", "tracks")
async def test_a_reminder_a_promise_and_a_number_can_still_be_undone(rada, shown, live, phone):
    assert "9000" in rada.read("state/tracks/*")
    assert "Run" in (await phone.ask("/promises")).body
    for name in ("reminder", "promised", "tracked"):
        await press(phone, shown[name], "Undo")
        assert "Undone" in shown[name].text
    assert await live("2026-12-22T19:30") == []
    promises = (await phone.ask("/promises")).body
    assert "Run" not in promises and "Call the bank" in promises
    assert "9000" not in rada.read("state/tracks/*")


@full_homes
@needs("publish")
async def test_the_waiting_post_goes_out_once_with_its_picture(rada, shown, live, telegram):
    def posts():
        return [message for message in telegram.messages if message.chat == CHANNEL["id"]]

    picture = rada.home / "workspaces/coach/artifacts/figs.png"
    approved = picture.read_bytes()
    picture.unlink()
    await live("2026-12-24T08:59")
    assert posts() == []
    await live("2026-12-24T09:00")
    await live("2026-12-24T10:00")
    assert [(post.text, post.document[1]) for post in posts()] == [("Frost is coming.", approved)]
    assert "(@field_notes): published" in rada.read("workspaces/coach/PUBLISHED.md")


@full_homes
@needs("invoices")
async def test_the_issued_invoice_keeps_its_number_and_the_next_follows_it(
    rada, shown, phone, model
):
    async def bill():
        model.script(call("make_invoice", path="artifacts/invoice.yaml"))
        phone.send("Make the invoice")
        return [message.document[0] for message in await phone.unread() if message.document]

    assert await bill() == ["2026-001.pdf"]
    draft = "workspaces/coach/artifacts/invoice.yaml"
    rada.write(draft, rada.read(draft).replace("Müller", "Novák"))
    assert await bill() == ["2026-002.pdf"]
    assert rada.read("workspaces/coach/INVOICES.md").count("\n- 2026-00") == 2


@full_homes
async def test_a_file_that_the_person_sent_can_be_asked_back(shown, phone, model):
    model.script(call("send_file", path="artifacts/received/lease.txt"))
    sent = await phone.ask("Send me my lease")
    assert sent.document == ("lease.txt", b"The notice is three months.")
    await phone.unread()
    model.script(call("send_file", path="document:the lease"))
    phone.send("/finance Send me the lease")
    assert [one.document for one in await phone.unread() if one.document] == [sent.document]


@full_homes
@needs("schedules")
async def test_the_job_covers_the_time_since_its_last_success(shown, live, model):
    await live("2026-12-22T23:00")
    assert model.asked("heartbeat") == []
    await live("2026-12-25T07:00")
    (run,) = model.asked("heartbeat")
    assert re.search(r"from 2026-12-21T07:00\S+ until.* 2026-12-25T07:00", run.last)


@full_homes
async def test_the_browser_is_still_signed_in_and_has_its_chat_and_its_file(rada, browser, model):
    rada.write("workspaces/coach/artifacts/plan.md", "changed since")
    chat = (await browser.get("/chat")).text
    assert "Send me the plan" in chat and "Here is the plan." in chat
    link = re.search(r'href="([^"]+)">📎 plan.md', chat)[1]
    assert (await browser.get(link)).text == "plan"
    await browser.post("/chat", data={"text": "Thank you"})
    await until(lambda: any("Thank you" in one.last for one in model.asked()))
    browser.cookies.clear()
    assert (await browser.get("/chat")).status_code == 401


@needs("lists", "goals", "agenda")
async def test_its_advisors_keep_lists_numbers_and_goals(rada, shown, phone, model):
    said = "I am 92 kg, and want 87 in a year"
    goal = {"text": "Get lighter", "series": "mass", "target": 87, "by": "365d"}
    model.script(
        call("update_list", name="shopping", add=["kefir"]),
        call("track", series="mass", value=29, unit="kg", quote=said),
        call("track", series="mass", value=92, quote=said, correct=True),
        call("set_goal", quote=said, **goal),
        "Noted.",
    )
    await phone.ask(said)
    assert "kefir" in (await phone.ask("/lists")).body
    assert "92 kg" in (await phone.ask("/goals")).body
    assert "open" in (await phone.ask("/open")).body
