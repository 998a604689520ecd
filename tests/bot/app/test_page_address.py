"""`rada doctor` follows `web.url` through an HTTPS proxy that the test runs on loopback."""

import ssl

import aiohttp
import pytest
import trustme
from aiohttp import web

from bot.app.web.check import check_url
from bot.app.web.sessions import ADDRESS
from bot.cli.web import invitation
from bot.core.report import Report
from bot.support import net
from tests.bot.with_page import app_with_page  # noqa: F401
from tests.fakes.server import LoopbackServer


class Proxy(LoopbackServer):
    target = fault = ""

    async def handle(self, request):
        if self.fault in ("down", "other"):
            return web.Response(status=502 if self.fault == "down" else 200, text="Welcome")
        names = ("origin",) if self.fault == "host" else ("origin", "host")
        headers = {name: request.headers[name] for name in names}
        async with (
            aiohttp.ClientSession() as client,
            client.get(self.target + request.path, headers=headers) as answer,
        ):
            if self.fault == "buffers":
                return web.Response(body=await answer.read())
            response = web.StreamResponse(status=answer.status)
            await response.prepare(request)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
            return response


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    net.tls.cache_clear()
    yield authority
    net.tls.cache_clear()


async def test_each_fault_on_the_way_from_a_phone_is_named(app, parts, rada, authority):
    async def found():
        lines = []
        report = Report(str, lambda kind, text: lines.append(f"{kind} {text}"))
        await check_url(parts.home, parts.store.notes, report)
        return "\n".join(lines)

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    proxy = await Proxy().start(tls)
    proxy.target = parts.store.notes.get(ADDRESS)
    url = proxy.url.replace("http:", "https:")
    rada.configure(web={"url": url})
    assert await found() == f"ok {url} leads to this page"
    assert f"{url}/login?code=" in invitation(parts) and "█" in invitation(parts)
    faults = {
        "down": f"status 502. Point its proxy at {proxy.target}",
        "other": "another server",
        "host": "Host and Origin",
        "buffers": "buffering",
    }
    for fault, told in faults.items():
        proxy.fault = fault
        assert told in await found()
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    assert "certificate is not valid" in await found()
    await proxy.stop()
    assert "cannot be reached" in await found()
