"""Who gets in, and what the page does with no script."""

import hmac
import html
import json
import re
from urllib.parse import urlencode

import lxml.html
import pytest

from bot.app.web import home_page, server
from bot.app.web.html_pages import markdown
from bot.app.web.ringer import Ringer
from bot.app.web.sessions import Sessions
from bot.app.web.settings import WEB
from bot.core.pages import TITLES
from channels.web.channel import CHAT
from tests.fakes.model import call
from tests.fakes.server import until
from tests.fakes.telegram import OWNER, TOKEN
from tests.harness import needs, serving, signed_in, tick

OWN_URL = "https://rada.example.org"


@pytest.fixture
async def app(rada, parts):
    rada.configure(web={"listen": "127.0.0.1:0", "url": OWN_URL})
    async with serving(parts, server.connected(parts, parts.home.setting(WEB))) as app:
        yield app


@pytest.fixture
async def browser(app, parts):
    async with signed_in(parts) as client:
        yield client


@pytest.fixture
def sessions(parts):
    return Sessions(parts.home, parts.store.notes, parts.clock)


async def press(browser, page, label, **more):
    """Submits the button with that label, or the page's form. Gives the page that follows."""
    found = re.search(rf'name="step" value="([^"]+)"(?:[^>]*>[^<]*{label}|>\s*<{label})', page.text)
    form = {
        "step": html.unescape(found[1]),
        "here": page.url.raw_path.decode().partition("result=")[0].rstrip("?&"),
        **more,
    }
    return await browser.post("/do", data=form, follow_redirects=True)


async def fill(browser, page, row, *values, button="main"):
    """Submits the form of the row with those words. None leaves a field as it is."""
    tree = lxml.html.fromstring(page.text)
    forms = tree.xpath("//form[contains(@class, 'editor')]")
    holders = ((one.xpath("ancestor::li") or one.xpath("ancestor::section"))[-1] for one in forms)
    form = next(one for one, holder in zip(forms, holders, strict=True) if row in words(holder))
    data = {one.name: one.value or "" for one in form.inputs if one.name}
    # A browser drops the line break that follows a textarea's tag.
    data = {name: value.removeprefix("\n") for name, value in data.items()}
    data |= {f"typed{n or ''}": one for n, one in enumerate(values) if one is not None}
    if button == "overwrite":
        data[button] = form.xpath(".//button[@name='overwrite']/@value")[0]
    return await browser.post("/do", data=data, follow_redirects=True)


def words(page, path="."):
    """Gives what a page, or the parts of it at that path, says."""
    tree = lxml.html.fromstring(page.text) if hasattr(page, "status_code") else page
    return " ".join(" ".join(text for one in tree.xpath(path) for text in one.itertext()).split())


async def test_with_no_session_every_route_gives_nothing(browser, parts, sessions, rada, model):
    rada.write("state/profile.md", "- **Town**: Secretville\n")
    await browser.post("/chat", data={"text": "Secretville"})
    channel = parts.channels.channel(CHAT)
    routes = home_page.application(
        parts, channel, sessions, Ringer(parts, channel, sessions)
    ).routes
    paths = {
        re.sub(r"\{\w+:int\}", "1", route.path).replace("{name}", name)
        for route in routes
        for name in TITLES
    }
    paths -= {"/sw.js", "/probe"}
    assert len(paths) >= 13 and "Secretville" in (await browser.get("/memory")).text
    await until(lambda: model.requests)
    browser.cookies.clear()
    for path in (
        *paths,
        "/static/../templates/base.html",
        "/static/%2e%2e/guard.py",
        "/login/../memory",
    ):
        for method in ("GET", "HEAD", "POST", "PUT", "DELETE"):
            answer = await browser.request(
                method, path, data={"text": "Hello"} if method[0] == "P" else None
            )
            assert (
                answer.status_code in (401, 404, 405, 413) and "Secretville" not in answer.text
            ), path
            assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert len(model.requests) == 1
    assert "Secretville" not in (await browser.get("/sw.js")).text


async def test_a_link_works_once_for_minutes_and_a_session_can_be_revoked(browser, sessions, clock):
    first, late = sessions.new_link(), sessions.new_link()
    other = dict(browser.cookies)
    browser.cookies.clear()
    await browser.head(first)
    cookie = (await browser.get(first)).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    # A used link takes one who is signed in to the page, and tells anybody else what is wrong.
    assert (await browser.get(first)).headers["location"] == "/"
    own = dict(browser.cookies)
    browser.cookies.clear()
    assert "has been used" in (await browser.get(first)).text
    clock.at += 301
    assert (await browser.get(late)).status_code == 401 and len(sessions.all()) == 2
    browser.cookies.update(own)
    page = await browser.get("/settings")
    assert re.search(
        "A browser 2 Signed in today at 10:00 This device.*A browser Sign", words(page)
    )
    page = await fill(browser, page, "This device", "My phone")
    assert [one.device for one in sessions.all()] == ["A browser", "My phone"]
    assert "signed out" in (await press(browser, page, "Sign out")).text
    browser.cookies.update(other)
    assert (await browser.get("/")).status_code == 200


async def test_another_host_another_origin_and_a_forged_step_are_refused(browser, rada):
    assert (await browser.get("/", headers={"host": "evil.example"})).status_code == 421
    assert (
        await browser.get("/", headers={"host": "rada.example.org", "origin": OWN_URL})
    ).status_code == 200
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
        assert (
            await browser.post("/chat", data={"text": "Hi"}, headers={"origin": origin})
        ).status_code == 403
    assert (await browser.post("/do", data={"step": '00:["language", "cs"]'})).status_code == 400
    del browser.headers["origin"]
    assert (await browser.post("/chat", data={"text": "Hi"})).status_code == 403


async def test_telegram_signs_in_an_owner_and_nobody_else(browser, clock, rada, phone):
    def signed(user=OWNER, age=0, token=TOKEN):
        fields = {
            "auth_date": int(clock.at - age),
            "signature": "x",
            "user": json.dumps({"id": user}),
        }
        text = "\n".join(f"{key}={value}" for key, value in fields.items())
        key = hmac.digest(b"WebAppData", token.encode(), "sha256")
        return urlencode({**fields, "hash": hmac.digest(key, text.encode(), "sha256").hex()})

    assert (await phone.ask("/web")).buttons == {"Open": OWN_URL}
    browser.cookies.clear()
    for data in (
        signed(2002),
        signed(age=400),
        signed(token="1:x"),
        signed().replace("=x", "=y"),
        "hash=é",
    ):
        assert (await browser.post("/login", content=data)).status_code == 401
    assert [(await browser.post("/login", content=signed())).status_code for _ in range(2)] == [
        303,
        401,
    ]
    assert (await browser.get("/")).status_code == 200
    rada.configure(telegram={"owners": [7]})
    assert (await browser.get("/")).status_code == 401


def test_a_models_text_stays_text_and_loads_nothing():
    shown = markdown(
        "<img src=x onerror=a()> ![p](https://e.example/p.png) [go](javascript:a()) [in](/do)"
    )
    assert re.findall(r"<(\w+)", shown) == ["p", "a"] and 'rel="noreferrer"' in shown


async def test_a_card_answered_in_one_channel_closes_in_the_other_and_runs_once(
    app, browser, rada, phone, model, parts
):
    for name in "ab":
        rada.write(f"workspaces/coach/artifacts/{name}", "x")
    model.script(
        call("delete_files", paths=["artifacts/a"]),
        "Gone.",
        call("delete_files", paths=["artifacts/b"]),
    )
    card, today = await phone.ask("Delete a"), await browser.get("/today")
    for _ in range(2):
        await press(browser, today, "Approve")
    await until(lambda: "Approved and done" in card.body)
    assert [message.body for message in await phone.unread()] == ["Gone."]

    for _ in range(2):
        await browser.post("/chat", data={"text": "Delete b", "key": "same"})
    await app.until_answered()
    phone.press(copy := await phone.ask("/pending"), "Deny")
    await until(lambda: "Denied" in copy.body)
    await app.until_answered()
    page = (await browser.get("/chat")).text
    assert page.count("Delete b") == 1 and "Denied" in page and 'name="data"' not in page
    assert [one.decision for one in parts.store.audit.all()] == [
        "ask",
        "approve",
        "allow",
        "ask",
        "deny",
    ]


@needs("reminders", "promises")
async def test_what_must_be_noticed_goes_to_the_phone_and_today_answers_it(
    app, parts, browser, rada, phone, model, clock
):
    model.script(call("remind", text="Stretch", when="1h"))
    await browser.post("/chat", data={"text": "Remind me"})
    await app.until_answered()
    rada.write("state/commitments.md", "- [ ] 2027-03-10 11:00 Call the bank\n")
    assert "Stretch" in (await browser.get("/")).text
    clock.at += 3600
    await tick(app, parts)
    reminder, promise = await phone.unread()
    await press(browser, await browser.get("/today"), "Done")
    await until(lambda: not promise.buttons)
    assert "Stretch" in reminder.body and "[x]" in rada.read("state/commitments.md")


@needs("settings")
async def test_an_edit_is_checked_overwrites_nothing_and_has_a_way_back(app, browser, rada):
    name, address = "workspaces/coach/AGENTS.md", "/advisors?name=coach&file=AGENTS.md"
    mistaken = "---\r\nprivate: maybe\r\n---\r\nMine"
    page = await fill(browser, await browser.get(address), "AGENTS.md", mistaken)
    assert "line 2: private" in page.text and "private: maybe\n---\nMine</textarea>" in page.text
    rada.write(name, "Changed elsewhere.\n")
    page = await fill(browser, page, "AGENTS.md", "Mine")
    assert "-Changed elsewhere." in page.text and rada.read(name) == "Changed elsewhere.\n"
    await fill(browser, page, "AGENTS.md", button="overwrite")
    await app.upkeep.tidy()
    assert rada.read(name) == "Mine\n"
    await press(browser, await browser.get(f"{address}&history=1"), "Go back")
    assert rada.read(name) == "Changed elsewhere.\n"


async def test_a_fact_is_found_corrected_forgotten_and_erased(app, browser, rada, model):
    model.script(
        call("remember", topic="Rent", text="18,500", quote="rent is 18 500", where="profile")
    )
    await browser.post("/chat", data={"text": "My rent is 18 500 now"})
    await app.until_answered()
    await app.upkeep.tidy()
    assert "My rent is 18 500 now" in words(await browser.get("/memory?q=rent"))
    right = "19 000 with heating" + ", and more" * 100
    page = await fill(browser, await browser.get("/memory"), "Rent", right)
    assert f"**Rent**: {right}" in rada.read("state/profile.md")
    assert "Forget takes it off" in page.text
    page = await press(browser, await press(browser, page, "Forget"), "Undo")
    await press(browser, await press(browser, page, "Erase…"), "Erase for good")
    assert "18 500" not in (await browser.get("/chat")).text + rada.read("state/**/*.md")


@pytest.mark.parametrize(
    "query", ["", "?from=x&month=&page=../x&name=..&file=.env&until=%00&all&since=x", "?q=%22*%00("]
)
async def test_every_page_opens_in_an_empty_czech_home(browser, rada, query):
    rada.configure(language="cs")
    for name in re.findall(r'href="/(\w+)"', (await browser.get("/")).text):
        page = await browser.get(f"/{name}{query}")
        assert page.status_code == 200 and '<html lang="cs">' in page.text
        has_rows = name in ("life", "advisors", "settings")
        assert has_rows or re.search('class="(empty|nothing)"', page.text), name


@needs("documents")
async def test_a_document_is_found_and_its_deadline_taken_up(browser, phone, telegram, rada):
    bill = telegram.upload(b"<b>Tyres</b> are payable 2 April 2027", file_name="bill.txt")
    await phone.ask(None, document=bill)
    assert "bill.txt" not in (await browser.get("/documents?q=lease&from=x")).text
    page = await browser.get("/documents?q=tyres")
    assert "bill.txt" in page.text and "<b>Tyres" not in page.text
    assert "Remind me" not in (await press(browser, page, "Remind me")).text
    assert "2027-04-02" in rada.read("state/deadlines.md")
    assert "Winter tyres" in (await fill(browser, page, "bill.txt", "Winter tyres")).text
    await phone.unread()
    assert "Winter tyres" in (await phone.ask("/documents winter")).body


async def test_a_device_in_use_stays_signed_in_and_one_that_ran_out_keeps_its_drafts(
    browser, clock
):
    for _ in range(2):
        clock.at += 80 * 86400
        assert "Max-Age=7776000" in (await browser.post("/seen/0")).headers["set-cookie"]
    clock.at += 91 * 86400
    page = await browser.get("/")
    assert page.status_code == 401 and "signed-out" not in page.text
