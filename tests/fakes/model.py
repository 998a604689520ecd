"""A model's server in each provider's dialect. The official SDKs' types check both sides."""

import asyncio
import base64
import inspect
import itertools
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from aiohttp import web
from pydantic import TypeAdapter

from tests.fakes import audio, providers, streams
from tests.fakes.server import LoopbackServer

KEY = "sk-test-0123456789abcdef"
_APIS = {
    "/v1/chat/completions": "openai",
    "/v1/responses": "responses",
    "/v1/messages": "anthropic",
}


@dataclass
class Say:
    """A streamed reply. A piece is text, a number of seconds to wait, or an Event to wait for."""

    pieces: tuple = ()
    calls: tuple = ()
    reasoning: str = ""
    finish: str | None = "stop"
    """None: the stream just ends."""


@dataclass
class Fail:
    status: int
    body: str = '{"error": {"message": "trouble"}}'
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """The stream's bytes, for what no well-behaved server sends."""

    chunks: list


def say(*pieces, **more):
    return Say(pieces, **more)


def call(name, /, **arguments):
    return Say(calls=((name, json.dumps(arguments)),))


def together(*replies, text=""):
    """One reply with the calls of them all."""
    return Say((text,) if text else (), sum((reply.calls for reply in replies), ()))


def data(delta=None, finish=None):
    """One chunk of Chat Completions, for a Raw reply."""
    event = {"choices": [{"delta": delta or {}, "finish_reason": finish}]}
    return f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n".encode()


@dataclass
class Asked:
    body: dict

    @property
    def messages(self):
        """The Responses API's items too, as far as they hold text."""
        items = self.body.get("input", ())
        results = {"role": "tool"}
        return self.body.get("messages") or [
            item if "role" in item else {**results, "content": item["output"]}
            for item in items
            if "role" in item or "output" in item
        ]

    @property
    def system(self):
        body = self.body
        return _text(body.get("system") or body.get("instructions") or self.messages[0]["content"])

    @property
    def last(self):
        return _text(self.messages[-1]["content"])

    @property
    def history(self):
        return "\n".join(_text(m["content"]) for m in self.messages if m["role"] != "system")

    @property
    def everything(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def pictures(self):
        found = re.findall(r'(?:base64,|"data": ")([\w+/=]+)"', self.everything)
        return list(map(base64.b64decode, found))

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def cause(self):
        asked = [_text(m["content"]) for m in self.messages if m["role"] == "user"]
        for cause in ("closing", "compacting"):
            if f"<{cause}>" in asked[-1]:
                return cause
        return "heartbeat" if "<heartbeat>" in asked[0] else "chat"


class FakeModel(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.requests = []
        self.scripts = {"chat": [], "closing": [], "heartbeat": [], "compacting": []}
        self.otherwise = {"chat": "Fine.", "closing": "NO_UPDATE", "heartbeat": "Nothing due"}
        """Each is a reply, or a function from the request to one."""
        self.otherwise["compacting"] = "Notes so far."
        self.key = None
        self.recordings, self.transcript = [], ""
        self.spoken, self.speech = [], None
        """What was to be said, and a coroutine function that gives its sound."""
        self.realtime = audio.Realtime()
        self.language_hints = []
        self.knows_only_whisper = False
        self.has_openais_audio = False
        """Otherwise it takes any name for an audio model, as local servers do."""
        self.pages = {"/v1/models": {"data": [{"id": "text-embed"}, {"id": "test-model"}]}}
        self.checks_types = True
        self.dialect = "openai"
        """Whose rules Chat Completions follows."""
        self.affordable = math.inf
        """The account's balance pays for an answer of so many tokens."""
        self.refusals = []
        """The provider's 400s. A test that expects one takes it out."""
        self._numbers, self._reasoning_of = itertools.count(1), {}

    def script(self, *replies, cause="chat"):
        self.scripts[cause] += replies

    def asked(self, cause="chat"):
        return [request for request in self.requests if request.cause == cause]

    async def handle(self, request):
        if request.path == "/v1/realtime" or request.path.startswith("/v1/audio/"):
            return await self._audio(request)
        if request.method == "GET" or request.path.startswith("/api/"):
            page = self.pages.get(request.path)
            return web.json_response(page or {}, status=200 if page else 404)
        api = _APIS[request.path]
        key = request.headers.get("x-api-key" if api == "anthropic" else "authorization", "")
        if self.key and key != (self.key if api == "anthropic" else f"Bearer {self.key}"):
            return web.json_response({"error": {"message": f"Wrong key: {key}"}}, status=401)
        assert api != "anthropic" or request.headers["anthropic-version"]
        asked = Asked(await request.json())
        try:
            self._check(api, asked.body)
        except providers.Refusal as refusal:
            return self._refuse(refusal)
        self.requests.append(asked)
        script = self.scripts[asked.cause]
        reply = script.pop(0) if script else self.otherwise[asked.cause]
        reply = reply(asked) if callable(reply) else reply
        reply = await reply if inspect.isawaitable(reply) else reply
        reply = say(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Fail):
            return web.Response(status=reply.status, text=reply.body, headers=reply.headers)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for step in (
            reply.chunks if isinstance(reply, Raw) else self._stream(api, reply, asked.body)
        ):
            if isinstance(step, bytes | dict):
                await response.write(step if isinstance(step, bytes) else self._event(api, step))
            else:
                await (step.wait() if isinstance(step, asyncio.Event) else asyncio.sleep(step))
        return response

    async def _audio(self, request):
        if self.key and request.headers.get("authorization") != f"Bearer {self.key}":
            return web.json_response({"error": {"message": "Incorrect API key"}}, status=401)
        endpoints = {
            "/v1/realtime": self.realtime.serve,
            "/v1/audio/transcriptions": self._transcribe,
            "/v1/audio/speech": self._speak,
        }
        try:
            return await endpoints[request.path](request)
        except providers.Refusal as refusal:
            return self._refuse(refusal)

    async def _transcribe(self, request):
        form = await request.post()
        with form["file"].file as sound:
            if self.knows_only_whisper and form["model"] != "whisper-1":
                return web.json_response({"detail": "No such model."}, status=404)
            audio.check_transcription(form, self.has_openais_audio)
            self.recordings.append((form["model"], form["file"].filename, sound.read()))
        self.language_hints += [value for key, value in form.items() if "language" in key]
        return web.json_response({"text": self.transcript, **audio.usage_of(form["model"])})

    async def _speak(self, request):
        body = await request.json()
        if "model" not in body and not self.has_openais_audio:
            return web.json_response({"detail": "model: Field required"}, status=422)
        audio.check_speech(body, self.has_openais_audio)
        self.spoken.append(body)
        if self.speech is None:
            return web.json_response({"error": {"message": "No such voice."}}, status=400)
        return web.Response(body=await self.speech(), content_type="audio/ogg")

    def _refuse(self, refusal):
        self.refusals.append(str(refusal))
        error = {"type": "invalid_request_error", "message": str(refusal)}
        return web.json_response({"error": error}, status=refusal.status)

    def _check(self, api, body):
        moved = "Unsupported parameter: 'reasoning_effort'. It has moved to 'reasoning.effort'."
        providers.require(api != "responses" or "reasoning_effort" not in body, moved)
        self._validate(f"{api} request", body)
        if api == "anthropic":
            providers.check_anthropic(body)
        elif api == "responses":
            providers.check_responses(body, self._reasoning_of)
        else:
            providers.check_balance(body, self.affordable)
            providers.check_chat(body, self.dialect, self._reasoning_of)

    def _stream(self, api, reply, body):
        if api == "anthropic":
            return streams.anthropic(reply, body, self._numbers)
        if api == "responses":
            return streams.responses(reply, body, self._numbers, self._reasoning_of)
        return streams.chat(reply, body, self.dialect, self._numbers, self._reasoning_of)

    def _event(self, api, event):
        # The other providers' chunks are not OpenAI's, which is the point of them.
        if api != "openai" or self.dialect == "openai":
            self._validate(f"{api} event", event)
        name = "" if api == "openai" else f"event: {event['type']}\n"
        return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()

    def _validate(self, kind, value):
        if self.checks_types:
            checked = _adapter(kind).validate_python(value)
            if "request" in kind:
                assert checked.keys() == value.keys(), "a field that the API does not have"
                _exhaust(checked)


@cache
def _adapter(kind):
    if kind.startswith("openai"):
        from openai.types.chat import ChatCompletionChunk as Event
        from openai.types.chat.completion_create_params import (
            CompletionCreateParamsStreaming as Request,
        )
    elif kind.startswith("responses"):
        from openai.types.responses import ResponseStreamEvent as Event
        from openai.types.responses.response_create_params import (
            ResponseCreateParamsStreaming as Request,
        )
    else:
        from anthropic.types import RawMessageStreamEvent as Event
        from anthropic.types.message_create_params import MessageCreateParamsStreaming as Request
    return TypeAdapter(Request if "request" in kind else Event)


def _exhaust(value):
    """pydantic checks an Iterable only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for item in value.values() if isinstance(value, dict) else value:
            _exhaust(item)


def _text(content):
    if isinstance(content, list):
        return "\n".join(block.get("text") or block.get("content") or "" for block in content)
    return content or ""
