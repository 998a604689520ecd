"""Telegram and an instant model in one server. It checks nothing, so that any bot can use it."""

import asyncio
import itertools
import json
import re
import time
from contextlib import suppress
from typing import Any

from aiohttp import web

TOKEN = "7000000001:AAExampleExampleExampleExampleExamp"


class FarSide:
    def __init__(self) -> None:
        self.url = "http://127.0.0.1"
        self.model_seconds = 0.0
        self.streams_slowly = False
        self.requests: list[str] = []
        self.answer = "You are doing well."
        self.shown: dict[int, str] = {}
        """Each message in the chats, as it stands now."""
        self.is_down = False
        """Sends get one 429, and then 502."""
        self._has_asked_for_a_pause = False
        self._updates: list[dict[str, Any]] = []
        self._arrived = asyncio.Event()
        self._ids = itertools.count(1)
        self._waiting: dict[str, asyncio.Future[float]] = {}

    async def start(self) -> None:
        app = web.Application(client_max_size=10**8)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_route("*", "/bot{token}/{method}", self._bot_api)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def turn(self, user: int, text: str = "How am I doing?") -> float:
        """Seconds from a message's arrival until the whole answer stands in the chat."""
        number = next(self._ids)
        answered = self._waiting[f"pong{number}x"] = asyncio.Future()
        started = time.perf_counter()
        self.send(user, f"{text} ping{number}x")
        return await asyncio.wait_for(answered, 120) - started

    def send(self, user: int, text: str) -> None:
        person = {"id": user, "is_bot": False, "first_name": "Tester"}
        message = {**self._message(user, text), "from": person}
        self._updates.append({"update_id": next(self._ids), "message": message})
        self._arrived.set()

    def _message(self, chat: int, text: str) -> dict[str, Any]:
        where = {"id": chat, "type": "private"}
        return {
            "message_id": next(self._ids),
            "date": int(time.time()),
            "chat": where,
            "text": text,
        }

    async def _bot_api(self, request: web.Request) -> web.Response:
        form = await request.json() if "json" in request.content_type else await request.post()
        result: object = True
        match request.match_info["method"]:
            case "getMe":
                result = {"id": 7000000001, "is_bot": True, "first_name": "B", "username": "b_bot"}
            case "getUpdates":
                offset = int(form.get("offset", 0))
                self._updates = [u for u in self._updates if u["update_id"] >= offset]
                if not self._updates:
                    self._arrived.clear()
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._arrived.wait(), int(form.get("timeout", 0)))
                result = self._updates
            case "sendMessage" | "editMessageText" if self.is_down:
                if self._has_asked_for_a_pause:
                    return web.Response(status=502)
                self._has_asked_for_a_pause = True
                pause = {"error_code": 429, "description": "Wait", "parameters": {"retry_after": 1}}
                return web.json_response({"ok": False, **pause}, status=429)
            case "sendMessage" | "editMessageText":
                self._has_asked_for_a_pause = False
                for mark in re.findall(r"pong\d+x", form["text"]):
                    if waiting := self._waiting.pop(mark, None):
                        waiting.set_result(time.perf_counter())
                result = message = self._message(int(form["chat_id"]), form["text"])
                self.shown[int(form.get("message_id", message["message_id"]))] = form["text"]
            case _:
                pass
        return web.json_response({"ok": True, "result": result})

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        body = await request.text()
        self.requests.append(body)
        number = re.findall(r"ping(\d+)x", body[body.rfind(" ping") :]) or ["0"]
        message = {"role": "assistant", "content": f"{self.answer} pong{number[0]}x"}
        is_stream = '"stream": true' in body or '"stream":true' in body
        choice = {"index": 0, "delta" if is_stream else "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {"id": "c", "created": 1, "model": "m", "choices": [choice], "usage": usage}
        if is_stream and self.streams_slowly:
            return await self._stream(request, reply, message["content"])
        await asyncio.sleep(self.model_seconds)
        if not is_stream:
            return web.json_response(reply)
        events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
        return web.Response(text=events, content_type="text/event-stream")

    async def _stream(
        self, request: web.Request, reply: dict[str, Any], text: str
    ) -> web.StreamResponse:
        """A word every 50 ms."""
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for word in (*re.findall(r"\S+\s*", text), ""):
            choice = {
                "index": 0,
                "delta": {"content": word},
                "finish_reason": None if word else "stop",
            }
            await response.write(f"data: {json.dumps({**reply, 'choices': [choice]})}\n\n".encode())
            await asyncio.sleep(0.05)
        return response
