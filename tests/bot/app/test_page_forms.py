"""All that the page shows can be mended there, and a mistake says what is wrong."""

import asyncio
import re
from datetime import date
from functools import partial

import lxml.html
import pytest

from bot.app.web import server
from bot.app.web.charts import laid_out
from bot.app.web.html_pages import markdown, qr_code
from bot.app.web.sessions import Sessions
from bot.core.events import WordsErased
from bot.core.pages import Chart
from bot.core.records.book import Book
from channels.base import Outgoing, Plot
from channels.web.channel import CHAT
from state import logs
from tests.bot.app.test_page import fill, press, words
from tests.bot.with_page import app_with_page, signed_in_browser  # noqa: F401
from tests.fakes.model import Fail, call
from tests.harness import needs

BESIDE = "//div[@class='field is-text' or @class='field is-number'][.//*[@aria-invalid]]"
SUMMARY = "**Agree:** It pays.\nOptions: Take it | Stay\nBacks: finance=1, coach=2\nReview: 20"


@needs("promises", "reminders", "agenda")
async def test_today_has_the_overdue_first_and_each_row_is_edited_and_undone(browser, rada, live):
    file = "state/commitments.md"
    rada.write(file, "- [ ] 2027-03-10 Run ^aaaaaa\n- [ ] 2027-03-08 Tax (by coach) ^bbbbbb\n")
    rada.write("state/reminders.md", "- [ ] 2027-03-10 10:30 Stretch\n")
    await live("2027-03-10T10:31")
    today = await browser.get("/today")
    assert words(today, "//h2") == "Overdue Today" and "Stretch" in today.text
    page = await press(browser, today, "Done")
    assert "[x] 2027-03-08 Tax" in rada.read(file)
    await press(browser, page, "Undo")
    assert "changed since" in (await press(browser, page, "Undo")).text
    assert "[ ] 2027-03-08 Tax" in rada.read(file) and "Promise open again" in rada.stream

    assert "cannot be empty" in words(await fill(browser, today, "Run", " "), BESIDE)
    await fill(browser, today, "Run", "Run 5 km: 50:30", "2027-03-12", "07:15")
    assert "2027-03-12 07:15 Run 5 km: 50:30" in rada.read(file)
    stale = await fill(browser, today, "Run", "Swim")
    assert "It now says: Run 5 km" in words(stale) and "Swim" not in rada.read(file)
    await fill(browser, stale, "Run", button="overwrite")
    assert "2027-03-10 Swim" in rada.read(file)
    await fill(browser, today, "Stretch", None, None, "11:00")
    assert any("Stretch" in one.body for one in await live("2027-03-10T11:00"))


@needs("files")
async def test_a_card_that_is_approved_on_today_shows_its_outcome_and_undo(
    browser, rada, phone, model, app
):
    paths = [rada.write(f"workspaces/coach/artifacts/{name}.md", name) for name in "ab"]
    model.script(call("delete_files", paths=["artifacts/a.md", "artifacts/b.md"]))
    await phone.ask("Tidy up")
    await press(browser, await browser.get("/today"), "Approve")
    await app.until_answered()
    today = await browser.get("/today")
    assert "Approved and done" in today.text and not paths[0].exists()
    await press(browser, today, "Undo")
    await app.until_answered()
    today = await browser.get("/today")
    assert "Undo<" not in today.text and all(path.exists() for path in paths)
    assert "Nothing is open" in (await press(browser, today, "Hide")).text

    steps = [{"do": "delete", "path": f"artifacts/{name}.md"} for name in "ab"]
    model.script(call("plan_files", steps=steps))
    await phone.unread()
    await phone.ask("Tidy up again")
    paths[1].write_text("Changed since the card.")
    await press(browser, await browser.get("/today"), "Approve")
    await app.until_answered()
    shown = words(await browser.get("/today"), "//div[@class='words']")
    assert "which I left: b.md in artifacts : it has changed" in shown and paths[1].exists()


@needs("settings")
async def test_a_setting_is_a_form_with_its_mistake_beside_it(browser, rada, model, phone, parts):
    page = await fill(browser, await browser.get("/settings"), "Quiet hours", "late")
    assert "like 22:00-07:00" in words(page, BESIDE) and 'value="late"' in page.text
    assert "rada.yaml" not in page.text
    page = await fill(browser, page, "Quiet hours", "10pm to 7am")
    assert str(parts.home.settings.quiet_hours) == "22:00-07:00"
    await fill(browser, page, "Quiet hours", "")
    assert parts.home.settings.quiet_hours is None
    for row, typed in (("Time zone", "Atlantis"), ("Tokens", "many"), ("Morning", "25:00")):
        assert typed in words(await fill(browser, page, row, typed), BESIDE)
    model.otherwise = dict.fromkeys(model.otherwise, lambda request: Fail(404))
    refused = await fill(browser, page, "test-model", "no-such-model")
    assert "Nothing was changed" in words(refused, BESIDE) and "no-such-model" in refused.text
    assert "The model is" in (await phone.choose(await phone.ask("/model no"), "Back")).body

    page = await fill(
        browser, await browser.get("/advisors?name=coach"), "What you tell", "private"
    )
    assert parts.home.persona("coach").is_private
    await fill(browser, await browser.get("/advisors"), "New advisor", "Garden", "For my roses.")
    assert "For my roses." in rada.read("workspaces/garden/AGENTS.md")


@needs("council")
async def test_a_decision_has_its_reasons_and_any_choice_or_outcome_can_be_changed(
    browser, rada, phone, model
):
    opinion = "Your mother is here.\nPosition: Stay"
    model.otherwise["chat"] = lambda request: SUMMARY if "You chair" in request.system else opinion
    advice = await phone.ask("/council finance coach: Should I take the job?")
    page = await browser.get("/decisions")
    assert "Your mother is here." in page.text and "It pays." in page.text
    log = await browser.get(f"/memory?conversation={rada.logs[0].stem}")
    assert "It pays." in log.text and "Backs" not in log.text + (await browser.get("/chat")).text

    asked = await press(browser, page, "Something else")
    assert "What did you choose?" in words(asked, "//dialog")
    page = await press(browser, asked, 'input name="typed"', typed="Ask for a raise")
    assert "- Choice: Ask for a raise" in rada.read("state/decisions/*.md")
    page = await press(browser, page, "Badly")
    page = await fill(browser, page, "Change the choice", "2", None, "well", "It was calm.")
    saved = rada.read("state/decisions/*.md")
    assert "- Choice: Stay\n- Outcome: well\n- In my words: It was calm." in saved
    assert "What did you choose?" in words(await fill(browser, page, "Change the", "0"), BESIDE)

    await fill(browser, page, "Change the choice", "", None, "")
    advice = await phone.ask("/council finance coach: Should I move?")
    await phone.choose(advice, "Something else")
    assert (await phone.next()).body == "What did you choose?"
    assert "You chose: Rent a room" in (await phone.ask("Rent a room")).body


async def test_memory_has_preferences_people_and_an_archived_advisors_facts(browser, rada):
    soul = '- 2027-03-01: For all advisors: Be brief. "be brief" ([[2027-03-01T10-00-00]])\n'
    rada.write("workspaces/coach/SOUL.md", f"Warm.\n\n## Preferences\n{soul}")
    rada.write("workspaces/_archive/therapist/AGENTS.md", "---\nprivate: true\n---\n")
    rada.write("state/pages/therapist.md", "## Board\n- **Jana (sister) · Trouble**: debts\n")
    memory = await browser.get("/memory")
    assert "therapist (archived)" in memory.text
    page = await fill(browser, memory, "Be brief", "Be very brief")
    assert "For all advisors: Be very brief. ([[" in rada.read("workspaces/coach/SOUL.md")
    await press(browser, page, "Forget")
    assert rada.read("workspaces/coach/SOUL.md") == "Warm.\n\n## Preferences\n"
    assert "Jana (sister) Trouble: debts" in words(await browser.get("/people"))
    await fill(browser, await browser.get("/people?name=Jana+(sister)"), "debts", "old loans")
    assert "old loans" in (await browser.get("/memory?page=therapist")).text
    assert "old loans" not in rada.read("state/conversations/*/*.md")


async def test_the_chat_has_each_message_of_every_channel_once_however_far_back(
    browser, rada, phone, app, clock, parts
):
    for day in range(1, 29):
        name = f"2027-02-{day:02}T23-59-58"
        entries = f"\n## 23:59:58 · me\n\n> Old {day}.\n\n## 00:00:03 · coach\n\nSo {day}.\n"
        rada.write(logs.in_home(name), logs.title(name, logs.Head("coach")) + entries)
    await browser.post("/chat", data={"text": "On the page."})
    await app.until_answered()
    plot = Plot(("2027-01-01", "2027-02-01"), (("", (1.5, 2.0)),), "kg")
    parts.messenger.send(CHAT, Outgoing("Coach", "A chart.", file="/gone.png", plot=plot))
    await app.until_answered()
    clock.at += 60
    await phone.ask("On the phone.")

    async def whole():
        said, address = [], "/chat"
        while address:
            page = await browser.get(address)
            said = [*re.findall(r"(?:Old|So|On the|A) \w+\.(?=</p>)", page.text), *said]
            address = "".join(re.findall(r'id="earlier"><a href="([^"]+)"', page.text))
        return said

    old = [f"{word} {day}." for day in range(1, 29) for word in ("Old", "So")]
    assert await whole() == [*old, "On the page.", "A chart.", "On the phone."]
    assert "Monday 1 March So 28." in words(await browser.get("/chat")).replace("Coach ", "")

    # The page's own messages go after 150 more, and the database's conversations after a week.
    for days in (0, 30):
        clock.at += 60 + days * 86400
        with parts.store.db.transaction():
            for talk in parts.store.conversations.unclosed():
                parts.store.conversations.mark_closed(talk, parts.clock.now())
            parts.store.conversations.prune(parts.clock.now())
            for number in range(75):
                parts.messenger.say(CHAT, str(number))
        await app.until_answered()
        assert sorted(await whole()) == sorted([*old, "On the page.", "A chart.", "On the phone."])
    found = await browser.get("/chat?q=phone")
    address = re.search(r'href="(/chat\?at=[^"#]+)', found.text)[1].replace("&amp;", "&")
    assert "On the phone." in words(await browser.get(address), "//*[@id='marked']")
    parts.registry.emit(WordsErased(lambda text: text, [], ["On the page."]))
    assert "A chart." not in await whole()


async def test_each_refusal_of_a_message_has_its_own_words_and_a_late_repeat_is_one(
    browser, model, app, parts, clock
):
    scripted = {"accept": "application/json"}
    files = [("files", (f"{number}.txt", b"x")) for number in range(11)]
    many = await browser.post("/chat", files=files, headers=scripted)
    assert "up to 10 files" in many.json()["problem"]
    long = await browser.post("/chat", data={"text": "x" * 100_001}, headers=scripted)
    assert "too long" in long.json()["problem"] and not model.requests
    for _ in range(2):
        await browser.post("/chat", data={"text": "Taxi 12 EUR", "key": "once", "age": "86400"})
        await app.until_answered()
        (talk,) = parts.store.conversations.unclosed()
        (source,) = parts.store.conversations.sources(talk.id)
        clock.at += 8 * 86400
        parts.store.inbox.prune(parts.clock.now())
    assert len(model.asked()) == 1 and source.sent_at == clock.at - 17 * 86400


@needs("tracks")
async def test_a_new_entry_is_as_private_as_the_last_and_has_undo(browser, rada):
    file = "state/tracks/weight.csv"
    old = "date,time,value,unit,quote,persona,source\n2027-03-09,,88,kg,,coach (private),\n"
    rada.write(file, old)
    page = await browser.get("/numbers")
    assert "like 88 kg" in words(await fill(browser, page, "New entry", "190 lb"), BESIDE)
    assert "not come yet" in (await fill(browser, page, "New entry", "87", "2027-03-11")).text
    added = await fill(browser, page, "New entry", "87,5")
    assert rada.read(file) == f"{old}2027-03-10,10:00,87.5,kg,,coach (private),\n"
    await press(browser, added, "Undo")
    assert rada.read(file) == old


async def test_the_spending_is_shown_by_advisor_and_by_cause(browser, phone):
    await phone.ask("Hello")
    page = await browser.get("/usage")
    assert words(page, "//h2") == "Tokens a day By advisor By cause"
    shown = words(page, "//li")
    (whole,) = re.findall(r"In 30 days ([\d,]+)", shown)
    assert re.search(rf"(?i)Coach .* written {whole} Chat .* written {whole}$", shown)


@needs("money")
async def test_the_last_of_many_rules_can_be_reached(browser, rada):
    rada.write("state/money/rules.md", "".join(f"- shop {n} → food\n" for n in range(60)))
    first = await browser.get("/money?rules=1")
    (more,) = lxml.html.fromstring(first.text).xpath("//a[text()='More (10)']/@href")
    await fill(browser, await browser.get(more), "shop 59", None, "books")
    assert "shop 59 → books" in rada.read("state/money/rules.md")


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [(41719.5, "CZK", "41,719.50 CZK"), (1200, "EUR", "1,200 EUR"), (8800, "", "8800")],
)
def test_a_chart_writes_a_value_as_its_rows_do(value, unit, shown):
    day = date(2027, 3, 10)
    assert laid_out(Chart([(day, value)], unit), day).rows[0].values == [shown]


def test_a_czech_date_is_no_list_and_a_list_keeps_its_numbers():
    assert markdown("9. března: 88 kg\n15. 3. 2027").striptags() == "9. března: 88 kg 15. 3. 2027"
    assert re.findall(r'<li value="(\d+)"', markdown("Do:\n1. this\n4. that")) == ["1", "4"]


async def test_two_like_devices_are_told_apart_and_one_gets_a_name(browser, parts):
    sessions = Sessions(parts.home, parts.store.notes, parts.clock)
    for _ in range(2):
        browser.cookies.clear()
        await browser.get(sessions.new_link(), headers={"user-agent": "(X11; Linux) Chrome/140"})
    page = await fill(browser, await browser.get("/settings"), "Chrome 2", "Work laptop")
    assert "Work laptop" in page.text
    assert {one.device for one in sessions.all()} == {"A browser", "Linux · Chrome", "Work laptop"}


@needs("tracks")
async def test_a_step_that_a_device_sends_again_counts_once(browser, rada, parts):
    rada.write("state/tracks/water.csv", "date,value,unit\n2027-03-09,1,l\n")
    page = lxml.html.fromstring((await browser.get("/numbers")).text)
    (form,) = page.xpath("//li[contains(., 'New entry')]//form")
    data = dict(form.fields) | {"key": "12-34"}
    refused = await browser.post("/do", data=data | {"typed": "much"}, follow_redirects=True)
    assert "aria-invalid" in refused.text
    sending = partial(browser.post, "/do", data=data | {"typed": "2"}, follow_redirects=True)
    for answer in (*await asyncio.gather(sending(), sending()), await sending()):
        assert "Undo" in answer.text
    assert rada.read("state/tracks/water.csv").count(",2,") == 1


@needs("charts", "facts")
async def test_an_erasure_is_ticked_in_plain_words_and_takes_a_chart_with_its_call(
    browser, rada, model, app, parts
):
    rada.bound("coach", "tools: [chart]")
    fact = {"topic": "Rent", "text": "18 500 CZK", "quote": "rent is 18 500 CZK"}
    turns = {
        "My rent is 18 500 CZK": call("remember", where="profile", **fact),
        "Where did it go?": call("chart", title="May", labels=["Rent", "Bus"], values=[18500, 7]),
        "And my steps?": call("chart", title="Steps", labels=["Mon", "Tue"], values=[4321, 5]),
    }
    for text, made in turns.items():
        model.script(made, "There.")
        await browser.post("/chat", data={"text": text})
        await app.until_answered()
    sheet = await press(browser, await browser.get("/memory"), "Erase")
    assert "May, Rent, Bus, 18500, 7" in words(sheet, "//button[@aria-checked='true']")
    assert "☑" not in sheet.text
    await press(browser, sheet, "Erase for good")
    chat = words(await browser.get("/chat"))
    assert re.search("4.?321", chat) and not re.search("18.?500", chat)
    assert "18500" not in (await browser.get(sheet.url)).text


@needs("speech")
async def test_spoken_replies_are_a_form(browser, rada):
    page = await fill(browser, await browser.get("/settings"), "Spoken replies", "voice")
    assert "Spoken replies After a voice note" in words(page, "//summary")
    assert "Never" in words(await press(browser, page, "Undo"), "//summary")


async def test_another_device_gets_a_qr_code_or_is_told_what_it_lacks(browser, rada):
    sheet = await press(browser, await browser.get("/settings"), "Sign in another")
    assert "needs an HTTPS address" in words(sheet, "//dialog") and 'class="qr"' not in sheet.text
    rada.configure(web={"url": "https://rada.example.org"})
    sheet = await press(browser, sheet, "A new link")
    (link,) = re.findall(r"https://rada\S+", words(sheet, "//dialog"))
    assert qr_code(link, "The link as a QR code") in sheet.text


@needs("promises")
async def test_todays_files_are_read_at_the_start_once_a_device_is_signed_in(
    browser, rada, parts, monkeypatch
):
    rada.write("state/commitments.md", "- [ ] 2027-03-10 Run\n")
    read = []
    parse = Book._records_in
    monkeypatch.setattr(Book, "_records_in", lambda *given: read.append(given[2]) or parse(*given))
    await server.read_ahead(parts)
    assert "state/commitments.md" in read


@needs("lists")
async def test_a_row_and_a_found_message_keep_every_sign(browser, rada, app):
    typed = ["> 5 kg", "# 12", "- 5 kg", "1) 2*3*4", "--- <b>"]
    rada.write("state/lists/odd.md", "".join(f"- [ ] {one}\n" for one in typed))
    rows = lxml.html.fromstring((await browser.get("/lists")).text).xpath("//summary")
    assert [words(one) for one in rows][: len(typed)] == typed
    await browser.post("/chat", data={"text": "> 2*3*4 plums"})
    await app.until_answered()
    assert "> 2*3*4 plums" in words(await browser.get("/chat?q=plums"), "//li[1]")


@needs("promises", "agenda", "facts")
async def test_the_journal_has_its_days_in_words(browser, rada):
    rada.write("state/commitments.md", "- [ ] 2027-03-08 Tax\n")
    await press(browser, await press(browser, await browser.get("/today"), "Done"), "Undo")
    page = await browser.get("/memory")
    assert "for 8 March: Tax" in words(page)
