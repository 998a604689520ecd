"""What every request passes first: its host, its origin and its session."""

import hashlib
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.app.web.check import PROBE
from bot.app.web.html_pages import respond
from bot.app.web.sessions import Sessions
from bot.app.web.settings import own_url
from bot.home.home import Home
from bot.support.languages import tr

MOST_BYTES = 51_000_000
PUBLIC = ("/login", "/sw.js", PROBE)
"""These and the static files tell nothing of the person."""
HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; media-src 'self'; connect-src 'self'; manifest-src 'self'; "
    "worker-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def cookie_name(home: Home) -> str:
    """Browsers share cookies between ports, and a machine may have two homes."""
    return f"rada-{hashlib.sha256(bytes(home.root)).hexdigest()[:8]}"


class Guard(Struct, frozen=True):
    """It stands before all routes, so that a new one is closed without anybody's care."""

    app: ASGIApp
    sessions: Sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            answer = self._refusal(Request(scope)) or self.app
            await answer(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        home = self.sessions.home
        headers = request.headers
        path = request.scope["path"]
        own = own_url(home)
        host = headers.get("host", "")
        if not (_is_direct(host) or (own and urlsplit(own).netloc.lower() == host.lower())):
            return PlainTextResponse("Unknown host. See `web.url` in Rada's manual.", 421)
        origins = [own.lower()] if own else []
        if _is_direct(host):
            origins.append(f"http://{host}")
        is_reading = request.method in ("GET", "HEAD")
        if headers.get("origin") not in origins and not (is_reading and "origin" not in headers):
            return PlainTextResponse("That came from another site.", 403)
        is_public = path in PUBLIC or path.startswith("/static/")
        cookie = request.cookies.get(cookie_name(home), "")
        if not (is_public or self.sessions.is_open(cookie)):
            is_signed_out = self.sessions.was_ended(cookie)
            return respond("login.html", 401, is_signed_out=is_signed_out, problem="")
        length = headers.get("content-length", "")
        most = 10_000 if is_public else MOST_BYTES
        if not is_reading and not (length.isdecimal() and int(length) <= most):
            return PlainTextResponse(tr("That is too large: a message takes up to 50 MB."), 413)
        return None


def _is_direct(host: str) -> bool:
    """Any other name could be pointed at this machine by whoever owns it."""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ip_address(name))
    return False
