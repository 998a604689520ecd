"""`rada` with no bot token shows the page beside its terminal chat."""

import asyncio
import os
import pty
import re

import httpx

from tests.fakes.model import call
from tests.fakes.server import free_port, until
from tests.harness import needs


@needs("reminders")
async def test_a_reminder_set_on_the_page_rings_there_beside_the_terminal(rada, model):
    async def chat_with(pattern):
        async with asyncio.timeout(30):
            while not (found := re.search(pattern, (await browser.get("/chat")).text)):
                await asyncio.sleep(0.1)
        return found

    rada.write(".env", "")
    rada.configure(web={"listen": f"127.0.0.1:{free_port()}"})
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
        link = re.search(r"http\S+", (await rada.run("web")).out)[0]
        url = link.partition("/login")[0]
        assert f"{url}/login".encode() in screen
        headers = {"origin": url}
        async with httpx.AsyncClient(base_url=url, headers=headers, trust_env=False) as browser:
            await browser.get(link)
            model.script(call("remind", text="Take the cake out", when="2s"))
            await browser.post("/chat", data={"text": "Remind me of the cake"})
            done = await chat_with(r'value="(done[^"]+)"')
            await browser.post("/chat", data={"data": done[1]})
            assert "Snooze" not in (await chat_with("✅ Done")).string
            assert b"Snooze" in screen
    finally:
        asyncio.get_running_loop().remove_reader(terminal)
        await rada.kill()
        os.close(terminal)
        os.close(its_side)
