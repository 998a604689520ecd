"""Corrects or removes an entry, when the person says that it was wrong."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from bot.core.events import Tracked
from bot.core.records.record import id_for
from bot.core.time_words import on_day
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.undo import Notebook
from bot.features.tracks import kinds, sums, units
from bot.features.tracks.book import Tracks, in_brief, readable, shown, title_of, with_note
from bot.features.tracks.series import Entry
from bot.gate.rules import Effects
from bot.support.languages import tr
from state.notes import Note, Notes
from workspaces.boundaries import Level

_RECENT = timedelta(days=7)
_MENDED = Note("track-mended", list[str])
"""These are digests of the last wrong entries, so that their old words are not entered again."""
_MOST_MENDED = 200
_SIZE_BEFORE = Note("track-size", int)
"""While a call runs: how many entries there were, so that a crash removes no second one."""


@dataclass(eq=False, repr=False)
class Mender:
    tracks: Tracks
    notebook: Notebook
    notes: Notes

    def plan(
        self, context: ToolContext, said: Entry, entries: list[Entry], is_removal: bool
    ) -> Action:
        """`said` has a day and a time only where the call has named them."""
        call = f"{context.conversation.id}:{context.call}"
        before = self.notes.get(_SIZE_BEFORE, call)
        is_done = before is not None and before > len(entries)
        is_done = is_done or (not is_removal and any(_came_of(said, one) for one in entries))
        old = None if is_done else _meant(said, entries, is_removal)
        new = _corrected(old, said) if old and not is_removal else None
        receipt = _receipt(old, new, context.now.date()) if old else ""

        async def prepare() -> None:
            if before is None:
                self.notes.set(_SIZE_BEFORE, len(entries), call)

        def run() -> str:
            self.notes.set(_SIZE_BEFORE, None, call)
            if old is None:
                return "That is done already."
            changes = self.tracks.mend(old, new)
            self.note_mended(old)
            source = self.notebook.source(context, said.quote)
            self.notebook.announce(context, receipt, changes, source)
            told = (
                f"Replaced {in_brief(old)} with {new.figures}."
                if new
                else f"Removed {in_brief(old)}."
            )
            told = f"{told} {self._sums(context, old.file)}".strip()
            return self.with_goals(context, told, new or old)

        summary = tr("remove this entry") if is_removal else tr("correct this entry")
        return Action(
            Effects(Level.WRITE), summary, run, receipt, is_internal=True, prepare=prepare
        )

    def with_goals(self, context: ToolContext, told: str, entry: Entry) -> str:
        """Adds where the goals stand that the entry counts towards."""
        event = Tracked(context.persona, Path(entry.file).stem, entry.note)
        lines = (line for some in self.notebook.registry.emit(event) for line in some)
        return "\n".join([told, *lines])

    def note_mended(self, old: Entry) -> None:
        known = self.notes.get(_MENDED) or []
        self.notes.set(_MENDED, [*known, _digest(old)][-_MOST_MENDED:])

    def was_mended(self, entry: Entry) -> bool:
        return _digest(entry) in (self.notes.get(_MENDED) or ())

    def _sums(self, context: ToolContext, file: str) -> str:
        entries = readable(self.tracks.book.seen_by(context.persona, file))
        is_flow = bool(entries) and kinds.adds_up(Path(file).stem, entries)
        return sums.recent(entries, context.now.date()) if is_flow else ""


def _meant(said: Entry, entries: list[Entry], is_removal: bool) -> Entry:
    """It is the newest, unless the person's words or the note single out another recent one."""
    found = [one for one in entries if said.day in ("", one.day) and said.time in ("", one.time)]
    if is_removal:
        found = [one for one in found if one.value == said.value]
    if not found:
        last = "; ".join(in_brief(one) for one in entries[-5:]) or "none"
        raise ToolError(f"Nothing was changed: no entry fits that. The newest are: {last}.")
    first = date.fromisoformat(found[-1].day).toordinal() - _RECENT.days
    recent = [one for one in found if date.fromisoformat(one.day).toordinal() >= first]
    wrong = units.numbers_in(said.quote) - {said.number}
    named = [one for one in recent if one.number in wrong]
    # With the same number, it is the note that was wrong.
    renoted = [one for one in recent[-1:] if one.value == said.value and not is_removal]
    noted = [one for one in named or recent if said.note and one.note == said.note]
    return ((noted if named else renoted or noted) or named or found)[-1]


def _corrected(old: Entry, said: Entry) -> Entry:
    """It keeps its time and its other cells, and now rests on the words of the correction."""
    new = replace(
        old,
        origin=said.origin,
        quote=said.quote,
        value=said.value,
        lower=said.lower or old.lower,
        unit=said.unit,
    )
    return new.with_cells(**dict(said.more))


def _came_of(said: Entry, entry: Entry) -> bool:
    is_same = (entry.origin, entry.quote, entry.value) == (said.origin, said.quote, said.value)
    has_cells = set(said.more) <= set(entry.more) and said.lower in ("", entry.lower)
    return is_same and has_cells and said.day in ("", entry.day)


def _receipt(old: Entry, new: Entry | None, today: date) -> str:
    name = title_of(old.file)
    day = on_day(date.fromisoformat(old.day), today)
    if new is None:
        return tr("📈 {name}: removed {old} ({day})", name=name, old=shown(old), day=day)
    return tr(
        "📈 {name}: {new} instead of {old} ({day})",
        name=name,
        new=with_note(new),
        old=with_note(old),
        day=day,
    )


def _digest(entry: Entry) -> str:
    parts = (entry.file.lower(), entry.origin.conversation, entry.value)
    return id_for(*parts) + id_for(*reversed(parts))
