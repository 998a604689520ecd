"""The sandbox's only way out: an HTTP proxy that judges each host as `fetch` does.

The sandbox has a loopback of its own and nothing more. A few lines of Python open a port there,
hand the listening socket to Rada, and become the shell.
"""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx

from bot.core.egress import Resolve, Route, checked_route
from bot.core.tools import ToolContext, ToolError, Trace
from bot.support.net import host_of, tls
from common.text import Text

ENVIRONMENT = dict.fromkeys(
    ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:3128"
)

_HAND_OVER = """
import os, socket, sys
port = socket.create_server(("127.0.0.1", 3128))
with socket.socket(fileno=int(sys.argv[1])) as rada:
    socket.send_fds(rada, [b"."], [port.fileno()])
os.execv(sys.argv[2], sys.argv[2:])
"""


class Proxy:
    def __init__(self, resolve: Resolve, context: ToolContext, trace: Trace) -> None:
        self._resolve = resolve
        self._context = context
        self._trace = trace
        self._allowance = context.persona.boundaries.confirm.download_over - context.downloaded
        self._connections: set[asyncio.Task[object]] = set()
        self.refusals: list[str] = []

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[tuple[list[str], int]]:
        """Gives the words to put before the command, and the descriptor that it must inherit."""
        ours, theirs = socket.socketpair()
        accepting = asyncio.create_task(self._accept(ours))
        python = str(Path(sys.executable).resolve())
        try:
            yield [python, "-I", "-S", "-c", _HAND_OVER, str(theirs.fileno())], theirs.fileno()
        finally:
            theirs.close()
            for task in (accepting, *self._connections):
                task.cancel()
            await asyncio.gather(accepting, *self._connections, return_exceptions=True)
            ours.close()

    async def _accept(self, channel: socket.socket) -> None:
        _, descriptors, _, _ = await asyncio.to_thread(socket.recv_fds, channel, 1, 1)
        server = await asyncio.start_server(self._serve, sock=socket.socket(fileno=descriptors[0]))
        try:
            await asyncio.Event().wait()
        finally:
            server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if task := asyncio.current_task():
            self._connections.add(task)
        broken = (OSError, ValueError, EOFError, asyncio.LimitOverrunError, httpx.InvalidURL)
        try:
            with suppress(*broken, asyncio.CancelledError):
                await self._relay(reader, writer)
        except ToolError as refusal:
            self.refusals.append(str(refusal))
            writer.write(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n")
        finally:
            writer.close()

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        first, *headers = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
        method, target, version = first.split()
        url = httpx.URL(f"https://{target}" if method == "CONNECT" else target)
        host = host_of(url)
        context = self._context
        if context.persona.boundaries.network.for_host(host) != "allow":
            raise ToolError(
                Text(
                    "{host} is not listed in `network` in {file}.",
                    host=host,
                    file=context.paths.rules_file,
                )
            )
        route = await checked_route(self._resolve, context, url)
        far_reader, far_writer = await _connect(route, host.port)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            kept = [
                h for h in headers if not h.lower().startswith(("host:", "connection:", "proxy-"))
            ]
            lines = [
                f"{method} {url.raw_path.decode()} {version}",
                f"Host: {url.netloc.decode()}",
                *kept,
            ]
            far_writer.write("\r\n".join([*lines, "Connection: close", "", ""]).encode("latin-1"))
        sending = asyncio.create_task(_pipe(reader, far_writer))
        try:
            while data := await far_reader.read(65536):
                self._trace.downloaded += len(data)
                if self._trace.downloaded > self._allowance:
                    self.refusals.append(
                        f"It passed `download_over` in {context.paths.rules_file}."
                    )
                    return
                writer.write(data)
                await writer.drain()
        finally:
            sending.cancel()
            far_writer.close()


async def _connect(route: Route, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    if route.proxy:
        return await _tunnel(route.proxy, route.hosts[0], port)
    for address in route.hosts[:-1]:
        with suppress(OSError):
            async with asyncio.timeout(10):
                return await asyncio.open_connection(address, port)
    return await asyncio.open_connection(route.hosts[-1], port)


async def _tunnel(
    proxy: httpx.URL, name: str, port: int
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    from python_socks import ProxyError, ProxyType
    from python_socks.async_.asyncio.v2 import Proxy as Upstream

    upstream = Upstream(
        ProxyType.SOCKS5 if proxy.scheme == "socks5" else ProxyType.HTTP,
        proxy.host,
        proxy.port or (443 if proxy.scheme == "https" else 80),
        proxy.username or None,
        proxy.password or None,
        rdns=True,
        proxy_ssl=tls(True) if proxy.scheme == "https" else None,
    )
    try:
        stream = await upstream.connect(name, port, timeout=30)
    except (ProxyError, OSError) as error:
        raise ToolError(f"The machine's proxy gave no way to {name} ({error}).") from None
    return stream.reader, stream.writer


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
