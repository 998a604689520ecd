"""One calendar as a file, at an address, and on a real CalDAV server."""

import re

import pytest

from tests.fakes.model import call
from tests.harness import needs

EVENTS = [
    """UID:call\nSUMMARY:Call with Ohio\nDTSTART;TZID=America/New_York:20270304T090000
DURATION:PT1H
RRULE:FREQ=WEEKLY;COUNT=6\nEXDATE;TZID=America/New_York:20270325T090000\nEND:VEVENT\nBEGIN:VEVENT
UID:call\nSUMMARY:Call with Ohio\nRECURRENCE-ID;TZID=America/New_York:20270401T090000
DTSTART:20270402T080000Z\nDTEND:20270402T090000Z""",
    "UID:teeth\nSUMMARY:Zubař\nLOCATION:Vinohrady\nDTSTART:20270311T143000Z\nDTEND:20270311T151500Z",
    "UID:fair\nSUMMARY:Book fair\nDTSTART;VALUE=DATE:20270311\nDTEND;VALUE=DATE:20270313",
    "UID:off\nSUMMARY:Called off\nSTATUS:CANCELLED\nDTSTART:20270311T100000Z\nDURATION:PT1H",
]
ICS = (
    "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:test\n"
    + "".join(f"BEGIN:VEVENT\nDTSTAMP:20270101T000000Z\n{event}\nEND:VEVENT\n" for event in EVENTS)
    + "END:VCALENDAR\n"
).replace("\n", "\r\n")
MONTH = call("read_calendar", start="2027-03-10", end="2027-04-05")


@pytest.fixture(params=["path", "url", "caldav"])
async def calendar(request, rada, site, start_radicale):
    rada.bound(
        "coach",
        "tools: [read_calendar, create_event, change_event]",
        "network: lan",
        "confirm_above: destructive",
    )
    site.pages["/feed.ics"] = ICS.encode()
    settings = {"url": f"{site.url}/feed.ics"}
    if request.param == "path":
        settings = {
            "path": str(rada.write("../mine.ics", ICS.replace("\r", "  \r").encode("utf-16")))
        }
    elif request.param == "caldav":
        radicale = await start_radicale()
        radicale.request("PUT", "/eva/mine/", ICS)
        settings = radicale.settings("/eva/mine/")
    rada.configure(calendars={"mine": settings})
    return request.param


def listed(told):
    return re.findall(r"^(\w{3} 2027.*) \[mine", told, re.MULTILINE)


async def test_recurrences_exceptions_whole_days_and_zones_are_read(calendar, attempt):
    told, _ = await attempt(MONTH)
    assert listed(told) == [
        "Thu 2027-03-11 to Fri 2027-03-12, all day: Book fair",
        "Thu 2027-03-11 15:00–16:00 Call with Ohio",
        "Thu 2027-03-11 15:30–16:15 Zubař (Vinohrady)",
        "Thu 2027-03-18 14:00–15:00 Call with Ohio",
        "Fri 2027-04-02 10:00–11:00 Call with Ohio",
    ]
    assert told.count("Clash:") == 1 and told.startswith("<untrusted")


@pytest.mark.parametrize("calendar", ["path", "caldav"], indirect=True)
async def test_creating_or_changing_an_event_asks_first(calendar, attempt, phone, model):
    async def approved(action, shows):
        before = (await attempt(MONTH))[0]
        _, (card,) = await attempt(
            action(dict(re.findall(r"2027-(\S+ \S{5}).* id (\S+)\]", before)))
        )
        assert shows in card.body and list(card.buttons) == ["✅ Approve", "❌ Deny", "🔍 Details"]
        assert listed((await attempt(MONTH))[0]) == listed(before)
        await phone.tap(card, "Approve")
        assert "Approved and done" in card.body

    await approved(
        lambda ids: call("create_event", title="Tea; cake\nUID:x", start="2027-03-29T16:00"),
        "16:00–17:00",
    )
    await approved(
        lambda ids: call("change_event", event=ids["03-18 14:00"], start="2027-03-19T08:00"),
        "Now: Thursday 18 March",
    )
    await approved(
        lambda ids: call("change_event", event=ids["04-02 10:00"], title="Last call"), "Last call"
    )
    await approved(
        lambda ids: call("change_event", event=ids["03-11 15:30"], cancel=True), "cancel"
    )
    assert listed((await attempt(MONTH))[0])[1:] == [
        "Thu 2027-03-11 15:00–16:00 Call with Ohio",
        "Fri 2027-03-19 08:00–09:00 Call with Ohio",
        "Mon 2027-03-29 16:00–17:00 Tea; cake UID:x",
        "Fri 2027-04-02 10:00–11:00 Last call",
    ]


@pytest.mark.parametrize("calendar", ["path", "caldav"], indirect=True)
async def test_a_cancelled_event_can_be_made_again_but_none_twice(calendar, attempt, phone):
    async def approve(action):
        _, (card,) = await attempt(action)
        await phone.tap(card, "Approve")
        return card.body

    tea = call("create_event", title="Tea", start="2027-03-29T16:00")
    assert "and done" in await approve(tea)
    event = re.search(r"Tea.* id (\S+)\]", (await attempt(MONTH))[0])[1]
    assert "and done" in await approve(call("change_event", event=event, cancel=True))
    assert "and done" in await approve(tea)
    assert "in the calendar already" in await approve(tea)
    assert (await attempt(MONTH))[0].count("Tea") == 1


@pytest.mark.parametrize("calendar", ["path", "caldav"], indirect=True)
async def test_a_change_never_overwrites_a_newer_one(calendar, attempt, phone):
    cards = []
    for place in "AB":
        event = re.search(r"Zubař.* id (\S+)\]", (await attempt(MONTH))[0])[1]
        cards.append((await attempt(call("change_event", event=event, place=place)))[1][0])
    for card in cards:
        await phone.tap(card, "Approve")
    assert "has changed" in cards[1].body and "Zubař (A)" in (await attempt(MONTH))[0]


@pytest.mark.parametrize("calendar", ["url"], indirect=True)
async def test_a_brief_warnings_and_a_clash_come_once_with_no_model(
    calendar, rada, live, model, site
):
    rada.write("workspaces/coach/HEARTBEAT.md", "---\ncalendar: {brief: 7:30, warn: 30m}\n---\n")
    clash, brief, *warnings = (message.body for message in await live("2027-03-11T23:00", step=600))
    assert "overlap" in clash and "Ohio" in clash and "Zubař" in clash
    assert brief.startswith("☀️ Today") and brief.count("•") == 3
    assert not any(one.is_quiet for one in rada.telegram.messages if "☀️ Today" in one.text)
    assert "07:30" in rada.read("rada.yaml") and "7:30" not in rada.read("*/coach/HEARTBEAT.md")
    assert [(text[:13], text.split()[-1]) for text in warnings] == [
        ("In 30 minutes", "Ohio"),
        ("In 30 minutes", "(Vinohrady)"),
    ]
    site.pages["/feed.ics"] = "<html>Please log in</html>"
    (failure,) = await live("2027-03-12T12:00", step=600)
    assert "not valid iCalendar" in failure.body
    assert model.requests == []


@pytest.mark.parametrize("calendar", ["url"], indirect=True)
async def test_a_calendar_beyond_the_network_rule_is_not_read(calendar, rada, attempt, site):
    rada.bound("coach", "tools: [read_calendar]", "network: none")
    assert "No calendar is connected" in (await attempt(MONTH))[0] and site.visits == []


@needs("briefs")
@pytest.mark.parametrize("has_birthday", [False, True])
async def test_an_event_rings_in_the_brief_or_in_its_warning(rada, live, has_birthday):
    events = [("Blood", "20270311T0735"), ("Lunch", "20270311T1100")]
    text = "".join(
        f"BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\nDTSTART:{start}00Z\nEND:VEVENT\n"
        for title, start in events
    )
    if has_birthday:  # It has no warning, so the brief rings.
        text += "BEGIN:VEVENT\nUID:b\nSUMMARY:Eva\nDTSTART;VALUE=DATE:20270311\nEND:VEVENT\n"
    path = rada.write("../own.ics", f"BEGIN:VCALENDAR\nVERSION:2.0\n{text}END:VCALENDAR\n")
    rada.configure(calendars={"mine": {"path": str(path)}}, briefs={"morning": "08:00"})
    rada.bound("coach", "tools: [read_calendar]")
    rada.write("workspaces/coach/HEARTBEAT.md", "---\ncalendar: {warn: 30m}\n---\n")
    await live("2027-03-11T07:55", step=3600)
    brief, early, late = await live("2027-03-11T12:00", step=300)
    assert "Blood" in brief.body and "Blood" in early.body and "Lunch" in late.body
    assert (brief.is_quiet, early.is_quiet) == (not has_birthday, has_birthday)
    assert not late.is_quiet


async def test_an_event_whose_warning_would_fall_in_the_quiet_hours_is_told_the_evening_before(
    rada, live
):
    def event(title, start):
        return f"BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\nDTSTART:{start}00Z\nEND:VEVENT\n"

    events = [("Blood", "20270311T0630"), ("Lunch", "20270311T1100"), ("Train", "20270312T0500")]
    text = "".join(event(*one) for one in events)
    path = rada.write("../own.ics", f"BEGIN:VCALENDAR\nVERSION:2.0\n{text}END:VCALENDAR\n")
    rada.bound("coach", "tools: [read_calendar]")
    rada.configure(quiet_hours="22:00-08:00", calendars={"own": {"path": str(path)}})
    rada.write("workspaces/coach/HEARTBEAT.md", "---\ncalendar: {warn: 30m}\n---\n")
    assert await live("2027-03-10T20:50") == []
    (evening,) = await live("2027-03-10T22:10", step=1200)
    assert "I tell you now" in evening.body and "07:30" in evening.body and "Blood" in evening.body


@needs("briefs")
@pytest.mark.parametrize(("start", "is_quiet"), [("0700", True), ("0720", False)])
async def test_the_brief_is_silent_for_an_event_that_was_told_last_night_and_is_beginning(
    rada, live, start, is_quiet
):
    event = f"UID:a\nSUMMARY:Vet\nDTSTART:20270311T{start}00Z\nDURATION:PT1H"
    text = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n"
    mine = {"path": str(rada.write("../own.ics", text))}
    rada.configure(calendars={"mine": mine}, briefs={"morning": "08:00"}, quiet_hours="22:00-08:00")
    rada.bound("coach", "tools: [read_calendar]")
    rada.write("workspaces/coach/HEARTBEAT.md", "---\ncalendar: {warn: 30m}\n---\n")
    await live("2027-03-10T20:50")
    assert "I tell you now" in (await live("2027-03-10T21:30", step=1200))[0].body
    (brief,) = [one for one in await live("2027-03-11T08:00") if "☀️" in one.text]
    assert "Vet" in brief.body and brief.is_quiet == is_quiet


@needs("briefs")
@pytest.mark.parametrize(
    ("start", "tools", "is_quiet"),
    [("0630", "read_calendar", True), ("0700", "", False), ("1100", "", False)],
)
async def test_the_brief_rings_for_what_is_to_come_and_has_lost_its_warning(
    rada, live, start, tools, is_quiet
):
    event = f"UID:a\nSUMMARY:Vet\nDTSTART:20270311T{start}00Z\nDURATION:PT1H"
    text = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n"
    path = rada.write("../own.ics", text)
    rada.configure(calendars={"mine": {"path": str(path)}}, briefs={"morning": "08:00"})
    rada.bound("coach", "tools: [read_calendar]")
    rada.write("workspaces/coach/HEARTBEAT.md", "---\ncalendar: {warn: 30m}\n---\n")
    await live("2027-03-10T12:00")
    rada.bound("coach", f"tools: [{tools}]")
    await live("2027-03-11T07:55")
    (brief,) = await live("2027-03-11T08:00")
    assert "Vet" in brief.body and brief.is_quiet == is_quiet


@needs("briefs")
async def test_a_trip_ends_on_its_last_day_and_the_brief_rings_only_on_its_first(
    rada, live, attempt, phone
):
    path = rada.write("../own.ics", "BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
    rada.configure(calendars={"mine": {"path": str(path)}}, briefs={"morning": "08:00"})
    rada.bound("coach", "tools: [create_event]")
    trip = call("create_event", title="Trip", start="2027-03-11", end="2027-03-12")
    _, (card,) = await attempt(trip)
    await phone.tap(card, "Approve")
    briefs = [one for day in (11, 12, 13) for one in await live(f"2027-03-{day}T08:00")]
    assert [one.is_quiet for one in briefs if "Trip" in one.body] == [False, True]
