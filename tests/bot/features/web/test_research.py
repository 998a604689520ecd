import ssl

import pytest
import trustme
from aiohttp.web import Response

from tests.fakes.model import call, say
from tests.fakes.web import FakeSite


@pytest.fixture
def web(rada, site, proxy, monkeypatch):
    """Three hosts that no boundary lists, and a persona that knows nothing of the person."""
    rada.bound("coach", "tools: [fetch, web_search, write_file]", "network: [search]")
    rada.write("workspaces/coach/AGENTS.md", "---\nshared_memory: false\n---\nYou research.")
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
    monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
    site.pages["/"] = lambda request: Response(text="See http://b.example/ and http://c.example/")
    return [f"{proxy.behind(f'{name}.example', site)}/" for name in "abc"]


async def test_the_fetches_of_one_reply_share_a_card(web, attempt, phone, site):
    _, (card,) = await attempt(say(calls=tuple(call("fetch", url=url).calls[0] for url in web)))
    assert all(url in card.body for url in web) and site.visits == []
    phone.send("What is this?")
    await phone.unread()
    assert (await phone.tap(card, "Approve")).body == "Fine." and len(site.visits) == 3


async def test_one_tap_covers_the_links_of_a_task_but_no_address_that_the_model_made(
    web, app, phone, model, site
):
    model.script(*(call("fetch", url=url) for url in (*web, f"{web[2]}?secret=1")))
    card = await phone.tap(await phone.ask(f"Read {web[0]}"), "For this task")
    assert "secret=1" in card.body and len(site.visits) == 3
    assert list(card.buttons) == ["✅ Approve", "❌ Deny", "♾️ Always"]


async def test_always_on_a_host_holds_after_its_page_and_a_note_cites_only_what_was_read(
    web, app, phone, model, rada
):
    def note(*urls):
        return call(
            "write_file", path="artifacts/quarantine/n.md", content=f"See {', '.join(urls)}."
        )

    model.script(
        call("fetch", url=web[0]),
        call("fetch", url=f"{web[0]}?page=2"),
        note(*web[:2]),
        note(web[0]),
    )
    assert (await phone.tap(await phone.ask("Look it up"), "Always")).body == "Fine."
    assert f"you have not fetched {web[1]}" in model.asked()[-2].last
    assert rada.read("workspaces/coach/artifacts/quarantine/n.md") == f"See {web[0]}."


async def test_a_search_with_no_key_says_where_it_goes_once(
    web, attempt, phone, model, proxy, rada, monkeypatch
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("html.duckduckgo.com").configure_cert(tls)
    authority.cert_pem.write_to_path(rada.user / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(rada.user / "ca.pem"))
    engine = await FakeSite().start(tls)
    engine.pages["/html/"] = (
        '<div class="body"><h2>Figs</h2><a href="http://a.example/">Frost</a></div>'
    )
    proxy.behind("html.duckduckgo.com", engine)
    _, (card,) = await attempt(call("web_search", query="figs"), call("web_search", query="frost"))
    assert "DuckDuckGo, Brave, Mojeek" in card.body and proxy.visits == []
    assert (await phone.tap(card, "Approve")).body == "Fine." and "api: ddgs" in rada.read(
        "rada.yaml"
    )
    await engine.stop()
    assert model.asked()[-1].history.count("Figs\nhttp://a.example/\nFrost") == 2
    assert set(proxy.visits) <= {"html.duckduckgo.com", "search.brave.com", "www.mojeek.com"}
