"""Hands each request to one person's page, before any home has seen it.

What chooses the home proves nothing: that home's own guard still asks for its own session.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from contextvars import Context, copy_context
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.app.web.guard import HEADERS, cookie_name
from bot.app.web.html_pages import respond
from bot.app.web.sessions import Sessions, code_in
from bot.home.household import HOST
from bot.support.languages import tr
from channels.base import Address
from channels.kind import Connection
from channels.telegram.mini_app import verified_launch
from channels.telegram.settings import NAME, TOKEN
from state.db import DatabaseError

_LONGEST_SIGN_IN = 10_000
_KEPT_SECONDS = 400 * 86400


@dataclass(eq=False, repr=False)
class HomePage:
    app: ASGIApp
    sessions: Sessions
    connection: Connection
    _context: Context = field(default_factory=copy_context)
    _requests: set["asyncio.Task[None]"] = field(default_factory=set)

    async def answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        """It answers in that home's language, and writes to that home's log."""
        for variable, value in self._context.items():
            variable.set(value)
        task = asyncio.current_task()
        assert task, "each request has one"
        self._requests.add(task)
        try:
            await self.app(scope, receive, send)
        except asyncio.CancelledError:
            if task in self._requests:
                raise
        finally:
            self._requests.discard(task)

    def end_requests(self) -> list["asyncio.Task[None]"]:
        """An open chat would go on reading a home that has closed."""
        ended = list(self._requests)
        self._requests.clear()
        for task in ended:
            task.cancel()
        return ended

    def is_signed_in(self, request: Request) -> bool:
        with suppress(DatabaseError):
            return self.sessions.is_open(request.cookies.get(cookie_name(self.sessions.home), ""))
        return True


@dataclass(eq=False, repr=False)
class Entrance:
    hosts: HomePage
    guests: Mapping[str, HomePage]

    def __post_init__(self) -> None:
        self._home = self.hosts.sessions.home
        self._whose = f"{cookie_name(self._home)}-whose"
        """This cookie names the person whose drafts and notifications the browser holds."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        person = request.cookies.get(self._whose, HOST)
        if scope["path"] == "/login" and (self._home.household.roster.people or person != HOST):
            await self._sign_in(request, person, send)
        elif scope["path"].startswith("/static/"):
            await self.hosts.answer(scope, receive, send)
        else:
            await self._page_of(person)(scope, receive, send)

    async def _sign_in(self, request: Request, person: str, send: Send) -> None:
        length = request.headers.get("content-length", "")
        is_short = length.isdecimal() and int(length) <= _LONGEST_SIGN_IN
        body = await request.body() if request.method == "POST" and is_short else b""
        wanted = self._asked_for(request, body) or person

        async def again() -> Message:
            return {"type": "http.request", "body": body}

        async def marking(message: Message) -> None:
            if message["type"] == "http.response.start" and wanted != person:
                headers = MutableHeaders(scope=message)
                if "set-cookie" in headers:
                    self._give_browser_to(wanted, headers)
            await send(message)

        page = self._page_of(wanted)
        present = self.hosts if person == HOST else self.guests.get(person)
        if wanted != person and present and present.is_signed_in(request):
            problem = tr("Somebody else is signed in here. Use another browser, or sign them out.")
            page = _guarded(respond("login.html", 409, is_signed_out=False, problem=problem))
        await page(request.scope, again, marking)

    def _asked_for(self, request: Request, body: bytes) -> str:
        """Returns the person whose link or Telegram account the request brings, if any."""
        people = self._home.household.roster.people
        if request.method != "POST":
            code = code_in(request.query_params.get("code", ""))
            key = code.partition(".")[0]
            return key if key in people else HOST if code else ""
        launch = verified_launch(body.decode(errors="replace"), self._home.secret(TOKEN))
        if launch is None:
            return ""
        account = Address(NAME, launch.account).id
        return next((key for key, one in people.items() if one.account == account), HOST)

    def _give_browser_to(self, person: str, headers: MutableHeaders) -> None:
        """The last person's drafts would show, and their unsent messages go to the wrong home."""
        marker = Response()
        marker.set_cookie(self._whose, person, _KEPT_SECONDS, httponly=True, samesite="lax")
        headers.append("set-cookie", marker.headers["set-cookie"])
        headers["clear-site-data"] = '"storage"'

    def _page_of(self, person: str) -> ASGIApp:
        if page := self.hosts if person == HOST else self.guests.get(person):
            return page.answer
        if person in self._home.household.roster.members:
            return _guarded(PlainTextResponse(tr("Your home is not open just now."), 503))
        return _guarded(respond("login.html", 401, is_signed_out=True, problem=""))


def _guarded(response: Response) -> ASGIApp:
    response.headers.update(HEADERS)
    return response
