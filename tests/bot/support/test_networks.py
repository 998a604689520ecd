"""Proxies, redirects to https, and machines that restrict the sandbox."""

import os
import ssl

import pytest
import trustme
from aiohttp import web

from bot.features.shell import mounts
from bot.support import net
from bot.support.proxies import BadProxy, proxy_for
from tests.fakes.model import call
from tests.fakes.web import FakeSite

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch, rada):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
        rada.env.pop(name, None)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ALL_PROXY", "socks5://{}"),
        ("all_proxy", "socks5h://me:p%40ss@{}"),
        ("ALL_PROXY", "socks://{}/"),
        ("HTTP_PROXY", "{}"),
        ("http_proxy", "http://me:p%40ss@{}"),
    ],
)
async def test_telegram_and_the_model_are_reached_through_the_proxy(
    rada, phone, model, telegram, proxy, variable, value
):
    proxy.login = "me:p@ss" if "@" in value else None
    rada.env |= {variable: value.format(proxy.address), "NO_PROXY": "::1,10.0.0.0/8, *.corp"}
    rada.configure(
        model={"base_url": proxy.behind("model.test", model) + "/v1"},
        telegram={"api_url": proxy.behind("telegram.test", telegram)},
    )
    await rada.start()
    assert (await phone.ask("Hello")).body == "Fine."
    assert set(proxy.visits) == {"model.test", "telegram.test"}


@pytest.mark.parametrize(
    ("no_proxy", "url", "is_direct"),
    [
        ("192.168.*", "http://192.168.1.7", True),
        ("", "http://localhost:11434", True),
        ("", "http://[::1]:8080", True),
        ("", "https://example.org", False),
        ("*", "https://example.org", True),
        ("a.test,.example.org", "https://www.example.org", True),
        ("*.example.org", "https://www.example.org", True),
        ("example.org", "https://notexample.org", False),
        ("EXAMPLE.org:8443", "https://example.org:8443", True),
        ("example.org:8443", "https://example.org", False),
        ("a.test 192.168.0.0/16", "http://192.168.4.2:11434", True),
        ("192.168.0.0/16;<local>", "http://192.169.4.2", False),
        ("fd00::/8", "http://[fd00::5]", True),
        ("[fd00::5]", "http://[fd00::5]", True),
    ],
)
def test_no_proxy_as_people_write_it(monkeypatch, no_proxy, url, is_direct):
    monkeypatch.setenv("ALL_PROXY", "socks5://proxy.test")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert proxy_for(url) == (None if is_direct else "socks5://proxy.test:1080")


@pytest.mark.parametrize("value", ["socks4://me:secret@proxy.test", "http://", "http://a:secret"])
async def test_a_proxy_that_cannot_be_used_is_named_without_its_password(rada, monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(BadProxy):
        proxy_for("https://example.org")
    rada.env["ALL_PROXY"] = value
    rada.configure(telegram={"api_url": "http://telegram.test"})
    result = await rada.run("serve")
    assert result.code == 2 and "ALL_PROXY" in result.err and "secret" not in result.err


async def test_a_socks_proxy_that_hangs_up_is_an_outage(rada, app, phone, proxy, monkeypatch):
    proxy.login = "someone:else"
    monkeypatch.setenv("ALL_PROXY", f"socks5://me:x@{proxy.address}")
    rada.configure(model={"base_url": "http://model.test/v1"})
    assert "cannot be reached" in (await phone.ask("Hello")).body


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_fetch_and_the_shell_use_the_proxy_and_keep_their_boundaries(
    rada, attempt, site, proxy, names, monkeypatch, scheme
):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.address}")
    rada.bound("coach", "tools: [fetch, shell]", 'network: ["*.test"]', "confirm_above: external")
    site.pages["/"] = "Fresh bread."
    url = proxy.behind("news.test", site)
    assert "Fresh bread." in (await attempt(call("fetch", url=url)))[0]
    assert "Fresh bread." in (await attempt(call("shell", command=f"curl -s {url}")))[0]
    names["inside.test"] = "127.0.0.1"
    told, _ = await attempt(call("fetch", url=proxy.behind("inside.test", site)))
    assert "private address" in told and proxy.visits == ["news.test"] * 2


async def test_the_service_keeps_the_proxy_and_hides_its_password(rada):
    rada.env |= {"ALL_PROXY": "socks5://me:p%40ss@proxy.test", "no_proxy": "nas"}
    await rada.run("service", "install")
    (unit,) = rada.user.glob(".config/systemd/user/*")
    assert '"ALL_PROXY=socks5://me:p%%40ss@proxy.test"' in unit.read_text()
    assert '"no_proxy=nas"' in unit.read_text() and unit.stat().st_mode & 0o077 == 0


async def test_a_calendar_that_redirects_to_https_is_followed(
    rada, attempt, site, tmp_path, monkeypatch
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    net.tls.cache_clear()
    secure = await FakeSite().start(tls)
    event = "BEGIN:VEVENT\nUID:a\nDTSTART:20270310T140000Z\nSUMMARY:Dentist\nEND:VEVENT"
    secure.pages["/"] = lambda _: web.Response(text=f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")
    rada.configure(calendars={"work": {"url": f"{site.url}/go?to=https://127.0.0.1:{secure.port}"}})
    rada.bound("coach", "tools: [read_calendar]", "network: [calendars]")
    told, _ = await attempt(call("read_calendar", start="2027-03-10"))
    await secure.stop()
    net.tls.cache_clear()
    assert "Dentist" in told


async def test_doctor_gives_the_fix_where_apparmor_stops_bubblewrap(rada, tmp_path):
    refusing = tmp_path / "bin/bwrap"
    refusing.parent.mkdir()
    refusing.write_text(
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
    )
    refusing.chmod(0o755)
    rada.env["PATH"] = f"{refusing.parent}:{rada.env['PATH']}"
    report = (await rada.run("doctor")).out
    assert f"profile bwrap {refusing} flags=(unconfined)" in report and "apparmor_parser" in report

    switch = tmp_path / "switch"
    for setting, is_blamed in (("1\n", True), ("0\n", False)):
        switch.write_text(setting)
        assert ("AppArmor" in mounts.explain_failure("bwrap", "denied", switch)) is is_blamed
