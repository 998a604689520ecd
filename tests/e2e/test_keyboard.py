"""`rada chat` in a real terminal."""

import asyncio
import os
import pty
from contextlib import asynccontextmanager, suppress

from tests.fakes.model import say
from tests.fakes.server import until


@asynccontextmanager
async def chatting(rada):
    ours, theirs = pty.openpty()
    screen = bytearray()

    def read():
        with suppress(OSError):
            screen.extend(os.read(ours, 65536))

    async def type_until(keys, words):
        start = len(screen)
        os.write(ours, keys.encode())
        await until(lambda: words.encode() in screen[start:])

    env = {**rada.env, "TERM": "xterm"}
    process = await asyncio.create_subprocess_exec(
        *rada.command, "chat", env=env, stdin=theirs, stdout=theirs, stderr=theirs
    )
    asyncio.get_running_loop().add_reader(ours, read)
    try:
        await type_until("", ">")
        yield type_until
        os.write(ours, b"\x04")
        assert await asyncio.wait_for(process.wait(), 30) == 0
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        asyncio.get_running_loop().remove_reader(ours)
        os.close(ours)
        os.close(theirs)


async def test_several_lines_rendered_markdown_stopping_and_history(rada, model):
    model.script(
        "**Run** to [the park](https://example.org)\x1b[2J", say("Slowly", asyncio.Event())
    )
    rendered = "\x1b[1mRun\x1b[0m to \x1b[4mthe park\x1b[0m (https://example.org)[2J"
    async with chatting(rada) as type_until:
        await type_until("one\\\rtwo\x1b\rthree\r", rendered)
        await type_until("Go on\r", "Slowly")
        await type_until("\x03", "Stopped.")
    assert "one\ntwo\nthree" in model.asked()[0].last
    async with chatting(rada) as type_until:
        await type_until("\x1b[A", "Go")
        await type_until(" again\r", "Fine.")
    assert "Go on again" in model.asked()[-1].last
