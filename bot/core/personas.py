"""Gives each persona as it may act, and knows which of them each chat talks to."""

from dataclasses import dataclass

from msgspec import Struct

from bot.core.skill_approvals import SkillApprovals
from bot.core.topics import Topics
from bot.home.home import Home
from state.notes import Note
from state.queues import SentMessage
from state.store import Store
from workspaces.persona import Persona


class _Heard(Struct):
    at: float
    sent: int
    """This marks what had been sent by then."""


class _Pin(Struct):
    persona: str
    is_for_one_run: bool = False
    before: str = ""
    """This one is pinned again after that run."""


_CHOSEN = Note("persona", str)
_HEARD = Note("heard", _Heard)
_PINNED = Note("pinned", _Pin)
_UNSOUGHT = Note("unsought", str)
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

    def chosen(self, chat: str, at: float | None = None) -> str:
        """A choice lasts as long as a conversation. Then the pinned or the default one answers."""
        name = self.topics.persona_of(chat) or self.still_talking(chat, at) or self.pinned(chat)
        return name or self.home.default_persona()

    def pinned(self, chat: str) -> str:
        pin = self.store.notes.get(_PINNED, chat)
        return pin.persona if pin and self.home.has_persona(pin.persona) else ""

    def pin(self, chat: str, name: str, is_for_one_run: bool = False) -> None:
        """With no name, it unpins."""
        pin = _Pin(name, is_for_one_run, self.pinned(chat) if is_for_one_run else "")
        self.store.notes.set(_PINNED, pin if name else None, chat)

    def end_run(self, chat: str) -> None:
        """Drops a pin that only the last `rada chat` was to have."""
        pin = self.store.notes.get(_PINNED, chat)
        if pin and pin.is_for_one_run:
            self.pin(chat, pin.before)

    def follow_rename(self, old: str, new: str) -> None:
        for chat, pin in self.store.notes.by_key(_PINNED).items():
            now, before = (new if one == old else one for one in (pin.persona, pin.before))
            self.store.notes.set(_PINNED, _Pin(now, pin.is_for_one_run, before), chat)

    def unsought(self, chat: str) -> str:
        """Names who has the chat by a pass alone, with no wish of the person's for secrecy."""
        return self.store.notes.get(_UNSOUGHT, chat) or ""

    def set_unsought(self, chat: str, name: str) -> None:
        self.store.notes.set(_UNSOUGHT, name or None, chat)

    def sent_since_heard(self, chat: str) -> list[SentMessage]:
        """Returns what the chat has got since the person last wrote to a persona, newest first."""
        heard = self.store.notes.get(_HEARD, chat)
        return self.store.outbox.sent_since(chat, heard.sent if heard else 0)

    def hear(self, chat: str, name: str) -> None:
        """Notes that the person has written to that persona now."""
        self.store.notes.set(_CHOSEN, name, chat)
        self.store.notes.set(
            _HEARD, _Heard(self.topics.clock.time(), self.store.outbox.mark()), chat
        )

    def choose(self, chat: str, name: str) -> None:
        self.hear(chat, name)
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

    def still_talking(self, chat: str, at: float | None) -> str:
        name = self.store.notes.get(_CHOSEN, chat) or ""
        gap = self.home.settings.memory.conversation_gap.total_seconds()
        earliest = (at or self.topics.clock.time()) - gap
        heard = self.store.notes.get(_HEARD, chat)
        if not (heard and heard.at >= earliest):
            talk = self.store.conversations.current(chat)
            name = talk.persona if talk and talk.last_at >= earliest else ""
        return name if self.home.has_persona(name) else ""
