"""Gives the promises' waiting buttons their present form."""

from msgspec import Struct

from bot.core.records.book import change_of
from bot.core.records.view import ANSWERED, Target
from bot.core.undo import Notebook
from bot.features.promises.book import PROMISES
from bot.features.promises.view import PromiseView
from state import payloads


class _Made(Struct):
    old: str
    new: str


class _Asked(Struct):
    ids: list[str]
    outcomes: dict[int, str]


def adopt_buttons(view: PromiseView, notebook: Notebook) -> None:
    buttons = view.messenger.store.buttons
    file = PROMISES.pattern
    for row in buttons.holding("promise-made"):
        made = payloads.load(row.payload, _Made)
        old = {one.id: one for one in PROMISES.layout.records(file, made.old)}
        new = {one.id: one for one in PROMISES.layout.records(file, made.new)}
        changes = [change_of(PROMISES, file, old.get(name), new.get(name)) for name in old | new]
        notebook.adopt(row, changes)
    for row in buttons.holding("follow-up"):
        asked = payloads.load(row.payload, _Asked)
        targets = []
        for place, name in enumerate(asked.ids):
            promise = view.find(file, name)
            if promise and place not in asked.outcomes:
                targets.append(view.target(promise, "asked", place))
            else:
                outcome = asked.outcomes.get(place, "")
                targets.append(Target(file, name, "", ANSWERED, outcome=outcome))
        view.adopt(row, targets)
