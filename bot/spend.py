"""The daily ceilings, and what has been spent."""

from datetime import date

from bot import notices
from bot.languages import tr
from bot.models.base import ModelError, Usage
from bot.services import Services
from bot.settings.values import ModelSettings
from state.usage import Cause, Total

BACKGROUND: tuple[Cause, ...] = ("heartbeat", "job")

# The last fifth of the day's tokens is kept for the person's own messages.
_SHARE_FOR_THE_REST = 0.8


class Spent(ModelError):
    def __init__(self, key: str) -> None:
        super().__init__(tr("today's tokens are spent (`limits.{key}` in rada.yaml)", key=key))
        self.key = key


def check(services: Services, cause: Cause, next_call: int = 0) -> None:
    """Raises Spent. Background work must have room for its whole request."""
    settings, today = services.home.settings, services.now().date()
    totals = services.store.usage.totals(today, today)
    if cause not in BACKGROUND:
        share = _SHARE_FOR_THE_REST if cause == "probe" else 1
        if _tokens(totals) >= settings.daily_tokens * share:
            raise Spent("daily_tokens")
    elif (
        _tokens([t for t in totals if t.cause in BACKGROUND]) + next_call
        >= settings.daily_background_tokens
    ):
        raise Spent("daily_background_tokens")
    elif _tokens(totals) + next_call >= settings.daily_tokens * _SHARE_FOR_THE_REST:
        raise Spent("daily_tokens")


def pause_background(services: Services, chat: str, spent: Spent) -> None:
    """For today, or until a limit is changed. The person is told once."""
    if services.store.db.set_note("paused", _today(services)):
        services.say(chat, notices.BACKGROUND_PAUSED(key=spent.key), quiet=True)


def has_room_for_background(services: Services, chat: str) -> bool:
    try:
        check(services, "heartbeat")
    except Spent as spent:
        pause_background(services, chat, spent)
    return services.store.db.note("paused") != _today(services)


def cost(model: ModelSettings | None, name: str, usage: Usage) -> float | None:
    """By the prices of whichever model answered."""
    while model and model.fallback and model.name != name and model.api != "local":
        model = model.fallback
    if model is None or model.prices is None:
        return None
    fresh, cached, output = model.prices
    return (
        (usage.input - usage.cached) * fresh + usage.cached * cached + usage.output * output
    ) / 1e6


def report(services: Services, first: date) -> list[str]:
    """From that day until today: the sum, then by persona, then by cause."""
    totals = services.store.usage.totals(first, services.now().date())
    lines = [_line(notices.USAGE_SINCE(day=first), totals)]
    for title, key in ((notices.BY_PERSONA(), "persona"), (notices.BY_CAUSE(), "cause")):
        names = sorted({getattr(total, key) for total in totals})
        lines += [f"\n{title}"] * bool(names)
        lines += [
            f"- {_line(name, [t for t in totals if getattr(t, key) == name])}" for name in names
        ]
    return lines


def show(services: Services, chat: str) -> None:
    today, settings = services.now().date(), services.home.settings
    month = report(services, today.replace(day=1))[0]
    ceilings = notices.CEILINGS(
        all=settings.daily_tokens, background=settings.daily_background_tokens
    )
    services.say(chat, "\n".join([*report(services, today), "", month, "", ceilings]))


def summed(totals: list[Total]) -> str:
    """What one conversation took."""
    return _line(notices.SPENT(), totals)


def _line(name: str, totals: list[Total]) -> str:
    sums = {
        key: sum(getattr(t, key) for t in totals) for key in ("calls", "input", "cached", "output")
    }
    costs = [total.cost for total in totals if total.cost is not None]
    return notices.USAGE_LINE(name=name, **sums) + notices.COST(cost=sum(costs)) * bool(costs)


def _tokens(totals: list[Total]) -> int:
    return sum(total.input + total.output for total in totals)


def _today(services: Services) -> str:
    settings = services.home.settings
    return f"{services.now():%F} {settings.daily_tokens} {settings.daily_background_tokens}"
