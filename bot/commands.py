"""Routes a message or a tap to a command, a persona or a waiting approval.

All of it runs in the transaction that begins or finishes the inbox item, so it happens once.
"""

import re

from bot import batches, cards, notices, opening, skill_review, spend
from bot.events import Event, Stop, Wake
from bot.memory import browse, changes
from bot.models.base import well_formed
from bot.proactive import announcing, reminders
from bot.services import Services
from channels.base import Button, Incoming, Tap
from workspaces.persona import command_for
from workspaces.text import FileError

_COMMAND = re.compile(r"/([\w-]+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)
_WHO = "who"


def route(services: Services, event: Event, stopped: bool) -> int | None:
    """The turn to run, or None if all is done. Raises FileError."""
    match event:
        case Incoming():
            return _message(services, event)
        case Tap():
            return None if stopped else _tap(services, event)
        case Wake():
            return opening.open_for_wake(services, event)
        case Stop(chat, had_work):
            services.say(chat, notices.STOPPED if had_work else notices.NOTHING_TO_STOP)
            return None


def command_of(message: Incoming) -> tuple[str, str] | None:
    """The command and the text after it. A forwarded or edited one is only text."""
    found = _COMMAND.fullmatch(message.text.strip())
    if found is None or message.forwarded or message.edited:
        return None
    return found[1].lower(), found[2] or ""


def menu(services: Services) -> list[tuple[str, str]]:
    personas = {command_for(name): title for name, title in _titles(services).items()}
    personas = {name: title for name, title in personas.items() if name not in notices.COMMANDS}
    return [*personas.items(), *notices.COMMANDS.items()]


def welcome(services: Services, chat: str) -> None:
    title = _titles(services)[opening.chosen_persona(services, chat)]
    services.say(chat, notices.WELCOME.format(persona=title), buttons=_picker(services))


def _message(services: Services, message: Incoming) -> int | None:
    chat, text = message.chat, message.text
    correction = browse.awaited_correction(services, chat)
    if command := command_of(message):
        word, text = command
        if word in notices.COMMANDS or word == "start":
            _command(services, chat, word, text)
            if word != "new" or not text:
                return None
        elif name := services.home.find_persona(word):
            _switch(services, chat, name, greets=not text)
            if not text:
                return None
        else:
            services.say(chat, notices.UNKNOWN_COMMAND.format(command=notices.code(f"/{word}")))
            return None
    elif correction and text.strip() and not message.forwarded:
        browse.correct(services, chat, correction, well_formed(text))
        return None
    else:
        if message.reply_to:
            speaker = services.store.outbox.speaker_of(chat, message.reply_to)
        else:
            speaker = announcing.answered_persona(services, message)
        if speaker in services.home.persona_names():
            opening.choose_persona(services, chat, speaker)
    if not text.strip():
        services.say(chat, notices.CANNOT_READ.format(attachment=message.attachment or "message"))
        return None
    return opening.open_for_message(services, message, text)


def _command(services: Services, chat: str, word: str, text: str) -> None:
    store = services.store
    match word:
        case "who":
            title = _titles(services)[opening.chosen_persona(services, chat)]
            services.say(chat, notices.WHO.format(persona=title), buttons=_picker(services))
        case "new":
            if conversation := store.conversations.current(chat):
                store.conversations.end(conversation)
            services.say(chat, notices.NEW)
        case "memory":
            name = services.home.find_persona(text.strip()) or opening.chosen_persona(
                services, chat
            )
            browse.show(services, chat, name)
        case "pending":
            persona = services.persona(opening.chosen_persona(services, chat))
            skill_review.ask(services, chat, persona, again=True)
            for approval in (pending := store.approvals.pending(chat)):
                cards.show(services, approval)
            if not pending and not persona.unapproved:
                services.say(chat, notices.NOTHING_PENDING)
        case "grants":
            cards.show_grants(services, chat)
        case "reminders":
            reminders.show(services, chat)
        case "usage":
            spend.show(services, chat)
        case _:
            lines = [f"/{name} – {about}" for name, about in menu(services)]
            services.say(chat, "\n".join([*lines, "", notices.HELP_REPLY]))


def _tap(services: Services, tap: Tap) -> int | None:
    verb, _, subject = tap.data.partition(":")
    if verb == _WHO:
        if name := services.home.find_persona(subject):
            _switch(services, tap.chat, name, greets=True)
        else:
            services.say(tap.chat, notices.NO_SUCH_PERSONA)
        return None
    if verb == cards.REVOKE:
        cards.revoke(services, tap.chat, subject)
    elif verb == reminders.CANCEL:
        reminders.cancel(services, tap.chat, subject)
    elif (offer := services.store.offers.get(tap.chat, subject)) is None:
        return cards.on_tap(services, tap.chat, verb, subject)
    elif offer.kind == changes.UNDO:
        changes.undo(services, tap.chat, offer)
    elif offer.kind == batches.UNDO:
        batches.undo(services, tap.chat, offer)
    elif offer.kind == reminders.FIRED:
        reminders.on_tap(services, tap.chat, verb, offer)
    elif offer.kind == skill_review.REVIEW:
        skill_review.on_tap(services, tap.chat, verb, offer)
    else:
        browse.on_tap(services, tap.chat, verb, offer)
    return None


def _switch(services: Services, chat: str, name: str, greets: bool) -> None:
    persona = services.home.persona(name)
    opening.choose_persona(services, chat, name)
    if greets:
        services.say(chat, notices.SWITCHED, persona)


def _picker(services: Services) -> tuple[Button, ...]:
    titles = _titles(services).items()
    return tuple(Button(title, f"{_WHO}:{command_for(name)}") for name, title in titles)[:100]


def _titles(services: Services) -> dict[str, str]:
    titles = {}
    for name in services.home.persona_names():
        try:
            titles[name] = services.home.persona(name).title
        except FileError:
            titles[name] = name  # Choosing it will say what is wrong.
    return titles
