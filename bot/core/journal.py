"""Writes a line in the journal for what the person did with no conversation."""

from dataclasses import dataclass

from bot.home.home import COUNCIL, Home
from bot.memory.audience import is_heard
from bot.support.clock import Clock
from state import logs
from state.store import Store


@dataclass(eq=False, repr=False)
class Journal:
    home: Home
    store: Store
    clock: Clock

    def add(
        self, chat: str, persona: str, text: str, source: str, is_private: bool = False
    ) -> None:
        """It gets a log of its own, as every entry has, and is erased with `source`.

        A persona that others do not hear has it in its Story.
        """
        store = self.store
        now = self.clock.now()
        is_private |= bool(source) and logs.head_at(self.home.root, source).mark == logs.PRIVATE
        is_shared = not is_private and is_heard(self.home, persona)
        if not (is_shared or self.home.has_persona(persona)):
            return
        if source:
            text += f" ([[{source}]])"
        with store.db.transaction():
            talk = store.conversations.open(chat, persona or COUNCIL, now, shared=is_shared)
            store.conversations.log(talk.id, now, "rada", text)
            store.conversations.mark_closed(talk, now)
            if is_shared:
                store.stream.add(talk.id, talk.persona, text)
            else:
                page = store.pages.of(persona)
                message = f"Add {talk.id} to the story"
                store.pages.change(page, lambda page: page.tell(text, talk.id, True), message)
            store.commits.later(f"Keep the log of {talk.id}")
            store.db.after_commit(store.conversations.write_logs)

    def find(self, ending: str) -> list[str]:
        """Returns the recent entries whose text ends so."""
        months = self.store.stream.months()[:3]
        entries = (entry for month in months for entry in self.store.stream.read(month))
        return [entry.conversation for entry in entries if entry.text.endswith(ending)]

    def remove(self, conversation: str) -> None:
        """Takes back a line that `add` wrote, with its log."""
        store = self.store
        with store.db.transaction():
            store.stream.remove(conversation)
            store.conversations.discard(conversation)
            store.logs.path(conversation).unlink(missing_ok=True)
            store.commits.later(f"Take back {conversation}")
            store.markdown.new_edition()
