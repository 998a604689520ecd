from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.readings import Reading, Readings
from bot.features.goals.rows import GOALS, Goal
from bot.features.goals.standing import amount_of, level_of, silent_since

MONDAY = date(2027, 3, 1)
WEIGHT = Goal(aim="down to", amount=Decimal(87), since=MONDAY, by=MONDAY + timedelta(100))


def day(number):
    return MONDAY + timedelta(number)


def readings(*pairs, **more):
    entries = [Reading(day(number), Decimal(str(value))) for number, value in pairs]
    return Readings(entries, **{"kind": None, **more})


def each(per, aim, amount):
    return Goal(aim=aim, amount=Decimal(amount), per=per, since=MONDAY)


def test_the_line_and_the_day_of_arrival_are_exact():
    level = level_of(WEIGHT, readings((0, 92), (10, 91.6), (20, 91.2)), day(30))
    assert (level.line_today, level.behind) == (Decimal("90.5"), Decimal("0.2"))
    assert level.arrives == day(125) and not level.drifts_since and not level.is_reached


@given(st.integers(1, 99), st.integers(-50, 50).filter(bool))
def test_a_level_that_keeps_to_its_line_arrives_on_its_day_and_never_drifts(days, way):
    goal = Goal(aim="to", amount=Decimal(100 + way), since=MONDAY, by=day(100))
    steps = [(number, 100 + Decimal(way) * number / 100) for number in range(days + 1)]
    level = level_of(goal, readings(*steps), day(days))
    assert level.behind == 0 and not level.drifts_since and not level.is_reached
    assert level.arrives == (day(100) if days >= 3 else None)


def test_one_heavy_morning_is_no_drift_and_a_drift_lasts_until_it_is_back_on_the_line():
    pairs = [(0, 92), (7, 91.6), (14, 92.2), (21, 92.1), (28, 91), (35, 90.2), (42, 92)]
    drifts = [level_of(WEIGHT, readings(*pairs[:n]), day(50)).drifts_since for n in range(3, 8)]
    assert drifts == [None, day(21), day(21), None, day(42)]


def test_a_stale_number_does_not_begin_the_line():
    assert level_of(WEIGHT, readings((-60, 99)), MONDAY) is None
    assert level_of(WEIGHT, readings((-60, 99), (-3, 92)), MONDAY).line_today == 92


def test_two_balances_on_one_day_are_not_added_and_a_flow_is():
    goal = Goal(aim="to", amount=Decimal(1000), since=MONDAY, by=day(100))
    pairs = ((0, 100), (5, 600), (5, 550))
    assert not level_of(goal, readings(*pairs), day(5)).is_reached
    assert level_of(goal, readings(*pairs, kind="flow"), day(5)).reached_on == day(5)


def test_a_week_runs_from_monday_and_its_limit_may_be_met_exactly():
    spent = readings((6, 50), (7, 10.1), (9, 19.9))
    amount = amount_of(each("week", "at most", 30), spent, day(9))
    assert (amount.total, amount.last_week, amount.drifts_since) == (30, 80, None)
    assert amount_of(each("week", "at most", 29), spent, day(9)).drifts_since == day(7)


def test_a_run_of_missed_days_counts_once_and_a_daily_goal_is_cheered_once():
    goal = each("day", "at least", 10_000)
    steps = [(0, 11_000), (1, 10_000), *((number, 4000) for number in range(2, 7))]
    days = [amount_of(goal, readings(*steps[: n + 1]), day(n)) for n in range(7)]
    assert [one.reached_on for one in days] == [MONDAY, *[None] * 6]
    assert [one.drifts_since for one in days] == [*[None] * 5, day(2), day(2)]


def test_a_statement_that_comes_late_still_shows_last_months_excess():
    books = readings((20, 700), kind="flow", known_until=day(30))
    assert amount_of(each("month", "at most", 600), books, day(35)).drifts_since == MONDAY
    assert silent_since(each("month", "at most", 600), books, day(60)) is None


@pytest.mark.parametrize(("gap", "patience"), [(1, 7), (7, 14), (30, 60)])
def test_numbers_have_stopped_after_twice_their_usual_gap(gap, patience):
    usual = readings(*((gap * number, 90) for number in range(3)))
    assert silent_since(WEIGHT, usual, day(2 * gap + patience)) is None
    assert silent_since(WEIGHT, usual, day(2 * gap + patience + 1)) == day(2 * gap)


@pytest.mark.parametrize(
    ("row", "measure"),
    [
        ("2027-06-01 Lighter `weight to 86,5kg`", "weight to 86.5 kg"),
        ("Walk `steps at least 10000 per day`", "steps at least 10000 a day"),
        ("`money:eating out At Most 90 € a month`", "money:eating out at most 90 € a month"),
        ("Lighter `weight to 87 kg`", None),
        ("Walk `steps at least 10,000 a day`", None),
        ("Walk `steps at least 10 000 a day`", None),
        ("2027-06-01 Be happier", None),
    ],
)
def test_a_typed_row_is_measured_or_named_as_a_problem(row, measure):
    (goal,) = GOALS.layout.records("", f"- [ ] {row}\n")
    assert (goal.measure if goal.series else None, bool(goal.problem)) == (measure, not measure)
