"""Finds the calendars at a CalDAV address (RFC 4791 and RFC 6764), and asks them for events."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin, urlsplit

from msgspec import Struct, structs

from bot.features.calendar.events import CalendarError
from bot.features.calendar.server import Refusal, Server
from common.text import Text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav", "a": "http://apple.com/ns/ical/"}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
_PROPERTIES = f"""<d:propfind {_DECLARED}><d:prop>
<d:resourcetype/><d:displayname/><d:current-user-principal/><d:current-user-privilege-set/>
<c:calendar-home-set/><c:calendar-user-address-set/><c:supported-calendar-component-set/>
<a:calendar-order/></d:prop></d:propfind>"""
_QUERY = """<c:calendar-query {declared}>
<d:prop><d:getetag/><c:calendar-data/></d:prop>
<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="{kind}">
<c:time-range start="{start:%Y%m%d}T000000Z" end="{end:%Y%m%d}T235959Z"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""
_KINDS = ("VEVENT", "VTODO")
_WRITING = ("all", "write", "bind")
_DAY = timedelta(days=1)


class Collection(Struct, frozen=True):
    """A collection is one calendar on a server."""

    name: str
    url: str
    kinds: tuple[str, ...]
    is_writable: bool


class Account(Struct, frozen=True):
    collections: list[Collection]
    addresses: list[str]
    """These are the mail addresses by which the server knows the person."""


class _Resource(Struct, frozen=True):
    url: str
    element: "Element"

    def all(self, path: str) -> list["Element"]:
        return self.element.findall(f"d:propstat/d:prop/{path}", _NAMESPACES)

    def text(self, path: str) -> str:
        return "".join(one.text or "" for one in self.all(path)[:1]).strip()

    def links(self, name: str) -> list[str]:
        return [
            urljoin(self.url, one.text.strip()) for one in self.all(f"{name}/d:href") if one.text
        ]

    def is_a(self, kind: str) -> bool:
        return bool(self.all(f"d:resourcetype/{kind}"))


async def discover(server: Server) -> Account:
    """The address may be a calendar's, an account's or a server's. Raises CalendarError."""
    _refuse_what_has_no_caldav(server)
    start = await _start(server)
    principal = start
    for url in start.links("d:current-user-principal")[:1]:
        with suppress(Refusal):  # A calendar that is shared by a link may show no account.
            principal = await _resource(server, url)
    if start.is_a("c:calendar"):
        calendars = [start]
    elif start.is_a("{*}addressbook"):
        calendars = []
    else:
        homes = start.links("c:calendar-home-set") or principal.links("c:calendar-home-set")
        calendars = []
        with suppress(Refusal):  # Some servers list nothing but a folder of calendars.
            calendars = await _calendars_in(server, [start.url])
        calendars = calendars or await _calendars_in(server, homes)
    if not calendars:
        problem = Text(
            "{name} has no calendar at its address. Write that of a calendar, or of the account.",
            name=server.calendar.name,
        )
        raise CalendarError(problem)
    links = principal.links("c:calendar-user-address-set")
    addresses = [link[len("mailto:") :] for link in links if link.lower().startswith("mailto:")]
    collections = [_collection(one) for one in sorted(calendars, key=_order)]
    return Account(_named_apart(collections), addresses)


async def objects(
    server: Server, collection: Collection, start: datetime, end: datetime
) -> list[tuple[str, str, bytes]]:
    """Returns the address, version and text of each event and to-do around a period."""
    first = (start - _DAY).astimezone(UTC)
    last = (end + _DAY).astimezone(UTC)
    resources = []
    for kind in collection.kinds:
        query = _QUERY.format(declared=_DECLARED, kind=kind, start=first, end=last)
        try:
            resources += await _ask(server, "REPORT", collection.url, query, depth=1)
        except Refusal:
            if kind == collection.kinds[0]:  # Not every server knows to-dos.
                raise
    texts = ((one.url, one.text("d:getetag"), one.text("c:calendar-data")) for one in resources)
    return [(url, version, text.encode()) for url, version, text in texts if text]


def _refuse_what_has_no_caldav(server: Server) -> None:
    name = server.calendar.name
    address = urlsplit(server.calendar.where)
    host = f".{address.hostname}"
    if host.endswith((".google.com", ".googleusercontent.com")):
        problem = Text(
            "{name}: Google's CalDAV takes no password. Write the calendar's secret address in "
            "iCal format under `url`, in place of `caldav`.",
            name=name,
        )
    elif re.search(r"\.(office365|office|outlook|live)\.com$", host):
        problem = Text(
            "{name}: Microsoft has no CalDAV. Publish the calendar in Outlook, and write its ICS "
            "link under `url`, in place of `caldav`.",
            name=name,
        )
    elif address.path.lower().endswith(".ics"):
        problem = Text(
            "{name} is the address of an ICS file. Write it under `url`, in place of `caldav`.",
            name=name,
        )
    else:
        return
    raise CalendarError(problem)


async def _start(server: Server) -> _Resource:
    """Looks at the address, or where its server points to if that is only a web page."""
    url = f"{server.calendar.where}/"
    try:
        return await _resource(server, url)
    except CalendarError as error:
        status = error.status if isinstance(error, Refusal) else 0
        # A mistyped calendar must not open the whole account.
        is_mistyped = status in (404, 410) and urlsplit(url).path != "/"
        if is_mistyped or status in (401, 429) or status > 501:
            raise
        try:
            return await _resource(server, urljoin(url, "/.well-known/caldav"))
        except CalendarError as second:
            wants_password = isinstance(second, Refusal) and second.status == 401
            raise (second if wants_password else error) from None


async def _calendars_in(server: Server, folders: list[str]) -> list[_Resource]:
    found: dict[str, _Resource] = {}
    for url in folders:
        members = await _ask(server, "PROPFIND", url, _PROPERTIES, depth=1)
        found |= {one.url: one for one in members if one.is_a("c:calendar")}
    return list(found.values())


def _order(calendar: _Resource) -> tuple[float, str]:
    place = calendar.text("a:calendar-order")
    return (int(place) if place.isdecimal() else math.inf), calendar.url


def _named_apart(collections: list[Collection]) -> list[Collection]:
    """Numbers the calendars that share a name, since the name is how one is chosen."""
    named: dict[str, Collection] = {}
    for collection in collections:
        name = collection.name
        number = 1
        while name.casefold() in named:
            number += 1
            name = f"{collection.name} {number}"
        named[name.casefold()] = structs.replace(collection, name=name)
    return list(named.values())


def _collection(calendar: _Resource) -> Collection:
    url = calendar.url.rstrip("/")
    name = calendar.text("d:displayname") or unquote(url.rpartition("/")[2])
    held = {one.get("name") for one in calendar.all("c:supported-calendar-component-set/c:comp")}
    kinds = tuple(kind for kind in _KINDS if kind in held or not held)
    rights = "d:current-user-privilege-set/d:privilege"
    may_write = any(calendar.all(f"{rights}/d:{right}") for right in _WRITING)
    is_writable = "VEVENT" in kinds and (may_write or not calendar.all(rights))
    return Collection(" ".join(name.split())[:60], f"{url}/", kinds, is_writable)


async def _resource(server: Server, url: str) -> _Resource:
    return (await _ask(server, "PROPFIND", url, _PROPERTIES, depth=0))[0]


async def _ask(server: Server, method: str, url: str, body: str, depth: int) -> list[_Resource]:
    from xml.etree import ElementTree

    headers = {"depth": str(depth), "content-type": "application/xml; charset=utf-8"}
    answer = await server.ask(method, url, body.encode(), headers)
    with suppress(ElementTree.ParseError, ValueError):
        root = ElementTree.fromstring(answer.body)
        responses = root.findall("{DAV:}response")
        if root.tag == "{DAV:}multistatus" and (responses or depth):
            return [
                _Resource(urljoin(answer.url, one.findtext("{DAV:}href", "").strip()), one)
                for one in responses
            ]
    problem = Text(
        "{name} is not a CalDAV calendar: its address answers with something else ({words}).",
        name=server.calendar.name,
        words=server.quote(answer.body),
    )
    raise CalendarError(problem)
