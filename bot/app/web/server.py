"""Serves the page beside the other channels, for as long as Rada runs."""

import asyncio
import inspect
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress

import uvicorn

from bot.app.parts import Parts
from bot.app.web import home_page
from bot.app.web.entrance import Entrance, HomePage
from bot.app.web.frame import Frame
from bot.app.web.html_pages import prepare
from bot.app.web.sessions import ADDRESS, RUN, Sessions
from bot.app.web.settings import WebSettings
from channels.base import ChannelError
from channels.kind import Connection
from workspaces.text import FileError


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Rada handles them."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """An open chat would never end by itself, so it is cut once no new one can come."""
        for listening in self.servers:
            listening.close()
        await asyncio.sleep(0.01)  # One that was just accepted is not listed yet.
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


@asynccontextmanager
async def connected(
    parts: Parts, settings: WebSettings, guests: Mapping[str, HomePage] | None = None
) -> AsyncIterator[Connection]:
    """`guests` has the pages of the other homes, as they come and go.

    Raises ChannelError if it cannot listen.
    """
    notes = parts.store.notes
    prepare()
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
    async with home_page.opened(parts) as page:
        # No access log: a link's code and a search's words stand in the address.
        server = _Server(
            uvicorn.Config(
                Entrance(page, {} if guests is None else guests),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
            )
        )
        with _listening(*settings.listen) as listener:
            # Or each page's body waits 40 ms for its head to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            notes.set(ADDRESS, _address_of(listener))
            serving = asyncio.create_task(server.serve([listener]))
            reading = asyncio.create_task(read_ahead(parts))
            notes.set(RUN, secrets.token_hex(8))
            try:
                yield page.connection
            finally:
                reading.cancel()
                server.should_exit = server.force_exit = True
                await asyncio.wait([serving, *server.server_state.tasks], timeout=1)


async def read_ahead(parts: Parts) -> None:
    """Ten years of files take a second to parse, which the first look at Today would wait for."""
    if not Sessions(parts.home, parts.store.notes, parts.clock).all():
        return
    for page in Frame(parts).pages("today"):
        await asyncio.sleep(0.05)
        # One that has to wait may ask another server.
        if not inspect.iscoroutinefunction(page.show):
            with suppress(FileError):
                page.show({})


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ChannelError(
            f"The page cannot listen on {host}:{port} ({error.strerror}). Change `web.listen` in "
            f"rada.yaml."
        ) from None
