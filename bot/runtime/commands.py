"""Finds the command in a message, and switches a chat to the persona that one names."""

from dataclasses import replace

import regex

from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.support.languages import phrase, tr
from channels.base import Incoming

COMMAND = regex.compile(r"(?s)/([\w-]+)(?:@\w+)?(?:\s+(.*))?")
_IN_OWN_TOPIC = phrase("{persona} answers in its own topic.")
_HAS_NO_TOPIC = phrase("{persona} has no topic yet. /topics makes it.")


def command_of(message: Incoming) -> tuple[str, str]:
    """The command and the text after it, or two blanks. A forwarded or edited one is only text."""
    found = COMMAND.fullmatch(message.text.strip())
    if found is None or message.forwarded or message.edited:
        return "", ""
    return found[1].lower(), found[2] or ""


def switch(
    personas: Personas, messenger: Messenger, chat: str, name: str, message: Incoming | None
) -> bool:
    """False in another persona's topic, from where the message is carried to this one's."""
    persona, topics = personas.home.persona(name), personas.topics
    if is_here := topics.persona_of(chat) in ("", name):
        personas.choose(chat, name)
    elif (topic := topics.topic_of(chat, name)) is None:
        messenger.say(chat, _HAS_NO_TOPIC(persona=persona.title))
        return False
    else:
        messenger.say(chat, _IN_OWN_TOPIC(persona=persona.title), quiet=True)
        chat = topic
        if message:
            carried = replace(message, chat=topic, thread="", reply_to=None, album="", is_cut=False)
            messenger.enqueue(f"{message.key}:carried", carried)
    if message is None:
        messenger.say(chat, tr("I'm listening."), persona)
    return is_here
