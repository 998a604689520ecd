"""XOAUTH2 by a device code, on Dovecot."""

import asyncio
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.features.mail.accounts import accounts
from tests.bot.features.mail.test_mail import letter
from tests.fakes.model import call
from tests.fakes.server import until
from tests.fakes.sign_in import CLIENT_ID
from tests.harness import needs, started, tick


def configure(rada, oauth=(), **keys):
    account = rada.settings["mail"]["home"]
    account = account | keys | {"oauth": account.get("oauth", {}) | dict(oauth)}
    rada.configure(mail={"home": account})


@pytest.fixture
def provider(servers, rada):
    url = servers.sign_in.url
    oauth = {"client_id": CLIENT_ID, "device_url": f"{url}/devicecode", "token_url": f"{url}/token"}
    configure(rada, oauth, key_env="NO_PASSWORD")
    return servers.sign_in


@pytest.fixture
def sign_in(provider, parts):
    def sign_in():
        own = accounts(parts.home)["home"].sign_in
        code = own.begin()
        provider.enter_code()
        assert own.poll(code)
        provider.grants.clear()
        return own

    return sign_in


@pytest.mark.slow
async def test_a_sign_in_at_the_terminal_lasts_and_its_tokens_stay_in_one_file(
    provider, servers, rada, phone, model
):
    servers.deliver(letter())
    provider.lifetime = 0
    provider.faults = [(503, "temporarily_unavailable")]
    command = asyncio.create_task(rada.run("signin"))
    await until(lambda: provider.codes)
    provider.enter_code()
    done = await command
    assert done.code == 0 and "https://sign-in.example/device, enter the code CODE1" in done.out

    await rada.start()
    model.script(call("search_mail"))
    await phone.ask("Any mail?")
    assert "Faktura" in model.asked()[-1].last
    assert (await rada.run("backup", "--with-secrets", str(rada.user / "b.tar.gz"))).code == 0
    with tarfile.open(rada.user / "b.tar.gz") as backup:
        backup.extractall(rada.user / "backup", filter="data")

    def has_token(data):
        return any(token.encode() in data for token in provider.issued)

    (kept,) = (p for p in rada.user.parent.rglob("*") if p.is_file() and has_token(p.read_bytes()))
    assert kept.parent == rada.home / "run/mail" and kept.stat().st_mode & 0o077 == 0
    assert not has_token((done.out + "".join(one.everything for one in model.requests)).encode())
    assert (await rada.run("signin", "home", "--out")).code == 0 and not kept.exists()


async def test_the_phone_is_enough_to_sign_in_also_across_a_restart(provider, rada, clock, phone):
    async with started(rada, clock) as (app, parts):
        phone.send("/signin")
        await phone.unread()
        await tick(app, parts)
        assert "enter the code CODE1, and sign in as me@example.org" in (await phone.next()).body
        await phone.unread()
    async with started(rada, clock) as (app, parts):
        await tick(app, parts)
        assert "CODE2" in (await phone.next()).body
        provider.faults = [(400, "slow_down")]
        provider.enter_code()
        for seconds, polls in ((0, 0), (1, 1), (5, 1), (1, 2), (60, 2)):
            clock.at += seconds
            await tick(app, parts)
            assert len(provider.grants) == polls
        assert (await phone.next()).body == "The mail account home is signed in."


@pytest.mark.parametrize(
    ("outcome", "seconds", "words"),
    [
        ("authorization_declined", 1, "HTTP 400: authorization_declined"),
        ("authorization_pending", 901, "not used in time. Send /signin home"),
        (
            "somebody-else@example.org",
            1,
            "If that sign-in was not as me@example.org, make a new one.",
        ),
    ],
)
async def test_a_sign_in_that_fails_says_why(
    outcome, seconds, words, provider, app, parts, clock, phone
):
    phone.send("/signin home")
    await phone.unread()
    await tick(app, parts)
    provider.enter_code(outcome)
    clock.at += seconds
    await tick(app, parts)
    *_, said = await phone.unread()
    assert said.body.startswith("The mail account home is not ready.") and words in said.body


async def test_a_sign_in_that_only_cannot_send_is_said_to_read(
    provider, servers, app, parts, clock, phone
):
    """Many organisations at Microsoft have authenticated SMTP turned off."""
    servers.takes_tokens_for_sending = False
    phone.send("/signin")
    await phone.unread()
    await tick(app, parts)
    provider.enter_code()
    clock.at += 1
    await tick(app, parts)
    *_, said = await phone.unread()
    assert said.body.startswith("The mail account home is signed in for reading, but cannot send.")
    assert "535 5.7.139 SmtpClientAuthentication is disabled" in said.body
    assert "/signin" not in said.body


def test_a_token_is_renewed_when_it_is_old_or_refused_and_else_kept(
    provider, sign_in, servers, use
):
    assert use("search_mail") == (
        "The mail account home is not signed in. Send /signin home, or run `rada signin home`."
    )
    sign_in()
    mail = {"to": ["a@x.example"], "subject": "Hi", "text": "Hi"}
    assert use("send_mail", **mail) == "Sent." and provider.grants == []
    provider.access_tokens.clear()
    assert use("send_mail", **mail) == "Sent." and provider.grants == ["refresh_token"]
    provider.lifetime = 60
    provider.access_tokens.clear()
    for renewals in (2, 3):
        assert "Found: 2." in use("search_mail", folder="Sent")
        assert len(provider.grants) == renewals
    assert len(servers.sent) == 2


def test_several_at_once_spend_a_refresh_token_once(provider, sign_in):
    provider.lifetime = 0
    own = sign_in()
    provider.lifetime = 3600
    with ThreadPoolExecutor() as threads:
        tokens = set(threads.map(lambda _: own.token(), range(6)))
    assert len(tokens) == 1 and provider.grants == ["refresh_token"]


def test_only_a_revoked_sign_in_asks_for_a_new_one(provider, sign_in, use):
    provider.lifetime = 0
    sign_in()
    provider.faults = [(503, "temporarily_unavailable")]
    assert use("search_mail") == "127.0.0.1 answered HTTP 503: temporarily_unavailable."
    assert "Found: 0." in use("search_mail")
    provider.refresh_tokens.clear()
    told = use("search_mail")
    assert "has ended. Send /signin home" in told and "The grant [secret] has been revoked" in told
    sign_in()
    assert "Found: 0." in use("search_mail")


def test_a_token_serves_no_other_account_and_a_damaged_file_none(sign_in, use, rada):
    own = sign_in()
    configure(rada, user="other@example.org")
    assert "is not signed in" in use("search_mail")
    configure(rada, user="me@example.org")
    assert "Found: 0." in use("search_mail")
    own.path.write_text("{")
    assert "is not signed in" in use("search_mail")


@needs("schedules")
async def test_a_watcher_says_once_that_the_sign_in_has_ended(provider, sign_in, live, rada, model):
    provider.lifetime = 0
    sign_in()
    provider.refresh_tokens.clear()
    rada.write("workspaces/coach/HEARTBEAT.md", "---\nevery: 30m\nmail: [INBOX]\n---\n- Look.")
    (notice,) = await live("2027-03-10T18:00", 1800)
    assert "Send /signin home" in notice.body and model.requests == []
