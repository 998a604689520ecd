from datetime import date, datetime

import pytest

from bot.support import dates


@pytest.mark.parametrize(
    ("written", "day_first", "month_first"),
    [
        ("2026-02-03", "2026-02-03", "2026-02-03"),
        ("3/2/26", "2026-02-03", "2026-03-02"),
        ("3. 2. 2026", "2026-02-03", "2026-02-03"),
        ("2/13/1999", None, "1999-02-13"),
        ("03FEB26", "2026-02-03", "2026-02-03"),
        ("3. února 2026", "2026-02-03", "2026-02-03"),
        ("Tue, Feb 3rd, 2026 1:05 pm", "2026-02-03 13:05:00", "2026-02-03 13:05:00"),
        ("30.2.2026", None, None),
    ],
)
def test_a_date_has_each_reading_that_exists(written, day_first, month_first):
    found = {order: str(moment) for order, moment in dates.readings(written).items()}
    assert (found.get("day"), found.get("month")) == (day_first, month_first)


@pytest.mark.parametrize(
    ("heading", "moment", "rest"),
    [
        ("2026-02-03T09-30-00 · coach", "2026-02-03 09:30", "coach"),
        ("Wtorek, 3 lutego: spacer", "2025-02-03", "spacer"),
        ("Feb 3, 2026 9:30 pm dinner", "2026-02-03 21:30", "dinner"),
        ("3. 2. 2026 9:30 amazing", "2026-02-03 09:30", "amazing"),
    ],
)
def test_a_heading_gives_its_date_and_its_other_words(heading, moment, rest):
    assert dates.leading(heading, 2025) == (datetime.fromisoformat(moment), rest)


def test_a_question_names_the_latest_such_month_and_may_is_no_month_as_a_verb():
    today = date(2026, 4, 1)
    assert dates.named_in("What did I say in May?", today) == dates.Period(
        date(2025, 5, 1), date(2025, 5, 31), is_any_year=True
    )
    assert dates.named_in("Co bylo 3. února 2024?", today) == dates.span("2024-02-03")
    assert dates.named_in("What may I eat?", today) is None


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on 14 Sept, or Oct. 3rd", {(9, 14), (10, 3)}),
        ("14.05, 15. 5. 2027 a 16. května", {(5, 14), (5, 15), (5, 16)}),
        ("2027-05-14, told in [[2027-03-10T10-00-00]]", {(5, 14)}),
        ("14.5 kg in May", set()),
    ],
)
def test_the_days_that_a_text_mentions(text, days):
    assert dates.days_in(text) == days
