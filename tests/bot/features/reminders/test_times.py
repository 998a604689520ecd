from contextlib import suppress
from datetime import UTC, datetime

from hypothesis import given

from bot.core.times import resolve
from tests.harness import made_of

NOW = datetime(2027, 3, 28, 1, 30, tzinfo=UTC)


@given(
    made_of(
        "2027-03-28T02:30", "+99:00", "*", " ", "5", "/0", "-", "L", "m", "in ", "99999999", size=11
    )
)
def test_any_time_for_a_reminder(when):
    with suppress(ValueError, OverflowError):
        assert resolve(when, NOW).first > NOW
