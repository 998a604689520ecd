"""Edits, notices and the picker in Chromium, with no bot token."""

import asyncio
import os
import pty
import re
import shutil
from contextlib import asynccontextmanager
from functools import partial

import pytest
from playwright.async_api import async_playwright, expect

from tests.e2e.test_in_a_browser import QUIET, pytestmark  # noqa: F401
from tests.fakes.model import call, say
from tests.fakes.server import free_port, until
from tests.harness import needs

RULES = "workspaces/coach/BOUNDARIES.md"


@pytest.fixture(autouse=True)
def _with_the_page(rada):
    rada.write(".env", "")
    rada.configure(web={"listen": f"127.0.0.1:{free_port()}"})


@asynccontextmanager
async def opened(link, path):
    async with async_playwright() as playwright:
        program = shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=program, args=QUIET)
        page = await browser.new_page()
        await page.goto(link)
        await page.goto(link.partition("/login")[0] + path)
        yield page
        await browser.close()


async def served(rada):
    await rada.start()
    await until(lambda: "The page is at" in rada.output)
    return re.search(r"http\S+", (await rada.run("web")).out)[0]


async def write(page, text, to=None):
    if to:
        await page.get_by_label("Whom to ask").select_option(to)
    await page.get_by_label("Your message").fill(text)
    await page.get_by_role("button", name="Send").click()


async def reader(model, text):
    await until(lambda: any(text in one.last for one in model.asked()))
    asked = next(one for one in model.asked() if text in one.last)
    return re.search(r"You are the (\w+) persona", asked.system)[1]


@needs("settings")
async def test_an_edit_never_overwrites_a_newer_one_through_any_number_of_failed_saves(rada):
    newer = "---\ntools: [read_file]\nnever: [~/Private]\n---\n"
    async with opened(await served(rada), "/advisors?name=coach&file=BOUNDARIES.md") as page:

        async def save(text, button="Save"):
            await page.get_by_role("textbox").fill(text)
            async with page.expect_navigation():
                await page.get_by_role("button", name=button).click()
            return await page.locator("#result").inner_text()

        assert "no tool raed_file" in await save("---\ntools: [raed_file]\n---\n")
        assert "not valid YAML" in await save("---\ntools: [read_file\n---\n")
        rada.write(RULES, newer)
        await page.reload()
        for _ in range(2):
            told = await save(mended := "---\ntools: [read_file, list_files]\n---\n")
            assert "has changed" in told and "never: [~/Private]" in told and "list_files" in told
            assert rada.read(RULES) == newer
        await expect(page.get_by_role("textbox")).to_have_value(mended)
        both = newer.replace("read_file", "read_file, list_files")
        assert "Saved" in await save(both, "Replace the newer text")
        assert rada.read(RULES) == both


async def test_each_message_goes_to_the_pickers_advisor_and_a_stopped_answer_stays(rada, model):
    rada.write("workspaces/health/AGENTS.md", "You are the health persona.")

    reader_of = partial(reader, model)
    async with opened(await served(rada), "/chat") as page:
        log, gate = page.get_by_role("log"), asyncio.Event()
        model.script(say("Wait. ", gate), "For health.", "For finance.", "For the coach.")
        await write(page, "First")
        await expect(page.locator("#coming")).to_contain_text("Wait.")
        for text, to in (("My knee", "health"), ("My rent", "finance"), ("My goal", "coach")):
            await write(page, text, to)
        gate.set()
        readers = [await reader_of(text) for text in ("My knee", "My rent", "My goal")]
        assert readers == ["health", "finance", "coach"]
        await expect(log).to_contain_text("For the coach.")

        await write(page, "/home/me is full", "finance")
        assert await reader_of("/home/me") == "finance"

        reply = page.locator("li", has_text="For health.").get_by_role("button", name="Reply")
        await reply.click()
        await write(page, "Picked after Reply", "coach")
        assert await reader_of("Picked after Reply") == "coach"
        await reply.click()
        await expect(page.get_by_label("Whom to ask")).to_have_value("health")
        await write(page, "Only a reply")
        assert await reader_of("Only a reply") == "health"

        model.script(say("Step 20 of 40. ", asyncio.Event()))
        await write(page, "All forty")
        await expect(page.locator("#coming")).to_contain_text("Step 20")
        await page.get_by_role("button", name="Stop").click()
        await expect(log).to_contain_text("Stopped here")
        await page.reload()
        await expect(log).to_contain_text("Step 20 of 40.")


async def test_a_reply_to_rada_itself_goes_to_the_pickers_advisor(rada, model):
    rada.write("workspaces/health/AGENTS.md", "You are the health persona.")
    async with opened(await served(rada), "/chat") as page:
        await write(page, "/pending")
        reply = page.locator("li", has_text="Nothing waits").get_by_role("button", name="Reply")
        await reply.wait_for()
        await page.get_by_label("Whom to ask").select_option("health")
        await reply.click()
        await write(page, "My rash")
        assert await reader(model, "My rash") == "health"


async def test_a_message_for_an_advisor_who_is_gone_stays_in_the_box(rada, model):
    rada.write("workspaces/health/AGENTS.md", "You are the health persona.")
    async with opened(await served(rada), "/chat") as page:
        picker = page.get_by_label("Whom to ask")
        await write(page, "Hello")
        await expect(page.get_by_role("log")).to_contain_text("Fine.")
        await asyncio.sleep(0.5)  # The answer's last event refreshes the picker.
        await picker.select_option("health")
        (rada.home / "workspaces/health").rename(rada.home / "workspaces/doctor")
        note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"It itches."}
        await page.get_by_label("Attach files").set_input_files(note)
        await write(page, "My rash")
        await expect(page.get_by_role("status")).to_contain_text("not sent")
        await expect(page.get_by_label("Your message")).to_have_value("My rash")
        await expect(picker.locator("[value=health]")).to_have_count(0)
        await expect(picker).to_have_value("")

        await page.get_by_role("button", name="Send").click()
        await picker.select_option("doctor")
        await page.get_by_role("button", name="Send").click()
        assert await reader(model, "My rash") == "health"
        (asked,) = [one for one in model.asked() if "My rash" in one.everything]
        assert "It itches." in asked.last


@needs("reminders")
async def test_a_reminder_set_on_the_page_rings_there_beside_the_terminal(rada, model):
    terminal, its_side = pty.openpty()
    os.set_blocking(terminal, False)
    screen = bytearray()
    asyncio.get_running_loop().add_reader(terminal, lambda: screen.extend(os.read(terminal, 9999)))
    rada.process = await asyncio.create_subprocess_exec(
        *rada.command, env=rada.env, stdin=its_side, stdout=its_side, stderr=its_side
    )
    rada._output.touch()
    try:
        await until(lambda: b"Talking to" in screen)
        async with opened(re.search(r"http\S+", screen.decode())[0], "/chat") as page:
            model.script(call("remind", text="Take the cake out", when="2s"))
            await write(page, "Remind me of the cake")
            await page.get_by_role("button", name="Done").click()
            await expect(page.locator("li", has_text="⏰ Take the cake out").last).to_contain_text(
                "✅ Done"
            )
            await expect(page.get_by_role("button", name="Snooze")).to_have_count(0)
            assert b"Snooze" in screen
    finally:
        asyncio.get_running_loop().remove_reader(terminal)
        await rada.kill()
        os.close(terminal)
        os.close(its_side)
