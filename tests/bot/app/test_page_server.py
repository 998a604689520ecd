"""The page's server, as it stops."""

import asyncio
import socket
import time
from contextlib import AsyncExitStack, ExitStack, suppress

from bot.app.web import server
from bot.app.web.sessions import ADDRESS
from bot.app.web.settings import WEB


def is_open(line):
    line.setblocking(False)
    try:
        return line.recv(1) != b""
    except BlockingIOError:
        return True
    except ConnectionResetError:
        return False


async def test_no_connection_outlasts_the_page_whenever_it_came(rada, parts):
    rada.configure(web={"listen": "127.0.0.1:0"})
    running = AsyncExitStack()
    await running.enter_async_context(server.connected(parts, parts.home.setting(WEB)))
    port = int(parts.store.notes.get(ADDRESS).rpartition(":")[2])
    await asyncio.sleep(0.33)
    stopping = asyncio.create_task(running.aclose())
    lines = []
    with ExitStack() as closing:
        # A browser opens spare connections. Here one comes in each round of a busy loop.
        with suppress(ConnectionRefusedError):
            while not stopping.done():
                lines.append(closing.enter_context(socket.create_connection(("127.0.0.1", port))))
                time.sleep(0.12)  # Longer than the tick at which uvicorn stops.
                await asyncio.sleep(0)
        await stopping
        assert lines and [line for line in lines if is_open(line)] == []
