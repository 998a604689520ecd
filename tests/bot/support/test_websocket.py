import asyncio
import ssl

import httpx
import pytest
import trustme
from aiohttp import web

from bot.support import net, websocket
from tests.fakes.server import LoopbackServer


class Echo(LoopbackServer):
    """Sends each message back. At /raw it sends `frames` instead, and then stays silent."""

    frames = b""

    async def handle(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        if request.path == "/raw":
            request.transport.write(self.frames)
            await asyncio.Event().wait()
        async for message in socket:
            await socket.send_str(message.data)
        return socket


@pytest.fixture
async def echo(tmp_path, proxy, monkeypatch):
    """It is reached over TLS, through a proxy's tunnel."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("echo.test").configure_cert(context)
    server = await Echo().start(context)
    proxy.behind("echo.test", server)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("https_proxy", proxy.address)
    net.tls.cache_clear()
    yield server
    net.tls.cache_clear()
    await server.stop()
    assert server.violations == []


async def test_messages_of_each_size_class_go_both_ways(echo):
    async with websocket.connect(httpx.URL("https://echo.test/"), {}, 10) as socket:
        for size in (0, 125, 126, 65_535, 65_536, 300_000):
            await socket.send("x" * size)
            assert await socket.receive() == b"x" * size


async def test_fragments_are_joined_around_a_ping_and_silence_ends_the_wait(echo):
    echo.frames = b"\x01\x03Hel" + b"\x89\x00" + b"\x80\x02lo"
    async with websocket.connect(httpx.URL("https://echo.test/raw"), {}, 1) as socket:
        assert await socket.receive() == b"Hello"
        with pytest.raises(websocket.Closed, match="Timeout"):
            await socket.receive()


async def test_a_message_of_gigabytes_is_refused_before_it_is_read(echo):
    echo.frames = b"\x81\x7f" + (2**32).to_bytes(8)
    async with websocket.connect(httpx.URL("https://echo.test/raw"), {}, 10) as socket:
        with pytest.raises(websocket.Closed, match="too large"):
            await socket.receive()
