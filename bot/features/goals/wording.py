"""Says where a goal stands, to the person and to a model."""

from datetime import date, timedelta
from decimal import Decimal

from bot.core.time_words import date_of
from bot.features.goals.book import Standing
from bot.features.goals.rows import AT_MOST, Goal
from bot.features.goals.standing import Amount, Level, is_met, period_before
from bot.features.tracks import units
from bot.features.tracks.book import amount as in_unit
from bot.features.tracks.series import plain_number
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from state.pages import one_line

_FRESH = timedelta(days=7)
"""An older number no longer tells how the goal stands."""
_EACH = {
    "day": phrase("{amount} a day"),
    "week": phrase("{amount} a week"),
    "month": phrase("{amount} a month"),
}
_THIS = {
    "day": phrase("Today: {total} of {limit}."),
    "week": phrase("This week: {total} of {limit}."),
    "month": phrase("This month: {total} of {limit}."),
}
_LAST = {
    "day": phrase("Yesterday: {total}."),
    "week": phrase("Last week: {total}."),
    "month": phrase("Last month: {total}."),
}


def title(goal: Goal) -> str:
    return plain(goal.text[:120])


def aim(goal: Goal, today: date) -> str:
    """Returns "87 kg by 1 June" or "at most 30 EUR a week"."""
    amount = in_unit(goal.amount, goal.unit)
    if not goal.per:
        return tr("{amount} by {day}", amount=amount, day=date_of(goal.by or today, today))
    each = _EACH[goal.per](amount=amount)
    if goal.aim == AT_MOST:
        return tr("at most {amount}", amount=each)
    return tr("at least {amount}", amount=each)


def for_person(standing: Standing) -> str:
    if not standing.goal.series:
        return tr("I cannot measure this one. Tell an advisor its number and its day or period.")
    if standing.amount:
        text = _amount(standing, standing.amount)
    elif standing.level:
        text = _level(standing, standing.level)
    else:
        text = tr("There is no recent number.")
    if standing.other_units:
        text += " " + tr("Numbers in another unit are left out.")
    return text


def in_a_line(standing: Standing) -> str:
    goal = standing.goal
    own = aim(goal, standing.today) if goal.series else ""
    measure = "" if own in goal.text else f" ({own})"
    if measure and goal.by and not goal.per and in_unit(goal.amount, goal.unit) in goal.text:
        measure = f" ({date_of(goal.by, standing.today)})"
    return f"{title(goal)}{measure}. {for_person(standing)}"


def in_a_word(standing: Standing) -> str:
    """A brief comes daily, so it leaves out the line and the pace, which change little."""
    level = standing.level
    if standing.amount or not level or level.is_reached or level.is_total or standing.other_units:
        return in_a_line(standing)
    day, value = _newest(standing, level)
    amount = in_unit(value, standing.goal.unit)
    parts = [
        f"{title(standing.goal)}.",
        tr("{day}: {amount}.", amount=amount, day=date_of(day, standing.today)),
    ]
    if len(level.points) > 1 and not standing.silent_since and standing.today - day <= _FRESH:
        parts.append(tr("That is behind.") if level.is_behind else tr("That is on course."))
    return " ".join(parts)


def for_model(standing: Standing) -> str:
    goal = standing.goal
    by = f" by {goal.by}" if goal.by else ""
    if standing.amount:
        figures = _amount_figures(standing, standing.amount)
    elif standing.level:
        figures = _level_figures(standing, standing.level)
    else:
        figures = "no recent number, so ask for one"
    if standing.silent_since:
        figures += f"; no number since {standing.silent_since}"
    if standing.other_units:
        figures += f"; {standing.other_units} entries in another unit are left out"
    return f"Goal: {one_line(goal.text)[:120]} ({goal.measure}{by}): {figures}."


def _level(standing: Standing, level: Level) -> str:
    goal = standing.goal
    today = standing.today
    day, value = _newest(standing, level)
    newest = in_unit(value, goal.unit)
    if level.is_total:
        parts = [tr("So far: {amount}.", amount=newest)]
    else:
        parts = [tr("{day}: {amount}.", amount=newest, day=date_of(day, today))]
    if level.is_reached:
        return " ".join([*parts, tr("It is reached.")])
    line = in_unit(_rounded(level.line_today, goal), goal.unit)
    if level.points[0][0] < today < (goal.by or today):
        parts.append(tr("On a straight line it would be {amount} today.", amount=line))
    if standing.silent_since:
        return " ".join(parts)  # Old numbers say nothing of the pace now.
    if level.arrives and level.arrives >= today:
        parts.append(tr("At this pace you get there on {day}.", day=date_of(level.arrives, today)))
    elif level.has_pace and not level.arrives:
        parts.append(tr("At this pace you do not get there."))
    return " ".join(parts)


def _amount(standing: Standing, amount: Amount) -> str:
    goal = standing.goal
    total = in_unit(amount.total, "")
    parts = [_THIS[goal.per](total=total, limit=in_unit(goal.amount, goal.unit))]
    rest = goal.amount - amount.total
    if goal.aim == AT_MOST and rest < 0:
        parts.append(tr("That is {amount} over.", amount=in_unit(-rest, goal.unit)))
    elif goal.aim != AT_MOST and rest <= 0:
        parts.append(tr("It is reached."))
    before = amount.sums.get(period_before(goal.per, amount.start))
    if before is not None:
        parts.append(_LAST[goal.per](total=in_unit(before, goal.unit)))
    known = standing.readings.known_until
    if known and known < standing.today:
        parts.append(tr("The numbers go up to {day}.", day=date_of(known, standing.today)))
    return " ".join(parts)


def _level_figures(standing: Standing, level: Level) -> str:
    goal = standing.goal
    day, value = _newest(standing, level)
    newest = f"{'total' if level.is_total else 'newest'} {plain_number(value)} on {day}"
    if level.is_reached:
        return f"{newest}, reached"
    side = "behind" if level.behind > 0 else "ahead of"
    gap = _rounded(abs(level.behind), goal)
    place = f"{plain_number(gap)} {side}" if gap else "on"
    parts = [
        f"{newest}, {place} the straight line{' then' if standing.silent_since else ''}",
        f"the line is at {plain_number(_rounded(level.line_today, goal))} today",
    ]
    if level.has_pace and not standing.silent_since:
        parts.append(f"at this pace it arrives {level.arrives or 'never'}")
    if level.drifts_since:
        parts.append("it is drifting")
    if standing.readings.kind is None and units.adds_up(goal.unit):
        parts.append("if its entries should add up, say so with `adds_up` in `track`")
    return "; ".join(parts)


def _amount_figures(standing: Standing, amount: Amount) -> str:
    goal = standing.goal
    rest = goal.amount - amount.total
    if goal.aim == AT_MOST:
        verdict = f"{plain_number(abs(rest))} {'over' if rest < 0 else 'left'}"
    else:
        verdict = f"{plain_number(rest)} to go" if rest > 0 else "met"
    period = "today" if goal.per == "day" else f"this {goal.per} (from {amount.start})"
    parts = [f"{period} {plain_number(amount.total)}, {verdict}"]
    week = standing.today - timedelta(days=7)
    if goal.per == "day":
        days = [total for day, total in amount.sums.items() if day > week]
        if days:
            mean = plain_number(round(sum(days, Decimal()) / len(days), 2))
            met = sum(is_met(goal, total) for total in days)
            parts.append(f"last 7 days: met on {met} of {len(days)} with entries, mean {mean}")
    else:
        before = amount.sums.get(period_before(goal.per, amount.start))
        if before is not None:
            parts.append(f"the {goal.per} before {plain_number(before)}")
        if goal.per == "week" and standing.readings.kind != "level":
            parts.append(f"last 7 days {plain_number(amount.last_week)}")
    if standing.readings.known_until:
        parts.append(f"known up to {standing.readings.known_until}")
    return "; ".join(parts)


def _newest(standing: Standing, level: Level) -> tuple[date, Decimal]:
    """The line may begin later than the day of its first number."""
    day, value = level.points[-1]
    entries = standing.readings.entries
    return (day if level.is_total else entries[-1].day), value


def _rounded(value: Decimal, goal: Goal) -> Decimal:
    size = max(abs(goal.amount), abs(value))
    return round(value, 0 if size >= 1000 else 1 if size >= 10 else 2)
