"""The page in Chromium, with no bot token. RADA_SHOTS names a folder for screenshots."""

import asyncio
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from tests.fakes.model import call, say
from tests.fakes.server import free_port, until
from tests.harness import FILE_TOOLS, needs

pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") or os.environ.get("CI")), reason="no Chromium"
)
QUIET = ["--disable-background-networking", "--disable-quic", "--no-proxy-server"]
expect.set_options(timeout=20_000)


@needs("settings", "charts", "files")
@pytest.mark.parametrize(("width", "scheme"), [(375, "dark"), (1280, "light")])
async def test_from_the_link_to_a_restart(rada, model, width, scheme):
    rada.write(".env", "")
    rada.configure(web={"listen": f"127.0.0.1:{free_port()}"})
    rada.bound("coach", FILE_TOOLS.replace("[", "[chart, "))
    await rada.start()
    await until(lambda: "The page is at" in rada.output)
    link = re.search(r"http\S+", (await rada.run("web")).out)[0]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET
        )
        page = await browser.new_page(viewport={"width": width, "height": 760}, color_scheme=scheme)
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda line: faults.extend(re.findall(".*Content Security.*", line.text))
        )
        page.on("request", lambda request: requests.append(request.url))

        async def look(name):
            assert await page.evaluate("document.documentElement.scrollWidth") <= width
            if folder := os.environ.get("RADA_SHOTS"):
                await page.screenshot(path=Path(folder, f"{name}-{width}.png"))

        async def write(text):
            await page.get_by_label("Your message").fill(text)
            await page.keyboard.press("Enter")

        await page.goto(link)
        await expect(page.get_by_text("Nothing waits for your approval.")).to_be_visible()
        await page.get_by_role("link", name="Chat").click()
        log, gate = page.get_by_role("log"), asyncio.Event()
        fact = call(
            "remember", topic="Rent", text="18,500 a month", quote="rent is 18 500", where="profile"
        )
        model.script(
            fact, say("That is a **lot** of money. ", gate, "![x](http://127.0.0.1:9/x.png)")
        )
        await write("Hello. My rent is 18 500 now. It worries me.")
        await expect(page.locator("#coming")).to_contain_text("That is a lot")
        gate.set()
        await expect(log).to_contain_text("That is a lot")

        paths = ["artifacts/received/bill.txt"]
        model.script(
            call("chart", title="Rent", labels=["May"], values=[1]),
            call("delete_files", paths=paths),
            "Gone.",
        )
        await page.get_by_label("Attach files").set_input_files(
            {"name": "bill.txt", "mimeType": "text/plain", "buffer": b"Pay 90"}
        )
        await write("Draw it, and delete this")
        await page.get_by_role("button", name="Approve").press("Enter")
        await expect(log).to_contain_text("Approved and done")
        await expect(log).to_contain_text("Gone.")
        assert "Pay 90" in model.asked()[-1].history
        assert await page.get_by_alt_text("Rent").evaluate("picture => picture.naturalWidth") > 0
        await look("chat")

        model.script(say("Let me think. ", asyncio.Event()))
        await write("And now?")
        await expect(page.locator("#coming")).to_contain_text("Let me think")
        await page.get_by_role("button", name="Stop").click()
        await expect(log).to_contain_text("Stopped.")

        await rada.kill()
        await write("Still there?")
        await expect(page.get_by_role("status")).to_contain_text("No connection")
        model.script("Back again.")
        await rada.start()
        await expect(log).to_contain_text("Back again.")
        await expect(page.get_by_text("Still there?")).to_have_count(1)
        assert model.asked()[-1].history.count("Still there?") == 1

        await page.get_by_role("link", name="Memory").click()
        await page.get_by_role("link", name="Where you said it").click()
        await expect(page.locator("#marked strong")).to_have_text("My rent is 18 500 now.")
        await look("source")

        for name in ("Advisors", "Coach", "AGENTS.md"):
            await page.get_by_role("link", name=name).click()
        await page.get_by_role("textbox").fill("You are a strict coach.")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_role("status")).to_contain_text("Saved")
        assert rada.read("workspaces/coach/AGENTS.md") == "You are a strict coach.\n"
        await look("edit")
        assert faults == [] and all(url.startswith(link.partition("/login")[0]) for url in requests)
        await browser.close()
