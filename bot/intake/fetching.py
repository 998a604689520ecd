"""Downloads what came with a message, and gets the words out of it."""

import asyncio
import hashlib
import logging
import re
import unicodedata
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from bot import failures, notices
from bot.languages import tr
from bot.models import pictures
from bot.models.base import ModelError, well_formed
from bot.services import Services
from bot.tools import documents
from bot.tools.base import ToolError
from bot.voice import transcribe
from channels.base import Attachment, Channel, Incoming, NotShared, Rejected, SendError, TooLarge
from state import files
from workspaces.text import FileError

log = logging.getLogger(__name__)

T = TypeVar("T")
_WAITS = (0.5, 2, 5, 15, 30, 60)


@dataclass(frozen=True)
class File:
    name: str
    copy: Path
    """In run/, where no persona can change it."""
    is_picture: bool = False
    text: str = ""


@dataclass
class Received:
    message: Incoming
    text: str
    """What was typed, and what was spoken."""
    spoken: str = ""
    files: list[File] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """For the person."""

    @property
    def own_words(self) -> str:
        return "" if self.message.forwarded else self.text

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.files or self.message.described)


def bare(message: Incoming) -> Received:
    problems = [notices.CANNOT_OPEN()] * message.is_unreadable
    return Received(message, well_formed(message.text), problems=problems)


async def fetch(services: Services, channel: Channel, message: Incoming) -> Received:
    """Safe to repeat."""
    received = bare(message)
    for attachment in message.files:
        name = notices.code(safe_name(attachment.name)) if attachment.name else tr("That file")
        try:
            await _take(services, channel, attachment, received)
        except TooLarge as error:
            received.problems.append(notices.TOO_LARGE(name=name, megabytes=error.megabytes))
        except NotShared as error:
            received.problems.append(
                notices.NOT_SHARED(name=name, folder=notices.code(error.folder))
            )
        except (SendError, Rejected, OSError) as error:
            log.warning("A file could not be downloaded: %s", error)
            received.problems.append(notices.NOT_DOWNLOADED(name=name))
        except ModelError as error:
            log.warning("Speech could not be transcribed, because %s", error)
            received.problems.append(
                notices.NOT_TRANSCRIBED(reason=failures.in_a_line(services, error))
            )
    return received


def safe_name(written: str) -> str:
    """One visible file name of a harmless length, whatever the sender called it."""
    name = re.split(r"[/\\]", unicodedata.normalize("NFC", written))[-1]
    path = Path(re.sub(r"[^\w .,()+-]", "_", name).strip(" .-") or "file")
    return path.stem.encode()[:100].decode(errors="ignore") + path.suffix[:12]


async def _take(
    services: Services, channel: Channel, attachment: Attachment, received: Received
) -> None:
    is_speech, voice = attachment.kind in ("voice", "audio"), services.home.settings.voice
    if is_speech and not transcribe.is_set_up(voice):
        received.problems.append(notices.NO_VOICE())
        return
    data, text = await _insisting(lambda: channel.download(attachment)), ""
    if is_speech:
        if transcribe.needs_download(voice):
            services.say_once(received.message.chat, "whisper", notices.FETCHING_WHISPER())
        text = await _insisting(lambda: transcribe.transcribe(services.home, data, attachment.name))
        received.problems += [notices.NO_WORDS()] * (not text)
    if attachment.kind == "voice":
        received.spoken, received.text = text, f"{received.text}\n{text}".strip()
        return
    kind = pictures.format_of(data)
    unnamed = f"{attachment.kind}-{services.now():%F}.{kind.replace('jpeg', 'jpg') or 'bin'}"
    name = safe_name(attachment.name or unnamed)
    copy = services.home.run / "incoming" / f"{hashlib.sha256(data).hexdigest()[:24]}-{name}"
    await asyncio.to_thread(files.replace, copy, data)
    is_picture = bool(kind) and len(data) <= pictures.MAX_BYTES
    if not is_picture and not is_speech:
        try:
            text = await asyncio.to_thread(documents.text_of, copy) or "(It is empty.)"
        except (ToolError, FileError):
            received.problems.append(notices.NOT_READ(name=notices.code(name)))
    received.files.append(File(name, copy, is_picture, well_formed(text)))


async def _insisting(attempt: Callable[[], Awaitable[T]]) -> T:
    for wait in _WAITS:
        try:
            return await attempt()
        except SendError as error:
            await asyncio.sleep(error.retry_after or wait)
        except ModelError as error:
            if not error.may_pass or wait > 5:
                raise
            await asyncio.sleep(wait)
    return await attempt()
