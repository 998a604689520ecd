"""A proxy on loopback that speaks HTTP and SOCKS5, and leads only to the test's own servers."""

import asyncio
import base64
from contextlib import suppress
from urllib.parse import urlsplit


class FakeProxy:
    def __init__(self):
        self.ports = {}
        """The loopback port behind each name."""
        self.visits = []
        self.login = None

    async def start(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def stop(self):
        self._server.close()

    def behind(self, name, server):
        """The server's address under a name that only this proxy knows."""
        self.ports[name] = urlsplit(server.url).port
        return f"http://{name}"

    async def _serve(self, reader, writer):
        with suppress(OSError, EOFError, KeyError, asyncio.CancelledError):
            first = await reader.readexactly(1)
            greet = self._socks if first == b"\5" else self._http
            name, forwarded = await greet(first, reader, writer)
            self.visits.append(name)
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.ports[name])
            far_writer.write(forwarded)
            await asyncio.gather(_pipe(reader, far_writer), _pipe(far_reader, writer))
        writer.close()

    async def _socks(self, first, reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        await counted()
        writer.write(b"\5\2" if self.login else b"\5\0")
        if self.login:
            await reader.readexactly(1)
            if b":".join([await counted(), await counted()]).decode() != self.login:
                raise EOFError
            writer.write(b"\1\0")
        assert await reader.readexactly(4) == b"\5\1\0\3", "the name was looked up beforehand"
        name = await counted()
        await reader.readexactly(2)
        writer.write(b"\5\0\0\1" + bytes(6))
        return name.decode(), b""

    async def _http(self, first, reader, writer):
        head = first + await reader.readuntil(b"\r\n\r\n")
        if self.login and base64.b64encode(self.login.encode()) not in head:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            raise EOFError
        method, target = head.decode().split()[:2]
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            return target.partition(":")[0], b""
        # One request a connection, since the next may be for another name.
        head = head.replace(b"Connection: keep-alive", b"Connection: close")
        return urlsplit(target).hostname, head


async def _pipe(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
    finally:
        writer.close()
