"""Opens a council as one conversation, and shows an opinion at a tap."""

import difflib
import re
from dataclasses import replace

from bot import notices
from bot.chat import awaiting
from bot.home import COUNCIL
from bot.intake import filing
from bot.intake.fetching import Received
from bot.models.base import AssistantMessage
from bot.services import Services
from bot.turns import opening
from bot.turns.history import History
from bot.turns.prompt import Prompt
from state.offers import Offer

OPINION, MEMBERS = "opinion", "members"
MOST_MEMBERS = 6


def on_command(services: Services, received: Received, forwards: list[Received]) -> int | None:
    """`/council [persona persona:] question`. With no question, the next message is one."""
    home, chat = services.home, received.message.chat
    head, _, question = received.text.partition(":")
    words = [w for w in re.findall(r"[\w-]+", head[:300]) if w.lower() not in ("and", "a", "i")]
    found = {word: home.find_persona(word) for word in words}
    unknown = [word for word, name in found.items() if name is None]
    named = list(dict.fromkeys(filter(None, found.values())))
    if named and not unknown:
        received = replace(received, text=question.strip())
    elif (
        named
        and question
        and all(difflib.get_close_matches(w, home.persona_names()) for w in unknown)
    ):
        services.say(chat, notices.UNKNOWN_ADVISOR(name=notices.code(unknown[0])))
        return None
    else:
        named = []
    apart = [name for name in named if not home.persona(name).shared_memory]
    if apart:
        services.say(chat, notices.KEEPS_APART(name=notices.code(apart[0])))
    elif named and not 2 <= len(named) <= MOST_MEMBERS:
        services.say(chat, notices.COUNCIL_SIZE(most=MOST_MEMBERS))
    elif received.is_empty and not forwards:
        awaiting.expect(services, chat, "council", "/".join(named))
        services.say(chat, notices.COUNCIL_QUESTION())
    else:
        return open_council(services, [received, *forwards], named)
    return None


def open_council(services: Services, batch: list[Received], named: list[str]) -> int:
    """A file that came with the question is kept by the chat's own persona."""
    conversations, chat = services.store.conversations, batch[0].message.chat
    keeper = services.persona(opening.chosen_persona(services, chat))
    if current := conversations.current(chat):
        conversations.end(current)
    conversation = conversations.open(chat, COUNCIL, services.now(), shared=True)
    history, room = History(services, conversation.id), Prompt(services, keeper).result_characters()
    count = max(sum(len(received.files) for received in batch), 1)
    for received in batch:
        filing.record(services, keeper, history, received, characters=room // count, can_see=False)
    if named:
        history.add(AssistantMessage("/".join(named), origin=MEMBERS))
    return services.store.turns.start(conversation.id)


def show_opinion(services: Services, chat: str, offer: Offer) -> None:
    """Under its own name, so that a reply goes to that advisor."""
    services.say(chat, offer.facts["text"], services.home.persona(offer.facts["persona"]))
