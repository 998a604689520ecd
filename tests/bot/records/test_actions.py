"""An action works once, from any device, and every copy shows what became of it."""

import re

import pytest

from bot.app.web import server
from bot.app.web.settings import WEB
from tests.bot.app.test_page import press
from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import needs, serving, signed_in

SUMMARY = "It pays.\nOptions: Take it | Stay\nSteps: Sign it. | Tell them no.\nRemind: 2027-03-12"


@pytest.fixture
async def app(rada, parts):
    rada.configure(web={"listen": "127.0.0.1:0"})
    async with serving(parts, server.connected(parts, parts.home.setting(WEB))) as app:
        yield app


@pytest.fixture
async def browser(app, parts):
    async with signed_in(parts) as client:
        yield client


@needs("promises")
async def test_later_is_one_day_however_often_and_wherever_it_is_pressed(
    browser, live, rada, phone
):
    rada.write("state/commitments.md", "- [ ] 2027-03-10 11:00 Call the bank\n")
    (asked,) = await live("2027-03-10T11:00")
    listed = await phone.ask("/promises")
    stale = [(asked, asked.buttons["⏭ Later"]), (listed, listed.buttons["⏭ Later 1"])]
    today = await browser.get("/today")
    for _ in range(2):
        assert "ask again tomorrow at 11:00" in (await press(browser, today, "Later")).text
    await until(lambda: all("ask again tomorrow" in one.body for one in (asked, listed)))
    for message, data in stale:
        phone.press(message, data=data)
    await phone.unread()
    assert "- [ ] 2027-03-11 11:00 Call the bank" in rada.read("state/commitments.md")
    assert not asked.buttons
    await phone.choose(listed, "Done")
    assert "[x]" in rada.read("state/commitments.md")


@needs("promises")
async def test_a_tap_on_a_row_that_was_edited_by_hand_only_shows_how_it_stands(live, rada, phone):
    rada.write("state/commitments.md", "- [ ] 2027-03-10 11:00 Call (by -) ^abc123\n")
    (asked,) = await live("2027-03-10T11:00")
    rada.write("state/commitments.md", edited := "- [ ] 2027-04-01 Call (by -) ^abc123\n")
    await phone.choose(asked, "Drop")
    assert rada.read("state/commitments.md") == edited and "1 April" in asked.body
    await phone.choose(asked, "Drop")
    assert "[-]" in rada.read("state/commitments.md")


@needs("reminders")
async def test_a_reminder_that_has_rung_is_snoozed_once_from_either_device(
    browser, attempt, live, phone
):
    await attempt(call("remind", text="Stretch", when="1h"))
    (rung,) = await live("2027-03-10T11:00")
    snooze = rung.buttons["💤 Snooze"]
    await press(browser, await browser.get("/today"), "Snooze")
    await until(lambda: "Again in 10" in rung.body and not rung.buttons)
    phone.press(rung, data=snooze)
    await phone.unread()
    assert [one.body for one in await live("2027-03-10T12:00", 300)] == ["⏰ Stretch"]


@needs("reminders", "agenda")
@pytest.mark.parametrize("stamp", ["", " (by -, snoozed) ^abc123"])
@pytest.mark.parametrize(("text", "box"), [("Stretch", "[x]"), ("Stretch twice", "[ ]")])
async def test_done_from_before_the_ring_holds_unless_the_reminder_was_edited(
    browser, live, rada, stamp, text, box
):
    rada.write("state/reminders.md", f"- [ ] 2027-03-10 11:00 Stretch{stamp}\n")
    today = await browser.get("/today")
    assert [one.body for one in await live("2027-03-10T11:00")] == ["⏰ Stretch"]
    rada.write("state/reminders.md", rada.read("state/reminders.md").replace("Stretch", text))
    await press(browser, today, "Done")
    assert box in rada.read("state/reminders.md")


@needs("council")
async def test_a_stale_option_rewrites_no_decision_and_a_new_choice_has_its_own_reminder(
    browser, rada, phone, model
):
    model.otherwise["chat"] = lambda request: SUMMARY if "You chair" in request.system else "Go."
    advice = await phone.ask("/council finance coach: Should I take the job?")
    stay = advice.buttons["👉 Stay"]
    undecided = await browser.get("/decisions")
    await phone.choose(advice, "Not decided")
    assert "It pays" in rada.read("state/reminders.md")
    await press(browser, await browser.get("/decisions"), "Take it")
    await until(lambda: "You chose: Take it" in advice.body)
    assert re.findall(r"Prague (.*) \(by", rada.read("state/reminders.md")) == ["Sign it."]
    await press(browser, await browser.get("/decisions"), "Well")
    decided = rada.read("state/decisions/*.md")
    phone.press(advice, data=stay)
    assert "Well" in (await phone.next()).body
    assert "Well" in (await press(browser, undecided, "Stay")).text
    assert rada.read("state/decisions/*.md") == decided and "- Choice: Take it" in decided
    assert "Sign it" not in rada.read("state/reminders.md")


@needs("files")
@pytest.mark.parametrize("undone_on", ["phone", "page"])
async def test_a_plan_that_was_approved_on_the_page_is_undone_from_either_copy(
    browser, rada, phone, model, undone_on
):
    async def tap_on_the_page(verb):
        async def button():
            return re.search(rf'value="({verb}:[^"]+)"', (await browser.get("/chat")).text)

        while not (found := await button()):
            await phone.unread()
        await browser.post("/chat", data={"data": found[1]})

    paths = [rada.write(f"workspaces/coach/artifacts/{name}.md", name) for name in "ab"]
    model.script(call("delete_files", paths=["artifacts/a.md", "artifacts/b.md"]))
    card = await phone.ask("Tidy up")
    await browser.post("/chat", data={"text": "/pending"})
    await tap_on_the_page("approve")
    await until(lambda: "↩️ Undo" in card.buttons)
    assert not any(path.exists() for path in paths)
    if undone_on == "phone":
        phone.press(card, "Undo")
    else:
        await tap_on_the_page("unmove")
    await until(lambda: "Undone" in card.body)
    assert all(path.exists() for path in paths)
