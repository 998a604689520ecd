"""A WebSocket client for text messages (RFC 6455).

It runs on a connection that httpx has opened, so it has the proxies and the certificates of every
other request.
"""

import base64
import hashlib
import secrets
import struct
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from itertools import cycle

import httpcore
import httpx

from bot.support.net import http_client

_CONTINUATION = 0x0
_TEXT = 0x1
_CLOSE = 0x8
_PING = 0x9
_PONG = 0xA
_FINAL = 0x80
_MASKED = 0x80
_NORMAL_CLOSURE = struct.pack("!H", 1000)
_HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_MAX_MESSAGE_BYTES = 16_000_000
_NETWORK_ERRORS = (httpcore.NetworkError, httpcore.TimeoutException, OSError)


class Refused(Exception):
    """The server answered with plain HTTP. The response's body has been read."""

    def __init__(self, response: httpx.Response) -> None:
        super().__init__(f"HTTP {response.status_code}")
        self.response = response


class Closed(Exception):
    """The connection has ended, has gone silent or has broken the protocol."""


class WebSocket:
    def __init__(self, stream: httpcore.AsyncNetworkStream, timeout: float) -> None:
        self._stream = stream
        self._timeout = timeout
        self._buffer = bytearray()

    async def send(self, text: str) -> None:
        """Raises Closed."""
        await self._write(_TEXT, text.encode())

    async def receive(self) -> bytes:
        """Returns the next message, and answers the pings that come before it. Raises Closed."""
        message = bytearray()
        while True:
            first, second = await self._read(2)
            size = second
            if second in (126, 127):
                size = int.from_bytes(await self._read(2 if second == 126 else 8))
            if second & _MASKED or len(message) + size > _MAX_MESSAGE_BYTES:
                raise Closed("the server sent a frame that is masked or too large")
            payload = await self._read(size)
            opcode = first & 0x0F
            if opcode == _CLOSE:
                raise Closed(payload[2:].decode(errors="replace"))
            if opcode == _PING:
                await self._write(_PONG, payload)
            elif opcode in (_TEXT, _CONTINUATION):
                message += payload
                if first & _FINAL:
                    return bytes(message)

    async def close(self) -> None:
        """Is safe on a connection that has ended."""
        with suppress(Closed):
            await self._write(_CLOSE, _NORMAL_CLOSURE)

    async def _read(self, size: int) -> bytes:
        while len(self._buffer) < size:
            try:
                more = await self._stream.read(65_536, self._timeout)
            except _NETWORK_ERRORS as error:
                raise Closed(repr(error)) from error
            if not more:
                raise Closed("the server hung up")
            self._buffer += more
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    async def _write(self, opcode: int, payload: bytes) -> None:
        size = len(payload)
        if size < 126:
            head = struct.pack("!BB", _FINAL | opcode, _MASKED | size)
        elif size < 65_536:
            head = struct.pack("!BBH", _FINAL | opcode, _MASKED | 126, size)
        else:
            head = struct.pack("!BBQ", _FINAL | opcode, _MASKED | 127, size)
        mask = secrets.token_bytes(4)
        masked = bytes(byte ^ key for byte, key in zip(payload, cycle(mask)))
        try:
            await self._stream.write(head + mask + masked, self._timeout)
        except _NETWORK_ERRORS as error:
            raise Closed(repr(error)) from error


@asynccontextmanager
async def connect(
    url: httpx.URL, headers: Mapping[str, str], timeout: float
) -> AsyncIterator[WebSocket]:
    """Opens an http or https address as a WebSocket. Raises Refused or httpx.HTTPError."""
    nonce = base64.b64encode(secrets.token_bytes(16)).decode()
    digest = hashlib.sha1((nonce + _HANDSHAKE_GUID).encode(), usedforsecurity=False).digest()
    upgrade = {
        **headers,
        "connection": "Upgrade",
        "upgrade": "websocket",
        "sec-websocket-key": nonce,
        "sec-websocket-version": "13",
    }
    async with (
        http_client() as client,
        client.stream("GET", url, headers=upgrade, timeout=timeout) as response,
    ):
        if response.status_code != 101:
            await response.aread()
            raise Refused(response)
        if response.headers.get("sec-websocket-accept") != base64.b64encode(digest).decode():
            raise httpx.RemoteProtocolError("The server did not complete the WebSocket handshake.")
        socket = WebSocket(response.extensions["network_stream"], timeout)
        try:
            yield socket
        finally:
            await socket.close()
