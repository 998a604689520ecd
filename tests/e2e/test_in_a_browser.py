"""The page in Chromium. The tests share one browser and one played home, and run in any order.

RADA_SHOTS names a folder, which gets a picture of every view in both sizes and both colours.
"""

import asyncio
import io
import json
import os
import re
import shutil
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path

import pytest
import pytest_asyncio
from PIL import Image
from playwright.async_api import async_playwright, expect

from bot.app.web.sessions import Sessions
from bot.core.events import WordsErased
from state import logs
from tests.e2e.played_home import Stage, furnish, play
from tests.fakes.model import Fail, FakeModel, call, say
from tests.fakes.push import FakePush
from tests.fakes.server import until
from tests.fakes.telegram import FakeTelegram
from tests.harness import Rada, needs, signed_in

pytestmark = [
    pytest.mark.skipif(
        not (shutil.which("chromium") or os.environ.get("CI")), reason="no Chromium"
    ),
    pytest.mark.asyncio(loop_scope="module"),
    needs("settings", "charts", "files", "council", "agenda", "promises", "goals", "lists"),
]
_ARGUMENTS = ["--disable-background-networking", "--disable-quic", "--no-proxy-server"]
_ARGUMENTS += ["--use-fake-device-for-media-stream"]
PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text()
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((one) => ["serious", "critical"].includes(one.impact))
    .map((one) => `${one.id}: ${one.nodes[0].html}`)"""
# Chromium drops a notification that is asked for while it is being shown, so the click waits.
WATCHING = """() => {
    const show = registration.showNotification.bind(registration);
    self.shown = new Promise((resolve) => {
        registration.showNotification = (title, options) =>
            show(title, options).then(() => options.tag && resolve(options.tag));
    });
}"""
CLICKING = """async () => {
    const [notification] = await registration.getNotifications({ tag: await shown });
    dispatchEvent(new NotificationEvent("notificationclick", { notification }));
    return notification.body;
}"""
# Each step reaches Rada, and the connection breaks before its answer is back.
LOSING_ANSWERS = """() => {
    const send = window.fetch;
    window.isLosing = true;
    window.fetch = async (url, options) => {
        const answer = await send(url, options);
        if (url === "/do" && window.isLosing) throw new TypeError("Failed to fetch");
        return answer;
    };
}"""
DETAILS = [
    "/chat?q=river",
    "/numbers?name=weight",
    "/money?q=albert",
    "/people?name=Klára (sister)",
    "/memory?conversation=2027-01-05T20-00-00&quote=I walked",
    "/advisors?name=coach",
    "/advisors?name=coach&file=AGENTS.md",
]
expect.set_options(timeout=20_000)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def stage(tmp_path_factory):
    servers = [await one.start() for one in (FakeTelegram(), FakeModel(), FakePush())]
    rada = Rada(tmp_path_factory.mktemp("browser"), *servers[:2]).furnish()
    furnish(rada)
    rada.configure(
        web={"push_services": [servers[2].url]}, voice={"base_url": f"{rada.model.url}/v1"}
    )
    stage = Stage(rada)
    stage.push = servers[2]
    await stage.start()
    await play(stage)
    async with async_playwright() as playwright:
        # Only a profile on disk may show notifications.
        stage.context = await playwright.chromium.launch_persistent_context(
            rada.user / "profile",
            executable_path=shutil.which("chromium"),
            args=_ARGUMENTS,
            permissions=["notifications", "microphone"],
        )
        stage.faults = []
        stage.context.on("weberror", lambda error: stage.faults.append(str(error.error)))
        stage.context.on("console", lambda line: stage.faults.extend(_refused(line.text)))
        stage.context.on("request", lambda one: stage.faults.extend(_foreign(stage, one.url)))
        yield stage
        await stage.context.close()
    await stage.stop()
    for server in servers:
        await server.stop()
        assert server.violations == []


def _refused(line):
    return re.findall(".*Content Security.*", line)


def _foreign(stage, url):
    return [] if url.startswith((stage.url, "blob:", "data:")) else [url]


def sessions(stage):
    return Sessions(stage.parts.home, stage.parts.store.notes, stage.parts.clock)


@asynccontextmanager
async def opened(stage, path, size=PHONE):
    await stage.start()
    page = await stage.context.new_page()
    await page.set_viewport_size(size)
    if not await stage.context.cookies():
        await page.goto(stage.url + sessions(stage).new_link())
    await page.goto(stage.url + path)
    try:
        yield page
    finally:
        await page.close()
    assert stage.faults == []


async def write(page, text, to=None):
    if to is not None:
        await page.get_by_label("Whom to ask").select_option(to)
    await page.get_by_label("Your message").fill(text)
    await page.get_by_role("button", name="Send", exact=True).click()
    await expect(page.get_by_label("Your message")).to_have_value("")


async def asked(model, text):
    return (await until(lambda: [one for one in model.asked() if text in one.last]))[0]


async def reader(model, text):
    return re.search(r"You are the (\w+) persona", (await asked(model, text)).system)[1]


def note(name, text="It itches."):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


async def test_every_view_fits_its_screen_and_has_no_serious_finding(stage):
    folder = os.environ.get("RADA_SHOTS")
    looks = [(PHONE, "dark"), (LAPTOP, "light"), (PHONE, "light"), (LAPTOP, "dark")]
    async with opened(stage, "/") as page:
        places = await page.locator("nav a").evaluate_all("all => all.map((one) => one.pathname)")
        assert len(places) >= 12 and await page.locator("nav a:visible").count() == 4
        for path in (*places, *DETAILS):
            assert (await page.goto(stage.url + path)).ok
            await page.evaluate(AXE)
            await page.evaluate("document.querySelector('.row details')?.setAttribute('open', '')")
            for size, scheme in looks if folder else looks[:2]:
                await page.set_viewport_size(size)
                await page.emulate_media(color_scheme=scheme)
                assert await page.evaluate(SERIOUS) == [], path
                assert await page.evaluate("document.documentElement.scrollWidth") <= size["width"]
                if folder:
                    name = re.sub(r"\W+", "-", f"{path[1:]} {size['width']} {scheme}")
                    await page.screenshot(path=Path(folder, f"{name}.png"))
            if path != "/advisors?name=coach":
                assert not re.search(r"\d{4}-\d\d-\d\d", await page.inner_text("main")), path


@needs("calendar")
async def test_today_has_the_days_events_as_rows(stage):
    async with opened(stage, "/today") as page:
        rows = page.locator("section", has_text="Events").locator("li")
        shown = ["Klára's birthday All day", "Lunch with Petr Café Savoy 12:30–13:30"]
        await expect(rows).to_have_text(shown)


async def test_a_first_visit_is_small_and_the_app_can_be_installed(stage):
    async with signed_in(stage.parts) as client:
        for path in ("/today", "/chat"):
            first = await client.get(path)
            more = [*re.findall(r'"(/static/[^"]+)"', first.text), "/sw.js", "/offline"]
            answers = [first, *[await client.get(one) for one in more]]
            assert sum(one.raise_for_status().num_bytes_downloaded for one in answers) < 150_000
    async with opened(stage, "/") as page:
        tools = await stage.context.new_cdp_session(page)
        assert (await tools.send("Page.getInstallabilityErrors"))["installabilityErrors"] == []


async def test_today_follows_what_happens_and_what_is_done_has_undo(stage):
    rada = stage.rada
    async with opened(stage, "/today") as page:
        await page.get_by_text("Call Mum about Easter").click()
        await page.get_by_label("Text").locator("visible=true").fill("Call Mum and Da")
        due = f"{stage.parts.clock.now():%F %H:%M}"
        rada.write("state/reminders.md", f"{rada.read('state/reminders.md')}- [ ] {due} Stretch\n")
        row = page.locator("li.row", has_text="Stretch")
        await expect(row.get_by_role("button", name="Done")).to_be_visible()
        await expect(page).to_have_title(re.compile(r"\(\d+\) Today"))
        await expect(page.locator("#news-chat")).to_be_visible()
        await page.keyboard.type("d")
        await row.get_by_role("button", name="Done").press("Enter")
        await expect(row).to_have_count(0)
        await page.locator("#toast").get_by_role("button", name="Undo").click()
        await expect(row).to_have_count(1)

        await page.reload()
        await page.get_by_role("button", name="Save").click()
        await expect(page.locator("#toast")).to_contain_text("Saved")
        assert "Call Mum and Dad" in rada.read("state/commitments.md")

        await page.get_by_role("button", name="Approve").click()
        card = page.locator("li.row", has_text="Approved and done")
        await expect(card).to_be_visible()
        assert not rada.read("workspaces/coach/artifacts/plan-*.md")
        await card.get_by_role("button", name="Undo").click()
        await until(lambda: rada.read("workspaces/coach/artifacts/plan-*.md") == "Run more." * 2)


async def test_the_chat_reads_like_one(stage):
    model = stage.model
    async with opened(stage, "/chat") as page:
        log, gate, scroller = page.get_by_role("log"), asyncio.Event(), page.locator("#scroller")
        picture = io.BytesIO()
        Image.new("RGB", (600, 900), "teal").save(picture, "PNG")
        points = {"labels": ["2027-01-01", "2027-02-01", "2027-03-01"], "values": [92, 90.5, 88]}
        model.script(
            call("chart", title="Weight", unit="kg", **points),
            say("That is a **lot**. ", gate, "It is 1 234 567 CZK. ![x](http://127.0.0.1:9/x.png)"),
        )
        for file in (note("a.txt", "First file"), note("b.txt", "Second file")):
            await page.get_by_label("Attach files").set_input_files(file)
            await expect(page.locator("#chips")).to_contain_text(file["name"])
        box = page.get_by_label("Your message")
        await box.fill("Draw i")
        await box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
        await box.press("t")
        await write(page, await box.input_value(), "coach")
        await expect(page.locator("#coming")).to_contain_text("That is a lot")
        assert re.search("(?s)First file.*Second file", (await asked(model, "Draw it")).last)
        stage.parts.messenger.attach("web:me", None, "tall.png", picture.getvalue(), "Tall")
        await expect(page.get_by_alt_text("Tall")).to_be_in_viewport()
        gate.set()
        amount = log.locator(".amount", has_text="1 234 567 CZK")
        await expect(amount).to_be_in_viewport()
        await expect(amount).to_have_css("white-space", "nowrap")

        plot = log.locator(".plot").last
        await plot.click(position={"x": 3, "y": 50})
        await expect(log.locator(".readout").last).to_have_text("92 kg 1 January")
        await plot.press("ArrowRight")
        await expect(log.locator(".readout").last).to_have_text("90.5 kg 1 February")
        assert (await plot.locator("text").first.bounding_box())["height"] >= 12

        model.script(say("Step 20 of 40. ", asyncio.Event()))
        await write(page, "All forty", "")
        await expect(page.locator("#coming")).to_contain_text("Step 20")
        await page.get_by_role("button", name="Stop").click()
        await expect(log).to_contain_text("Stopped here")

        await page.get_by_role("button", name="Record a voice note").click()
        await expect(page.locator("#chips")).to_contain_text("Recording 00:01")
        model.transcript = "Buy some plums"
        await page.get_by_role("button", name="Send", exact=True).click()
        await asked(model, "Buy some plums")

        while await page.locator("#earlier").count():
            await scroller.evaluate("(one) => one.scrollTo(0, -one.scrollHeight)")
            await asyncio.sleep(0.1)
        evenings = re.findall(r"Evening (\d+)", await scroller.inner_text())
        assert evenings == [str(number) for number in range(1, 61)]
        days = await page.locator(".day").all_inner_texts()
        assert days[-1] == "Today" and len(days) == len(set(days)) == 61


async def test_each_message_goes_to_the_pickers_advisor(stage):
    model, rada = stage.model, stage.rada
    async with opened(stage, "/chat", LAPTOP) as page:
        picker, gate = page.get_by_label("Whom to ask"), asyncio.Event()
        model.script(say("Wait. ", gate), "For health.", "For finance.", "For the coach.")
        await write(page, "Firstly", "")
        await expect(page.locator("#coming")).to_contain_text("Wait.")
        sent = {"My knee": "health", "My rent?": "finance", "My goal": "coach"}
        for text, to in sent.items():
            await write(page, text, to)
        gate.set()
        assert {text: await reader(model, text) for text in sent} == sent
        await expect(page.get_by_role("log")).to_contain_text("For the coach.")
        await write(page, "/home/me is full", "finance")
        assert await reader(model, "/home/me") == "finance"

        reply = page.locator("li", has_text="For health.").get_by_role("button", name="Reply")
        await reply.click()
        await write(page, "Picked after Reply", "coach")
        assert await reader(model, "Picked after Reply") == "coach"
        await reply.click()
        await write(page, "Only a reply")
        assert await reader(model, "Only a reply") == "health"
        await expect(picker).to_have_value("coach")

        await write(page, "/grants", "health")
        own = page.locator("li", has_text="Nothing is allowed")
        await own.get_by_role("button", name="Reply").click()
        await write(page, "My elbow")
        assert await reader(model, "My elbow") == "health"

        await stage.app.until_answered()
        (rada.home / "workspaces/health").rename(rada.home / "workspaces/doctor")
        await page.get_by_label("Attach files").set_input_files(note("rash.txt"))
        await page.get_by_label("Your message").fill("My rash")
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("alert")).to_contain_text("renamed or removed")
        await expect(page.get_by_label("Your message")).to_have_value("My rash")
        await write(page, "My rash", "doctor")
        assert "It itches." in (await asked(model, "My rash")).last
        assert await reader(model, "My rash") == "health"
        await picker.select_option("")
        await stage.app.until_answered()
        (rada.home / "workspaces/doctor").rename(rada.home / "workspaces/health")


async def test_a_draft_and_a_message_with_its_file_outlast_an_outage_and_a_closed_tab(stage):
    model = stage.model
    async with opened(stage, "/chat") as page:
        await page.evaluate("navigator.serviceWorker.ready")
        await page.get_by_label("Your message").fill("Half a thought")
        await page.get_by_label("Attach files").set_input_files(note("bill.txt", "Pay 90"))
        await expect(page.locator("#chips")).to_contain_text("bill.txt")
        for name in ("Life", "Memory", "Chat"):
            await page.get_by_role("link", name=name).click()
        await expect(page.get_by_label("Your message")).to_have_value("Half a thought")
        await stage.app.until_answered()
        await stage.stop()
        await expect(page.locator("#link")).to_contain_text("out of reach")
        await page.reload()
        await expect(page.locator("#chips")).to_contain_text("bill.txt")
        await write(page, "Still there?")
        await page.reload()
        await expect(page.locator("#waiting")).to_contain_text("Still there?\n📎 bill.txt")
        assert "Vienna" not in await page.content()
    async with opened(stage, "/today"), opened(stage, "/chat") as page:
        assert "Pay 90" in (await asked(model, "Still there?")).last
        await expect(page.locator("#waiting li")).to_have_count(0)
        await expect(page.get_by_text("Still there?")).to_have_count(1)
        await stage.app.until_answered()
        assert model.asked()[-1].history.count("Still there?") == 1

        await page.get_by_label("Attach files").set_input_files([note(f"{n}") for n in range(11)])
        await page.get_by_role("button", name="Send", exact=True).click()
        await expect(page.get_by_role("alert")).to_contain_text("up to 10 files")
        with (stage.rada.user / "film.mp4").open("wb") as film:
            film.truncate(51_000_000)
        await page.get_by_label("Attach files").set_input_files(film.name)
        await expect(page.get_by_role("alert")).to_contain_text("film.mp4: That is too large")
        await page.evaluate("outbox.clear()")


async def test_two_tabs_have_one_draft_so_its_file_goes_once(stage):
    async with opened(stage, "/chat") as first, opened(stage, "/chat") as second:
        await first.get_by_label("Attach files").set_input_files(note("once.txt"))
        await expect(second.locator("#chips")).to_contain_text("once.txt")
        await write(first, "From the first tab", "")
        await expect(second.locator("#chips li")).to_have_count(0)
        await asked(stage.model, "From the first tab")
        await stage.app.until_answered()


async def test_what_is_added_or_ticked_waits_for_rada_and_counts_once(stage):
    async with opened(stage, "/lists") as page:
        box = page.get_by_placeholder("Add an item")
        await page.evaluate(LOSING_ANSWERS)
        await box.fill("Eggs")
        await box.press("Enter")
        await expect(page.locator("#toast")).to_contain_text("waits until Rada is back")
        await page.locator("li.row", has_text="Lentils").get_by_role("button").first.click()
        await box.fill("Flo")
        assert "Eggs" in stage.rada.read("state/lists/shopping.md")
        await page.evaluate("() => { window.isLosing = false }")
        await expect(page.locator("li.done", has_text="Lentils")).to_be_visible()
        await expect(box).to_have_value("Flo")
        assert stage.rada.read("state/lists/shopping.md").count("Eggs") == 1
        await page.evaluate("localStorage.clear()")


async def test_an_erasure_elsewhere_reaches_an_open_view_and_a_left_draft(stage):
    name = "2027-01-06T20-00-00"
    async with opened(stage, "/memory?page=tutor") as page:
        await page.get_by_text("level B1").first.click()
        await page.get_by_label("What is right").fill("level B1, I think")
        async with page.expect_request("**/seen/*"):
            await page.goto(f"{stage.url}/chat?at={name}")
        await expect(page.locator("#messages")).to_contain_text("along the river")
        log = logs.in_home(name)
        stage.rada.write(log, stage.rada.read(log).replace("along the river", logs.ERASED))
        with stage.parts.store.db.transaction():
            stage.parts.registry.emit(WordsErased(lambda text: text, [], []))
        await expect(page.locator("#messages")).not_to_contain_text("along the river")
        assert "B1" not in await page.evaluate("JSON.stringify(localStorage)")


@needs("reminders")
@pytest.mark.parametrize(("pill", "is_controlled"), [("the red pill", True), ("the pill", False)])
async def test_a_push_arrives_and_opens_its_message(stage, pill, is_controlled):
    """No browser here can reach a push service, so the subscription is the test's own."""
    push, parts = stage.push, stage.parts
    keys = push.subscription
    own = json.dumps({"endpoint": keys.pop("endpoint"), "keys": keys})
    async with opened(stage, "/settings") as page:
        subscribe = f"() => ({{ toJSON: () => ({own}) }})"
        await page.evaluate(f"() => {{ PushManager.prototype.subscribe = {subscribe} }}")
        await page.get_by_role("switch", name="On this device").click()
        await expect(page.get_by_text("gets notifications")).to_be_visible()
        due = f"{parts.clock.now():%F %H:%M}"
        push.messages.clear()
        stage.rada.write("state/reminders.md", f"- [ ] {due} Take {pill}\n")
        (message,) = await until(lambda: [one for one in push.messages if "new" in one["body"]])

        tools, workers = await stage.context.new_cdp_session(page), []
        tools.on(
            "ServiceWorker.workerRegistrationUpdated", lambda x: workers.extend(x["registrations"])
        )
        await tools.send("ServiceWorker.enable")
        if not is_controlled:
            async with page.expect_event("load"):
                await tools.send("Page.reload", {"ignoreCache": True})
            assert await page.evaluate("navigator.serviceWorker.controller") is None
        name = (await until(lambda: [one for one in workers if not one["isDeleted"]]))[-1]
        delivery = {"origin": stage.url, "registrationId": name["registrationId"]}
        worker = stage.context.service_workers[-1]
        await worker.evaluate(WATCHING)
        data = json.dumps(message)
        await tools.send("ServiceWorker.deliverPushMessage", delivery | {"data": data})
        clicked = await asyncio.wait_for(worker.evaluate(CLICKING), 30)
        assert clicked == "There is a new message."
        await expect(page.locator(".marked")).to_contain_text(f"Take {pill}")
        await expect(page.locator(".marked")).to_be_in_viewport()
        await page.evaluate("fetch('/push', { method: 'POST', body: 'null' })")


async def test_an_edit_never_overwrites_a_newer_one_through_any_number_of_failed_saves(stage):
    rada, rules = stage.rada, "workspaces/finance/BOUNDARIES.md"
    newer = "---\ntools: [read_file]\nnever: [~/Private]\n---\n"
    async with opened(stage, "/advisors?name=finance&file=BOUNDARIES.md") as page:

        async def save(text, told, button="Save"):
            await page.get_by_role("textbox").fill(text)
            await page.get_by_role("button", name=button).click()
            await expect(page.locator("[aria-busy]")).to_have_count(0)
            await expect(page.locator(".problem, #toast > div")).to_contain_text(told)

        await save("---\ntools: [raed_file]\n---\n", "no tool raed_file")
        await save("---\ntools: [read_file\n---\n", "not valid YAML")
        rada.write(rules, newer)
        await page.reload()
        await expect(page.get_by_role("textbox")).to_have_value("---\ntools: [read_file\n---\n")
        mended = "---\ntools: [read_file, list_files]\n---\n"
        for _ in range(2):
            await save(mended, re.compile(r"has changed.*never: \[~/Private", re.DOTALL))
            assert rada.read(rules) == newer
        await expect(page.get_by_role("textbox")).to_have_value(mended)
        both = newer.replace("read_file", "read_file, list_files")
        await save(both, "Saved", "Replace the newer text")
        assert rada.read(rules) == both
        await expect(page.get_by_role("textbox")).to_have_value(both)


async def test_a_fact_leads_to_its_sentence_and_a_sheet_takes_the_keyboard(stage):
    async with opened(stage, "/memory") as page:
        await page.get_by_text("18 500 CZK a month").first.click()
        await expect(page.get_by_text("Forget takes it off").first).to_be_visible()
        for shown in ("Keep it short", "tutor (archived)"):
            await expect(page.get_by_text(shown).first).to_be_visible()
        await page.get_by_role("button", name="Erase").click()
        sheet = page.get_by_role("dialog")
        await expect(sheet).to_contain_text("with no Undo")
        await page.evaluate(AXE)
        assert await page.evaluate(SERIOUS) == []
        await page.keyboard.press("Escape")
        await page.get_by_role("link", name="Where you said it").click()
        await expect(page.locator("#marked strong")).to_have_text("My rent is 18 500 CZK a month.")


@needs("tracks")
async def test_an_entry_a_choice_and_a_setting_are_mended_with_a_mistake_beside_its_field(
    stage,
):
    rada = stage.rada
    async with opened(stage, "/numbers?name=weight") as page:
        mistake, toast = page.locator(".field:has([aria-invalid])"), page.locator("#toast")
        row = page.locator("li.row", has_text="7 March").first
        await row.locator("summary").press("Enter")
        await row.get_by_label("kg").fill("heavy")
        await page.keyboard.press("Enter")
        await expect(mistake.get_by_label("kg")).to_have_value("heavy")
        await expect(mistake.get_by_label("kg")).to_be_focused()
        await mistake.get_by_label("kg").fill("80.5")
        await page.keyboard.press("Enter")
        await expect(toast).to_contain_text("7 March: 80.5 kg")
        assert "2027-03-07,80.5,kg" in rada.read("state/tracks/weight.csv")

        await page.goto(f"{stage.url}/decisions")
        await expect(page.get_by_text("Your friends and your mother are here")).to_be_visible()
        await page.get_by_role("button", name="Something else").click()
        await expect(page.get_by_role("dialog")).to_contain_text("What did you choose?")
        await page.keyboard.type("Ask for a raise\n")
        await page.get_by_role("button", name="Badly").click()
        await expect(toast).to_contain_text("Badly")
        await page.get_by_text("Change the choice or the outcome").click()
        await expect(page.get_by_label("If something else")).to_have_value("Ask for a raise")
        await page.get_by_label("Your choice", exact=True).select_option(label="Stay")
        await page.get_by_label("How it turned out").select_option("well")
        await page.get_by_role("button", name="Save").click()
        await expect(toast).to_contain_text("Saved")
        assert "- Choice: Stay\n- Outcome: well" in rada.read("state/decisions/*.md")

        await page.goto(stage.url + sessions(stage).new_link() + "used")
        await page.get_by_role("link", name="Settings").click()
        await page.get_by_text("Quiet hours").first.click()
        await page.keyboard.press("Tab")
        await page.keyboard.type("late\n")
        await expect(mistake).to_contain_text("like 22:00-07:00")
        await page.get_by_label("Quiet hours").fill("10pm to 7am")
        await page.keyboard.press("Enter")
        await expect(page.locator("summary", has_text="Quiet")).to_contain_text("22:00-07:00")
        await page.get_by_text("test-model").click()
        await page.get_by_label("Model").fill("no-such-model")
        usual = stage.model.otherwise
        stage.model.otherwise = dict.fromkeys(usual, lambda request: Fail(404))
        try:
            await page.keyboard.press("Enter")
            await expect(mistake).to_contain_text("Nothing was changed")
        finally:
            stage.model.otherwise = usual
        await page.get_by_role("button", name="Discard").click()
        await page.go_back()
        await expect(page.get_by_role("heading", name="Today", level=1)).to_be_visible()


async def test_a_device_that_is_signed_out_says_so_and_then_holds_nothing(stage):
    async with opened(stage, "/chat") as page:
        await page.evaluate("navigator.serviceWorker.ready")
        await page.get_by_label("Your message").fill("My secret")
        await page.get_by_label("Attach files").set_input_files(note("secret.txt"))
        sessions(stage).revoke()
        await expect(page.locator("#link")).to_contain_text("signed out")
        await expect(page.get_by_label("Your message")).to_have_value("My secret")
        await page.reload()
        await expect(page.get_by_role("alert")).to_contain_text("signed out")
        held = """async () => localStorage.length + (await outbox.draftFiles()).length
            + (await caches.keys()).length
            + (await navigator.serviceWorker.getRegistrations()).length"""
        async with asyncio.timeout(20):
            while await page.evaluate(held):
                await asyncio.sleep(0.1)
        await page.get_by_label("Or paste the link").fill(stage.url + sessions(stage).new_link())
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("heading", name="Today", level=1)).to_be_visible()
