"""What a job says on a machine that does not serve travels to the phone as a file in the home."""

import asyncio
import base64
import json
import logging
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path

from bot import notices
from bot.chat import topics
from bot.proactive import announcing
from bot.services import Services
from channels.base import Attachment, ChatId, MessageId, Outgoing, Receive, Rejected
from state import files

log = logging.getLogger(__name__)

CHAT = ChatId("relay:1")
_FOLDER = "relay"
_HANDOVER_SECONDS = 3600


class Relay:
    """A Channel that only sends."""

    def __init__(self, services: Services, on_sent: Callable[[], None]) -> None:
        self._services, self._on_sent = services, on_sent

    def serves(self, chat: str) -> bool:
        return chat == CHAT

    async def listen(self, receive: Receive) -> None:
        await asyncio.Event().wait()

    async def send(
        self, chat: ChatId, message: Outgoing, skip: int = 0
    ) -> AsyncIterator[MessageId]:
        if skip:
            return
        home, text = self._services.home, message.text
        text += f"\n\n{notices.CANNOT_TAP_THERE(machine=home.machine)}" * bool(message.buttons)
        record = {
            "persona": next(
                (n for n, title in home.titles().items() if title == message.speaker), ""
            ),
            "for": home.settings.serve_on,
            "text": text,
            "name": Path(message.file).name,
            "data": base64.b64encode(Path(message.file).read_bytes()).decode()
            if message.file
            else "",
        }
        name = f"{self._services.clock.time():.6f}-{secrets.token_hex(4)}.json"
        files.replace(home.root / _FOLDER / name, json.dumps(record, ensure_ascii=False))
        self._on_sent()
        yield MessageId(name)

    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        """What has left cannot be changed."""

    def progress(
        self, chat: ChatId, speaker: str, text: Callable[[], str]
    ) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def set_menu(self, commands: Sequence[tuple[str, str]]) -> None:
        """Nobody writes here."""

    async def require_privacy(self, chat: ChatId) -> None:
        """It goes no further than the home does."""

    async def download(self, attachment: Attachment) -> bytes:
        raise Rejected("nothing comes in by the relay")

    async def open_topic(self, chat: ChatId, title: str) -> ChatId:
        raise Rejected("the relay has no topics")


def pass_on(services: Services, phone: ChatId) -> None:
    """On the machine that serves. Each file goes to the outbox once, and is then deleted."""
    now = services.clock.time()
    for path in sorted((services.home.root / _FOLDER).glob("*.json")):
        try:
            record, age = json.loads(path.read_bytes()), now - float(path.stem.partition("-")[0])
            # Whoever served before may have sent it, and not yet synced that.
            if record["for"] != services.home.machine and age < _HANDOVER_SECONDS:
                continue
            with services.store.db.transaction():
                if services.store.db.set_note(f"relayed:{path.name}", "yes"):
                    _send(services, phone, path.stem, record)
        except (ValueError, KeyError, TypeError) as error:
            log.warning("%s is damaged, and is dropped: %r", path, error)
        path.unlink()


def _send(services: Services, phone: ChatId, key: str, record: dict[str, str]) -> None:
    if record["persona"] not in services.home.persona_names():
        services.say(phone, record["text"])
        return
    persona = services.home.persona(record["persona"])
    chat = topics.chat_for(services, phone, persona.name)
    if name := Path(record["name"]).name:
        services.attach(chat, persona, name, base64.b64decode(record["data"]), record["text"])
    else:
        announcing.send(services, chat, persona, record["text"], key, is_untrusted=True)
