"""The commands that need no model, and the menu."""

import re

from bot import notices, spend
from bot.actions import cards
from bot.chat import interview, skill_review, tasks
from bot.memory import browse
from bot.proactive import reminders
from bot.services import Services
from bot.turns import opening
from channels.base import Button, Incoming, place_of
from workspaces.persona import command_for

WHO = "who"
_COMMAND = re.compile(r"/([\w-]+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)


def command_of(message: Incoming) -> tuple[str, str] | None:
    """The command and the text after it. A forwarded or edited one is only text."""
    found = _COMMAND.fullmatch(message.text.strip())
    if found is None or message.forwarded or message.edited:
        return None
    return found[1].lower(), found[2] or ""


def menu(services: Services) -> list[tuple[str, str]]:
    personas = {command_for(name): title for name, title in services.home.titles().items()}
    personas = {name: title for name, title in personas.items() if name not in notices.COMMANDS}
    return [*personas.items(), *((name, about()) for name, about in notices.COMMANDS.items())]


def welcome(services: Services, chat: str) -> None:
    pages, buttons = services.store.pages, _picker(services)
    if not pages.read(pages.profile).rows():
        buttons = (Button(notices.INTRODUCE(), f"{interview.INTERVIEW}:0"), *buttons[:99])
    services.say(chat, notices.WELCOME(persona=_title(services, chat)), buttons=buttons)


def run(services: Services, chat: str, word: str, text: str) -> None:
    store = services.store
    match word:
        case "who":
            services.say(
                chat, notices.WHO(persona=_title(services, chat)), buttons=_picker(services)
            )
        case "new":
            if conversation := store.conversations.current(chat):
                store.conversations.end(conversation)
            services.say(chat, notices.NEW())
        case "memory":
            name = services.home.find_persona(text.strip())
            browse.show(services, chat, name or opening.chosen_persona(services, chat))
        case "pending":
            _show_pending(services, chat)
        case "tasks":
            tasks.show(services, chat, services.home.find_persona(text.strip()))
        case "grants":
            cards.show_grants(services, chat)
        case "reminders":
            reminders.show(services, chat)
        case "usage":
            spend.show(services, chat)
        case "interview":
            interview.ask(services, chat)
        case _:
            lines = [f"/{name} – {about}" for name, about in menu(services)]
            services.say(chat, "\n".join([*lines, "", notices.HELP_REPLY()]))


def _show_pending(services: Services, chat: str) -> None:
    """In the plain chat, its topics' cards too."""
    persona = services.persona(opening.chosen_persona(services, chat))
    skill_review.ask(services, chat, persona, again=True)
    pending = [a for a in services.store.approvals.pending() if chat in (a.chat, place_of(a.chat))]
    for approval in pending:
        cards.show(services, approval, chat)
    if not pending and not persona.unapproved:
        services.say(chat, notices.NOTHING_PENDING())


def _title(services: Services, chat: str) -> str:
    return services.home.title(opening.chosen_persona(services, chat))


def _picker(services: Services) -> tuple[Button, ...]:
    titles = services.home.titles().items()
    return tuple(Button(title, f"{WHO}:{command_for(name)}") for name, title in titles)[:100]
