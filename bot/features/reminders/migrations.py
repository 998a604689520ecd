"""Moves the reminders from the database to their file, with their waiting buttons."""

from dataclasses import dataclass, replace
from datetime import datetime

from msgspec import Struct

from bot.core import times
from bot.core.records.book import change_of
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import Row, as_text
from bot.core.records.view import LISTED, Shown
from bot.core.undo import Notebook
from bot.features.reminders.book import REMINDERS, Reminders, as_rung, scheduled
from bot.features.reminders.view import RUNG, ReminderView
from bot.home.home import Home
from bot.memory.audience import is_heard
from state import payloads
from state.notes import Note


class _Stored(Struct):
    id: int
    chat: str
    persona: str
    text: str
    due: float
    cron: str


class _Changed(Struct):
    old: _Stored | None
    new: list[int]


class _Fired(Struct):
    persona: str
    text: str


_TABLE = Note("table:reminders", _Stored)


@dataclass(eq=False, repr=False)
class Mover:
    home: Home
    reminders: Reminders
    view: ReminderView
    notebook: Notebook

    def run(self) -> None:
        notes = self.reminders.notes
        moved = {}
        for stored in notes.all(_TABLE):
            row = moved[stored.id] = self._row(stored)
            self.reminders.add(row, stored.chat)
            # The Cancel of a list that was sent earlier has the number for its key.
            shown = Shown([self.view.bare_target(row, LISTED)])
            self.view.messenger.keep(stored.chat, self.view.kind, shown, key=str(stored.id))
        self._adopt_receipts(moved)
        self._adopt_rung()
        for name in (_TABLE.name, "reminders:zone", "reminders:taps"):
            notes.discard(name)

    def _adopt_receipts(self, moved: dict[int, Row]) -> None:
        file = REMINDERS.pattern
        for button in self.view.messenger.store.buttons.holding("reminder-changed"):
            changed = payloads.load(button.payload, _Changed)
            changes = []
            if all(number in moved for number in changed.new):
                changes += [change_of(REMINDERS, file, None, moved[one]) for one in changed.new]
                if changed.old:
                    old = self._row(changed.old)
                    old = replace(old, typed=REMINDERS.layout.row(old, None, ""))
                    changes.append(change_of(REMINDERS, file, old, None))
            self.notebook.adopt(button, changes)

    def _adopt_rung(self) -> None:
        """Those that have rung unanswered get a row, one for each text."""
        now = self.reminders.clock.time()
        for button in self.view.messenger.store.buttons.holding("reminder"):
            fired = payloads.load(button.payload, _Fired)
            row = as_rung(self._row(_Stored(0, button.chat, fired.persona, fired.text, now, "")))
            row = replace(row, id=id_for("rung", fired.persona, fired.text))
            self.reminders.book.put(row)
            self.view.adopt(button, [self.view.bare_target(row, RUNG)])

    def _row(self, stored: _Stored) -> Row:
        origin = Origin(stored.persona, not is_heard(self.home, stored.persona))
        name = id_of_stored(self.home, stored.id)
        due = times.When(
            datetime.fromtimestamp(stored.due, self.home.settings.timezone), stored.cron
        )
        return scheduled(Row(id=name, origin=origin, text=as_text(stored.text)), due)


def id_of_stored(home: Home, number: int) -> str:
    return id_for("table", home.machine, number)
