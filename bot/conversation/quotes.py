"""What a model may see of the message that the person replies to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from bot.core.registry import Registry
from bot.core.stamps import Stamp, bare, digest
from bot.home.home import COUNCIL, Home
from bot.memory.audience import Audience
from channels.base import Incoming
from state import payloads
from state.conversations import Conversation
from state.store import Store

_WITHHELD = "[something that is not for you to see]"
_TELLING_WORDS = 5


@dataclass(eq=False, repr=False)
class Quotes:
    home: Home
    store: Store
    registry: Registry

    def screened(self, message: Incoming, conversation: Conversation) -> Incoming:
        """Leaves only the quoted lines that the conversation's readers may see.

        It marks the conversation, unless the quote is known to hold no stranger's text.
        """
        if not (message.quoted and message.reply_to):
            return message
        outbox = self.store.outbox
        stored = outbox.stamp_of(message.chat, message.reply_to)
        stamp = payloads.load(stored, Stamp) if stored else Stamp()
        if stored is not None and not stamp.is_trusted:
            self.store.conversations.mark_untrusted(conversation.id)
        speaker = outbox.speaker_of(message.chat, message.reply_to)
        is_shown = self._judge(stamp, speaker, self._readers(conversation))
        lines = message.quoted.split("\n")
        kept = [line for line in lines if is_shown(line)]
        if kept == lines:
            return message
        return replace(message, quoted="\n".join([*kept, _WITHHELD]))

    def _judge(
        self, stamp: Stamp, speaker: str | None, may_see: Callable[[str], bool]
    ) -> Callable[[str], bool]:
        if stamp.owners and all(map(may_see, stamp.owners)):
            return lambda line: True
        if stamp.owners:
            allowed = {one for owner, own in stamp.owners.items() if may_see(owner) for one in own}
            return lambda line: digest(line) in allowed
        if speaker:
            return lambda line: may_see(f"quote:{speaker}")
        # Rada's other messages, such as a menu, have no stamp and may still show a record.
        hidden = list(self._hidden_words(may_see))
        return lambda line: not any(f" {words} " in f" {bare(line)} " for words in hidden)

    def _readers(self, conversation: Conversation) -> Callable[[str], bool]:
        """Anybody who is heard may sit on a council."""
        home = self.home
        names = [conversation.persona]
        if conversation.persona == COUNCIL:
            names = [name for name in home.persona_names() if home.role(name).is_heard]
        audiences = [Audience(home, home.persona(name)) for name in names]
        return lambda owner: all(one.may_find(owner) for one in audiences)

    def _hidden_words(self, may_see: Callable[[str], bool]) -> Iterator[str]:
        for book in self.registry.books.values():
            for record in () if book.collection.is_large else book.all():
                if not may_see(record.origin.owner):
                    lines = (bare(line).split() for line in record.words.split("\n"))
                    yield from (" ".join(words[:_TELLING_WORDS]) for words in lines if words)
