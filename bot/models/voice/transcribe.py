"""Speech as text, by an OpenAI-compatible server or by Whisper on this machine."""

import importlib.util
from pathlib import Path

import httpx

from bot.home.home import Home, cache_folder
from bot.home.model_settings import is_openai
from bot.home.settings import TRANSCRIBER, WHISPERS, Voice
from bot.models.base import ModelError, OnUsage, ignore_usage, well_formed
from bot.models.errors import failure
from bot.models.wire import bearer, usage_of
from bot.support import children
from bot.support.net import http_client
from common.text import Text

_SECONDS = 1800


def is_set_up(voice: Voice) -> bool:
    return bool(voice.base_url or importlib.util.find_spec("faster_whisper"))


def local_folder(voice: Voice) -> Path:
    if voice.name in WHISPERS:
        return cache_folder() / "models" / f"whisper-{voice.name}"
    return Path(voice.name).expanduser()


def needs_download(voice: Voice) -> bool:
    return not voice.base_url and voice.name in WHISPERS and not local_folder(voice).exists()


async def transcribe(home: Home, audio: bytes, name: str, on_usage: OnUsage = ignore_usage) -> str:
    """Returns the words, or "" if there are none. Raises ModelError."""
    voice = home.settings.voice
    if voice.base_url:
        text = await _by_server(voice, home.lender.secret(voice.key_env), audio, name, on_usage)
    else:
        arguments = (voice.name, str(local_folder(voice)), voice.language)
        try:
            heard = await children.run(
                "bot.models.voice.whisper", *arguments, given=audio, seconds=_SECONDS
            )
        except children.ChildError as error:
            raise ModelError(Text("Whisper could not read it"), str(error)) from None
        text = heard.decode()
    return " ".join(well_formed(text).split())


def _ending(audio: bytes, name: str) -> str:
    """Servers tell the format by this. A voice note has no name, and OpenAI refuses `.opus`."""
    if audio.startswith(b"OggS"):
        return ".ogg"
    return Path(name).suffix.lower() or ".mp4"


async def _by_server(voice: Voice, key: str, audio: bytes, name: str, on_usage: OnUsage) -> str:
    url = f"{voice.base_url}/audio/transcriptions"
    name = "speech" + _ending(audio, name)

    async def ask(client: httpx.AsyncClient, model: str) -> httpx.Response:
        form = {"model": model}
        if voice.language:
            form["languages[]" if model.startswith(TRANSCRIBER) else "language"] = voice.language
        files = {"file": (name, audio)}
        return await client.post(url, data=form, files=files, headers=bearer(key), timeout=300)

    try:
        async with http_client() as client:
            response = await ask(client, voice.name)
            may_be_local = voice.name == TRANSCRIBER and not is_openai(voice.base_url)
            if may_be_local and response.status_code in (400, 404, 422, 500):
                # Some local servers know their own Whisper only by this name.
                response = await ask(client, "whisper-1")
        if response.status_code != 200:
            raise failure(response.status_code, response.text, response.headers, voice.key_env)
        body = response.json()
        text = str(body["text"])
    except httpx.HTTPError as error:
        reason = Text("the model's server cannot be reached")
        raise ModelError(reason, url, may_pass=True) from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(Text("the model's server sent something unreadable")) from error
    usage = usage_of(body.get("usage"), "input_tokens", "output_tokens")
    if usage and usage.input:  # Some models are billed by the second.
        on_usage(voice.name, usage)
    return text
