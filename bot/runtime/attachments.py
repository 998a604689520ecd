"""Downloads what came with a message, and gets the words out of it."""

import asyncio
import logging
import re
import shutil
import unicodedata
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import regex

from bot.conversation.spend import Spend
from bot.core import failures, phrases
from bot.core.messenger import Messenger
from bot.core.received import File, Received, bare
from bot.core.registry import Registry
from bot.documents import document_reader
from bot.documents.base import LOCKED, Wanted
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.models import pictures
from bot.models.base import ModelError, well_formed
from bot.models.pool import can_see
from bot.models.voice import transcribe
from bot.support.languages import phrase, retold, tr
from bot.support.markup import code, plain
from channels.base import Attachment, Downloads, Incoming, NotShared, Rejected, SendError, TooLarge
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
_NOT_READ = phrase("{name} is saved, but I cannot read it: it {problem}")
_LOCKED = phrase(
    "{name} is saved, but it is locked with a password. Do not send me the password: open the "
    "file, save or print a copy without one, and send that."
)
_PARTLY_READ = phrase("I could not read all of {name}. Missing: {what}.")
_SCANNED_PAGES = 5


@dataclass(eq=False, repr=False)
class Fetcher:
    home: Home
    messenger: Messenger
    registry: Registry
    channel: Downloads
    model: ModelSettings
    """This model will most likely answer."""


async def fetch(fetcher: Fetcher, message: Incoming) -> Received:
    """It is safe to repeat."""
    received = bare(message)
    for attachment in message.files:
        name = code(safe_name(attachment.name)) if attachment.name else tr("That file")
        try:
            await _take(fetcher, attachment, received)
        except TooLarge as error:
            received.problems.append(_TOO_LARGE(name=name, megabytes=error.megabytes))
        except NotShared as error:
            received.problems.append(_NOT_SHARED(name=name, folder=code(error.folder)))
        except (SendError, Rejected, OSError) as error:
            log.warning("A file could not be downloaded: %s", error)
            received.problems.append(_NOT_DOWNLOADED(name=name))
        except ModelError as error:
            log.warning("Speech could not be transcribed, because %s", error)
            received.problems.append(
                _NOT_TRANSCRIBED(reason=failures.in_a_line(fetcher.home, error))
            )
    return received


def safe_name(written: str) -> str:
    """Gives one visible file name of a harmless length, whatever the sender called it."""
    name = re.split(r"[/\\]", unicodedata.normalize("NFC", written))[-1]
    name = "".join(letter if letter.isprintable() else "_" for letter in name)
    path = Path(regex.sub(r"[^\w .,()+-]", "_", name).strip(" .-") or "file")
    return path.stem.encode()[:100].decode(errors="ignore") + path.suffix[:12]


async def _take(fetcher: Fetcher, attachment: Attachment, received: Received) -> None:
    home = fetcher.home
    messenger = fetcher.messenger
    voice = home.settings.voice
    is_speech = attachment.kind in ("voice", "audio")
    if is_speech and not transcribe.is_set_up(voice):
        received.problems.append(phrases.NO_VOICE())
        return
    data = await _insisting(lambda: fetcher.channel.download(attachment))
    text = ""
    if is_speech:
        if transcribe.needs_download(voice):
            messenger.say_once(received.message.chat, "whisper", _FETCHING_WHISPER())
        spend = Spend(home, messenger.store, messenger.clock, messenger)
        text = await _insisting(
            lambda: transcribe.transcribe(home, data, attachment.name, spend.record_speech)
        )
        if not text:
            received.problems.append(tr("I could not hear any words in that."))
    if attachment.kind == "voice":
        received.spoken = text
        received.text = f"{received.text}\n{text}".strip()
        return
    kind = pictures.format_of(data)
    unnamed = f"{attachment.kind}-{messenger.clock.now():%F}.{kind.replace('jpeg', 'jpg') or 'bin'}"
    name = safe_name(attachment.name or unnamed)
    copy = await asyncio.to_thread(home.keep_incoming, data, name)
    file = File(name, copy, text=well_formed(text))
    if upload := await asyncio.to_thread(fetcher.registry.upload_for, file.copy):
        file = replace(file, take=upload.take)
    elif not is_speech:
        is_picture = bool(kind) and len(data) <= pictures.MAX_BYTES
        file = await _read(fetcher, file, is_picture, received.problems)
    received.files.append(file)


async def _read(fetcher: Fetcher, file: File, is_picture: bool, problems: list[str]) -> File:
    """`is_picture` says that a model takes the file as it is."""
    home = fetcher.home
    model = fetcher.model
    # Of another server it is known only by its refusal, and then the text must be there.
    surely_sees = can_see(model) and (
        model.vision == "yes" or model.api in ("anthropic", "responses")
    )
    as_it_is = replace(file, pictures=(file.copy,)) if is_picture else file
    if is_picture and (surely_sees or not shutil.which("tesseract")):
        return as_it_is
    most = _SCANNED_PAGES if can_see(model) else 0
    wanted = Wanted(
        home.settings.language, characters=20_000, pictures=most, needs_ocr=not surely_sees
    )
    try:
        document = await document_reader.read(file.copy, wanted)
    except FileError as error:
        template = _LOCKED if error.problem == LOCKED else _NOT_READ
        if not is_picture:
            problems.append(template(name=code(file.name), problem=plain(retold(error.problem))))
        return as_it_is
    if is_picture:
        return replace(as_it_is, text=well_formed(document.text))
    if document.unread:
        unread = "; ".join(map(retold, document.unread[:10]))
        problems.append(_PARTLY_READ(name=code(file.name), what=plain(unread)))
    seen = await asyncio.to_thread(lambda: tuple(map(home.keep_incoming, document.pictures)))
    text = well_formed(document.text + document.how_to_go_on)
    if not (text or seen or document.unread):
        text = "(It is empty.)"
    return File(file.name, file.copy, seen, text, well_formed(document.table))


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
