"""Where calendars live: an ICS file, an ICS address, or a CalDAV collection."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar
from urllib.parse import urljoin
from xml.etree import ElementTree

import httpx

from bot.features.calendar import events
from bot.features.calendar.events import CalendarError, Change, Event
from bot.features.calendar.settings import CALENDARS, Calendar
from bot.gate.paths import PathPolicy
from bot.home.home import Home
from bot.support import children
from bot.support.net import host_of, http_client
from state import files
from workspaces.persona import Persona
from workspaces.text import FileError, read_text

T = TypeVar("T")

_MAX_BYTES = 20_000_000
_QUERY = """<c:calendar-query xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">
<d:prop><d:getetag/><c:calendar-data/></d:prop>
<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
<c:time-range start="{start:%Y%m%d}T000000Z" end="{end:%Y%m%d}T235959Z"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""
_expanded: dict[str, tuple[str, list[Event]]] = {}


class NoAnswer(CalendarError):
    """The request went out, and may have been carried out."""


def of(home: Home, persona: Persona) -> list[Calendar]:
    """The home's calendars that its boundaries let it reach, and the files in its own folder."""
    network, policy = persona.boundaries.network, PathPolicy(home, persona)

    def is_reached(calendar: Calendar) -> bool:
        if calendar.kind == "path":
            return not policy.is_never(policy.locate(calendar.where))
        return (
            "calendars" in network.listed
            or network.for_host(host_of(httpx.URL(calendar.where))) == "allow"
        )

    own = sorted((persona.folder / "knowledge" / "calendar").glob("*.[iI][cC][sS]"))
    allowed = (
        path
        for path in own
        if path.is_file() and not policy.refusal(policy.locate(str(path)), False)
    )
    return [
        *filter(is_reached, home.setting(CALENDARS).values()),
        *(Calendar(path.name, "path", str(path)) for path in allowed),
    ]


def file_stamp(calendar: Calendar) -> str:
    return files.stamp(calendar.where) if calendar.kind == "path" else ""


async def read(home: Home, calendar: Calendar, start: datetime, end: datetime) -> list[Event]:
    """Raises CalendarError."""
    if calendar.kind == "path":
        version = file_stamp(calendar)
        texts = [("", version, _file_text(calendar))]
    elif calendar.kind == "url":
        texts = [("", "", await _request(home, calendar, "GET", calendar.where))]
    else:
        query = _QUERY.format(start=start.astimezone(UTC), end=end.astimezone(UTC))
        headers = {"depth": "1", "content-type": "application/xml"}
        texts = _objects(
            calendar, await _request(home, calendar, "REPORT", f"{calendar.where}/", query, headers)
        )

    # A feed is read every few minutes and seldom changes, and a child costs a third of a second.
    days = _midnight(start), _midnight(end) + timedelta(days=1)
    version = hashlib.sha256(ascii((texts, days)).encode()).hexdigest()
    if _expanded.get(calendar.name, [""])[0] != version:
        _expanded[calendar.name] = version, await _parse(_expand, texts, calendar.name, *days)
    return [
        e
        for e in _expanded[calendar.name][1]
        if e.start < end and (e.end > start or e.start >= start)
    ]


async def create(home: Home, calendar: Calendar, change: Change, now: datetime) -> None:
    """The same event gets the same ID, so a repeat cannot make a second one."""
    uid = hashlib.sha256(ascii(change).encode()).hexdigest()[:32]
    if calendar.kind == "path":
        await _rewrite(calendar, file_stamp(calendar), events.with_new, uid, change, now)
    else:
        await _put(
            home,
            calendar,
            f"{calendar.where}/{uid}.ics",
            await _parse(events.with_new, "", uid, change, now),
            {"if-none-match": "*"},
        )


async def update(
    home: Home, calendar: Calendar, event: Event, change: Change, now: datetime
) -> None:
    if calendar.kind == "path":
        await _rewrite(calendar, event.version, events.with_change, event, change, now)
        return
    url = urljoin(f"{calendar.where}/", event.href)
    if host_of(httpx.URL(url)) != host_of(httpx.URL(calendar.where)):
        raise CalendarError(f"{calendar.name} keeps that event on another server.")
    text = await _request(home, calendar, "GET", url)
    there = await _parse(events.between, text, "", event.start, event.end)
    if event.identity not in (one.identity for one in there):
        raise _outdated(calendar)
    await _put(
        home,
        calendar,
        url,
        await _parse(events.with_change, text, event, change, now),
        {"if-match": event.version},
    )


async def _parse(parser: Callable[..., T], *arguments: object) -> T:
    try:
        return await children.call(parser, *arguments)
    except children.ChildError as error:
        raise CalendarError(f"The calendar is too much to read: {error}.") from None


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def _expand(
    texts: list[tuple[str, str, str]], name: str, start: datetime, end: datetime
) -> list[Event]:
    return [
        replace(event, href=href, version=version)
        for href, version, text in texts
        for event in events.between(text, name, start, end)
    ]


def _file_text(calendar: Calendar) -> str:
    try:
        if not (text := read_text(Path(calendar.where))):
            raise FileError(Path(calendar.where), "is missing or empty. Correct it in `calendars`.")
    except FileError as error:
        raise CalendarError(str(error)) from None
    return text


async def _rewrite(
    calendar: Calendar, version: str, edit: Callable[..., str], *more: object
) -> None:
    if file_stamp(calendar) != version:
        raise _outdated(calendar)
    text = await _parse(edit, _file_text(calendar) if version else "", *more)
    if not files.replace(Path(calendar.where), text, expecting=version):
        raise _outdated(calendar)


def _objects(calendar: Calendar, xml: str) -> list[tuple[str, str, str]]:
    try:
        responses = ElementTree.fromstring(xml).findall("{DAV:}response")
    except ElementTree.ParseError:
        raise CalendarError(
            f"{calendar.name} is not a CalDAV calendar. Check its address."
        ) from None
    return [
        (one.findtext("{DAV:}href", ""), one.findtext(".//{DAV:}getetag", ""), text)
        for one in responses
        if (text := one.findtext(".//{urn:ietf:params:xml:ns:caldav}calendar-data"))
    ]


async def _put(home: Home, calendar: Calendar, url: str, text: str, only: dict[str, str]) -> None:
    await _request(home, calendar, "PUT", url, text, {"content-type": "text/calendar", **only})


async def _request(
    home: Home,
    calendar: Calendar,
    method: str,
    url: str,
    body: str = "",
    headers: dict[str, str] | None = None,
) -> str:
    """Errors never show the address, since that of a private feed is its secret."""
    login = (calendar.user, home.secret(calendar.key_env)) if calendar.user else None
    data = bytearray()
    try:
        async with (
            http_client() as client,
            client.stream(
                method,
                url,
                content=body,
                headers=headers,
                auth=login,
                timeout=30,
                follow_redirects=calendar.kind == "url",
            ) as response,
        ):
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > _MAX_BYTES:
                    raise CalendarError(f"{calendar.name} is over {_MAX_BYTES // 10**6} MB.")
    except httpx.HTTPError as error:
        is_unsent = method != "PUT" or isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        raise (CalendarError if is_unsent else NoAnswer)(
            f"{calendar.name} did not answer"
        ) from None
    if response.status_code == 412:
        raise _outdated(calendar)
    if not response.is_success:
        fix = "`user` and `key_env`" if response.status_code in (401, 403) else "its address"
        raise CalendarError(
            f"{calendar.name} answered HTTP {response.status_code}. Check {fix} in rada.yaml."
        )
    return data.decode("utf-8-sig", errors="replace")


def _outdated(calendar: Calendar) -> CalendarError:
    return CalendarError(f"{calendar.name} has changed, or has that event already. Read it again.")
