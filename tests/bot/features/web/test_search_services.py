"""What the search services and sites say when they give no result."""

import ssl

import pytest
import trustme
from aiohttp import web

from tests.fakes.model import call
from tests.fakes.web import FakeSite

HIT = {"title": "Tea", "url": "https://example.org/tea", "content": "A leaf"}


@pytest.fixture
def search(rada, site, attempt):
    rada.bound("coach", "tools: [web_search, fetch]", f"network: [search, '127.0.0.1:{site.port}']")
    rada.write(".env", f"{rada.read('.env')}BRAVE_API_KEY=brave-key\n")

    async def search(api, *answers):
        waiting = list(answers)
        site.pages["/web/search" if api == "brave" else "/search"] = lambda _: waiting.pop(0)
        rada.configure(search={"api": api, "url": site.url})
        return (await attempt(call("web_search", query="tea")))[0]

    return search


def brave_error(status, detail):
    return web.json_response({"type": "ErrorResponse", "error": {"detail": detail}}, status=status)


@pytest.mark.parametrize("results", [[], [HIT]])
async def test_the_engines_that_searxng_could_not_ask_are_named(search, results):
    blocked = [["google", "Suspended: CAPTCHA"], ["bing", "timeout"]]
    answer = web.json_response({"results": results, "unresponsive_engines": blocked})
    told = await search("searxng", answer)
    assert "google (Suspended: CAPTCHA), bing (timeout)" in told and "No results" not in told
    assert ("A leaf" in told) == bool(results)


@pytest.mark.parametrize(("status", "blames_format"), [(403, True), (502, False)])
async def test_only_a_403_is_blamed_on_searxngs_formats(search, status, blames_format):
    told = await search("searxng", web.Response(status=status, text="<html><p>Not so</p></html>"))
    assert f"HTTP {status}: Not so" in told and ("json format" in told) == blames_format


async def test_searxngs_limiter_is_not_said_to_pass(search):
    told = await search("searxng", web.Response(status=429, text="Too Many Requests"))
    assert "limiter: false" in told and "later" not in told


async def test_braves_rate_limit_is_waited_for_once_and_never_blamed_on_the_key(search):
    limited = [brave_error(429, "Request rate limit exceeded for plan.") for _ in range(3)]
    assert "A leaf" in await search(
        "brave", limited.pop(), web.json_response({"web": {"results": [HIT]}})
    )
    told = await search("brave", *limited)
    assert "rate limit exceeded for plan" in told and "BRAVE_API_KEY" not in told


async def test_a_key_that_brave_refuses_is_named(search):
    told = await search("brave", brave_error(422, "The provided subscription token is invalid."))
    assert "token is invalid. Check BRAVE_API_KEY." in told


async def test_a_sites_refusal_is_quoted_as_untrusted_text(search, site, attempt):
    site.pages["/page"] = lambda _: web.Response(status=451, text="<h1>Not in your country</h1>")
    told, _ = await attempt(call("fetch", url=f"{site.url}/page"))
    assert told.startswith("<untrusted") and "HTTP 451: Not in your country." in told


@pytest.mark.parametrize(
    ("settings", "query", "region"),
    [
        ({"language": "pl"}, "PIT 2027", "pl-pl"),
        ({}, "daňové přiznání lhůta", "cz-cs"),
        ({"search": {"region": "uk-en"}}, "tax return", "uk-en"),
    ],
)
async def test_a_search_with_no_key_is_for_the_persons_region(
    settings, query, region, search, rada, attempt, proxy, monkeypatch
):
    class Engine(FakeSite):
        async def handle(self, request):
            self.visits.append((await request.post())["l"])
            return web.Response(text="<html></html>", content_type="text/html")

    authority = trustme.CA()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("html.duckduckgo.com").configure_cert(tls)
    authority.cert_pem.write_to_path(rada.user / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(rada.user / "ca.pem"))
    monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
    engine = await Engine().start(tls)
    proxy.behind("html.duckduckgo.com", engine)
    rada.configure(search={"api": "ddgs"})
    rada.configure(**settings)
    await attempt(call("web_search", query=query))
    await engine.stop()
    assert engine.visits == [region]
