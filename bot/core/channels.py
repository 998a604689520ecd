"""The channels that this process serves, each with its own owners."""

from collections.abc import Iterator, Sequence
from itertools import islice

from channels.base import Address, Channel, ChatId
from channels.kind import Connection
from state.notes import Note, Notes

_LAST_OWNER = Note("last_owner", str)
_IN_USE = Note("passive-chat-in-use", str)


class Channels:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.connections: Sequence[Connection] = ()

    def of(self, chat: str) -> Connection | None:
        """Gives None for a chat of another process that shares the database."""
        return next((one for one in self.connections if one.channel.serves(chat)), None)

    def channel(self, chat: str) -> Channel | None:
        connection = self.of(chat)
        return connection.channel if connection else None

    def is_owner(self, chat: str, sender: str) -> bool:
        connection = self.of(chat)
        return connection is not None and sender in connection.owners()

    def heard_from(self, chat: str, owner: str) -> None:
        connection = self.of(chat)
        if connection is None:
            return
        self._notes.set(_IN_USE, chat if connection.is_passive else None)
        if not connection.is_passive and list(islice(self._own_chats(), 1, 2)):
            self._notes.set(_LAST_OWNER, Address(connection.name, owner).id)

    def main_chat(self) -> ChatId | None:
        """What personas send unasked goes where the person has chosen, or else to `usual_chat`."""
        return self._chosen_chat() or self.usual_chat()

    def usual_chat(self) -> ChatId | None:
        """Gives the chat of the owner who wrote last, or else of the first."""
        last = Address.parse(self._notes.get(_LAST_OWNER) or "")
        for one in self.connections:
            is_theirs = one.name == last.channel and last.chat in one.owners()
            if is_theirs and (chat := one.chat_with(last.chat)):
                return chat
        return next(self._own_chats(), None)

    def to_ring(self, chat: str) -> str:
        """Says where to send what is for that chat, and must be noticed."""
        connection = self.of(chat)
        if connection and connection.is_passive:
            return self.main_chat() or chat
        return self._chosen_chat() or chat

    def also_shown_in(self, chat: str) -> list[str]:
        """Gives the passive chats that get a notice too.

        Those are the ones that ring or are in use, or all where nothing rings.
        """
        connection = self.of(chat)
        if connection is None or connection.is_passive:
            return []
        chats = self._chats(is_passive=True)
        in_use = self._notes.get(_IN_USE)
        return [
            one
            for one in chats
            if connection.is_unattended or one == in_use or self._rings(one) != "never"
        ]

    def _chosen_chat(self) -> ChatId | None:
        chats = self._chats(is_passive=True)
        return next((one for one in chats if self._rings(one) == "instead"), None)

    def _rings(self, chat: str) -> str:
        connection = self.of(chat)
        return connection.rings() if connection else "never"

    def _own_chats(self) -> Iterator[ChatId]:
        """Those of the passive channels count only where no other has any."""
        return self._chats(is_passive=next(self._chats(is_passive=False), None) is None)

    def _chats(self, is_passive: bool) -> Iterator[ChatId]:
        for connection in self.connections:
            if connection.is_passive == is_passive:
                yield from filter(None, map(connection.chat_with, connection.owners()))
