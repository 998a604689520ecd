"""Serves the page beside the other channels, for as long as Rada runs."""

import asyncio
import logging
import re
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import uvicorn
from msgspec import Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from bot.app.parts import Parts
from bot.app.web.chat import Chat
from bot.app.web.guard import Guard, cookie_name
from bot.app.web.html_pages import prepare, respond
from bot.app.web.sessions import ADDRESS, SESSION_SECONDS, Sessions
from bot.app.web.settings import WebSettings, own_url
from bot.app.web.shelf import Shelf
from bot.app.web.site import Site
from channels.base import ChannelError
from channels.kind import Connection
from channels.web.channel import CHAT, OWNER, Web
from state import files

_DEVICES = "iPhone|iPad|Android|Windows|Macintosh|Linux"


class Door(Struct, frozen=True):
    sessions: Sessions

    async def log_in(self, request: Request) -> Response:
        agent = request.headers.get("user-agent", "")
        device = " ".join(
            re.findall(_DEVICES, agent)[-1:] + re.findall("Firefox|Chrome|Safari", agent)[:1]
        )
        if request.method == "POST":
            init_data = (await request.body()).decode(errors="replace")
            cookie = self.sessions.by_telegram(init_data, f"Telegram {device}".strip())
        else:  # A link's preview asks with HEAD, and must not use it up.
            code = request.query_params.get("code", "") if request.method == "GET" else ""
            cookie = self.sessions.by_code(code, device or "?")
        if cookie is None:
            return respond("login.html", 401)
        response = RedirectResponse("/", 303)
        is_secure = (
            own_url(self.sessions.home).lower() == f"https://{request.headers['host'].lower()}"
        )
        response.set_cookie(
            cookie_name(self.sessions.home),
            cookie,
            SESSION_SECONDS,
            secure=is_secure,
            httponly=True,
            samesite="lax",
        )
        return response


def routes(parts: Parts, channel: Web, sessions: Sessions) -> list[BaseRoute]:
    site = Site(parts)
    chat = Chat(parts, channel, site, sessions)
    return [
        Route("/login", Door(sessions).log_in, methods=["GET", "POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        Route("/chat", chat.show),
        Route("/chat", chat.write, methods=["POST"]),
        Route("/chat/events", chat.events),
        Route("/chat/files/{number:int}", chat.file),
        Route("/do", site.do, methods=["POST"]),
        Route("/", site.show),
        Route("/{name}", site.show),
    ]


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Rada handles them."""
        yield


@asynccontextmanager
async def connected(parts: Parts, settings: WebSettings) -> AsyncIterator[Connection]:
    """Raises ChannelError if it cannot listen."""
    home = parts.home
    notes = parts.store.notes
    channel = Web(Shelf(notes), home.run / "incoming", parts.clock.time)
    sessions = Sessions(home, notes, parts.clock)
    app = Guard(Starlette(routes=routes(parts, channel, sessions)), sessions)
    prepare()
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
    # No access log: a link's code and a search's words stand in the address.
    server = _Server(
        uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
        )
    )
    lock = files.try_lock(home.run / "web.lock")
    if lock is None:
        raise ChannelError("Another Rada shows this home's page already. Stop that one first.")
    with lock, _listening(*settings.listen) as listener:
        # Or each page's body waits 40 ms for its head to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host, port = listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        notes.set(ADDRESS, f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield Connection("web", channel, lambda: [OWNER], lambda owner: CHAT, is_passive=True)
        finally:
            server.should_exit = server.force_exit = True
            for connection in list(server.server_state.connections):
                connection.transport.abort()  # An open chat would never end by itself.
            await asyncio.wait([serving, *server.server_state.tasks], timeout=1)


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
