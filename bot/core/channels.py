"""The channels that this process serves, each with its own owners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from channels.base import Channel, ChatId
from state.notes import Note, Notes

_LAST_OWNER = Note("last_owner", str)
_IN_USE = Note("passive-chat-in-use", str)


@dataclass(frozen=True)
class Connection:
    name: str
    """What its chats' IDs begin with."""
    channel: Channel
    owners: Callable[[], Sequence[str]]
    """The senders that are the person. The same ID on another channel is a stranger."""
    chat_with: Callable[[str], ChatId | None]
    """Where Rada may write first to that owner."""
    add_owner: Callable[[str], None] | None = None
    """For a sender who has the pairing code."""
    is_passive: bool = False
    """Nothing rings there, so Rada writes first there only if it has no other way."""
    is_unattended: bool = False
    """Nothing rings there either, and it may be a window that nobody looks at."""


class Channels:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.connections: Sequence[Connection] = ()

    def of(self, chat: str) -> Connection | None:
        """None for a chat of another process that shares the database."""
        return next((one for one in self.connections if one.channel.serves(chat)), None)

    def channel(self, chat: str) -> Channel | None:
        return connection.channel if (connection := self.of(chat)) else None

    def is_owner(self, chat: str, sender: str) -> bool:
        connection = self.of(chat)
        return connection is not None and sender in connection.owners()

    def heard_from(self, chat: str, owner: str) -> None:
        if (connection := self.of(chat)) is None:
            return
        self._notes.set(_IN_USE, chat if connection.is_passive else None)
        if not connection.is_passive and len(self._own_chats()) > 1:
            self._notes.set(_LAST_OWNER, f"{connection.name}:{owner}")

    def main_chat(self) -> ChatId | None:
        """For what personas send unasked: that of the owner who wrote last, else the first's."""
        chats = self._own_chats()
        return chats.get(self._notes.get(_LAST_OWNER) or "") or next(iter(chats.values()), None)

    def _own_chats(self) -> dict[str, ChatId]:
        owners = ((one, owner) for one in self.connections for owner in one.owners())
        chats = [(c, owner, chat) for c, owner in owners if (chat := c.chat_with(owner))]
        ringing = [one for one in chats if not one[0].is_passive]
        return {f"{c.name}:{owner}": chat for c, owner, chat in ringing or chats}

    def to_ring(self, chat: str) -> str:
        """Where to send what is for that chat, and must be noticed."""
        is_passive = (connection := self.of(chat)) and connection.is_passive
        return (self.main_chat() or chat) if is_passive else chat

    def also_shown_in(self, chat: str) -> list[str]:
        """The passive chats that get a copy of a notice: the one in use, or all if none rings."""
        connection = self.of(chat)
        if connection is None or connection.is_passive:
            return []
        passive = (one for one in self.connections if one.is_passive)
        chats = [own for one in passive for owner in one.owners() if (own := one.chat_with(owner))]
        if not chats or connection.is_unattended:
            return list(chats)
        return [one for one in chats if one == self._notes.get(_IN_USE)]
