"""Holds the daily ceilings, and reports what has been spent."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.time_words import date_of
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.models.base import ModelError, Usage
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from state.conversations import Conversation
from state.db import Unavailable
from state.notes import Note
from state.store import Store
from state.usage import Cause, Total

_BACKGROUND: tuple[Cause, ...] = ("heartbeat", "job")
# The last fifth of the day's tokens is kept for the person's own messages.
_SHARE_FOR_THE_REST = 0.8
# Anthropic's prices for writing to the cache, as multiples of the price for input.
_CACHE_WRITE = 1.25
_HOUR_CACHE_WRITE = 2
_NO_PERSONA = "rada"
_PAUSED = Note("paused", str)
_BACKGROUND_PAUSED = phrase(
    "Heartbeats and jobs are paused for today, because of `limits.{key}` in rada.yaml. Reminders "
    "still fire."
)
_PAUSED_BY_HOST = phrase(
    "Heartbeats and jobs are paused for today, because of the ceiling that your host has set. "
    "Reminders still fire."
)
_USAGE_LINE = phrase("{name}: {input:,} in ({cached:,} cached), {output:,} out, calls: {calls}")
_CEILINGS = phrase("A day may take {all:,} tokens, {background:,} of them for heartbeats and jobs.")


class Spent(ModelError):
    def __init__(self, key: str, is_guests: bool = False) -> None:
        own = tr("today's tokens are spent (`limits.{key}` in rada.yaml)", key=key)
        super().__init__(
            tr("today's tokens, which your host sets, are spent") if is_guests else own
        )
        self.key = key


@dataclass(eq=False, repr=False)
class Spend:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger

    def check(self, cause: Cause, next_call: int = 0) -> None:
        """Raises Spent. Background work must have room for its whole request."""
        limits = self.home.settings.limits
        today = self.clock.now().date()
        totals = self.store.usage.totals(today, today)
        in_background = _tokens([total for total in totals if total.cause in _BACKGROUND])
        is_guests = bool(self.home.host)
        if cause not in _BACKGROUND:
            share = _SHARE_FOR_THE_REST if cause in ("probe", "task") else 1
            if _tokens(totals) >= limits.daily_tokens * share:
                raise Spent("daily_tokens", is_guests)
        elif in_background + next_call >= limits.daily_background_tokens:
            raise Spent("daily_background_tokens", is_guests)
        elif _tokens(totals) + next_call >= limits.daily_tokens * _SHARE_FOR_THE_REST:
            raise Spent("daily_tokens", is_guests)

    def record(
        self,
        cause: Cause,
        name: str,
        usage: Usage,
        model: ModelSettings | None = None,
        talk: Conversation | None = None,
    ) -> None:
        """Counts a call to the model `name`, which is `model` or one of its fallbacks."""
        counts = (usage.input, usage.cached, usage.output)
        price = cost(model, name, usage) if model else None
        persona = talk.persona if talk else _NO_PERSONA
        conversation = talk.id if talk else ""
        self.store.usage.add(self.clock.now(), persona, cause, name, counts, price, conversation)

    def record_speech(self, name: str, usage: Usage) -> None:
        with suppress(Unavailable):  # The words or the recording would be paid for again.
            self.record("speech", name, usage)

    def record_check(self, model: ModelSettings, name: str, usage: Usage) -> None:
        """Counts a request that tries a model, which must also work where the database does not."""
        with suppress(Unavailable):
            if not self.store.db.was_lost:
                self.record("check", name, usage, model)

    def pause_background(self, chat: str, spent: Spent) -> None:
        """Pauses for today, or until a limit is changed. The person is told once."""
        if self.store.notes.set(_PAUSED, self._today()):
            text = _PAUSED_BY_HOST() if self.home.host else _BACKGROUND_PAUSED(key=spent.key)
            self.messenger.say(chat, text, quiet=True)

    def has_room_for_background(self, chat: str) -> bool:
        try:
            self.check("heartbeat")
        except Spent as spent:
            self.pause_background(chat, spent)
        return self.store.notes.get(_PAUSED) != self._today()

    def report(self, first: date) -> list[str]:
        """Returns the sum from that day until today, then by persona, then by cause."""
        today = self.clock.now().date()
        totals = self.store.usage.totals(first, today)
        lines = [summed(tr("Since {day}", day=date_of(first, today)), totals)]
        for title, key in ((tr("By persona"), "persona"), (tr("By cause"), "cause")):
            if totals:
                lines.append(f"\n{title}")
            for name in sorted({getattr(total, key) for total in totals}):
                own = [total for total in totals if getattr(total, key) == name]
                lines.append(f"- {summed(tr(name) if key == 'cause' else name, own)}")
        return lines

    def show(self, call: Call) -> None:
        today = self.clock.now().date()
        limits = self.home.settings.limits
        month = self.report(today.replace(day=1))[0]
        ceilings = _CEILINGS(all=limits.daily_tokens, background=limits.daily_background_tokens)
        self.messenger.say(call.chat, "\n".join([*self.report(today), "", month, "", ceilings]))

    def _today(self) -> str:
        limits = self.home.settings.limits
        return f"{self.clock.now():%F} {limits.daily_tokens} {limits.daily_background_tokens}"


def cost(model: ModelSettings, name: str, usage: Usage) -> float | None:
    """Goes by the prices of whichever model answered."""
    while model.fallback and model.name != name and model.api != "local":
        model = model.fallback
    prices = model.prices
    if prices is None:
        return None
    cached = prices.input if prices.cached is None else prices.cached
    written = prices.input * _CACHE_WRITE if prices.cache_write is None else prices.cache_write
    amounts = (
        (usage.input - usage.cached - usage.cache_writes) * prices.input,
        usage.cached * cached,
        (usage.cache_writes - usage.hour_cache_writes) * written,
        usage.hour_cache_writes * prices.input * _HOUR_CACHE_WRITE,
        usage.output * prices.output,
    )
    return sum(amounts) / 1e6


def summed(name: str, totals: list[Total]) -> str:
    keys = ("calls", "input", "cached", "output")
    line = _USAGE_LINE(name=name, **{k: sum(getattr(t, k) for t in totals) for k in keys})
    costs = [total.cost for total in totals if total.cost is not None]
    return line + tr(", cost {cost:.4f}", cost=sum(costs)) if costs else line


def _tokens(totals: list[Total]) -> int:
    return sum(total.input + total.output for total in totals)
