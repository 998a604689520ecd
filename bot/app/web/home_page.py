"""One home's page: its routes, its chat and its notifications. The server has one for each."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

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
from bot.app.web.entrance import HomePage
from bot.app.web.frame import Frame
from bot.app.web.guard import Guard
from bot.app.web.history import History
from bot.app.web.live import Live
from bot.app.web.ringer import Ringer
from bot.app.web.sessions import Sessions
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


@asynccontextmanager
async def opened(parts: Parts) -> AsyncIterator[HomePage]:
    """Raises ChannelError if another process shows it."""
    home = parts.home
    shelf = Shelf(parts.store.notes)
    shelf.start()
    channel = Web(shelf, home.run / "incoming", parts.clock.time)
    sessions = Sessions(home, parts.store.notes, parts.clock)
    ringer = Ringer(parts, channel, sessions)
    app = Guard(partial(_compressed, application(parts, channel, sessions, ringer)), sessions)
    connection = Connection(
        "web", channel, lambda: [OWNER], lambda owner: CHAT, is_passive=True, rings=ringer.rings
    )
    lock = files.try_lock(home.run / "web.lock")
    if lock is None:
        raise ChannelError("Another Rada shows this home's page already. Stop that one first.")
    page = HomePage(app, sessions, connection)
    with lock:
        ringing = asyncio.create_task(ringer.run())
        try:
            yield page
        finally:
            ringing.cancel()
            await asyncio.wait([ringing, *page.end_requests()], timeout=1)
