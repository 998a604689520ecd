"""iCalendar text, read one event at a time, so that a bad one hides no other."""

import itertools
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import Any

from msgspec import Struct

from bot.core.periods import local
from bot.features.calendar.events import CalendarError, Event, Found
from bot.support.saved_text import SavedText
from common.text import Text

MAX_EVENTS = 2000
FOLD = r"(?:\r\n|\r|\n)[ \t]"
AUTHORS = "X-RADA-BY"
"""In the household's calendar, this property has a stamp for each person who wrote the event."""
_EDGE = re.compile(
    r"(?i)(?<![^\r\n\ufeff])(BEGIN|END):(VCALENDAR|VEVENT|VTODO|VTIMEZONE)[ \t]*(?:\r\n|\r|\n|\Z)"
)
_ALARM = re.compile(r"(?is)BEGIN:VALARM.*?END:VALARM")
_REPEAT = re.compile(r"(?im)^((?:RRULE|EXRULE|RDATE|EXDATE)(?:;[^:\n]*)?:)(.*)")
_TIMES = ("DTSTART", "DTEND", "DUE", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")


class Block(Struct, frozen=True):
    """A block is an event or a to-do, with its place in the file."""

    start: int
    end: int
    text: str

    def value(self, key: str) -> str:
        found = re.search(rf"(?im)^{key}(?:;[^:\n]*)?:(.*)", _ALARM.sub("", self.text))
        return found[1].strip() if found else ""


class Ics:
    def __init__(self, saved: SavedText, name: str) -> None:
        """Raises CalendarError."""
        self.saved = saved
        self.name = name
        if not re.match(r"(?i)[\s\ufeff]*BEGIN:VCALENDAR", saved.text):
            raise CalendarError(Text("{name} is not valid iCalendar. Export it again.", name=name))
        zones = []
        series = defaultdict(list)
        edges = list(_EDGE.finditer(saved.text))
        for edge, following in itertools.pairwise([*edges, None]):
            if edge and edge[1].upper() == "BEGIN" and edge[2].upper() != "VCALENDAR":
                kind = edge[2].upper()
                is_closed = following and following[0].upper().startswith(f"END:{kind}")
                end = len(saved.text)
                if following:
                    end = following.end() if is_closed else following.start()
                block = Block(edge.start(), end, self._unfolded(saved.text[edge.start() : end]))
                if kind == "VTIMEZONE":
                    zones.append(block)
                else:
                    series[block.value("UID") or str(block.start)].append(block)
        self.series: list[list[Block]] = [one for same in series.values() for one in _apart(same)]
        """Each series has the blocks that share a UID. A block with none stands alone."""
        self._zone = "".join(re.findall(r"(?im)^X-WR-TIMEZONE:.*\S", saved.text[:5000])[:1])
        for zone in zones:
            with suppress(Exception):  # An event in it then says that its zone is unknown.
                self.parsed([zone])

    def between(self, start: datetime, end: datetime) -> Found:
        found = Found([], [])
        for blocks in self.series:
            try:
                found.events += (event for event, _ in self.occurrences(blocks, start, end))
            except MemoryError:
                raise
            # A damaged event makes the libraries raise nearly anything.
            except Exception as error:  # noqa: BLE001
                title = blocks[0].value("SUMMARY")[:80] or "(no title)"
                why = str(error)[:100]
                found.unread.append(f"{title}, from {blocks[0].value('DTSTART')[:8]} ({why})")
            if len(found.events) > MAX_EVENTS:
                problem = Text(
                    "There are over {most} events. Ask for a shorter period.", most=MAX_EVENTS
                )
                raise CalendarError(problem)
        if not re.search(r"(?i)END:VCALENDAR", self.saved.text[-2000:]):
            found.unread.append(Text("whatever followed where the file is cut off"))
        return found

    def occurrences(
        self, blocks: list[Block], start: datetime, end: datetime
    ) -> Iterator[tuple[Event, Any]]:
        """Yields each occurrence, with the library's own form of it."""
        import recurring_ical_events

        if re.search(r"(?i)FREQ=(SECONDLY|MINUTELY)", "".join(block.text for block in blocks)):
            raise ValueError("it repeats every second or minute")
        if not all(re.search(r"(?i)\nEND:V(EVENT|TODO)$", block.text) for block in blocks):
            raise ValueError("it never ends")
        if _is_far(blocks, start, end):
            return
        calendar = self.parsed(blocks)
        for one in calendar.subcomponents:
            if broken := [key for key, _ in one.errors if key in _TIMES]:
                raise ValueError(f"its {broken[0]} is not valid")
        if any("DUE" not in one and "DTSTART" not in one for one in calendar.walk("VTODO")):
            return
        query = recurring_ical_events.of(calendar, components=["VEVENT", "VTODO"])
        for one in query.between(start, end):
            if str(one.get("STATUS", "")).upper() not in ("CANCELLED", "COMPLETED"):
                yield self._event(one, calendar.subcomponents[0], start.tzinfo), one

    def parsed(self, blocks: list[Block]) -> Any:
        import icalendar

        warnings.simplefilter("ignore")
        lines = ("BEGIN:VCALENDAR", self._zone, *(block.text for block in blocks), "END:VCALENDAR")
        return icalendar.Calendar.from_ical("\n".join(filter(None, lines)))

    def _unfolded(self, text: str) -> str:
        """A line may be folded in the middle of a letter, so the bytes are joined first."""
        encoding = self.saved.encoding
        joined = re.sub(FOLD, "", text).encode(encoding, "surrogateescape")
        lines = re.split(r"\r\n|\r|\n", joined.decode(encoding, "replace"))
        text = "\n".join(filter(None, map(str.rstrip, lines)))
        text = _REPEAT.sub(_tidied, text)
        # A series of timed events that ends on a day includes that day.
        is_timed = re.search(r"(?m)^DTSTART\b.*:\d{8}T", text)
        return re.sub(r"(UNTIL=\d{8})\b", r"\1T235959Z", text) if is_timed else text

    def _event(self, one: Any, master: Any, zone: tzinfo | None) -> Event:
        def text(key: str, most: int) -> str:
            return " ".join(str(one.get(key, "")).split())[:most]

        is_todo = one.name == "VTODO"
        guests = one.get("ATTENDEE", [])
        start = one.end if is_todo else one.start
        guests = guests if isinstance(guests, list) else [guests]
        names = ", ".join(
            guest.params.get("CN") or guest.removeprefix("mailto:") for guest in guests[:10]
        )
        description = text("DESCRIPTION", 20_000)
        links = [
            link
            for link in re.findall(r"https?://[^\s<>\"]+", description)
            if link not in description[:500]
        ]
        details = (description[:500], *links[:3], text("URL", 300), names and f"With: {names}")
        stated = master.get("DTSTART") or master.get("DUE")
        return Event(
            calendar=self.name,
            uid=str(one.get("UID", "")),
            title=text("SUMMARY", 200) or "(no title)",
            place=text("LOCATION", 100),
            start=local(start, zone),
            end=local(one.end, zone),
            is_all_day=not isinstance(start, datetime),
            is_busy=not is_todo and one.get("TRANSP") != "TRANSPARENT",
            details=" ".join(filter(None, details)),
            unknown_zone=_unknown_zone(stated),
            is_todo=is_todo,
            authors=tuple(str(one.get(AUTHORS, "")).split()),
            declined_by=tuple(
                # Where a server names a guest by their account, EMAIL has the address (RFC 7986).
                str(address).lower().removeprefix("mailto:")
                for guest in guests
                for address in (guest, guest.params.get("EMAIL", guest))
                if str(guest.params.get("PARTSTAT")).upper() == "DECLINED"
            ),
        )


def _tidied(repeat: re.Match[str]) -> str:
    """Exchange puts spaces into a rule's lists, and others leave a separator with nothing after."""
    value = "".join(repeat[2].upper().split())
    return repeat[1] + re.sub(r"[,;]+(?=;|$)|,(?=,)", "", value)


def _apart(blocks: list[Block]) -> list[list[Block]]:
    """Some feeds give all their events one UID. Those are neither a series nor revisions."""
    if (
        len(blocks) == 1
        or any(b.value("RECURRENCE-ID") for b in blocks)
        or len({b.value("SEQUENCE") for b in blocks}) > 1
    ):
        return [blocks]
    return [
        [block] for block in {(b.value("DTSTART"), b.value("SUMMARY")): b for b in blocks}.values()
    ]


def _unknown_zone(stated: Any) -> str:
    is_floating = stated and isinstance(stated.dt, datetime) and stated.dt.tzinfo is None
    return str(stated.params.get("TZID", ""))[:60] if is_floating else ""


def _is_far(blocks: list[Block], start: datetime, end: datetime) -> bool:
    """Most of a calendar is single events of other years, which are quicker passed than parsed."""
    first = blocks[0].value("DTSTART")[:8]
    last = blocks[0].value("DTEND")[:8]
    is_single = len(blocks) == 1 and not re.search(r"(?im)^R(RULE|DATE)", blocks[0].text)
    if not is_single or not re.fullmatch(r"\d{16}", first + last):
        return False
    margin = timedelta(days=2)
    return (
        max(first, last) < f"{start - margin:%Y%m%d}" or min(first, last) > f"{end + margin:%Y%m%d}"
    )
