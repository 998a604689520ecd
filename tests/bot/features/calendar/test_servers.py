"""Finding an account's calendars, and what servers and feeds really answer."""

import hashlib
import re
import ssl

import pytest
import trustme
from aiohttp import web

from bot.core.report import Report
from bot.support import net
from tests.bot.features.calendar.test_events import APRIL, calendar, event
from tests.fakes.model import call
from tests.fakes.web import FakeSite
from tests.harness import needs

SECRET = "private-5f0c1d2e3a4b"
MAKE = """<c:mkcalendar xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><d:set><d:prop>
<d:displayname>{}</d:displayname><c:supported-calendar-component-set><c:comp name="{}"/>
</c:supported-calendar-component-set></d:prop></d:set></c:mkcalendar>"""
CONTACTS = """<d:mkcol xmlns:d="DAV:" xmlns:r="urn:ietf:params:xml:ns:carddav"><d:set><d:prop>
<d:resourcetype><d:collection/><r:addressbook/></d:resourcetype></d:prop></d:set></d:mkcol>"""


@pytest.fixture(autouse=True)
def bounds(rada):
    tools = "tools: [read_calendar, create_event, change_event]"
    rada.bound("coach", tools, "network: [calendars]")


@pytest.fixture
def doctor(rada, parts):
    """Sets the only calendar, and gives what `rada doctor` says of it."""

    async def doctor(**settings):
        rada.configure(calendars={"mine": settings})
        lines = []
        report = Report(parts.home.redact, lambda kind, text: lines.append(f"{kind} {text}"))
        (feature,) = (f for f in parts.registry.features if "agenda" in (t.name for t in f.timers))
        await feature.check(report)
        return "\n".join(lines)

    return doctor


@pytest.fixture
async def account(start_radicale):
    radicale = await start_radicale()
    for path, name, kind in (
        ("a", "Tasks", "VTODO"),
        ("b", "Rodina", "VEVENT"),
        ("c", "Work", "VEVENT"),
    ):
        radicale.request("MKCALENDAR", f"/eva/{path}/", MAKE.format(name, kind))
    radicale.request("MKCOL", "/eva/contacts/", CONTACTS)
    radicale.request("PUT", "/eva/b/vet.ics", calendar(event("Vet", 5, "UID:vet")))
    radicale.request("PUT", "/eva/c/audit.ics", calendar(event("Audit", 6, "UID:audit")))
    return radicale


def multistatus(href, properties):
    return web.Response(
        status=207,
        text='<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><response>'
        f"<href>{href}</href><propstat><prop>{properties}</prop></propstat></response></multistatus>",
    )


async def test_an_accounts_calendars_are_found_from_any_of_its_addresses(account, doctor):
    for path in ("", "/eva/", "/.well-known/caldav"):
        said = await doctor(**account.settings(path))
        assert said.startswith("ok The calendar mine (Tasks, Rodina, Work);")
    assert "mine (Work);" in await doctor(**account.settings("/eva/c"))


async def test_an_address_that_is_no_calendar_is_never_ok(account, doctor, site):
    site.pages["/"] = "<html><title>Welcome</title></html>"
    wrong = [
        (account.settings("/eva/contacts/"), "has no calendar at its address"),
        (account.settings("/eva/wrok/"), "HTTP 404: The requested resource could not be found"),
        (account.settings("/eva/b/vet.ics"), "under `url`"),
        (account.settings("/eva/") | {"user": "ewa"}, "Check `user` in rada.yaml, and DAV_KEY"),
        (account.settings("/eva/") | {"key_env": "OTHER_KEY"}, "OTHER_KEY is not set"),
        ({"caldav": site.url}, "answers with something else (Welcome)"),
        ({"url": site.url}, "gives a web page (Welcome)"),
    ]
    for settings, words in wrong:
        said = await doctor(**settings)
        assert said.startswith("PROBLEM") and words in said
    for path in "abc":
        account.request("DELETE", f"/eva/{path}/")
    assert "has no calendar" in await doctor(**account.settings("/eva/"))


async def test_each_event_of_an_account_is_read_and_written_in_its_own_calendar(
    account, rada, attempt, phone
):
    async def approve(action, label):
        _, (card,) = await attempt(action)
        assert f"Calendar: {label}\n" in card.body
        await phone.tap(card, "Approve")
        assert "and done" in card.body

    rada.configure(calendars={"mine": account.settings("")})
    audit = re.search(r"Audit \[mine/Work, id (\S+)\]", (await attempt(APRIL))[0])[1]
    await approve(call("change_event", event=audit, title="Review"), "mine/Work")
    await approve(call("create_event", title="Tea", start="2027-04-20"), "mine/Rodina")
    await approve(
        call("create_event", title="Tea", start="2027-04-20", calendar="work"), "mine/Work"
    )
    assert sorted(re.findall(r"(\w+) \[mine/(\w+)", (await attempt(APRIL))[0])) == [
        ("Review", "Work"),
        ("Tea", "Rodina"),
        ("Tea", "Work"),
        ("Vet", "Rodina"),
    ]
    told, _ = await attempt(call("create_event", title="Tea", start="2027-04-20", calendar="Tasks"))
    assert "can be written: mine/Rodina, mine/Work." in told


async def test_a_servers_front_page_leads_to_the_calendars_and_the_owner(
    site, doctor, rada, attempt
):
    """The layout is Nextcloud's."""
    user = "/dav/principals/eva/"
    home = "/dav/calendars/eva/"
    folder = "<resourcetype><collection/></resourcetype>"
    link = f"<current-user-principal><href>{user}</href></current-user-principal>"
    about = (
        f"<c:calendar-home-set><href>{home}</href></c:calendar-home-set><c:calendar-user-address-set>"
        "<href>mailto:eva@example.org</href></c:calendar-user-address-set>"
    )
    own = f"{home}personal/"
    data = calendar(event("Vet", 5, "UID:a"), invitation("Party", "DECLINED")).decode()
    site.pages = {
        "/": lambda _: web.Response(status=405),
        "/.well-known/caldav": lambda _: web.Response(status=301, headers={"location": "/dav/"}),
        "/dav/": lambda _: multistatus("/dav/", folder + link),
        user: lambda _: multistatus(user, about),
        home: lambda _: multistatus(own, "<resourcetype><c:calendar/></resourcetype>"),
        own: lambda _: multistatus(f"{own}a.ics", f"<c:calendar-data>{data}</c:calendar-data>"),
    }
    assert (await doctor(caldav=site.url)).startswith("ok The calendar mine (personal)")
    told, _ = await attempt(APRIL)
    assert "Vet" in told and "Party" not in told


async def test_the_password_follows_no_redirect_to_another_server(account, site, doctor):
    site.pages["/"] = lambda _: web.Response(status=307, headers={"location": account.url})
    said = await doctor(**account.settings("") | {"caldav": site.url})
    assert said.startswith(
        f"PROBLEM I cannot read a calendar: mine leads to {account.url}, where Rada does not send"
    )


@pytest.fixture
def login(rada):
    rada.write(".env", f"{rada.read('.env')}DAV_KEY=her-password\n")
    return {"user": "eva", "key_env": "DAV_KEY"}


def empty_calendar(request):
    return multistatus(request.path, "<resourcetype><c:calendar/></resourcetype>")


async def test_the_password_goes_only_to_hosts_of_the_same_service(
    doctor, login, proxy, rada, monkeypatch, request
):
    hops = [
        ("caldav.cloud.example", "https://p42-caldav.cloud.example", True),
        ("p42-caldav.cloud.example", "https://p7-caldav.cloud.example:443", True),
        ("www.cloud.example", "https://caldav.cloud.example", True),
        ("caldav.cloud.example", "http://p42-caldav.cloud.example", False),
        ("eva.co.example", "https://petr.co.example", False),
        ("cloud.example", "https://p1-cloud.example", False),
    ]
    authority = trustme.CA()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("cloud.example", "*.cloud.example", "*.co.example").configure_cert(tls)
    authority.cert_pem.write_to_path(rada.user / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(rada.user / "ca.pem"))
    for variable in ("HTTPS_PROXY", "HTTP_PROXY"):
        monkeypatch.setenv(variable, f"http://{proxy.address}")
    net.tls.cache_clear()
    request.addfinalizer(net.tls.cache_clear)
    site = await FakeSite().start(tls)
    site.pages["/"] = lambda _: web.Response(status=301, headers={"location": f"{other}/own/"})
    site.pages["/own/"] = lambda got: (
        empty_calendar(got) if "authorization" in got.headers else web.Response(status=401)
    )
    for own, other, is_followed in hops:
        other_host = other.split("/")[2].partition(":")[0]
        proxy.behind(own, site)
        proxy.behind(other_host, site)
        proxy.visits.clear()
        said = await doctor(caldav=f"https://{own}", **login)
        assert said.startswith("ok") if is_followed else "does not send its password" in said
        assert (other_host in proxy.visits) == is_followed
    await site.stop()


async def test_a_server_that_takes_only_digest_authentication_is_read(site, doctor, login):
    """Baïkal is set up so."""

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def guarded(request):
        given = dict(re.findall(r'(\w+)="?([^",]+)', request.headers.get("authorization", "")))
        count = (given.get("nc", ""), given.get("cnonce", ""))
        asked = md5(request.method, request.path)
        if given.get("response") == md5(md5("eva:dav:her-password"), "n1", *count, "auth", asked):
            return empty_calendar(request)
        challenge = 'Digest realm="dav",qop="auth",nonce="n1",opaque="o"'
        return web.Response(status=401, headers={"www-authenticate": challenge})

    site.pages["/"] = guarded
    assert (await doctor(caldav=site.url, **login)).startswith("ok")
    assert "Check `user`" in await doctor(caldav=site.url, **login | {"user": "ewa"})


async def test_the_password_is_not_blamed_by_a_server_that_takes_none(site, doctor, login):
    site.pages["/"] = lambda _: web.Response(status=401, headers={"www-authenticate": "Bearer"})
    assert (await doctor(caldav=site.url, **login)).endswith("HTTP 401: Unauthorized.")


def listing(*names):
    members = "".join(
        f"<response><href>/{number}/</href><propstat><prop><displayname>{name}</displayname>"
        "<resourcetype><c:calendar/></resourcetype></prop></propstat></response>"
        for number, name in enumerate(names)
    )
    text = (
        f'<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">{members}</multistatus>'
    )
    return lambda got: (
        web.Response(status=207, text=text) if got.headers["depth"] == "1" else multistatus("/", "")
    )


@pytest.mark.parametrize("status", [404, 500])
async def test_a_calendar_that_fails_hides_no_other_and_an_account_of_such_is_not_ok(
    status, site, doctor
):
    site.pages["/"] = listing("Birthdays", "Work")
    site.pages["/0/"] = lambda _: web.Response(status=status, text="Broken")
    site.pages["/1/"] = empty_calendar
    said = await doctor(caldav=site.url)
    assert said.startswith("ok") and f"Birthdays (mine answered HTTP {status}: Broken.)" in said
    site.pages["/1/"] = site.pages["/0/"]
    assert (await doctor(caldav=site.url)).startswith("PROBLEM")


async def test_calendars_of_one_name_are_told_apart(site, doctor, attempt):
    site.pages = {"/": listing("Home", "home"), "/0/": empty_calendar, "/1/": empty_calendar}
    assert "mine (Home, home 2);" in await doctor(caldav=site.url)
    _, (card,) = await attempt(
        call("create_event", title="Tea", start="2027-04-20", calendar="mine/home 2")
    )
    assert "Calendar: mine/home 2\n" in card.body


async def test_an_event_that_was_deleted_meanwhile_is_not_blamed_on_the_address(
    account, rada, attempt, phone, model
):
    rada.configure(calendars={"mine": account.settings("/eva/c/")})
    audit = re.search(r"id (\S+)\]", (await attempt(APRIL))[0])[1]
    _, (card,) = await attempt(call("change_event", event=audit, title="Review"))
    account.request("DELETE", "/eva/c/audit.ics")
    await phone.tap(card, "Approve")
    assert "mine has changed. Read it again." in model.asked()[-1].last


async def test_a_feed_that_is_no_calendar_is_never_ok(site, doctor):
    for body in (
        b"",
        b"Not found",
        b'{"error": "gone"}',
        b"BEGIN:VCARD\r\nFN:Eva\r\nEND:VCARD\r\n",
    ):
        site.pages["/feed"] = body
        assert (await doctor(url=f"{site.url}/feed")).startswith("PROBLEM"), body


@pytest.mark.parametrize(
    ("host", "words"),
    [("apidata.googleusercontent.com", "secret address"), ("outlook.office365.com", "ICS link")],
)
async def test_a_provider_without_caldav_by_password_is_not_asked(
    host, words, doctor, proxy, monkeypatch
):
    monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
    said = await doctor(caldav=f"https://{host}/caldav/v2/eva/events")
    assert said.startswith("PROBLEM") and words in said and proxy.visits == []


async def test_a_feed_that_serves_only_browsers_is_read(site, doctor):
    def feed(request):
        is_browser = re.match(r"Mozilla/5.0 \(.*\) Chrome/\d+", request.headers["user-agent"])
        return web.Response(body=calendar()) if is_browser else web.Response(status=500)

    site.pages["/feed"] = feed
    assert (await doctor(url=f"{site.url}/feed")).startswith("ok")


@pytest.mark.parametrize(("status", "fix"), [(503, ""), (404, " Check its address in rada.yaml.")])
async def test_a_feeds_error_is_quoted_without_its_secret(status, fix, site, doctor):
    site.pages[f"/{SECRET}"] = lambda got: web.Response(status=status, text=f"<p>No {got.path}</p>")
    said = await doctor(url=f"{site.url}/{SECRET}")
    assert (
        said == f"PROBLEM I cannot read a calendar: mine answered HTTP {status}: No /[secret].{fix}"
    )


def invitation(title, answer, *more):
    guests = (
        f"ATTENDEE;PARTSTAT={answer}:MAILTO:Eva@example.org",
        "ATTENDEE;PARTSTAT=DECLINED:mailto:petr@example.org",
    )
    return event(title, 5, f"UID:{title}", *guests, *more)


@pytest.mark.parametrize(
    ("path", "head", "settings"),
    [
        ("/feed", "", {"me": "eva@example.org"}),
        ("/feed", "X-WR-CALNAME:eva@example.org\r\n", {}),
        ("/ical/eva%40example.org/basic.ics", "", {}),
    ],
)
async def test_an_invitation_that_the_owner_has_declined_is_no_event(
    path, head, settings, site, rada, attempt
):
    weekly = invitation("Choir", "ACCEPTED", "RRULE:FREQ=WEEKLY;COUNT=2")
    skipped = invitation("Choir", "DECLINED", "RECURRENCE-ID:20270405T080000Z")
    by_account = event("Fair", 5, "ATTENDEE;PARTSTAT=DECLINED;EMAIL=eva@example.org:urn:uuid:12")
    events = (invitation("Party", "DECLINED"), invitation("Lunch", "TENTATIVE"), weekly, skipped)
    site.pages[path.replace("%40", "@")] = calendar(head, by_account, *events)
    rada.configure(calendars={"mine": {"url": site.url + path, **settings}})
    told, _ = await attempt(APRIL)
    assert re.findall(r"04-(\d+) \S+ (\w+) \[", told) == [("05", "Lunch"), ("12", "Choir")]
    assert "Clash" not in told


@needs("briefs")
async def test_a_declined_invitation_is_in_no_brief_or_clash(site, rada, clock, live):
    clock.set("2027-04-05T06:00+02:00")
    site.pages["/feed"] = calendar(invitation("Party", "DECLINED"), event("Vet", 5))
    feed = {"url": f"{site.url}/feed", "me": "eva@example.org"}
    rada.configure(calendars={"mine": feed}, briefs={"morning": "07:30"})
    rada.write("workspaces/coach/HEARTBEAT.md", "---\ncalendar: {warn: 30m}\n---\n")
    (brief,) = await live("2027-04-05T08:00+02:00", step=1800)
    assert "Vet" in brief.body and "Party" not in brief.body


async def test_doctor_asks_whose_calendar_it_is_where_that_matters(site, doctor, clock):
    clock.set("2027-04-04T10:00+02:00")
    site.pages["/feed"] = calendar(invitation("Party", "DECLINED"))
    assert "under its `me`" in await doctor(url=f"{site.url}/feed")
    assert "note" not in await doctor(url=f"{site.url}/feed", me="eva@example.org")
