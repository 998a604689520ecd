"""Calendars as other programs really write them."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import given

from bot.features.calendar import sources
from bot.features.calendar.ics import Ics
from bot.support.saved_text import SavedText
from tests.fakes.model import call
from tests.harness import made_of

NOW = datetime(2027, 3, 28, 1, 30, tzinfo=UTC)
APRIL = call("read_calendar", start="2027-04-01", end="2027-05-01")


def event(title, day, *more, kind="VEVENT"):
    times = [f"DTSTART:202704{day:02}T080000Z", f"DTEND:202704{day:02}T090000Z"] * bool(day)
    return "\r\n".join([f"BEGIN:{kind}", f"SUMMARY:{title}", *times, *more, f"END:{kind}\r\n"])


def calendar(*events):
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{''.join(events)}END:VCALENDAR\r\n".encode()


@pytest.fixture
def file(rada):
    rada.configure(calendars={"mine": {"path": str(path := rada.user / "mine.ics")}})
    rada.bound("coach", "tools: [read_calendar, change_event, create_event]")
    return path


def read(data):
    return sources._expand([("", "", data)], "mine", NOW, NOW.replace(month=5))


@pytest.mark.parametrize(
    ("data", "shown", "unread"),
    [
        (calendar(event("Vet", 5, "UID:a")) + calendar(event("Gym", 6, "UID:b")), "Vet|Gym", ""),
        (calendar(event("Lékař", 5)).replace(b"\xc3", b"\xc3\r\n "), "Lékař", ""),
        (calendar(event("Odd", 1, "RRULE:FREQ=DAILY;BYDAY=MO,XX"), event("Vet", 5)), "Vet", "Odd"),
        (calendar(event("Gym", 5, "RRULE:FREQ=WEEKLY;COUNT=2;BYDAY=MO, TU")), "Gym|Gym", ""),
        (calendar(event("Gym", 5, "RRULE: freq=daily; count=2;")), "Gym|Gym", ""),
        (
            calendar(
                event(
                    "Gym",
                    5,
                    "RRULE:FREQ=DAILY;COUNT=3",
                    "EXDATE:20270405T080000Z, 20270406T080000Z",
                )
            ),
            "Gym",
            "",
        ),
        (calendar(event("Odd", 0, "DTSTART:soon"), event("Vet", 5)), "Vet", "Odd"),
        (calendar(event("Odd", 1, "RRULE:FREQ=MINUTELY"), event("Vet", 5)), "Vet", "Odd"),
        (calendar(event("Odd", 1).replace("END:VEVENT\r\n", ""), event("Vet", 5)), "Vet", "Odd"),
        (calendar(event("Vet", 5, "UID:a"), event("Gym", 6, "UID:a")), "Vet|Gym", ""),
        (calendar(event("Gym", 5, "RRULE:FREQ=DAILY;UNTIL=20270406")), "Gym|Gym", ""),
        (calendar(event("Vet", 5))[:-15], "Vet", "cut off"),
        (
            calendar(event("Call", 0, "DTSTART;TZID=Far Away:20270405T090000")),
            "09:00 Call .*Far Away, is unknown.*",
            "",
        ),
        (
            calendar(event("Call", 0, "DTSTART;TZID=Eastern Standard Time:20270405T090000")),
            "13:00 Call",
            "",
        ),
        (
            calendar(
                event("Tax", 0, "DUE:20270406T090000Z", kind="VTODO"),
                event("Paid", 0, "DUE:20270406T090000Z", "STATUS:COMPLETED", kind="VTODO"),
            ),
            "To do by Tue 2027-04-06 09:00: Tax",
            "",
        ),
    ],
)
def test_all_that_can_be_read_is_and_the_rest_is_named(data, shown, unread):
    found = read(data)
    for one, pattern in zip(found.events, shown.split("|"), strict=True):
        assert re.search(f"{pattern}$", str(one))
    assert [unread in text for text in found.unread] == [True] * bool(unread)


async def test_the_model_gets_the_description_and_what_is_unread(file, attempt):
    link = "DESCRIPTION:" + "Bring it. " * 80 + "https://example.org/j/1"
    guest = "ATTENDEE;CN=Eva:mailto:e@example.org"
    file.write_bytes(calendar(event("Vet", 5, link, guest), event("Odd", 0, "DTSTART:soon")))
    told, _ = await attempt(APRIL)
    assert re.search(r"(?s)not be read.*Odd.*Vet.*Bring it.*example.org/j/1 With: Eva", told)


@pytest.mark.parametrize(
    ("more", "change", "days"),
    [
        ((), {"cancel": True}, [5]),
        (("RRULE:FREQ=WEEKLY;COUNT=2",), {"cancel": True}, [5, 6]),
        (("RRULE:FREQ=WEEKLY;COUNT=2",), {"start": "2027-04-20T10:00"}, [5, 6, 20]),
    ],
)
async def test_with_no_uid_only_that_one_changes(file, attempt, phone, more, change, days):
    first = event("Účto", 5, "x-own:As  it is")
    file.write_bytes(b"\xef\xbb\xbf" + calendar(first, event("Gym", 6, *more)).replace(b"\r", b""))
    key = re.findall(r"id (\S+)\]", (await attempt(APRIL))[0])[-1]
    _, (card,) = await attempt(call("change_event", event=key, **change))
    phone.press(card, "Approve")
    await phone.unread()
    assert (
        "done" in card.body and sorted(e.start.day for e in read(file.read_bytes()).events) == days
    )
    assert file.read_bytes().startswith(b"\xef\xbb\xbf") and b"\r" not in file.read_bytes()
    assert first.replace("\r", "").encode() in file.read_bytes()


async def test_a_change_that_does_not_show_is_not_reported_as_done(
    file, attempt, phone, monkeypatch
):
    file.write_bytes(calendar(event("Vet", 5, "UID:a")))
    key = re.findall(r"id (\S+)\]", (await attempt(APRIL))[0])[0]
    _, (card,) = await attempt(call("change_event", event=key, cancel=True))

    async def lose_it(*arguments):
        pass

    monkeypatch.setattr(sources, "_rewrite", lose_it)
    phone.press(card, "Approve")
    assert "does not show the change" in (await phone.unread())[-1].body and "done" not in card.body


@given(
    made_of(
        "\nDTSTART:20270328T020000", "\nRRULE:FREQ=DAILY", ";COUNT=0", "\nDURATION:", "-P1D", size=6
    )
)
def test_no_event_hides_another(middle):
    text = calendar(f"BEGIN:VEVENT{middle}\nEND:VEVENT\n", event("Vet", 5)).decode()
    events = Ics(SavedText(text), "c").between(NOW, NOW.replace(month=5)).events
    assert events[-1].title == "Vet" and all(one.end >= one.start for one in events)
