"""Requests to a calendar's server. An error never shows the address, which is a feed's secret."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from urllib.parse import unquote

import httpx
from msgspec import Struct

from bot.features.calendar.events import CalendarError, NoAnswer
from bot.features.calendar.settings import Calendar
from bot.home.home import Home
from bot.support import server_words
from bot.support.net import host_of, http_client
from common.text import Text, joined

MAX_BYTES = 20_000_000
_REDIRECTS = 5
# Some Microsoft 365 feeds answer 500 to a program that does not name a current browser.
_FEED_AGENT = "Mozilla/5.0 (Linux) Chrome/139 Rada"
# iCloud keeps each account on a numbered host, such as p42-caldav.icloud.com.
_HOST_PREFIX = re.compile(r"^(www\.|p\d+-)")


class Refusal(CalendarError):
    """The server has answered with an error."""

    def __init__(self, text: str, status: int) -> None:
        super().__init__(text)
        self.status = status


class Answer(Struct, frozen=True):
    url: str
    """The answer came from this address, after any redirects."""
    body: bytes


@dataclass(eq=False, repr=False)
class Server:
    calendar: Calendar
    password: str
    client: httpx.AsyncClient
    _digest: httpx.DigestAuth | None = None

    async def feed(self) -> bytes:
        request = self.client.build_request("GET", self.calendar.where, timeout=30)
        request.headers["user-agent"] = _FEED_AGENT
        response, body = await self._send(request, follows_redirects=True)
        self._require_success(self.calendar.where, response, body)
        if re.match(rb"\s*<", body):
            problem = Text(
                "{name} is not valid iCalendar: its address gives a web page ({words}). "
                "It needs the link to the calendar's ICS file.",
                name=self.calendar.name,
                words=self.quote(body),
            )
            raise CalendarError(problem)
        return body

    async def ask(
        self, method: str, url: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Answer:
        """Sends a CalDAV request. A redirect keeps its method, which httpx's own would not."""
        asked = url
        for _ in range(_REDIRECTS):
            self._require_own_site(httpx.URL(url))
            request = self.client.build_request(
                method, url, content=body, headers=headers, timeout=30
            )
            response, data = await self._send(request)
            if not response.next_request:
                break
            url = str(response.next_request.url)
        self._require_success(asked, response, data)
        return Answer(url, data)

    def quote(self, body: bytes) -> str:
        words = server_words.words_in(body[:100_000].decode(errors="replace"))
        return server_words.quote(words, self._secrets())

    async def _send(
        self, request: httpx.Request, follows_redirects: bool = False
    ) -> tuple[httpx.Response, bytes]:
        response, body = await self._send_once(request, follows_redirects)
        wants_digest = response.status_code == 401 and _schemes(response) == {"digest"}
        if wants_digest and self.calendar.user and not self._digest:
            self._digest = httpx.DigestAuth(self.calendar.user, self.password)
            return await self._send_once(request, follows_redirects)
        return response, body

    async def _send_once(
        self, request: httpx.Request, follows_redirects: bool
    ) -> tuple[httpx.Response, bytes]:
        name = self.calendar.name
        login = (self.calendar.user, self.password) if self.calendar.user else None
        body = bytearray()
        try:
            response = await self.client.send(
                request, stream=True, auth=self._digest or login, follow_redirects=follows_redirects
            )
            async with aclosing(response):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        most = MAX_BYTES // 10**6
                        raise CalendarError(Text("{name} is over {most} MB.", name=name, most=most))
        except httpx.HTTPError as error:
            why = server_words.quote(str(error) or type(error).__name__, self._secrets())
            problem = Text("{name} did not answer ({why})", name=name, why=why)
            is_unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            if request.method == "PUT" and not is_unsent:
                raise NoAnswer(problem) from None
            raise CalendarError(problem) from None
        return response, bytes(body)

    def _require_success(self, asked: str, response: httpx.Response, body: bytes) -> None:
        status = response.status_code
        if status == 412:
            raise outdated(self.calendar)
        if not response.is_success:
            answer = server_words.answer_of(response, body, self._secrets())
            said = Text("{name} answered {answer}.", name=self.calendar.name, answer=answer)
            raise Refusal(joined(" ", filter(None, (said, self._fix(asked, response)))), status)

    def _fix(self, asked: str, response: httpx.Response) -> str:
        status = response.status_code
        key_env = self.calendar.key_env
        if "www-authenticate" in response.headers and not _schemes(response):
            return ""  # The server takes no password at all.
        if status == 401 and key_env:
            return Text("Check `user` in rada.yaml, and {key_env} in .env.", key_env=key_env)
        if status == 401:
            return Text("It needs `user` and `key_env` in rada.yaml.")
        if status in (404, 410) and asked.rstrip("/") == self.calendar.where.rstrip("/"):
            return Text("Check its address in rada.yaml.")
        return ""

    def _secrets(self) -> list[str]:
        parts = re.split("[/?&=]", self.calendar.where)[3:] if self.calendar.kind == "url" else []
        return [self.password, *parts, *map(unquote, parts)]

    def _require_own_site(self, url: httpx.URL) -> None:
        """The password stays with its host and those under it.

        A host beside it may be a stranger's, as under co.uk or a dynamic DNS service.
        """
        own = httpx.URL(self.calendar.where)
        if url.scheme == own.scheme and host_of(url) == host_of(own):
            return
        site = _HOST_PREFIX.sub("", own.host)
        other = _HOST_PREFIX.sub("", url.host)
        # In a name of two parts, the number is a part of the domain.
        is_within = url.host == own.host or (
            f".{other}".endswith(f".{site}") and _domain(url.host) == _domain(own.host)
        )
        if url.scheme == "https" and is_within:
            return
        problem = Text(
            "{name} leads to {other}, where Rada does not send its password. "
            "If that is the right server, write it in rada.yaml.",
            name=self.calendar.name,
            other=f"{url.scheme}://{url.netloc.decode()}",
        )
        raise CalendarError(problem)


def _domain(host: str) -> list[str]:
    return host.split(".")[-2:]


def _schemes(response: httpx.Response) -> set[str]:
    """Returns the ways in which the server offers to take a password."""
    challenges = response.headers.get("www-authenticate", "").lower()
    return set(re.findall(r"(?:^|,)\s*(basic|digest)\b", challenges))


@asynccontextmanager
async def connected(home: Home, calendar: Calendar) -> AsyncIterator[Server]:
    password = home.secret(calendar.key_env) if calendar.key_env else ""
    if calendar.key_env and not password:
        problem = Text(
            "{key_env} is not set. Add it to {env_file}.",
            key_env=calendar.key_env,
            env_file=home.env_file,
        )
        raise CalendarError(problem)
    async with http_client() as client:
        yield Server(calendar, password, client)


def outdated(calendar: Calendar) -> CalendarError:
    return CalendarError(Text("{calendar} has changed. Read it again.", calendar=calendar.name))
