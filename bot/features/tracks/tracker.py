"""The `track` tool, and the series as each persona may see them."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from bot.core import phrases, receipts
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.tools import Action, ToolContext, ToolError, require_quote
from bot.documents import cells
from bot.documents.base import Column, Table
from bot.features.tracks import series as csv
from bot.features.tracks import units
from bot.features.tracks.series import Entry
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory import evidence
from bot.memory.audience import Audience
from bot.support.languages import local_date, local_number, tr
from bot.support.markup import code, plain
from state import files, logs
from state.markdown import MarkdownFiles
from state.pages import one_line
from workspaces.boundaries import Level
from workspaces.persona import Persona
from workspaces.text import FileError, read_text

_RECENT = timedelta(days=7)
_JUMP = Decimal("1.8")
"""A steady series that changes by this factor has likely changed its unit."""


class Tracked(Struct):
    name: str
    cells: dict[str, str]


TRACKED = ButtonKind("tracked", Tracked)


@dataclass(frozen=True)
class Tracker:
    home: Home
    markdown: MarkdownFiles
    messenger: Messenger

    def track(
        self,
        context: ToolContext,
        series: str,
        value: float,
        quote: str,
        unit: str = "",
        at: str = "",
    ) -> Action:
        """Add a number that the person gave to a series, like weight. quote: their exact words.
        at: its ISO date, if not today. Read it as the path track:<series>.
        """
        name, persona = csv.stem_for(series.removeprefix("track:")), context.persona
        if not 0 < len(name) <= 40 or len(unit) > 20 or len(quote) > 400:
            raise ToolError(
                "Not stored: `series`, `unit` and `quote` take 40, 20 and 400 characters."
            )
        if not math.isfinite(value) or abs(value) >= 1e12:
            raise ToolError("Not stored: `value` must be a plain number, like 81.5.")
        if source := self._told_before(context, quote):
            at = at or source[:10]
        else:
            require_quote(context, quote)
        number, earlier = Decimal(str(round(value, 6))), self.visible(persona, name)
        usual = next((one["unit"] for one in reversed(earlier) if one["unit"]), "")
        unit = one_line(unit) or usual
        other = units.other_in(quote, number, usual or unit)
        if other or (usual and not units.is_same(unit, usual)):
            raise ToolError(
                f"Not stored: {name} is kept in {usual or unit}, and this is in {other or unit}. "
                "Convert it and say so, or start another series."
            )
        moment = _moment(at, context.now)
        new = csv.entry(
            date=f"{moment:%Y-%m-%d}",
            time=f"{moment:%H:%M}" if isinstance(moment, datetime) else "",
            value=csv.plain_number(number),
            unit=usual or unit,
            quote=one_line(quote),
            persona=persona.name + ("" if persona.is_heard else csv.PRIVATE),
            source=source or context.conversation.id,
        )

        def run() -> str:
            is_known = source and any(
                (one["source"], one.value) == (source, number) for one in earlier
            )
            if is_known or new in earlier:
                return "That is tracked already."
            self._change(name, lambda entries: [*entries, new])
            said = f"📈 {title_of(self.path(name))}: {amount(new.value, new['unit'])}"
            said += f" ({local_date(moment)})" if at else ""
            if is_odd := _is_a_jump(earlier, number):
                last = amount(earlier[-1].value, usual)
                said += "\n" + tr("⚠️ The last one was {last}. Is it in the same unit?", last=last)
            kept = Tracked(name, dict(new.cells))
            receipts.leave(self.messenger, context.conversation, persona, said, (TRACKED, kept))
            older = [one for one in earlier if one["date"] <= new["date"]]
            before = f" The one before: {_brief(older[-1])}." if older else ""
            return f"Tracked in track:{name}.{before}" + " That is a leap: check the unit." * is_odd

        summary = tr("track this in {name}", name=code(name))
        return Action(Effects(Level.WRITE), summary, run, amount(number, unit), is_internal=True)

    def _told_before(self, context: ToolContext, quote: str) -> str:
        """The recent conversation with these words, unless it is this one or is kept from it."""
        if evidence.is_quoted(quote, context.said):
            return ""
        kept, audience = self.messenger.store.logs, Audience(self.home, context.persona)
        for path in reversed(kept.since(context.now - _RECENT)):
            with suppress(FileError):
                said, head = kept.persons_words(path.stem), logs.head_of(kept.text(path.stem))
                if not evidence.is_quoted(quote, said) or evidence.is_too_slight(quote, said):
                    continue
                if not head.mark and audience.may_find(f"excerpt:{head.persona}"):
                    return path.stem
        return ""

    def undo(self, press: Press[Tracked]) -> None:
        name, gone = press.value.name, Entry(press.value.cells)
        is_there = gone in read(self.path(name))
        if is_there:
            self._change(name, lambda entries: [one for one in entries if one != gone])
        self.messenger.close(press, phrases.UNDONE() if is_there else tr("That has changed since."))

    def table(self, context: ToolContext, series: str) -> Table:
        name, audience = csv.name_for(series), Audience(self.home, context.persona)
        if not (entries := self.visible(context.persona, name, with_broken=True)):
            known = ", ".join(name for name, _ in self._all(context.persona)) or "none"
            raise ToolError(f"There is no series {series}. There are: {known}.")
        notes = [
            f"Not read, so tell the person: line {e.line}: {e.problem}"
            for e in entries
            if e.problem
        ]
        entries = [one for one in entries if not one.problem]
        used = sorted({one["unit"] for one in entries} - {""})
        if not all(units.is_same(used[0], other) for other in used):
            notes.append(f"Its units differ ({', '.join(used)}): never add across them.")
        places = max((len(one["value"].partition(".")[2]) for one in entries), default=0)
        quotes = [
            e["quote"] * audience.may_find(e.owner.replace("entry:", "said:")) for e in entries
        ]
        kinds = {
            "date": "DATE",
            "time": "VARCHAR",
            "value": f"DECIMAL(30,{min(places, 12)})",
            "unit": "VARCHAR",
        }
        columns = [
            Column(column, kind, [one[column] for one in entries]) for column, kind in kinds.items()
        ]
        return Table(name, [*columns, Column("quote", "VARCHAR", quotes)], notes[:20])

    def briefing(self, persona: Persona) -> list[str]:
        """So that a number goes to the series that exists, in its unit."""
        if not persona.boundaries.grants("query_table"):
            return []
        found = sorted(self._all(persona), key=lambda pair: pair[1][-1]["date"])[-12:]
        listed = "; ".join(f"track:{name}, last {_brief(entries[-1])}" for name, entries in found)
        return [f"Tracked (columns date, time, value, unit): {listed}."] if found else []

    def paths(self) -> dict[str, Path]:
        return {csv.name_for(path.stem): path for path in csv.FORMAT.files(self.home.root)}

    def path(self, name: str) -> Path:
        new = self.home.root / "state" / "tracks" / f"{name}.csv"
        return self.paths().get(csv.name_for(name), new)

    def visible(self, persona: Persona, name: str, with_broken: bool = False) -> list[Entry]:
        """The oldest first. Raises FileError."""
        audience = Audience(self.home, persona)
        return [
            one
            for one in read(self.path(name))
            if (with_broken or not one.problem)
            and (one["persona"] == persona.name or audience.may_find(one.owner))
        ]

    def _all(self, persona: Persona) -> Iterator[tuple[str, list[Entry]]]:
        for name, path in self.paths().items():
            with suppress(FileError):  # `rada check` reports it.
                if entries := self.visible(persona, name):
                    yield csv.stem_for(path.stem), entries

    def _change(self, name: str, edit: Callable[[list[Entry]], list[Entry]]) -> None:
        path = self.path(name)
        self.markdown.change(
            path, lambda text: csv.dump(edit(csv.parse(path, text))), f"Track {name}"
        )


def read(path: Path) -> list[Entry]:
    """The oldest first. Raises FileError."""
    return _read(path, files.stamp(path))


@lru_cache(maxsize=32)
def _read(path: Path, stamp: str) -> list[Entry]:
    return sorted(csv.parse(path, read_text(path)), key=lambda one: (one["date"], one["time"]))


def amount(value: Decimal, unit: str) -> str:
    number = f"{value.normalize() + 0:,f}" if abs(value) >= 10_000 else csv.plain_number(value)
    return plain(f"{local_number(number)} {unit}")


def title_of(path: Path) -> str:
    return plain(path.stem.replace("-", " "))


def _brief(one: Entry) -> str:
    return one_line(f"{one['value']} {one['unit']} on {one['date']}")


def _moment(at: str, now: datetime) -> date:
    words = {"": now, "now": now, "today": now.date(), "yesterday": now.date() - timedelta(1)}
    found = (
        {words[word]}
        if (word := at.strip().lower()) in words
        else {*cells.moment(at.strip()).values()}
    )
    if len(found) != 1 or str(moment := found.pop())[:10] > str(now.date()):
        raise ToolError(f"Not stored: `at` must be a day up to today, written like {now:%F}.")
    return moment


def _is_a_jump(earlier: list[Entry], value: Decimal) -> bool:
    last = [one.value for one in earlier[-5:]]
    if len(last) < 2 or min(last) <= 0 or max(last) > min(last) * Decimal("1.15"):
        return False
    return not last[-1] / _JUMP < value < last[-1] * _JUMP
