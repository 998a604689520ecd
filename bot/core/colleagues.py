"""Buttons for the commands that an answer names: a colleague's, or a setting with its value."""

import re
from dataclasses import dataclass
from typing import TypeVar

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.home.home import Home
from bot.support.languages import tr
from channels.base import Button, Incoming
from workspaces.persona import command_for

T = TypeVar("T")
_COMMAND = re.compile(r"(?<![\w/~.])/(\w+)\b(?!/|\.\w)(?: (\w+(?:[:-]\w+)*))?")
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
    registry: Registry

    def buttons(self, chat: str, own: str, answer: str, question: str) -> list[Button]:
        """The tap on a colleague's carries the question over."""
        found = _COMMAND.findall(answer)
        named = dict.fromkeys(self.home.find_persona(word) for word, _ in found)
        others = [name for name in named if name and name != own and question]
        settings = [one for one in dict.fromkeys(found) if self._is_setting(*one)]
        return [
            *(self.button(chat, name, question) for name in others if len(others) <= _MOST),
            *(
                self._button(chat, f"⚙️ /{word} {value}", PersonaText(word, value))
                for word, value in settings[:_MOST]
            ),
        ]

    def button(self, chat: str, name: str, question: str) -> Button:
        label = tr("Ask {persona}", persona=self.home.title(name))
        return self._button(chat, label, PersonaText(name, question))

    def _button(self, chat: str, label: str, value: PersonaText) -> Button:
        return COLLEAGUE.button(label, self.messenger.keep(chat, COLLEAGUE, value))

    def _is_setting(self, word: str, value: str) -> bool:
        command = self.registry.command(word)
        return bool(value and command and re.fullmatch(command.values, value))

    def on_press(self, press: Press[PersonaText]) -> None:
        self.messenger.close(press)
        ask_again(self.messenger, press, press.value.persona, press.value.text)


def ask_again(messenger: Messenger, press: Press[T], persona: str, question: str) -> None:
    """As if the person had written it to that persona."""
    key, text, tap = f"colleague:{press.id}", f"/{command_for(persona)} {question}", press.tap
    again = Incoming(key, tap.chat, tap.sender, messenger.clock.time(), text, thread=tap.thread)
    messenger.enqueue(key, again)
