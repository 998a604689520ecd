"""The Channel behind the web page's chat. It keeps what it shows, since a browser may be closed."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from channels.base import (
    Address,
    Attachment,
    ChatId,
    Incoming,
    MessageId,
    Outgoing,
    Receive,
    Rejected,
    Tap,
)

OWNER = "me"
CHAT = Address("web", OWNER).id
PICTURES = (".png", ".jpg", ".jpeg", ".webp")


@dataclass(frozen=True)
class Shown:
    number: int
    version: int
    """It rises with each new message or edit, so that a page can ask for what it has missed."""
    at: float
    message: Outgoing
    key: str = ""
    """Only a message from the person has one."""
    uploads: tuple[str, ...] = ()
    """These are the sources of the pictures that the person has sent with it."""
    is_received: bool = True
    """It is False until the message is known to be in the inbox."""


class Transcript(Protocol):
    def all(self) -> list[Shown]:
        """Gives them all, the oldest first."""

    def put(self, shown: Shown) -> None:
        """It is stored on return."""


class Web:
    def __init__(self, transcript: Transcript, uploads: Path, clock: Callable[[], float]) -> None:
        self.transcript = transcript
        self._uploads = uploads
        self._clock = clock
        self.changed = asyncio.Event()
        """It is set at the next change, and then replaced."""
        self.coming: tuple[str, Callable[[], str]] | None = None
        """It holds who is answering, and their text so far."""
        self._receive: asyncio.Future[Receive] = asyncio.Future()

    def serves(self, chat: str) -> bool:
        return chat == CHAT

    async def listen(self, receive: Receive) -> None:
        self._receive.set_result(receive)
        await asyncio.Event().wait()

    async def write(
        self,
        key: str,
        text: str,
        files: Sequence[Attachment] = (),
        reply_to: int = 0,
        to: str = "",
        age: float = 0,
    ) -> None:
        """The page sends again until this has returned. The key makes that harmless.

        `age` is for how many seconds the message has waited on the device.
        """
        key = _inbox_key(key)
        own = self._sent_as(key)
        if own and own.is_received:
            return
        if own is None:
            names = ("🎤" if file.kind == "voice" else f"📎 {file.name}" for file in files)
            pictures = tuple(one.source for one in files if one.name.lower().endswith(PICTURES))
            self._add(Outgoing("", "\n".join([text, *names]).strip()), key, pictures)
        shown = self.transcript.all()
        quoted = next((one.message.text for one in shown if one.number == reply_to), None)
        answers = None if quoted is None else MessageId(str(reply_to))
        at = self._clock() - age
        message = Incoming(
            key, CHAT, OWNER, at, text, answers, quoted or "", files=tuple(files), to=to
        )
        receive = await asyncio.shield(self._receive)
        await receive(message)
        if own := self._sent_as(key):
            self.transcript.put(replace(own, is_received=True))

    def has_taken(self, key: str) -> bool:
        return self._sent_as(_inbox_key(key)) is not None

    async def tap(self, key: str, data: str) -> None:
        receive = await asyncio.shield(self._receive)
        await receive(Tap(_inbox_key(key), CHAT, OWNER, data))

    async def send(
        self, chat: ChatId, message: Outgoing, skip: int = 0
    ) -> AsyncIterator[MessageId]:
        if not skip:
            yield MessageId(str(self._add(message)))

    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        shown = self.transcript.all()
        for one in shown:
            if str(one.number) == last_part and one.message != message:
                self._put(replace(one, version=_next_version(shown), message=message))

    @asynccontextmanager
    async def progress(
        self, chat: ChatId, speaker: str, text: Callable[[], str]
    ) -> AsyncIterator[None]:
        self.coming = speaker, text
        self._announce()
        try:
            yield
        finally:
            self.coming = None
            self._announce()

    async def download(self, attachment: Attachment) -> bytes:
        try:
            return await asyncio.to_thread(
                (self._uploads / Path(attachment.source).name).read_bytes
            )
        except OSError:
            raise Rejected("the file is gone") from None

    def _sent_as(self, key: str) -> Shown | None:
        return next((one for one in self.transcript.all() if one.key == key), None)

    def _add(self, message: Outgoing, key: str = "", uploads: tuple[str, ...] = ()) -> int:
        shown = self.transcript.all()
        number = shown[-1].number + 1 if shown else 1
        version = _next_version(shown)
        self._put(Shown(number, version, self._clock(), message, key, uploads, not key))
        return number

    def _put(self, shown: Shown) -> None:
        self.transcript.put(shown)
        self._announce()

    def _announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


def _inbox_key(key: str) -> str:
    return f"web:{key}"


def _next_version(shown: list[Shown]) -> int:
    return max((one.version for one in shown), default=0) + 1
