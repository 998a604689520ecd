"""Gives each persona as it may act, and knows which of them each chat talks to."""

from dataclasses import dataclass

from bot.core.skill_approvals import SkillApprovals
from bot.core.topics import Topics
from bot.home.home import Home
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona

_CHOSEN = Note("persona", str)
_LEFT = Note("unanswered", str)


@dataclass(eq=False, repr=False)
class Personas:
    home: Home
    store: Store
    topics: Topics
    skills: SkillApprovals

    def get(self, name: str) -> Persona:
        """Returns the persona with only the skills that are approved. Raises FileError."""
        return self.skills.applied_to(self.home.persona(name))

    def chosen(self, chat: str) -> str:
        name = self.topics.persona_of(chat) or self.store.notes.get(_CHOSEN, chat) or ""
        return name if self.home.has_persona(name) else self.home.default_persona()

    def choose(self, chat: str, name: str) -> None:
        self.store.notes.set(_CHOSEN, name, chat)
        conversation = self.store.conversations.current(chat)
        if conversation and conversation.persona != name:
            self.store.conversations.end(conversation)
            if self.store.inbox.is_unanswered(conversation.id):
                self.store.notes.set(_LEFT, conversation.id, f"{chat}:{conversation.persona}")
        # Back to one that has not been answered yet, so that one answer covers it all.
        if left := self.store.notes.get(_LEFT, f"{chat}:{name}"):
            self.store.notes.set(_LEFT, None, f"{chat}:{name}")
            if self.store.inbox.is_unanswered(left):
                self.store.conversations.reopen(left)
