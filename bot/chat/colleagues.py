"""An answer that names a colleague's command gets a button that carries the question over."""

import re

from bot import notices
from bot.services import Services
from channels.base import Button, Incoming, Tap
from state.offers import Offer
from workspaces.persona import command_for

COLLEAGUE = "colleague"
_COMMAND = re.compile(r"(?<![\w/~.])/(\w+)\b(?!/|\.\w)")
# More than this is a list of who there is, and no suggestion.
_MOST = 2


def buttons(
    services: Services, chat: str, own: str, answer: str, question: str
) -> tuple[Button, ...]:
    named = dict.fromkeys(map(services.home.find_persona, _COMMAND.findall(answer)))
    others = [name for name in named if name not in (None, own)]
    if not question or not 0 < len(others) <= _MOST:
        return ()
    return tuple(button(services, chat, name, question) for name in filter(None, others))


def button(services: Services, chat: str, name: str, question: str) -> Button:
    offer = services.store.offers.add(chat, COLLEAGUE, services.now(), persona=name, text=question)
    return Button(notices.ASK_COLLEAGUE(persona=services.home.title(name)), f"{COLLEAGUE}:{offer}")


def on_tap(services: Services, tap: Tap, offer: Offer) -> None:
    """As if the person had written it again."""
    services.store.offers.close(offer)
    text = f"/{command_for(offer.facts['persona'])} {offer.facts['text']}"
    key = f"{COLLEAGUE}:{offer.id}"
    services.enqueue(key, Incoming(key, tap.chat, tap.sender, services.clock.time(), text))
