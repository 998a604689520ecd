"""The voices: Piper's on this machine, or those of an OpenAI-compatible server."""

import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import httpx
from msgspec import Struct, structs

from bot.features.speech.script import Script
from bot.home.home import Home, cache_folder
from bot.home.model_settings import is_openai
from bot.home.settings import Setting
from bot.models.base import ModelError, OnUsage
from bot.models.errors import failure
from bot.models.voice import realtime
from bot.models.wire import bearer
from bot.support import children
from bot.support.net import http_client
from common.text import Text
from state import files
from workspaces.fields import Fields
from workspaces.typed import Url, Variable

# Each is made from recordings in the public domain, or under CC0.
LOCAL = (
    "en_US-ljspeech-medium",
    "en_US-john-medium",
    "en_GB-cori-high",
    "cs_CZ-jirka-medium",
    "pl_PL-gosia-medium",
)
HOSTED = ("alloy", "echo", "fable", "nova", "onyx", "shimmer")
_NOT_SET_UP = Text(
    "Rada needs its `speech` extra and the program espeak-ng, or `speech.base_url` in rada.yaml"
)


def _when(fields: Fields, key: str) -> str:
    return fields.choice(key, ("off", "always", "voice"))


class Speech(Struct, frozen=True):
    when: Annotated[str, _when] = "off"
    base_url: Url = ""
    name: str = ""
    key_env: Variable = ""
    voice: str = ""
    """A persona with no voice of its own gets this one."""

    @property
    def model(self) -> str:
        """Returns the model that the server is asked for. An empty name leaves it to the server."""
        if not is_openai(self.base_url):
            return self.name
        # OpenAI ends every Speech API model on 2027-01-06, and homes still name them.
        if not self.name or "tts" in self.name:
            return realtime.MODEL
        return self.name

    @property
    def is_realtime(self) -> bool:
        return is_openai(self.base_url) or self.model.startswith("gpt-realtime")


def _for_guest(hosts: Speech, own: Speech, guest: object) -> Speech:
    return structs.replace(hosts, when=own.when)


SPEECH = Setting("speech", Speech, Speech(), _for_guest, is_guests_too=True)


@dataclass(eq=False, repr=False)
class Voices:
    home: Home
    on_usage: OnUsage

    def all(self) -> tuple[str, ...]:
        speech = self.home.setting(SPEECH)
        if not speech.base_url:
            return LOCAL
        return realtime.VOICES if speech.is_realtime else HOSTED

    def choose(self, own: str, language: str, has_pauses: bool = False) -> str:
        """Picks a voice for the language. Raises ModelError if there is none."""
        speech = self.home.setting(SPEECH)
        has_local = all(map(find_spec, ("av", "onnxruntime"))) and shutil.which("espeak-ng")
        if not (has_local or (speech.base_url and (find_spec("av") or not has_pauses))):
            raise ModelError(_NOT_SET_UP)
        if speech.base_url:
            return next(one for one in (own, speech.voice, HOSTED[0]) if one and one not in LOCAL)
        fitting = (one for one in (own, speech.voice, *LOCAL) if one.startswith(f"{language}_"))
        if voice := next((one for one in fitting if one.count("-") == 2 and "/" not in one), ""):
            return voice
        raise ModelError(Text("there is no voice for this language"))

    async def record(self, script: Script, voice: str, seconds: float) -> bytes:
        """Returns Ogg Opus, or WAV where nothing is installed to encode it. Raises ModelError."""
        speech = self.home.setting(SPEECH)
        parts = list[str | float | bytes](script)
        if speech.base_url:
            parts = [await self._ask(speech, p, voice) if isinstance(p, str) else p for p in script]
            if len(parts) == 1 and isinstance(parts[0], bytes) and _goes_as_it_is(parts[0]):
                return parts[0]
        folder = None if speech.base_url else cache_folder() / "voices" / voice
        try:
            return await children.call(_record, parts, folder, seconds, seconds=900)
        except children.ChildError as error:
            raise ModelError(Text("the voice could not be made"), str(error)) from None

    async def _ask(self, speech: Speech, text: str, voice: str) -> bytes:
        key = self.home.lender.secret(speech.key_env)
        if speech.is_realtime:
            return await realtime.speak(
                speech.base_url, speech.model, key, speech.key_env, voice, text, self.on_usage
            )
        body = {"input": text[:4096], "voice": voice, "response_format": "opus"}
        url = f"{speech.base_url}/audio/speech"
        headers = bearer(key)
        try:
            async with http_client() as client:
                named = {"model": speech.model} if speech.model else {}
                response = await client.post(url, json=named | body, headers=headers, timeout=300)
                if not named and response.status_code in (400, 404, 422, 500):
                    # Some local servers want a name, and know their own voices by this one.
                    named = {"model": "tts-1"}
                    response = await client.post(
                        url, json=named | body, headers=headers, timeout=300
                    )
        except httpx.HTTPError as error:
            reason = Text("the model's server cannot be reached")
            raise ModelError(reason, speech.base_url) from error
        if response.status_code != 200:
            raise failure(response.status_code, response.text, response.headers, speech.key_env)
        return response.content


def is_wav(sound: bytes) -> bool:
    return sound.startswith(b"RIFF")


def _goes_as_it_is(sound: bytes) -> bool:
    return sound.startswith(b"OggS") or (is_wav(sound) and not find_spec("av"))


def _record(parts: list[str | float | bytes], folder: Path | None, seconds: float) -> bytes:
    try:
        from bot.features.speech import sound

        if folder:
            _obtain(folder)
        return sound.record(parts, folder, seconds, pace=1.15 if seconds else 1)
    except MemoryError:
        raise
    # Each of these libraries has errors of its own, which the parent could not load.
    except Exception as error:  # noqa: BLE001
        raise children.ChildError(str(error)[:200]) from None


def _obtain(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with files.locked(folder.with_suffix(".lock")):
        if not folder.exists():
            from bot.models.embedded import hub

            region, speaker, quality = folder.name.split("-")
            place = f"{region.partition('_')[0]}/{region}/{speaker}/{quality}/{folder.name}"
            for ending in (".onnx.json", ".onnx"):
                hub.download(
                    "rhasspy/piper-voices", place + ending, folder.with_suffix(".download"), False
                )
            folder.with_suffix(".download").rename(folder)
