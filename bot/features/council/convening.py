"""Opens a council as one conversation, and shows an opinion at a tap."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from bot.core.buttons import ButtonKind, Press
from bot.core.colleagues import PersonaText
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.questions import Questions
from bot.core.received import Received
from bot.home.home import COUNCIL, Home
from bot.models.base import AssistantMessage
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code
from bot.turn.filing import Filer
from bot.turn.history import History
from bot.turn.prompt import Prompts
from state.store import Store

MEMBERS, MOST_MEMBERS = "members", 6
OPINION = ButtonKind("opinion", PersonaText)
_COUNCIL_SIZE = phrase("Name from 2 to {most} advisors, or none.")
_UNKNOWN_ADVISOR = phrase("There is no advisor {name}. /who shows them.")
_KEEPS_APART = phrase(
    "{name} is private, or has `shared_memory: false`, and so cannot sit on a council."
)


@dataclass(frozen=True)
class Convener:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    prompts: Prompts
    filer: Filer
    questions: Questions

    def on_command(self, call: Call) -> int | None:
        """`/council [persona persona:] question`. With no question, the next message is one."""
        home, chat, (received, *forwards) = self.home, call.chat, call.batch
        head, _, question = received.text.partition(":")
        words = [
            w for w in regex.findall(r"[\w-]+", head[:300]) if w.lower() not in ("and", "a", "i")
        ]
        found = {word: home.find_persona(word) for word in words}
        unknown = [word for word, name in found.items() if name is None]
        named = list(dict.fromkeys(filter(None, found.values())))
        is_misspelt = all(difflib.get_close_matches(w, home.persona_names()) for w in unknown)
        if named and not unknown:
            received = replace(received, text=question.strip())
        elif named and question and is_misspelt:
            self.messenger.say(chat, _UNKNOWN_ADVISOR(name=code(unknown[0])))
            return None
        else:
            named = []
        apart = [name for name in named if not home.persona(name).is_heard]
        if apart:
            self.messenger.say(chat, _KEEPS_APART(name=code(apart[0])))
        elif named and not 2 <= len(named) <= MOST_MEMBERS:
            self.messenger.say(chat, _COUNCIL_SIZE(most=MOST_MEMBERS))
        elif received.is_empty and not forwards:
            self.questions.expect(chat, "council", "/".join(named))
            self.messenger.say(chat, tr("What should the council consider? Write it, or say it."))
        else:
            return self.open([received, *forwards], "/".join(named))
        return None

    def open(self, batch: Sequence[Received], members: str) -> int:
        """A file that came with the question is kept by the chat's own persona."""
        conversations, chat = self.store.conversations, batch[0].message.chat
        keeper = self.personas.get(self.personas.chosen(chat))
        if current := conversations.current(chat):
            conversations.end(current)
        conversation = conversations.open(chat, COUNCIL, self.clock.now(), shared=True)
        history = History(self.store, self.clock, conversation.id)
        self.filer.record(keeper, history, batch, self.prompts.of(keeper).result_characters())
        if members:
            history.add(AssistantMessage(members, origin=MEMBERS))
        return self.store.turns.start(conversation.id)

    def show_opinion(self, press: Press[PersonaText]) -> None:
        """Under its own name, so that a reply goes to that advisor."""
        self.messenger.say(press.chat, press.value.text, self.home.persona(press.value.persona))
