"""Where calendars live: an ICS file, an ICS address, or a CalDAV server."""

import asyncio
import hashlib
import pickle
import re
import uuid
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urljoin

import httpx
from msgspec import Struct

from bot.core.periods import local
from bot.features.calendar import caldav, common, event_edit
from bot.features.calendar.caldav import Collection
from bot.features.calendar.events import CalendarError, Change, Event, Found, NoAnswer, midnight
from bot.features.calendar.ics import FOLD, Ics
from bot.features.calendar.server import MAX_BYTES, Refusal, connected, outdated
from bot.features.calendar.settings import CALENDARS, Calendar
from bot.gate.paths import PathPolicy
from bot.home.home import Home
from bot.support import children
from bot.support.net import host_of
from bot.support.saved_text import SavedText
from common.text import Text, text_of
from state import files
from workspaces.persona import Persona

T = TypeVar("T")

_DAY = timedelta(days=1)
_OF_THE_SERVER = (401, 429, 502, 503, 504)
"""These statuses concern the whole account, and not one of its calendars."""
_expanded: dict[tuple[Path, str], tuple[str, Found | str]] = {}


class _Fetched(Struct):
    texts: list[tuple[str, str, bytes]]
    """Each has its address on a CalDAV server, its version and its bytes."""
    addresses: list[str] = []
    collections: dict[str, str] = {}
    """Each text's address has the name of its calendar, where an account has several."""
    unread: list[str] = []


def listed(home: Home) -> list[Calendar]:
    return [*home.setting(CALENDARS).values(), *common.of(home)]


def of(home: Home, persona: Persona) -> list[Calendar]:
    """Returns the home's calendars that the persona may reach, and the files in its own folder."""
    own = sorted((persona.folder / "knowledge" / "calendar").glob("*.[iI][cC][sS]"))
    if not own and not listed(home):
        return []  # A policy resolves every path that it names, and a timer asks this often.
    network = persona.boundaries.network
    policy = PathPolicy(home, persona)

    def is_reached(calendar: Calendar) -> bool:
        if calendar.is_common:
            return persona.shared_memory
        if calendar.kind == "path":
            return not policy.is_never(policy.locate(calendar.where))
        return (
            "calendars" in network.listed
            or (persona.shared_memory and network.asks_for_others)
            or network.for_host(host_of(httpx.URL(calendar.where))) == "allow"
        )

    allowed = (
        path
        for path in own
        if path.is_file() and not policy.refusal(policy.locate(str(path)), False)
    )
    return [
        *filter(is_reached, listed(home)),
        *(Calendar(path.name, "path", str(path)) for path in allowed),
    ]


def file_stamp(calendar: Calendar) -> str:
    return files.stamp(calendar.where) if calendar.kind == "path" else ""


async def read(
    home: Home, calendar: Calendar, start: datetime, end: datetime, only: str = ""
) -> Found:
    """Leaves out what the person has declined. Raises CalendarError.

    `only` names one of an account's calendars.
    """
    fetched = await _fetch(home, calendar, start, end, only)
    # A feed is read every few minutes and seldom changes, and a child costs a third of a second.
    days = midnight(start), midnight(end) + _DAY
    version = hashlib.sha256(pickle.dumps((fetched.texts, str(days)))).hexdigest()
    key = (home.root, calendar.name)
    if _expanded.get(key, [""])[0] != version:
        about = (calendar.name, *days)
        expanded = await _parse(_expand, fetched.texts, *about) if fetched.texts else Found([], [])
        _expanded[key] = version, expanded
    found = _expanded[key][1]
    if isinstance(found, str):
        raise CalendarError(found)
    # Google has the owner's address in a feed's own.
    in_address = unquote(calendar.where).split("/") if calendar.kind == "url" else []
    guessed = (calendar.user, *in_address, *found.owner, *fetched.addresses)
    owner = frozenset(one.lower() for one in (*calendar.me, *guessed) if "@" in one)
    events = [
        replace(event, collection=fetched.collections.get(event.href, ""))
        for event in found.events
        if event.start < end and (event.end > start or event.start >= start)
        if owner.isdisjoint(event.declined_by)
    ]
    events = [
        common.signed(home, one) if calendar.is_common else replace(one, authors=())
        for one in events
    ]
    return Found(events, [*fetched.unread, *found.unread], owner)


async def collections(home: Home, calendar: Calendar) -> list[Collection]:
    """Returns the calendars at a `caldav` address. Raises CalendarError."""
    async with connected(home, calendar) as server:
        return (await caldav.discover(server)).collections


async def create(
    home: Home, calendar: Calendar, collection: Collection | None, change: Change, now: datetime
) -> None:
    """Refuses an event that is there already, so a repeat cannot make a second one."""
    only = collection.name if collection else ""
    exists = calendar.kind != "path" or file_stamp(calendar)
    if exists and await _shows(home, calendar, None, change, now, only):
        raise CalendarError(Text("That event is in the calendar already."))
    # It is new each time, since a calendar keeps the UID of a cancelled or deleted event.
    uid = str(uuid.uuid4())
    edit = partial(event_edit.with_new, name=calendar.name, uid=uid, change=change, now=now)
    if collection:
        data = await _parse(edit, event_edit.EMPTY)
        headers = {"content-type": "text/calendar", "if-none-match": "*"}
        async with connected(home, calendar) as server:
            await server.ask("PUT", f"{collection.url}{uid}.ics", data, headers)
    else:
        await _add_to_file(home, calendar, edit)
    await _read_back(home, calendar, None, change, now, only)


async def update(
    home: Home, calendar: Calendar, event: Event, change: Change, now: datetime
) -> None:
    edit = partial(event_edit.with_change, event=event, change=change, now=now)
    if calendar.kind == "path":
        await _rewrite(home, calendar, event.version, edit)
    else:
        url = urljoin(f"{calendar.where}/", event.href)
        headers = {"content-type": "text/calendar", "if-match": event.version}
        async with connected(home, calendar) as server:
            try:
                old = await server.ask("GET", url)
            except Refusal as refusal:
                if refusal.status in (404, 410):
                    raise outdated(calendar) from None
                raise
            data = await _parse(_edited, old.body, calendar.name, edit)
            await server.ask("PUT", url, data, headers)
    await _read_back(home, calendar, event, change, now, event.collection)


async def _fetch(
    home: Home, calendar: Calendar, start: datetime, end: datetime, only: str
) -> _Fetched:
    if calendar.kind == "path":
        version = file_stamp(calendar)
        if calendar.is_common and not version:
            return _Fetched([])
        return _Fetched([("", version, await asyncio.to_thread(_file_bytes, calendar))])
    async with connected(home, calendar) as server:
        if calendar.kind == "url":
            return _Fetched([("", "", await server.feed())])
        account = await caldav.discover(server)
        fetched = _Fetched([], account.addresses)
        has_several = len(account.collections) > 1
        for collection in account.collections:
            if only not in ("", collection.name):
                continue
            try:
                texts = await caldav.objects(server, collection, start, end)
            except Refusal as refusal:
                # One calendar that is closed or broken hides no other.
                is_last = len(fetched.unread) + 1 == len(account.collections)
                if only or is_last or refusal.status in _OF_THE_SERVER:
                    raise
                fetched.unread.append(f"{collection.name} ({refusal})")
                continue
            fetched.texts += texts
            if has_several:
                fetched.collections |= {href: collection.name for href, _, _ in texts}
        return fetched


async def _read_back(
    home: Home, calendar: Calendar, old: Event | None, change: Change, now: datetime, only: str
) -> None:
    """Raises NoAnswer unless the calendar shows the change."""
    try:
        is_done = await _shows(home, calendar, old, change, now, only)
    except CalendarError as error:
        problem = Text("{name} could not be read back ({error})", name=calendar.name, error=error)
        raise NoAnswer(problem) from None
    if not is_done:
        raise NoAnswer(Text("{name} does not show the change", name=calendar.name))


async def _shows(
    home: Home, calendar: Calendar, old: Event | None, change: Change, now: datetime, only: str
) -> bool:
    moments = [local(at, now.tzinfo) for at in (change.start, change.end) if at]
    start, end = moments or ((old.start, old.end) if old else (now, now))
    title, place = (" ".join(text.split()) for text in (change.title, change.place))
    wanted = (title[:200] or (old.title if old else ""), start, end)
    first = min(start, old.start if old else start)
    last = max(end, old.end if old else end)
    shown = (await read(home, calendar, first, last + timedelta(seconds=1), only)).events
    is_there = any(
        (e.title, e.start, e.end) == wanted and place[:100] in ("", e.place) for e in shown
    )
    is_moved = old is not None and wanted != (old.title, old.start, old.end)
    has_old = any(old and e.identity == old.identity for e in shown)
    is_changed = is_there and not (is_moved and has_old)
    return not has_old if change.cancels else is_changed


async def _parse(parser: Callable[..., T], *arguments: object) -> T:
    try:
        return await children.call(parser, *arguments)
    except children.ChildError as error:
        problem = Text("The calendar is too much to read: {error}.", error=error)
        raise CalendarError(problem) from None


def _expand(
    texts: list[tuple[str, str, bytes]], name: str, start: datetime, end: datetime
) -> Found | str:
    """Returns the events of a period, or else what is wrong with the calendar."""
    found = Found([], [])
    for href, version, data in texts:
        try:
            saved = _saved(data, name)
            some = Ics(saved, name).between(start, end)
            # Google names a person's main calendar by their address.
            found.owner |= set(re.findall(r"(?im)^X-WR-CALNAME:(\S+@\S+)", saved.text[:5000]))
        except CalendarError as error:
            if not href:
                return text_of(error)
            some = Found([], [f"{href} ({error})"])
        found.events += (replace(event, href=href, version=version) for event in some.events)
        found.unread += some.unread
    return found


def _saved(data: bytes, name: str) -> SavedText:
    try:
        return SavedText.of(data, re.sub(FOLD.encode(), b"", data))
    except ValueError:
        problem = Text("{name} is not valid iCalendar. Export it again.", name=name)
        raise CalendarError(problem) from None


def _edited(data: bytes, name: str, edit: Callable[[SavedText], bytes]) -> bytes:
    return edit(_saved(data, name) if data else event_edit.EMPTY)


def _file_bytes(calendar: Calendar) -> bytes:
    try:
        with Path(calendar.where).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError:
        data = b""
    if not 0 < len(data) <= MAX_BYTES:
        problem = (
            Text("is over {most} MB", most=MAX_BYTES // 10**6)
            if data
            else Text("is missing or empty")
        )
        text = Text(
            "{where}: {problem}. Correct it in `calendars`.", where=calendar.where, problem=problem
        )
        raise CalendarError(text)
    return data


async def _add_to_file(home: Home, calendar: Calendar, edit: Callable[[SavedText], bytes]) -> None:
    """Somebody else may add an event meanwhile, and then both go in."""
    while True:
        version = file_stamp(calendar)
        try:
            await _rewrite(home, calendar, version, edit)
            return
        except CalendarError:
            if file_stamp(calendar) == version:
                raise


async def _rewrite(
    home: Home, calendar: Calendar, version: str, edit: Callable[[SavedText], bytes]
) -> None:
    if file_stamp(calendar) != version:
        raise outdated(calendar)
    before = await asyncio.to_thread(_file_bytes, calendar) if version else b""
    data = await _parse(_edited, before, calendar.name, edit)
    if not files.replace(Path(calendar.where), data, expecting=version):
        raise outdated(calendar)
