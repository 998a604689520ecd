"""Mailboxes as servers really lay them out, and as people leave them."""

import re
import select
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from bot.features.mail import search
from tests.bot.features.mail.test_mail import letter, only_id
from tests.fakes.model import call
from tests.harness import needs
from tests.mail_servers import PASSWORD

UNDER_INBOX = r"""
namespace inbox {
  inbox = yes
  prefix = INBOX.
  separator = .
  mailbox Kos {
    special_use = \Trash
    auto = create
  }
  mailbox Nevyzadane {
    special_use = \Junk
    auto = create
  }
}
"""
MARCH = datetime(2025, 3, 9, 12, tzinfo=UTC)
"""Dovecot takes no date in the future."""


def subjects(found):
    return re.findall(r"(?m)^home/.*: (.*)$", found)


@pytest.mark.parametrize("servers", [UNDER_INBOX], indirect=True, ids=["under INBOX"])
async def test_folders_are_found_by_their_flags_and_made_in_the_namespace(
    servers, use, attempt, phone, rada
):
    rada.bound("coach", "tools: [search_mail, file_mail, send_mail]")
    for folder, card_names in (
        ("Trash", "INBOX.Kos"),
        ("spam", "INBOX.Nevyzadane"),
        ("Kos", "INBOX.Kos"),
    ):
        servers.deliver(letter())
        action = call("file_mail", ids=[only_id(use("search_mail"))], folder=folder)
        _, (card,) = await attempt(action)
        assert card_names in card.body
        await phone.tap(card, "Approve")
        await phone.unread()
    servers.deliver(letter())
    await attempt(call("file_mail", ids=[only_id(use("search_mail"))], folder="Bills/2027"))
    assert use("send_mail", to=["a@x.example"], subject="Hi", text="Hi") == "Sent."
    assert servers.folders() == {
        "INBOX": 0,
        "INBOX.Kos": 2,
        "INBOX.Nevyzadane": 1,
        "INBOX.Bills.2027": 1,
        "INBOX.Sent": 1,
    }
    assert "Found: 2." in use("search_mail", folder="Trash")
    assert "Found: 1." in use("search_mail", folder="bills/2027")
    with servers.imap() as client:
        client.create_folder("INBOX.Trash")
    assert "Mail that is filed in Trash goes to INBOX.Kos" in use("search_mail", folder="Trash")


@pytest.mark.parametrize("at_once", [500, 4])
def test_mail_is_listed_by_its_date_and_without_what_is_deleted(
    at_once, servers, use, clock, monkeypatch
):
    clock.set("2025-03-10T10:00+01:00")
    monkeypatch.setattr(search, "_AT_ONCE", at_once)
    ages = [(number * 7) % 25 for number in range(25)]
    with servers.imap() as client:
        for age in ages:
            client.append(
                "INBOX", letter(f"{age} days").as_bytes(), (), MARCH - timedelta(age * 1.3)
            )
    servers.deliver(letter("Gone"), flags=[b"\\Deleted"], at=MARCH)
    pages = [use("search_mail", page=page) for page in (1, 2)]
    assert subjects(pages[0]) + subjects(pages[1]) == [f"{age} days" for age in range(25)]
    assert "Found: 25." in pages[0]


def test_a_follow_up_to_ones_own_mail_goes_to_its_recipients(servers, use):
    use(
        "send_mail",
        to=['"Novák, Jan" <jan@x.example>', "eva@x.example"],
        subject="Offer",
        text="Hi",
    )
    found = use("search_mail", folder="Sent")
    assert "jan@x.example" in found and "me@example.org" not in found
    assert use("send_mail", reply_to=only_id(found), text="Any news?") == "Sent."
    assert servers.sent[-1].rcpt_tos == ["jan@x.example", "eva@x.example"]


def test_a_reply_goes_to_oneself_only_if_nobody_else_is_named(servers, use):
    """A web site's form writes from the person's own address."""
    cases = [
        ({"To": "me@example.org", "Reply-To": "client@x.example"}, ["client@x.example"]),
        ({"To": "jan@x.example", "Cc": "Me <ME@example.org>"}, ["jan@x.example"]),
        ({"To": "jan@x.example", "Reply-To": "alias@example.org"}, ["jan@x.example"]),
        ({"To": "me@example.org"}, ["me@example.org"]),
    ]
    for number, (headers, recipients) in enumerate(cases):
        message = letter(f"Case{number}")
        message.replace_header("From", "me@example.org")
        for name, value in headers.items():
            message[name] = value
        servers.deliver(message)
        use("send_mail", reply_to=only_id(use("search_mail", words=f"Case{number}")), text="Hi")
        assert servers.sent[-1].rcpt_tos == recipients


def test_a_password_with_accents_logs_in_to_both_servers(servers, use):
    assert not PASSWORD.isascii()
    assert use("send_mail", to=["a@x.example"], subject="Hi", text="Hi") == "Sent."


def test_no_copy_is_kept_of_a_mail_that_microsoft_files_itself(servers, use):
    servers.greets_as = "AM0PR02CA0001.outlook.office365.com"
    assert use("send_mail", to=["a@x.example"], subject="Hi", text="Hi") == "Sent."
    assert len(servers.sent) == 1 and servers.folders() == {"INBOX": 0}


@needs("schedules")
async def test_a_watched_folder_need_not_be_in_every_account(servers, live, rada, model):
    home = rada.settings["mail"]["home"]
    rada.configure(mail={"home": home, "work": home | {"user": "work@example.org"}})
    with servers.imap("work@example.org") as client:
        client.create_folder("Bills")
    heartbeat = "---\nevery: 30m\nmail: [Bills, INBOX]\n---\n- Look."
    rada.write("workspaces/coach/HEARTBEAT.md", heartbeat)
    assert await live("2027-03-10T12:00", 1800) == []
    servers.deliver(letter())
    await live("2027-03-10T13:00", 1800)
    assert "home/INBOX/" in model.requests[0].last
    rada.write("workspaces/coach/HEARTBEAT.md", heartbeat.replace("Bills", "Bils"))
    (notice,) = await live("2027-03-10T15:00", 1800)
    assert "no folder Bils" in notice.body


def test_a_refused_command_is_quoted(servers, use):
    servers.deliver(letter())
    with servers.imap() as client:
        client.create_folder("Drafts/2026")
    told = use("draft_mail", to=["a@x.example"], subject="Hi", text="Hi")
    assert "answered: create failed: [ALREADYEXISTS] Mailbox already exists" in told


def test_microsoft_is_not_said_to_take_an_app_password(servers, use, rada):
    account = {"address": "me@example.org", "imap": "outlook.office365.com", "key_env": "UNSET"}
    rada.configure(mail={"home": account})
    assert use("search_mail").startswith("Microsoft takes no passwords. Add `oauth`")


@pytest.fixture
def exchange(servers, rada):
    """Stands before Dovecot, and has it refuse UTF-8 in a search, as Exchange does."""
    trusting = ssl.create_default_context(cafile=servers.folder / "ca.pem")

    def relay(near):
        plain = socket.create_connection(("127.0.0.1", servers.secure))
        with (
            suppress(OSError),
            servers.tls.wrap_socket(near, server_side=True) as near,
            trusting.wrap_socket(plain, server_hostname="127.0.0.1") as far,
        ):
            while ready := select.select([near, far], [], [])[0]:
                data = ready[0].recv(65536)
                if not data:
                    return
                other = far if ready[0] is near else near
                other.sendall(data.replace(b"CHARSET UTF-8", b"CHARSET NONE"))

    def accept():
        with suppress(OSError):
            while True:
                relay(listener.accept()[0])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        address = f"imaps://127.0.0.1:{listener.getsockname()[1]}"
        rada.configure(mail={"home": rada.settings["mail"]["home"] | {"imap": address}})
        yield
        listener.shutdown(socket.SHUT_RDWR)


def test_a_server_that_searches_only_for_ascii_finds_accented_words_too(
    servers, exchange, use, monkeypatch
):
    servers.deliver(letter("Old", "Za BŘEZEN."), at=MARCH - timedelta(9))
    servers.deliver(letter("Other", "Za duben."), at=MARCH)
    assert subjects(use("search_mail", words="duben")) == ["Other"]
    assert subjects(use("search_mail", words="za březen", sender="Elektrárna")) == ["Old"]
    monkeypatch.setattr(search, "_MOST_READ_HERE", 1)
    assert "only the newest 1 of 2 mails" in use("search_mail", words="březen")
