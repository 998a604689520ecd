"""The web chat's last messages, in the database. The logs are the lasting record."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from channels.web.channel import Shown
from state.notes import Note, Notes

_KEPT = 150
_SHOWN = Note("web-message", Shown)


@dataclass(eq=False, repr=False)
class Shelf:
    notes: Notes

    def all(self) -> list[Shown]:
        return sorted(self.notes.all(_SHOWN), key=lambda one: one.number)

    def put(self, shown: Shown) -> None:
        self.notes.set(_SHOWN, shown, str(shown.number % _KEPT))

    def erase(self, edit: Callable[[str], str]) -> None:
        for one in self.all():
            old = one.message
            buttons = tuple(button for button in old.buttons if edit(button.label) == button.label)
            new = replace(old, text=edit(old.text), outcome=edit(old.outcome), buttons=buttons)
            self.put(replace(one, message=new))
