"""The `track` tool."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from msgspec import UNSET, UnsetType

from bot.core.names import name_for, stem_for
from bot.core.records.record import Origin
from bot.core.time_words import on_day
from bot.core.tools import Action, Tool, ToolContext, ToolError, require_quote
from bot.core.undo import Notebook, said_at
from bot.documents import cells
from bot.features.tracks import kinds, sums, units
from bot.features.tracks.book import (
    Tracks,
    amount,
    is_a_jump,
    readable,
    shown,
    title_of,
    with_note,
)
from bot.features.tracks.mender import Mender
from bot.features.tracks.series import Entry, plain_number
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory import evidence
from bot.memory.audience import Audience
from bot.support.languages import tr
from bot.support.markup import code
from state import logs
from state.notes import Note
from state.pages import one_line
from state.store import Store
from workspaces.boundaries import Level
from workspaces.text import FileError

_RECENT = timedelta(days=7)
_PRESSURE = re.compile(r"pressure|\bbp\b|tlak|cisnienie")
_TWINS_BEFORE = Note("track-twins", int)
"""While a call runs: how many such entries there were, to tell its own after a crash."""


@dataclass(eq=False, repr=False)
class Tracker:
    home: Home
    store: Store
    tracks: Tracks
    notebook: Notebook
    mender: Mender

    def track(
        self,
        context: ToolContext,
        series: str,
        value: float,
        quote: str,
        unit: str = "",
        at: str = "",
        note: str = "",
        correct: bool = False,
        remove: bool = False,
        lower: float = 0,
        adds_up: bool | UnsetType = UNSET,
    ) -> Action:
        """Add each number that the person gives to a series, like weight or spending. quote: their
        exact words. at: its ISO date, if not today. note: a word to sum by, like coffee. correct
        replaces the newest entry, or that of at. lower: of blood pressure. adds_up: false for a
        balance. Its path is track:<series>.
        """
        name = stem_for(series.removeprefix("track:"))
        if not 0 < len(name) <= 40 or len(unit) > 20 or len(quote) > 400:
            raise ToolError(
                "Not stored: `series`, `unit` and `quote` take 40, 20 and 400 characters."
            )
        if len(note) > 40:
            raise ToolError("Not stored: `note` is a word or two, up to 40 characters.")
        if not math.isfinite(value) or abs(value) >= 1e12 or not 0 <= lower < 1000:
            raise ToolError("Not stored: `value` must be a plain number, like 81.5.")
        origin = Origin.of(context.persona, context.conversation)
        if told_in := "" if correct or remove else self._told_before(context, quote):
            origin = replace(origin, conversation=told_in)
            at = at or told_in[:10]
        else:
            require_quote(context, quote)
        # A float holds 15 digits exactly. More are the noise of a model's arithmetic.
        number = Decimal(f"{value:.15g}")
        file = self.tracks.file_of(name)
        earlier = readable(self.tracks.book.seen_by(context.persona, file))
        moment = _moment(at, said_at(context, self.notebook.source(context, quote)), context.now)
        new = Entry(
            origin=origin,
            file=file,
            day=f"{moment:%Y-%m-%d}",
            time=f"{moment:%H:%M}" if isinstance(moment, datetime) else "",
            value=plain_number(number),
            lower=_lower(name, earlier, number, lower, quote),
            unit=_unit(name, earlier, number, one_line(unit), quote),
            quote=one_line(quote),
        )
        new = new.with_cells(
            note=one_line(note).lower(), adds_up=_kind(name, earlier, new, adds_up)
        )
        if correct or remove:
            if not at.strip():
                new = replace(new, day="")
            if not isinstance(moment, datetime) or not re.search(r"\d:\d", at):
                new = replace(new, time="")
            return self.mender.plan(context, new, earlier, remove)
        call = f"{context.conversation.id}:{context.call}"
        twins = sum(one.version == new.version for one in earlier)

        async def prepare() -> None:
            if self.store.notes.get(_TWINS_BEFORE, call) is None:
                self.store.notes.set(_TWINS_BEFORE, twins, call)

        def run() -> str:
            before = self.store.notes.get(_TWINS_BEFORE, call)
            self.store.notes.set(_TWINS_BEFORE, None, call)
            is_written = before is not None and twins > before
            if is_written or self._is_known(context, new, earlier):
                return "That is tracked already."
            return self._add(context, new, earlier)

        summary = tr("track this in {name}", name=code(name))
        details = shown(new)
        return Action(
            Effects(Level.WRITE), summary, run, details, is_internal=True, prepare=prepare
        )

    def _is_known(self, context: ToolContext, new: Entry, earlier: list[Entry]) -> bool:
        """The message that is being answered may give one amount twice. An older one is done."""
        same = (one for one in earlier if one.origin.conversation == new.origin.conversation)
        if new.origin.conversation != context.conversation.id:
            return self.mender.was_mended(new) or any(one.value == new.value for one in same)
        source = self.notebook.source(context, new.quote)
        is_new_message = self.notebook.is_being_answered(context, source)
        is_there = any(one.version == new.version for one in same)
        return not is_new_message and (is_there or self.mender.was_mended(new))

    def _add(self, context: ToolContext, new: Entry, earlier: list[Entry]) -> str:
        changes = self.tracks.book.put(new)
        said = f"📈 {title_of(new.file)}: {with_note(new)}"
        if not new.time or new.day != f"{context.now:%F}":
            said += f" ({on_day(date.fromisoformat(new.day), context.now.date())})"
        # It names no earlier entry, since the log would keep that one after its erasure.
        told = f"Tracked in track:{Path(new.file).stem}."
        entries = readable([*earlier, new])
        is_flow = kinds.adds_up(Path(new.file).stem, entries)
        if is_flow and (totals := sums.recent(entries, context.now.date())):
            told += f" {totals}."
        if kinds.kind_of(Path(new.file).stem, entries) != "flow" and is_a_jump(earlier, new.number):
            last = amount(earlier[-1].number, new.unit)
            said += "\n" + tr("⚠️ The last one was {last}. Is it in the same unit?", last=last)
            told += " That is a leap: check the unit."
        source = self.notebook.source(context, new.quote, new.origin.conversation)
        self.notebook.announce(context, said, changes, source)
        return self.mender.with_goals(context, told, new)

    def _told_before(self, context: ToolContext, quote: str) -> str:
        """Finds the recent conversation with these words, unless it is this one or is hidden."""
        if evidence.is_quoted(quote, context.said):
            return ""
        audience = Audience(self.home, context.persona)
        for path in reversed(self.store.logs.since(context.now - _RECENT)):
            with suppress(FileError):
                said = self.store.logs.persons_words(path.stem)
                if not evidence.is_quoted(quote, said) or evidence.is_too_slight(quote, said):
                    continue
                head = logs.head_of(self.store.logs.text(path.stem))
                is_visible = not head.mark and audience.may_find(f"excerpt:{head.persona}")
                if is_visible and path.stem != context.conversation.id:
                    return path.stem
        return ""


def _unit(series: str, earlier: list[Entry], number: Decimal, given: str, quote: str) -> str:
    usual = next((one.unit for one in reversed(earlier) if one.unit), "")
    unit = given or usual
    other = units.other_in(quote, number, usual or unit)
    if other or (usual and not units.is_same(unit, usual)):
        raise ToolError(
            f"Not stored: {series} is kept in {usual or unit}, and this is in {other or unit}. "
            "Convert it and say so, or start another series."
        )
    return usual or unit or units.named_in(quote, number)


def _lower(series: str, earlier: list[Entry], upper: Decimal, given: float, quote: str) -> str:
    """A blood pressure's second number is taken from the person's words, if it was left out."""
    if given:
        return plain_number(Decimal(f"{given:.15g}"))
    if not (_PRESSURE.search(name_for(series)) or any(one.lower for one in earlier[-1:])):
        return ""
    pairs = re.findall(r"(?<![\d.])(\d{2,3})(?: ?/ ?| \w{1,5} )(\d{2,3})(?!\d)", quote)
    return next((str(low) for high, low in pairs if int(low) < int(high) == upper), "")


def _kind(series: str, earlier: list[Entry], new: Entry, adds_up: bool | UnsetType) -> str:
    """Returns the cell that says whether the series adds up, unless that is known already."""
    wanted = "flow" if adds_up else "level"
    if adds_up is UNSET or kinds.kind_of(series, [*earlier, new]) == wanted:
        return ""
    return "yes" if adds_up else "no"


def _moment(at: str, said_at: datetime, now: datetime) -> date:
    """Words such as "yesterday" count from when the message was sent."""
    day = said_at.date()
    words = {"": said_at, "now": said_at, "today": day, "yesterday": day - timedelta(1)}
    word = at.strip().lower()
    found = {words[word]} if word in words else set(cells.moment(at.strip()).values())
    if len(found) != 1 or str(min(found))[:10] > str(now.date()):
        raise ToolError(f"Not stored: `at` must be a day up to today, written like {now:%F}.")
    return found.pop()


def with_pairs(track: Tool) -> Tool:
    """Lets a blood pressure come as it is written, with "128/82" for the value."""

    def plan(context: ToolContext, given: dict[str, Any]) -> Action:
        upper, slash, lower = str(given.get("value")).partition("/")
        return track.plan(context, given | {"value": upper, "lower": lower} if slash else given)

    return replace(track, plan=plan)
