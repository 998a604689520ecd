"""What a job says on a machine that does not serve travels to the phone as a file in the home."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from bot.core.announcer import Announcer
from bot.core.messenger import Messenger
from bot.core.topics import Topics
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase
from channels.base import Address, ChatId, MessageId, Outgoing, Receive
from channels.kind import Connection
from state import files, payloads
from state.notes import Note
from state.store import Store

log = logging.getLogger(__name__)

CHAT = Address("relay", "1").id
_FOLDER = "relay"
_HANDOVER_SECONDS = 3600
_RELAYED = Note("relayed", str)
_CANNOT_TAP_THERE = phrase("This is from {machine}, and cannot be answered with a tap from here.")


class _Record(Struct, rename={"server": "for"}):
    persona: str
    server: str
    text: str
    name: str
    data: bytes


@dataclass(eq=False, repr=False)
class Relay:
    """This channel only sends."""

    home: Home
    clock: Clock
    on_sent: Callable[[], None]

    def connection(self) -> Connection:
        return Connection("relay", self, lambda: ["server"], lambda owner: CHAT)

    def serves(self, chat: str) -> bool:
        return chat == CHAT

    async def listen(self, receive: Receive) -> None:
        await asyncio.Event().wait()

    async def send(
        self, chat: ChatId, message: Outgoing, skip: int = 0
    ) -> AsyncIterator[MessageId]:
        if skip:
            return
        home = self.home
        text = message.text
        file = Path(message.file)
        if message.buttons:
            text += f"\n\n{_CANNOT_TAP_THERE(machine=home.machine)}"
        persona = next((n for n, title in home.titles().items() if title == message.speaker), "")
        data = file.read_bytes() if message.file else b""
        record = _Record(persona, home.settings.serve_on, text, file.name, data)
        name = f"{self.clock.time():.6f}-{secrets.token_hex(4)}.json"
        files.replace(home.root / _FOLDER / name, payloads.dump(record))
        self.on_sent()
        yield MessageId(name)

    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        """What has left cannot be changed."""


def waiting(home: Home) -> list[Path]:
    return sorted((home.root / _FOLDER).glob("*.json"))


def pass_on(
    home: Home, store: Store, messenger: Messenger, topics: Topics, announcer: Announcer
) -> None:
    """Runs on the machine that serves. Each file goes to the outbox once, and is then deleted."""

    def send(main: ChatId, key: str, record: _Record) -> None:
        persona = home.persona(record.persona) if record.persona in home.persona_names() else None
        chat = topics.chat_for(main, persona.name) if persona else main
        if name := Path(record.name).name:
            messenger.attach(chat, persona, name, record.data, record.text)
        elif persona:
            announcer.send(chat, persona, record.text, key, is_untrusted=True)
        else:
            messenger.say(chat, record.text)

    main = topics.channels.main_chat() if home.is_server else None
    if main is None or main == CHAT:
        return
    for path in waiting(home):
        try:
            record = payloads.load(path.read_text("utf-8"), _Record)
            age = messenger.clock.time() - float(path.stem.partition("-")[0])
            # Whoever served before may have sent it, and not yet synced that.
            if record.server != home.machine and age < _HANDOVER_SECONDS:
                continue
            with store.db.transaction():
                if store.notes.set(_RELAYED, "yes", path.name):
                    send(main, path.stem, record)
        except (ValueError, msgspec.ValidationError) as error:
            log.warning("%s is damaged, and is dropped: %r", path, error)
        path.unlink()
