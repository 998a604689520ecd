"""The button that gives the person a whole report, as a PDF."""

from contextlib import suppress
from dataclasses import dataclass

from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.shelf.card import text_in
from bot.documents import printing
from bot.features.research.requests import Shelved
from bot.support import children
from bot.support.languages import tr
from channels.base import Button

_READ = ButtonKind("read-report", Shelved, works_anywhere=True)


@dataclass(eq=False, repr=False)
class Reading:
    messenger: Messenger

    def __post_init__(self) -> None:
        self._printed: dict[str, bytes] = {}

    def button(self, chat: str, report: Shelved) -> Button:
        return _READ.button(tr("📄 The report"), self.messenger.keep(chat, _READ, report))

    def handler(self) -> ButtonHandler:
        return ButtonHandler(_READ, self._send, None, self._print)

    async def _print(self, press: Press[Shelved]) -> None:
        root = self.messenger.home.root
        if card := press.value.card(root):
            # One in a script that the font lacks is sent as it is.
            with suppress(ValueError, children.ChildError):
                text = text_in(root, card.file)
                self._printed[press.id] = await children.call(printing.to_pdf, card.title, text)

    def _send(self, press: Press[Shelved]) -> None:
        root = self.messenger.home.root
        card = press.value.card(root)
        pdf = self._printed.pop(press.id, b"")
        if card is None:
            self.messenger.say(press.chat, tr("That has changed since."))
        elif pdf:
            name = printing.file_name_for(card.title, ".pdf")
            self.messenger.attach(press.chat, None, name, pdf, "")
        else:
            data = text_in(root, card.file).encode()
            self.messenger.attach(press.chat, None, card.name, data, "")
