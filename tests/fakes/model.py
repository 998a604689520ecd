"""A model's server that speaks both wire formats. The official SDKs' types check both sides."""

import asyncio
import base64
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from aiohttp import web
from pydantic import TypeAdapter

from tests.fakes.server import LoopbackServer

KEY = "sk-test-0123456789abcdef"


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


@dataclass
class Asked:
    body: dict

    @property
    def system(self):
        return _text(self.body.get("system") or self.body["messages"][0]["content"])

    @property
    def last(self):
        return _text(self.body["messages"][-1]["content"])

    @property
    def history(self):
        turns = [m for m in self.body["messages"] if m["role"] != "system"]
        return "\n".join(_text(message["content"]) for message in turns)

    @property
    def everything(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def pictures(self):
        contents = (m["content"] for m in self.body["messages"] if isinstance(m["content"], list))
        images = (b for blocks in contents for b in blocks if b["type"].startswith("image"))
        texts = (b["source"]["data"] if "source" in b else b["image_url"]["url"] for b in images)
        return [base64.b64decode(text.rpartition(",")[2]) for text in texts]

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def cause(self):
        asked = [_text(m["content"]) for m in self.body["messages"] if m["role"] == "user"]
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
        self.pages = {"/v1/models": {"data": [{"id": "text-embed"}, {"id": "test-model"}]}}
        self.checks_types = True
        self._call_ids = itertools.count(1)

    def script(self, *replies, cause="chat"):
        self.scripts[cause] += replies

    def asked(self, cause="chat"):
        return [request for request in self.requests if request.cause == cause]

    async def handle(self, request):
        if request.method == "GET":
            page = self.pages.get(request.path)
            return web.json_response(page or {}, status=200 if page else 404)
        if request.path == "/v1/audio/transcriptions":
            form = await request.post()
            with form["file"].file as audio:
                self.recordings.append((form["model"], form["file"].filename, audio.read()))
            return web.json_response({"text": self.transcript})
        is_anthropic = request.path == "/v1/messages"
        assert is_anthropic or request.path == "/v1/chat/completions"
        key = request.headers.get("x-api-key" if is_anthropic else "authorization", "")
        if self.key and key != (self.key if is_anthropic else f"Bearer {self.key}"):
            return web.json_response({"error": {"message": f"Wrong key: {key}"}}, status=401)
        asked = Asked(await request.json())
        if is_anthropic:
            assert request.headers["anthropic-version"]
        (self._check_anthropic if is_anthropic else self._check_openai)(asked.body)
        self.requests.append(asked)
        script = self.scripts[asked.cause]
        reply = script.pop(0) if script else self.otherwise[asked.cause]
        reply = reply(asked) if callable(reply) else reply
        reply = say(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Fail):
            return web.Response(status=reply.status, text=reply.body, headers=reply.headers)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        stream = self._anthropic if is_anthropic else self._openai
        for step in reply.chunks if isinstance(reply, Raw) else stream(reply, asked):
            if isinstance(step, bytes):
                await response.write(step)
            else:
                await (step.wait() if isinstance(step, asyncio.Event) else asyncio.sleep(step))
        return response

    def _check_openai(self, body):
        self._validate("openai request", body)
        roles = [message["role"] for message in body["messages"]]
        assert roles[0] == "system" and "system" not in roles[1:], "one system message, first"
        assert roles[1] == "user" and roles[-1] != "assistant", f"roles are {roles}"
        owed = []
        for message in body["messages"]:
            if message["role"] == "tool":
                assert message["tool_call_id"] in owed, "a result without its call"
                owed.remove(message["tool_call_id"])
                continue
            assert not owed, "a call without its result"
            assert message["content"] or message.get("tool_calls"), "an empty message"
            owed = [call["id"] for call in message.get("tool_calls", ())]
            for made in message.get("tool_calls", ()):
                assert isinstance(json.loads(made["function"]["arguments"]), dict)
        assert not owed, "a call without its result"

    def _check_anthropic(self, body):
        self._validate("anthropic request", body)
        owed, seen = [], []
        for number, message in enumerate(body["messages"]):
            assert message["role"] == ("user", "assistant")[number % 2], "roles must alternate"
            blocks = message["content"]
            results = [b["tool_use_id"] for b in blocks[: len(owed)] if b["type"] == "tool_result"]
            assert results == owed, "each call needs its result first in the next message"
            assert all(b["type"] != "tool_result" for b in blocks[len(owed) :])
            assert blocks and all(b["text"].strip() for b in blocks if b["type"] == "text")
            owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
            seen += owed
        assert not owed and body["messages"][-1]["role"] == "user"
        assert len(set(seen)) == len(seen) and all(re.fullmatch(r"[\w-]+", name) for name in seen)

    def _openai(self, reply, asked):
        def chunk(delta=None, finish=None, **more):
            choices = [] if more else [{"index": 0, "delta": delta or {}, "finish_reason": finish}]
            event = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
            return self._event("openai event", {**event, "choices": choices, **more})

        yield chunk({"role": "assistant", "reasoning_content": reply.reasoning})
        for piece in reply.pieces:
            yield chunk({"content": piece}) if isinstance(piece, str) else piece
        for index, (name, arguments) in enumerate(reply.calls):
            first = {"id": f"call_{next(self._call_ids)}", "type": "function"}
            for extra, function in (
                (first, {"name": name, "arguments": arguments[:5]}),
                ({}, {"arguments": arguments[5:]}),
            ):
                yield chunk({"tool_calls": [{"index": index, **extra, "function": function}]})
        if reply.finish:
            yield chunk(
                finish="tool_calls" if reply.calls and reply.finish == "stop" else reply.finish
            )
            if asked.body["stream_options"]["include_usage"]:
                read = len(asked.everything) // 4
                usage = {"prompt_tokens": read, "completion_tokens": 7, "total_tokens": read + 7}
                yield chunk(usage={**usage, "prompt_tokens_details": {"cached_tokens": 20}})
            yield b"data: [DONE]\n\n"

    def _anthropic(self, reply, asked):
        def event(kind, **fields):
            data = self._event("anthropic event", {"type": kind, **fields})
            return f"event: {kind}\n".encode() + data

        usage = {"input_tokens": 5, "output_tokens": 1}
        usage |= {"cache_read_input_tokens": 900, "cache_creation_input_tokens": 100}
        message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
        yield event("message_start", message={**message, "usage": usage})
        yield b'event: ping\ndata: {"type": "ping"}\n\n'
        blocks = []
        if reply.reasoning:
            deltas = [("thinking", "thinking", reply.reasoning), ("signature", "signature", "c2ln")]
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        if reply.pieces:
            blocks.append(
                ({"type": "text", "text": ""}, [("text", "text", p) for p in reply.pieces])
            )
        for name, arguments in reply.calls:
            use = {"type": "tool_use", "id": f"toolu_{next(self._call_ids)}", "name": name}
            halves = [("input_json", "partial_json", p) for p in (arguments[:5], arguments[5:])]
            blocks.append(({**use, "input": {}}, halves))
        for index, (block, deltas) in enumerate(blocks):
            yield event("content_block_start", index=index, content_block=block)
            for kind, name, piece in deltas:
                delta = {"type": f"{kind}_delta", name: piece}
                is_text = isinstance(piece, str)
                yield event("content_block_delta", index=index, delta=delta) if is_text else piece
            yield event("content_block_stop", index=index)
        if reply.finish:
            stop = "tool_use" if reply.calls else "end_turn"
            reason = {"length": "max_tokens", "content_filter": "refusal"}.get(reply.finish, stop)
            yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 7})
            yield event("message_stop")

    def _event(self, kind, event):
        self._validate(kind, event)
        return f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()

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
