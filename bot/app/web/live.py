"""What an open page and Rada tell each other: news, what was seen, and where to push."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import count

import msgspec
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from bot.app.parts import Parts
from bot.app.web.chat import Chat
from bot.app.web.door import STREAM_HEADERS, set_cookie
from bot.app.web.frame import Frame
from bot.app.web.guard import cookie_name
from bot.app.web.html_pages import markdown
from bot.app.web.ringer import Ringer
from bot.app.web.sessions import Sessions, Subscription
from bot.app.web.shelf import Shelf
from bot.support.languages import tr
from bot.support.waits import until_stored

_BEAT = 15
"""A page that hears nothing for twice as many seconds takes Rada to be gone."""
_DRAFTING = 0.1
_SETTLE = 0.3


@dataclass(eq=False, repr=False)
class Live:
    parts: Parts
    chat: Chat
    frame: Frame
    shelf: Shelf
    sessions: Sessions
    ringer: Ringer

    async def events(self, request: Request) -> Response:
        """Only the chat says `since`, and so gets the messages themselves."""
        since = request.query_params.get("since", "")
        stream = self._changes(
            int(since[:15]) if since.isdecimal() else None, self._cookie(request)
        )
        return StreamingResponse(stream, media_type="text/event-stream", headers=STREAM_HEADERS)

    async def seen(self, request: Request) -> Response:
        number = request.path_params["number"]
        newest = max((one.number for one in self.shelf.all()), default=0)
        self.ringer.notice(min(number, newest))
        if "read" in request.query_params:
            await until_stored(lambda: self.shelf.mark_read(min(number, newest)))
            self.frame.unread = self.shelf.unread(self.shelf.all())
        response = Response(status_code=204)
        cookie = self._cookie(request)
        if await until_stored(lambda: self.sessions.renew(cookie)):
            set_cookie(self.parts.home, request, response, cookie)
        return response

    async def subscribe(self, request: Request) -> Response:
        session = self.sessions.of(self._cookie(request))
        try:
            wanted = msgspec.json.decode(await request.body(), type=Subscription | None)
        except msgspec.DecodeError:
            return Response(status_code=400)
        if session is None or (wanted and not self.ringer.pusher.accepts(wanted)):
            problem = tr("This browser's push service is not one that Rada knows.")
            return PlainTextResponse(problem, 400)
        self.sessions.subscribe(session.digest, wanted)
        if wanted and "try" in request.query_params:
            session.subscription = wanted
            if not await self.ringer.try_out(session):
                self.sessions.subscribe(session.digest, None)
                problem = tr("The push service did not take a test message. Try again later.")
                return PlainTextResponse(problem, 409)
        return Response(status_code=204)

    async def _changes(self, since: int | None, cookie: str) -> AsyncIterator[str]:
        channel = self.chat.channel
        loop = asyncio.get_running_loop()
        sent: dict[str, object] = {}
        state: dict[str, object] = {"edition": 0}
        counted_at = sent_at = -float("inf")
        heard = None
        editions = count()
        stored = asyncio.create_task(asyncio.sleep(0))
        try:
            while self.sessions.is_open(cookie):
                changed = channel.changed
                news: dict[str, object] = {}
                age = loop.time() - counted_at
                is_stale = age > 60 or (stored.done() and age > _SETTLE)
                if is_stale:
                    stored.cancel()
                    stored = asyncio.create_task(self.parts.scheduler.until_changed())
                    counted_at = loop.time()
                    state |= {"due": self.frame.count_due(), "edition": next(editions)}
                    state |= {"people": self.chat.people(), "erasures": self.shelf.erasures()}
                if is_stale or changed is not heard:
                    heard = changed
                    shown = self.shelf.all()
                    self.frame.unread = self.shelf.unread(shown)
                    state |= {"unread": self.frame.unread}
                    state |= {"newest": max((one.number for one in shown), default=0)}
                    new = [one for one in shown if since is not None and one.version > since]
                    if new:
                        since = max(one.version for one in new)
                        news = {"messages": self.chat.html(new), "version": since}
                coming = channel.coming if since is not None else None
                state |= {"speaker": coming[0] if coming else ""}
                state |= {"draft": markdown.__wrapped__(coming[1]()) if coming else ""}
                if news or state != sent or loop.time() - sent_at >= _BEAT:
                    yield f"data: {json.dumps(state | news)}\n\n"
                    sent = dict(state)
                    sent_at = loop.time()
                await _either(changed, stored, _DRAFTING if coming else _BEAT)
            yield 'data: {"is_signed_out": true}\n\n'
        finally:
            stored.cancel()

    def _cookie(self, request: Request) -> str:
        return request.cookies[cookie_name(self.parts.home)]


async def _either(changed: asyncio.Event, stored: asyncio.Task[None], seconds: float) -> None:
    """Waits for a change to the chat or to all else. A turn writes many times, so it pauses."""
    waiting = asyncio.create_task(changed.wait())
    try:
        if stored.done():
            await asyncio.wait([waiting], timeout=min(seconds, _SETTLE))
        else:
            await asyncio.wait([waiting, stored], timeout=seconds, return_when="FIRST_COMPLETED")
    finally:
        waiting.cancel()
