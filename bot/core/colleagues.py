"""Makes buttons for the commands that an answer names: a colleague's, or a setting's."""

import re
from dataclasses import dataclass
from typing import TypeVar

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.home.home import Home
from bot.support.languages import available, name_of, tr
from bot.support.languages.guess import language_of
from channels.base import Button, Incoming
from state.notes import Note
from workspaces.persona import command_for

T = TypeVar("T")
_COMMAND = re.compile(r"(?<![\w/~.])/(\w+)\b(?!/|\.\w)(?: (\w+(?:[:-]\w+)*))?")
# More than this is a list of who there is, and no suggestion.
_MOST = 2
_MOST_SETTINGS = 3
# Fewer accented letters than this may all be in a name.
_LEAST_ACCENTS = 4
_OFFERED = Note("language:offered", bool)


class PersonaText(Struct):
    persona: str
    text: str
    at: float = 0
    """A question was asked then, and its "tomorrow" counts from then, however late the tap."""


class Settings(Struct):
    commands: list[str]


COLLEAGUE = ButtonKind("colleague", PersonaText)
SETTINGS = ButtonKind("settings", Settings)


@dataclass(eq=False, repr=False)
class Colleagues:
    home: Home
    messenger: Messenger
    registry: Registry

    def buttons(self, chat: str, own: str, answer: str, question: str) -> list[Button]:
        """A tap on a colleague's button carries the question over."""
        found = _COMMAND.findall(answer)
        named = dict.fromkeys(self.home.find_persona(word) for word, _ in found)
        others = [name for name in named if name and name != own and question]
        settings = [one for one in dict.fromkeys(found) if self._is_setting(*one)][:_MOST_SETTINGS]
        lines = [f"/{word} {value}" for word, value in settings]
        # Two values for one setting are a choice. Different settings are one wish.
        groups = [lines] if len(dict(settings)) == len(lines) else [[line] for line in lines]
        return [
            *(self.button(chat, name, question) for name in others if len(others) <= _MOST),
            *(self._for_settings(chat, group) for group in groups if group),
            *self._for_language(chat, answer, "language" in dict(settings)),
        ]

    def _for_settings(self, chat: str, commands: list[str]) -> Button:
        key = self.messenger.keep(chat, SETTINGS, Settings(commands))
        return SETTINGS.button(f"⚙️ {', '.join(commands)}", key)

    def _for_language(self, chat: str, answer: str, is_named: bool) -> list[Button]:
        """Offers the language that the person talks in, once, while Rada's own is English."""
        if is_named or self.home.settings.language != "en":
            return []
        if sum(letter.isalpha() and not letter.isascii() for letter in answer) < _LEAST_ACCENTS:
            return []
        code = language_of(answer, "en")
        if code == "en" or code not in available():
            return []
        if not self.messenger.store.notes.set(_OFFERED, True):
            return []
        key = self.messenger.keep(chat, SETTINGS, Settings([f"/language {code}"]))
        return [SETTINGS.button(f"🌍 Rada: {name_of(code)}", key)]

    def button(self, chat: str, name: str, question: str) -> Button:
        asked = PersonaText(name, question, self.messenger.clock.time())
        key = self.messenger.keep(chat, COLLEAGUE, asked)
        return COLLEAGUE.button(tr("Ask {persona}", persona=self.home.title(name)), key)

    def _is_setting(self, word: str, value: str) -> bool:
        command = self.registry.command(word)
        return bool(value and command and re.fullmatch(command.values, value))

    def on_press(self, press: Press[PersonaText]) -> None:
        self.messenger.close(press)
        ask_again(self.messenger, press, press.value)

    def on_settings(self, press: Press[Settings]) -> None:
        self.messenger.close(press)
        for number, line in enumerate(press.value.commands):
            _write(self.messenger, press, f"setting:{press.id}:{number}", line)


def ask_again(messenger: Messenger, press: Press[T], asked: PersonaText) -> None:
    text = f"/{command_for(asked.persona)} {asked.text}"
    _write(messenger, press, f"colleague:{press.id}", text, asked.at)


def _write(messenger: Messenger, press: Press[T], key: str, text: str, at: float = 0) -> None:
    """Puts the text into the inbox as if the person had written it."""
    tap = press.tap
    at = at or messenger.clock.time()
    messenger.enqueue(key, Incoming(key, tap.chat, tap.sender, at, text, thread=tap.thread))
