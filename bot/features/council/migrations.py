"""Gives the decisions' waiting buttons their present form, and puts their steps into the files."""

from dataclasses import replace
from datetime import date

from msgspec import Struct

from bot.features.council.view import About, DecisionView, reminder_id
from bot.features.reminders.migrations import id_of_stored
from state import payloads


class _Stored(Struct):
    decision: str
    asked_at: float = 0
    words: str = ""
    replaced: str = ""
    steps: tuple[str, ...] = ()
    step_day: date | None = None
    reminder: int = 0


def adopt_buttons(view: DecisionView) -> None:
    reminders = view.reminders
    for row in view.messenger.store.buttons.holding("decision"):
        stored = payloads.load(row.payload, _Stored)
        decision = view.book.find(stored.decision)
        if decision is None:
            continue
        if stored.step_day:
            view.book.put(replace(decision, steps=stored.steps, step_day=stored.step_day))
        if old := reminders.book.find(id_of_stored(view.messenger.home, stored.reminder)):
            reminders.add(replace(old, id=reminder_id(decision)), row.chat)
            reminders.book.remove(old)
        about = About(stored.asked_at, words=stored.words, replaced=stored.replaced)
        view.adopt(row, [view.bare_target(decision, about.mode)])
