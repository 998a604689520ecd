"""The web chat's last messages, in the database. The logs are the lasting record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.core.events import WordsErased
from channels.base import Outgoing
from channels.web.channel import Shown
from state.logs import ERASED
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

    def erase(self, erased: WordsErased) -> None:
        """An open page gets the changes, since each has a new version."""
        shown = self.all()
        version = max((one.version for one in shown), default=0)
        entries = tuple(filter(None, map(str.strip, erased.entries)))
        is_answer = False
        for one in shown:
            old = one.message
            if one.key:
                is_answer = one.key in erased.messages or _is_among(old.text, entries)
            if is_answer and (one.key or old.file or old.text.startswith(entries)):
                new = Outgoing(old.speaker, ERASED)
            else:
                new = _without_words(old, erased.edit)
            if new != old:
                version += 1
                self.put(replace(one, message=new, version=version))


def _is_among(sent: str, entries: Sequence[str]) -> bool:
    words, *names = sent.split("📎 ")
    labels = [entry.partition("\n")[0] for entry in entries if entry.startswith("`")]
    is_named = any(f"/{name.strip()}`" in label for name in names for label in labels)
    return words.strip() in entries or is_named


def _without_words(old: Outgoing, edit: Callable[[str], str]) -> Outgoing:
    buttons = tuple(button for button in old.buttons if edit(button.label) == button.label)
    return replace(old, text=edit(old.text), outcome=edit(old.outcome), buttons=buttons)
