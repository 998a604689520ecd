"""Where calendars live: an ICS file, an ICS address, or a CalDAV collection."""

import asyncio
import hashlib
import pickle
import re
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urljoin

import httpx

from bot.core.periods import local
from bot.features.calendar import event_edit
from bot.features.calendar.events import CalendarError, Change, Event, Found, midnight
from bot.features.calendar.ics import FOLD, Ics
from bot.features.calendar.settings import CALENDARS, Calendar
from bot.gate.paths import PathPolicy
from bot.home.home import Home
from bot.support import children
from bot.support.net import host_of, http_client
from bot.support.saved_text import SavedText
from common.text import Text, text_of
from state import files
from workspaces.persona import Persona

T = TypeVar("T")

_MAX_BYTES = 20_000_000
_QUERY = """<c:calendar-query xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">
<d:prop><d:getetag/><c:calendar-data/></d:prop>
<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="{kind}">
<c:time-range start="{start:%Y%m%d}T000000Z" end="{end:%Y%m%d}T235959Z"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""
_DAY = timedelta(days=1)
_expanded: dict[str, tuple[str, Found | str]] = {}


class NoAnswer(CalendarError):
    """The request went out, and may have been carried out."""


def of(home: Home, persona: Persona) -> list[Calendar]:
    """Returns the home's calendars that the persona may reach, and the files in its own folder."""
    own = sorted((persona.folder / "knowledge" / "calendar").glob("*.[iI][cC][sS]"))
    if not own and not home.setting(CALENDARS):
        return []  # A policy resolves every path that it names, and a timer asks this often.
    network = persona.boundaries.network
    policy = PathPolicy(home, persona)

    def is_reached(calendar: Calendar) -> bool:
        if calendar.kind == "path":
            return not policy.is_never(policy.locate(calendar.where))
        return (
            "calendars" in network.listed
            or network.for_host(host_of(httpx.URL(calendar.where))) == "allow"
        )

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


async def read(home: Home, calendar: Calendar, start: datetime, end: datetime) -> Found:
    """Raises CalendarError."""
    if calendar.kind == "path":
        version = file_stamp(calendar)
        texts = [("", version, await asyncio.to_thread(_file_bytes, calendar))]
    elif calendar.kind == "url":
        texts = [("", "", await _request(home, calendar, "GET", calendar.where))]
    else:
        first, last = (moment.astimezone(UTC) for moment in (start - _DAY, end + _DAY))
        headers = {"depth": "1", "content-type": "application/xml"}
        texts = []
        for kind in ("VEVENT", "VTODO"):
            query = _QUERY.format(kind=kind, start=first, end=last).encode()
            with suppress(CalendarError) if kind == "VTODO" else nullcontext():
                url = f"{calendar.where}/"
                texts += _objects(
                    calendar, await _request(home, calendar, "REPORT", url, query, headers)
                )
    # A feed is read every few minutes and seldom changes, and a child costs a third of a second.
    days = midnight(start), midnight(end) + _DAY
    version = hashlib.sha256(pickle.dumps((texts, str(days)))).hexdigest()
    if _expanded.get(calendar.name, [""])[0] != version:
        about = (calendar.name, home.settings.language, *days)
        _expanded[calendar.name] = version, await _parse(_expand, texts, *about)
    found = _expanded[calendar.name][1]
    if isinstance(found, str):
        raise CalendarError(found)
    within = (e for e in found.events if e.start < end and (e.end > start or e.start >= start))
    return Found(list(within), found.unread)


async def create(home: Home, calendar: Calendar, change: Change, now: datetime) -> None:
    """The same event gets the same ID, so a repeat cannot make a second one."""
    uid = hashlib.sha256(ascii(change).encode()).hexdigest()[:32]
    edit = partial(event_edit.with_new, name=calendar.name, uid=uid, change=change, now=now)
    if calendar.kind == "path":
        await _rewrite(home, calendar, file_stamp(calendar), edit)
    else:
        data = await _parse(edit, event_edit.EMPTY)
        url = f"{calendar.where}/{uid}.ics"
        await _put(home, calendar, url, data, {"if-none-match": "*"})
    await _read_back(home, calendar, None, change, now)


async def update(
    home: Home, calendar: Calendar, event: Event, change: Change, now: datetime
) -> None:
    edit = partial(event_edit.with_change, event=event, change=change, now=now)
    if calendar.kind == "path":
        await _rewrite(home, calendar, event.version, edit)
    else:
        url = urljoin(f"{calendar.where}/", event.href)
        if host_of(httpx.URL(url)) != host_of(httpx.URL(calendar.where)):
            problem = Text("{name} keeps that event on another server.", name=calendar.name)
            raise CalendarError(problem)
        data = await _request(home, calendar, "GET", url)
        data = await _parse(_edited, data, calendar.name, home.settings.language, edit)
        await _put(home, calendar, url, data, {"if-match": event.version})
    await _read_back(home, calendar, event, change, now)


async def _read_back(
    home: Home, calendar: Calendar, old: Event | None, change: Change, now: datetime
) -> None:
    """Raises NoAnswer unless the calendar now shows the change."""
    moments = [local(at, now.tzinfo) for at in (change.start, change.end) if at]
    start, end = moments or ((old.start, old.end) if old else (now, now))
    title, place = (" ".join(text.split()) for text in (change.title, change.place))
    wanted = (title[:200] or (old.title if old else ""), start, end)
    first = min(start, old.start if old else start)
    last = max(end, old.end if old else end)
    try:
        shown = (await read(home, calendar, first, last + timedelta(seconds=1))).events
    except CalendarError as error:
        problem = Text("{name} could not be read back ({error})", name=calendar.name, error=error)
        raise NoAnswer(problem) from None
    is_there = any(
        (e.title, e.start, e.end) == wanted and place[:100] in ("", e.place) for e in shown
    )
    is_moved = old is not None and wanted != (old.title, old.start, old.end)
    has_old = any(old and e.identity == old.identity for e in shown)
    is_changed = is_there and not (is_moved and has_old)
    is_done = not has_old if change.cancels else is_changed
    if not is_done:
        raise NoAnswer(Text("{name} does not show the change", name=calendar.name))


async def _parse(parser: Callable[..., T], *arguments: object) -> T:
    try:
        return await children.call(parser, *arguments)
    except children.ChildError as error:
        problem = Text("The calendar is too much to read: {error}.", error=error)
        raise CalendarError(problem) from None


def _expand(
    texts: list[tuple[str, str, bytes]], name: str, language: str, start: datetime, end: datetime
) -> Found | str:
    """Returns the events of a period, or else what is wrong with the calendar."""
    found = Found([], [])
    for href, version, data in texts:
        try:
            some = Ics(_saved(data, name, language), name).between(start, end)
        except CalendarError as error:
            if not href:
                return text_of(error)
            some = Found([], [f"{href} ({error})"])
        found.events += (replace(event, href=href, version=version) for event in some.events)
        found.unread += some.unread
    return found


def _saved(data: bytes, name: str, language: str) -> SavedText:
    try:
        return SavedText.of(data, re.sub(FOLD.encode(), b"", data))
    except ValueError:
        problem = Text("{name} is not valid iCalendar. Export it again.", name=name)
        raise CalendarError(problem) from None


def _edited(data: bytes, name: str, language: str, edit: Callable[[SavedText], bytes]) -> bytes:
    return edit(_saved(data, name, language) if data else event_edit.EMPTY)


def _file_bytes(calendar: Calendar) -> bytes:
    try:
        with Path(calendar.where).open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError:
        data = b""
    if not 0 < len(data) <= _MAX_BYTES:
        problem = (
            Text("is over {most} MB", most=_MAX_BYTES // 10**6)
            if data
            else Text("is missing or empty")
        )
        text = Text(
            "{where}: {problem}. Correct it in `calendars`.", where=calendar.where, problem=problem
        )
        raise CalendarError(text)
    return data


async def _rewrite(
    home: Home, calendar: Calendar, version: str, edit: Callable[[SavedText], bytes]
) -> None:
    if file_stamp(calendar) != version:
        raise _outdated(calendar)
    before = await asyncio.to_thread(_file_bytes, calendar) if version else b""
    data = await _parse(_edited, before, calendar.name, home.settings.language, edit)
    if not files.replace(Path(calendar.where), data, expecting=version):
        raise _outdated(calendar)


def _objects(calendar: Calendar, xml: bytes) -> list[tuple[str, str, bytes]]:
    from xml.etree import ElementTree

    try:
        responses = ElementTree.fromstring(xml).findall("{DAV:}response")
    except ElementTree.ParseError:
        problem = Text("{name} is not a CalDAV calendar. Check its address.", name=calendar.name)
        raise CalendarError(problem) from None
    return [
        (one.findtext("{DAV:}href", ""), one.findtext(".//{DAV:}getetag", ""), text.encode())
        for one in responses
        if (text := one.findtext(".//{urn:ietf:params:xml:ns:caldav}calendar-data"))
    ]


async def _put(home: Home, calendar: Calendar, url: str, text: bytes, only: dict[str, str]) -> None:
    await _request(home, calendar, "PUT", url, text, {"content-type": "text/calendar", **only})


async def _request(
    home: Home,
    calendar: Calendar,
    method: str,
    url: str,
    body: bytes = b"",
    headers: dict[str, str] | None = None,
) -> bytes:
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
                    problem = Text(
                        "{name} is over {most} MB.", name=calendar.name, most=_MAX_BYTES // 10**6
                    )
                    raise CalendarError(problem)
    except httpx.HTTPError as error:
        is_unsent = method != "PUT" or isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        problem = Text("{name} did not answer", name=calendar.name)
        raise (CalendarError if is_unsent else NoAnswer)(problem) from None
    if response.status_code == 412:
        raise _outdated(calendar)
    if not response.is_success:
        fix = (
            Text("`user` and `key_env`")
            if response.status_code in (401, 403)
            else Text("its address")
        )
        raise CalendarError(
            Text(
                "{name} answered HTTP {status}. Check {fix} in rada.yaml.",
                name=calendar.name,
                status=response.status_code,
                fix=fix,
            )
        )
    return bytes(data)


def _outdated(calendar: Calendar) -> CalendarError:
    return CalendarError(
        Text("{name} has changed, or has that event already. Read it again.", name=calendar.name)
    )
