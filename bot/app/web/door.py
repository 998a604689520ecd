"""Signing in, and what else answers with no session."""

import asyncio
import re
from collections.abc import AsyncIterator

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse

from bot.app.web.check import PAUSE
from bot.app.web.guard import cookie_name
from bot.app.web.html_pages import respond
from bot.app.web.sessions import RUN, SESSION_SECONDS, Sessions, code_in
from bot.app.web.settings import own_url
from bot.home.home import Home
from bot.support.languages import tr

STREAM_HEADERS = {"x-accel-buffering": "no"}
# A browser names those that it descends from too, so the first that fits counts.
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Macintosh": "Mac",
    "CrOS": "Chromebook",
    "Linux": "Linux",
}
_BROWSERS = {
    "Edg": "Edge",
    "Firefox|FxiOS": "Firefox",
    "Chrome|CriOS": "Chrome",
    "Safari": "Safari",
}


class Door(Struct, frozen=True):
    sessions: Sessions

    async def log_in(self, request: Request) -> Response:
        home = self.sessions.home
        agent = request.headers.get("user-agent", "")
        system = _first(_SYSTEMS, agent)
        # A link's preview asks with HEAD, and must not use it up.
        typed = request.query_params.get("code", "") if request.method == "GET" else ""
        if request.method == "POST":
            init_data = (await request.body()).decode(errors="replace")
            cookie = self.sessions.by_telegram(init_data, _name(system, "Telegram"))
        else:
            cookie = self.sessions.by_code(code_in(typed), _name(system, _first(_BROWSERS, agent)))
        response = RedirectResponse("/", 303)
        old = self.sessions.of(request.cookies.get(cookie_name(home), ""))
        if cookie is None:
            problem = tr("That link has been used, or is older than five minutes.") if typed else ""
            refusal = respond("login.html", 401, is_signed_out=False, problem=problem)
            return response if old and request.method != "POST" else refusal
        set_cookie(home, request, response, cookie)
        if old:
            self.sessions.hand_over(old, cookie)
        return response

    async def probe(self, request: Request) -> Response:
        async def events() -> AsyncIterator[str]:
            yield f"data: {self.sessions.notes.get(RUN)}\n\n"
            await asyncio.sleep(PAUSE)
            yield f"data: {request.headers['host'].lower()}\n\n"

        return StreamingResponse(events(), media_type="text/event-stream", headers=STREAM_HEADERS)


def set_cookie(home: Home, request: Request, response: Response, cookie: str) -> None:
    is_secure = own_url(home).lower() == f"https://{request.headers['host'].lower()}"
    response.set_cookie(
        cookie_name(home), cookie, SESSION_SECONDS, secure=is_secure, httponly=True, samesite="lax"
    )


def _first(names: dict[str, str], agent: str) -> str:
    return next((name for pattern, name in names.items() if re.search(pattern, agent)), "")


def _name(system: str, program: str) -> str:
    return " · ".join(filter(None, (system, program))) or tr("A browser")
