"""A server's audio endpoints: transcription, the Speech API and the Realtime API.

As OpenAI's own, it has only the models that the SDK lists with no announced end.
"""

import base64
import json
import re
from functools import cache
from pathlib import PurePath
from typing import get_type_hints

from aiohttp import web
from pydantic import TypeAdapter

from tests.fakes import sdks
from tests.fakes.providers import Refusal, require

_FORMATS = ("flac", "mp3", "mp4", "mpeg", "mpga", "m4a", "ogg", "wav", "webm")
_LONGEST_RESPONSE = 2000
"""In characters. It stands for the limit on a response's tokens."""
SAMPLES_A_CHARACTER = 240
USAGE = {"input_tokens": 30, "output_tokens": 12, "total_tokens": 42}


def check_transcription(form, is_openai):
    from openai.types import AudioModel
    from openai.types.audio.transcription_create_params import TranscriptionCreateParamsBase

    for field in form:
        assert field.removesuffix("[]") in TranscriptionCreateParamsBase.__annotations__, field
    assert "languages" not in form, "the SDK sends a list as `languages[]`"
    ending = PurePath(form["file"].filename).suffix.removeprefix(".")
    require(ending in _FORMATS, f"Unsupported file format {ending}")
    if is_openai:
        _require_lasting(form["model"], AudioModel)
    unsupported = "language" if form["model"] == "gpt-transcribe" else "languages[]"
    require(unsupported not in form, f"`{unsupported}` is not supported by {form['model']}.")


def usage_of(transcriber):
    if transcriber != "gpt-transcribe":
        return {"usage": {"type": "duration", "seconds": 3}}
    return {"usage": {"type": "tokens", **USAGE}}


def check_speech(body, is_openai):
    from openai.types.audio import SpeechCreateParams, SpeechModel

    assert _adapter(SpeechCreateParams).validate_python(body) == body
    require(len(body["input"]) <= 4096, "`input` is too long.")
    if is_openai:
        _require_lasting(body["model"], SpeechModel)


def _require_lasting(name, listed):
    is_there = name in sdks.literals(listed) and name not in sdks.ending()
    require(is_there, f"The model `{name}` does not exist or you do not have access to it.")


class Realtime:
    """Reads aloud what follows the first paragraph of a response's instructions."""

    def __init__(self):
        self.read = []
        """The model, the voice and the text of each response."""
        self.says = None
        """What it says in place of the text."""
        self.ending = {"status": "completed"}
        """How each response ends. With None, the server hangs up."""

    async def serve(self, request):
        from openai.types.realtime import RealtimeSessionCreateRequestParam as Session

        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        name = request.query["model"]
        try:
            _require_lasting(name, get_type_hints(Session)["model"])
            await _send(socket, "session.created", session={"type": "realtime", "model": name})
            async for message in socket:
                if message.type == web.WSMsgType.PONG:
                    continue
                await self._respond(socket, name, json.loads(message.data))
        except Refusal as refusal:
            error = {"type": "invalid_request_error", "message": str(refusal)}
            await _send(socket, "error", error=error)
        await socket.close()
        return socket

    async def _respond(self, socket, name, event):
        from openai.types.realtime import ResponseCreateEventParam
        from openai.types.realtime.realtime_response_create_audio_output_param import OutputVoice

        checked = _adapter(ResponseCreateEventParam).validate_python(event)
        checked["response"]["input"] = list(checked["response"]["input"])
        assert checked == event, "a field that the API does not have"
        response = event["response"]
        assert response["output_modalities"] == ["audio"]
        assert response["audio"]["output"]["format"] == {"type": "audio/pcm", "rate": 24000}
        voice = response["audio"]["output"]["voice"]
        require(voice in sdks.literals(OutputVoice), f"Invalid value: '{voice}'.")
        text = response["instructions"].partition("\n\n")[2]
        self.read.append((name, voice, text))

        await socket.ping()
        assert (await socket.receive(timeout=10)).type == web.WSMsgType.PONG
        said = (self.says or text)[:_LONGEST_RESPONSE]
        place = {"response_id": "resp_1", "item_id": "item_1", "output_index": 0}
        place["content_index"] = 0
        await _send(socket, "response.created", response={"status": "in_progress"})
        for piece in re.findall(r"(?s).{1,200}", said):
            samples = b"\x00\x20\x00\xe0" * (SAMPLES_A_CHARACTER * len(piece) // 2)
            delta = base64.b64encode(samples).decode()
            await _send(socket, "response.output_audio.delta", delta=delta, **place)
        await _send(socket, "response.output_audio_transcript.done", transcript=said, **place)
        if len(text) > _LONGEST_RESPONSE:
            cut = {"status": "incomplete", "status_details": {"reason": "max_output_tokens"}}
            await _send(socket, "response.done", response=cut)
        elif self.ending:
            await _send(socket, "response.done", response={**self.ending, "usage": USAGE})
        else:
            await socket.close()


async def _send(socket, kind, **fields):
    from openai.types.realtime import RealtimeServerEvent

    event = {"type": kind, "event_id": "event_1", **fields}
    _adapter(RealtimeServerEvent).validate_python(event)
    await socket.send_json(event)


@cache
def _adapter(kind):
    return TypeAdapter(kind)
