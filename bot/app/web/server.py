"""Serves the page beside the other channels, for as long as Rada runs."""

import asyncio
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import uvicorn
from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from bot.app.parts import Parts
from bot.app.web import assets
from bot.app.web.chat import Chat
from bot.app.web.check import PROBE
from bot.app.web.door import Door
from bot.app.web.frame import Frame
from bot.app.web.guard import Guard
from bot.app.web.history import History
from bot.app.web.html_pages import prepare
from bot.app.web.live import Live
from bot.app.web.ringer import Ringer
from bot.app.web.sessions import ADDRESS, RUN, Sessions
from bot.app.web.settings import WebSettings
from bot.app.web.shelf import Shelf
from bot.app.web.site import Site
from bot.support.languages import tr
from channels.base import ChannelError
from channels.kind import Connection
from channels.web.channel import CHAT, OWNER, Web
from state import files


def application(parts: Parts, channel: Web, sessions: Sessions, ringer: Ringer) -> Starlette:
    shelf = Shelf(parts.store.notes)
    door = Door(sessions)
    frame = Frame(parts, shelf.unread(shelf.all()))
    site = Site(parts, frame, sessions, ringer.pusher.public_key)
    chat = Chat(parts, channel, frame, site, History(parts, shelf))
    live = Live(parts, chat, frame, shelf, sessions, ringer)

    async def on_fault(request: Request, error: Exception) -> Response:
        text = tr("Something went wrong in Rada itself. `run/logs/rada.log` has the details.")
        return site.problem(500, text)

    routes = [
        Route("/login", door.log_in, methods=["GET", "POST"]),
        Route(PROBE, door.probe),
        Route("/sw.js", assets.worker),
        Route("/static/{name}", assets.static),
        Route("/offline", chat.offline),
        Route("/chat", chat.show),
        Route("/chat", chat.write, methods=["POST"]),
        Route("/chat/files/{number:int}", chat.file),
        Route("/chat/files/{number:int}/{place:int}", chat.file),
        Route("/events", live.events),
        Route("/seen/{number:int}", live.seen, methods=["POST"]),
        Route("/push", live.subscribe, methods=["POST"]),
        Route("/do", site.do, methods=["POST"]),
        Route("/", site.show),
        Route("/{name}", site.show),
    ]
    return Starlette(routes=routes, exception_handlers={500: on_fault})


async def _compressed(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """The size of a page that repeats a search could tell an onlooker what else it holds."""
    is_left = b"q=" in scope["query_string"] or scope["path"].startswith("/chat/files/")
    await (app if is_left else GZipMiddleware(app, compresslevel=4))(scope, receive, send)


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
    shelf = Shelf(notes)
    shelf.start()
    channel = Web(shelf, home.run / "incoming", parts.clock.time)
    sessions = Sessions(home, notes, parts.clock)
    ringer = Ringer(parts, channel, sessions)
    app = Guard(partial(_compressed, application(parts, channel, sessions, ringer)), sessions)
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
        notes.set(RUN, secrets.token_hex(8))
        ringing = asyncio.create_task(ringer.run())
        try:
            yield Connection(
                "web",
                channel,
                lambda: [OWNER],
                lambda owner: CHAT,
                is_passive=True,
                rings=ringer.rings,
            )
        finally:
            ringing.cancel()
            server.should_exit = server.force_exit = True
            for connection in list(server.server_state.connections):
                connection.transport.abort()  # An open chat would never end by itself.
            await asyncio.wait([serving, ringing, *server.server_state.tasks], timeout=1)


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
