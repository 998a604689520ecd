"""Offers both briefs in the first conversation. Until a tap, neither is sent."""

from dataclasses import dataclass

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.edits import Editor
from bot.core.events import TurnEnded
from bot.core.messenger import RADA, Messenger
from bot.home.home import Home
from bot.support.languages import phrase, tr
from channels.base import Address, Button, Outgoing
from state.notes import Note
from state.store import Store

_OFFERED = Note("briefs:offered", bool)
_USUAL = {"morning": "08:00", "review": "19:00"}
_NAMES = {"morning": phrase("☀️ Morning brief"), "review": phrase("📋 Sunday review")}
_TEXT = phrase(
    "I can write first, in two ways.\n\n"
    "**A morning brief:** the day's events, reminders, promises and tasks. Nothing comes on an "
    "empty day.\n**A Sunday review:** what you promised and did, your numbers, and one question."
)


class Offered(Struct):
    pass


OFFER = ButtonKind("briefs", Offered)


@dataclass(eq=False, repr=False)
class Offer:
    home: Home
    store: Store
    messenger: Messenger

    def after_answer(self, ended: TurnEnded) -> None:
        """A home from before promises hears of it once it has taken the new starters."""
        briefs = self.home.settings.briefs
        chat = ended.chat
        follows_up = {"promise", "track"} <= set(ended.persona.boundaries.tools)
        is_on = briefs.morning or briefs.review
        if not (follows_up and ended.answer) or is_on or Address.parse(chat).channel == "terminal":
            return
        if self.store.notes.set(_OFFERED, True):
            self.show(chat)

    def show(self, chat: str) -> None:
        self.messenger.offer(
            chat, Outgoing(RADA, _TEXT(), quiet=True), OFFER, Offered(), self._labels()
        )

    def on_press(self, press: Press[Offered]) -> None:
        name, _, state = press.verb.partition("-")
        if name not in _USUAL or not press.message:
            return
        Editor(self.home, self.store).set(
            {f"briefs.{name}": _USUAL[name] if state == "on" else "none"}
        )
        briefs = self.home.settings.briefs
        lines = [
            f"{label()}: {f'{at:%H:%M}' if (at := getattr(briefs, key)) else tr('off')}"
            for key, label in _NAMES.items()
        ]
        lines.append(tr("/settings changes the times."))
        buttons = tuple(
            Button(label, f"{verb}:{press.id}") for verb, label in self._labels().items()
        )
        self.messenger.show_outcome(press.chat, press.id, press.message, "\n".join(lines), buttons)

    def _labels(self) -> dict[str, str]:
        labels = {}
        for name, label in _NAMES.items():
            if getattr(self.home.settings.briefs, name):
                labels[f"{name}-off"] = tr("Turn off: {name}", name=label())
            else:
                labels[f"{name}-on"] = label()
        return labels
