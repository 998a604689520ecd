"""A button that carries a question over to another persona."""

import re
from dataclasses import dataclass
from typing import TypeVar

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.home.home import Home
from bot.support.languages import tr
from channels.base import Button, Incoming
from workspaces.persona import command_for

T = TypeVar("T")
_COMMAND = re.compile(r"(?<![\w/~.])/(\w+)\b(?!/|\.\w)")
# More than this is a list of who there is, and no suggestion.
_MOST = 2


class PersonaText(Struct):
    persona: str
    text: str


COLLEAGUE = ButtonKind("colleague", PersonaText)


@dataclass(frozen=True)
class Colleagues:
    home: Home
    messenger: Messenger

    def buttons(self, chat: str, own: str, answer: str, question: str) -> list[Button]:
        """For each colleague whose command the answer names."""
        named = dict.fromkeys(map(self.home.find_persona, _COMMAND.findall(answer)))
        others = [name for name in named if name and name != own]
        if not question or len(others) > _MOST:
            return []
        return [self.button(chat, name, question) for name in others]

    def button(self, chat: str, name: str, question: str) -> Button:
        key = self.messenger.keep(chat, COLLEAGUE, PersonaText(name, question))
        return COLLEAGUE.button(tr("Ask {persona}", persona=self.home.title(name)), key)

    def on_press(self, press: Press[PersonaText]) -> None:
        self.messenger.close(press)
        ask_again(self.messenger, press, press.value.persona, press.value.text)


def ask_again(messenger: Messenger, press: Press[T], persona: str, question: str) -> None:
    """As if the person had written it to that persona."""
    key, text, tap = f"colleague:{press.id}", f"/{command_for(persona)} {question}", press.tap
    again = Incoming(key, tap.chat, tap.sender, messenger.clock.time(), text, thread=tap.thread)
    messenger.enqueue(key, again)
