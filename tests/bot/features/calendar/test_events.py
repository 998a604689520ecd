from contextlib import suppress
from datetime import UTC, datetime

from hypothesis import given

from bot.features.calendar import events
from tests.harness import made_of

NOW = datetime(2027, 3, 28, 1, 30, tzinfo=UTC)


@given(
    made_of(
        "\nDTSTART:20270328T020000", "\nRRULE:FREQ=DAILY", ";COUNT=0", "\nDURATION:", "-P1D", size=6
    )
)
def test_any_calendar(middle):
    text = f"BEGIN:VCALENDAR\nBEGIN:VEVENT{middle}\nEND:VEVENT\nEND:VCALENDAR"
    with suppress(events.CalendarError):
        assert all(
            event.end >= event.start
            for event in events.between(text, "c", NOW, NOW.replace(day=30))
        )
