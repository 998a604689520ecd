"""Downloads what came with a message, and gets the words out of it."""

import asyncio
import hashlib
import logging
import re
import unicodedata
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import regex

from bot.core import documents, failures, phrases
from bot.core.messenger import Messenger
from bot.core.received import File, Received, bare
from bot.core.registry import Registry
from bot.core.tools import ToolError
from bot.home.home import Home
from bot.models import pictures
from bot.models.base import ModelError, well_formed
from bot.models.voice import transcribe
from bot.support.languages import phrase, tr
from bot.support.markup import code
from channels.base import Attachment, Downloads, Incoming, NotShared, Rejected, SendError, TooLarge
from state import files
from workspaces.text import FileError

log = logging.getLogger(__name__)

T = TypeVar("T")
_WAITS = (0.5, 2, 5, 15, 30, 60)
_FETCHING_WHISPER = phrase("I am downloading the speech model, once. It may take a few minutes.")
_NOT_TRANSCRIBED = phrase("I could not transcribe that, because {reason}.")
_TOO_LARGE = phrase(
    "{name} is over the {megabytes} MB that a bot may download. Send a smaller one, or put it in "
    "the advisor's folder."
)
_NOT_DOWNLOADED = phrase("{name} could not be downloaded. Please send it again.")
_NOT_SHARED = phrase(
    "{name} lies on your Bot API server, in {folder}, which I cannot read. Share that folder with"
    " Rada under the same path, or run the server without `--local`."
)
_NOT_READ = phrase(
    "{name} is saved, but I cannot read it. I read PDF and DOCX files that are not locked, and "
    "text or CSV of up to 4 MB."
)


async def fetch(
    home: Home, messenger: Messenger, registry: Registry, channel: Downloads, message: Incoming
) -> Received:
    """Safe to repeat."""
    received = bare(message)
    for attachment in message.files:
        name = code(safe_name(attachment.name)) if attachment.name else tr("That file")
        try:
            await _take(home, messenger, registry, channel, attachment, received)
        except TooLarge as error:
            received.problems.append(_TOO_LARGE(name=name, megabytes=error.megabytes))
        except NotShared as error:
            received.problems.append(_NOT_SHARED(name=name, folder=code(error.folder)))
        except (SendError, Rejected, OSError) as error:
            log.warning("A file could not be downloaded: %s", error)
            received.problems.append(_NOT_DOWNLOADED(name=name))
        except ModelError as error:
            log.warning("Speech could not be transcribed, because %s", error)
            received.problems.append(_NOT_TRANSCRIBED(reason=failures.in_a_line(home, error)))
    return received


def safe_name(written: str) -> str:
    """One visible file name of a harmless length, whatever the sender called it."""
    name = re.split(r"[/\\]", unicodedata.normalize("NFC", written))[-1]
    name = "".join(letter if letter.isprintable() else "_" for letter in name)
    path = Path(regex.sub(r"[^\w .,()+-]", "_", name).strip(" .-") or "file")
    return path.stem.encode()[:100].decode(errors="ignore") + path.suffix[:12]


async def _take(
    home: Home,
    messenger: Messenger,
    registry: Registry,
    channel: Downloads,
    attachment: Attachment,
    received: Received,
) -> None:
    is_speech, voice = attachment.kind in ("voice", "audio"), home.settings.voice
    if is_speech and not transcribe.is_set_up(voice):
        received.problems.append(phrases.NO_VOICE())
        return
    data, text = await _insisting(lambda: channel.download(attachment)), ""
    if is_speech:
        if transcribe.needs_download(voice):
            messenger.say_once(received.message.chat, "whisper", _FETCHING_WHISPER())
        text = await _insisting(lambda: transcribe.transcribe(home, data, attachment.name))
        if not text:
            received.problems.append(tr("I could not hear any words in that."))
    if attachment.kind == "voice":
        received.spoken, received.text = text, f"{received.text}\n{text}".strip()
        return
    kind = pictures.format_of(data)
    unnamed = f"{attachment.kind}-{messenger.clock.now():%F}.{kind.replace('jpeg', 'jpg') or 'bin'}"
    name = safe_name(attachment.name or unnamed)
    copy = home.run / "incoming" / f"{hashlib.sha256(data).hexdigest()[:24]}-{name}"
    await asyncio.to_thread(files.replace, copy, data)
    is_picture = bool(kind) and len(data) <= pictures.MAX_BYTES
    taker = await asyncio.to_thread(registry.taker_of, copy)
    if not is_picture and not is_speech and taker is None:
        try:
            text = await documents.read(copy) or "(It is empty.)"
        except (ToolError, FileError):
            received.problems.append(_NOT_READ(name=code(name)))
    received.files.append(File(name, copy, is_picture, well_formed(text), taker))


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
