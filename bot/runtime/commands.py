"""Finds the command in a message, and switches a chat to the persona that one names."""

from dataclasses import replace
from typing import NamedTuple

import regex

from bot.core.buttons import ButtonKind
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.home.home import Home
from bot.support.languages import phrase, tr
from channels.base import Button, Incoming
from workspaces.persona import command_for

COMMAND = regex.compile(r"(?s)/([\w-]+)(?:@\w+)?(?:\s+(.*))?")
WHO = ButtonKind("who", str)
SHOW = ButtonKind("show", str)
_IN_OWN_TOPIC = phrase("{persona} answers in its own topic.")
_HAS_NO_TOPIC = phrase("{persona} has no topic yet. /topics makes it.")


class CommandLine(NamedTuple):
    word: str = ""
    rest: str = ""


def command_of(message: Incoming) -> CommandLine:
    """Both parts are empty if it has no command. A forwarded or edited one is only text."""
    found = COMMAND.fullmatch(message.text.strip())
    if found is None or message.forwarded or message.edited:
        return CommandLine()
    return CommandLine(found[1].lower(), found[2] or "")


def persona_buttons(home: Home) -> list[Button]:
    return [WHO.button(title, command_for(name)) for name, title in home.titles().items()]


def switch(
    personas: Personas, messenger: Messenger, chat: str, name: str, message: Incoming | None
) -> bool:
    """Returns False in another persona's topic, and carries the message to this one's."""
    persona = personas.home.persona(name)
    is_here = personas.topics.persona_of(chat) in ("", name)
    if is_here:
        personas.choose(chat, name)
        personas.set_unsought(chat, "")
    else:
        topic = personas.topics.topic_of(chat, name)
        if topic is None:
            messenger.say(chat, _HAS_NO_TOPIC(persona=persona.title))
            return False
        messenger.say(chat, _IN_OWN_TOPIC(persona=persona.title), quiet=True)
        chat = topic
        if message:
            carried = replace(message, chat=topic, thread="", reply_to=None, album="", is_cut=False)
            messenger.enqueue(f"{message.key}:carried", carried)
    if message is None:
        messenger.say(chat, tr("I'm listening."), persona)
    return is_here
