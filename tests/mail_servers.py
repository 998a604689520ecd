"""Dovecot and aiosmtpd, with TLS, on loopback."""

import getpass
import grp
import os
import re
import shutil
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

from tests.fakes.server import free_port, is_listening
from tests.fakes.sign_in import FakeSignIn

DOVECOT = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
PASSWORD = "heslo-k-poště"
CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
listen = 127.0.0.1
protocols = imap
ssl = required
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_failure_delay = 0
first_valid_uid = 1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
auth_mechanisms = plain xoauth2
mail_location = mbox:{folder}/mail/%n
{more}
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%n
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain}
  }}
  inet_listener imaps {{
    port = {secure}
  }}
}}
"""
OAUTH2 = """
introspection_mode = post
introspection_url = {url}/introspect
active_attribute = active
active_value = true
"""


class Servers:
    def __init__(self, folder, sign_in):
        self.sign_in = sign_in
        self.greets_as = "smtp.example.org"
        self.takes_tokens_for_sending = True
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.folder, self.sent, self.refused = folder, [], set()
        self.plain, self.secure, self.smtp = free_port(), free_port(), free_port()
        self.user = "nobody" if os.getuid() == 0 else getpass.getuser()

    @property
    def account(self):
        """Its entry in `rada.yaml`."""
        return {
            "address": "me@example.org",
            "certificate": str(self.folder / "ca.pem"),
            "imap": f"imaps://127.0.0.1:{self.secure}",
            "smtp": f"127.0.0.1:{self.smtp}",
        }

    def fill(self, mbox):
        (inbox := self.folder / "mail/me/inbox").write_text(mbox)
        shutil.chown(inbox, self.user)

    @contextmanager
    def imap(self, user="me@example.org"):
        context = ssl.create_default_context(cafile=self.folder / "ca.pem")
        with IMAPClient("127.0.0.1", self.secure, ssl_context=context) as client:
            client.plain_login(user, PASSWORD)
            yield client

    def deliver(self, message, folder="INBOX", flags=(), at=None):
        with self.imap() as client:
            client.append(folder, message.as_bytes(), flags, at)

    def folders(self):
        """Returns the number of mails in each."""
        with self.imap() as client:
            names = [name for flags, _, name in client.list_folders() if b"\\Noselect" not in flags]
            return {name: client.folder_status(name)[b"MESSAGES"] for name in names}

    async def auth_XOAUTH2(self, server, arguments):
        given = (await server.challenge_auth("")).decode()
        user, token = re.fullmatch("user=(.*)\1auth=Bearer (.*)\1\1", given).groups()
        if not self.takes_tokens_for_sending:
            words = "535 5.7.139 SmtpClientAuthentication is disabled"
            return AuthResult(success=False, handled=False, message=words)
        return AuthResult(success=self.sign_in.access_tokens.get(token) == user, handled=False)

    async def handle_EHLO(self, server, session, envelope, hostname, lines):
        session.host_name = hostname
        return [f"250-{self.greets_as} Hello", *lines[1:]]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.sent.append(envelope)
        return "250 OK"


@contextmanager
def running(more=""):
    """Takes more of Dovecot's settings."""
    # Not under pytest's folder, which Dovecot's own user may not enter.
    with tempfile.TemporaryDirectory() as name, FakeSignIn() as sign_in:
        folder = Path(name)
        own = Servers(folder, sign_in)
        authority = trustme.CA()
        certificate = authority.issue_cert("127.0.0.1")
        certificate.configure_cert(own.tls)
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        folder.chmod(0o755)
        for user in ("me", "work"):
            (folder / "mail" / user).mkdir(parents=True)
            shutil.chown(folder / "mail" / user, own.user)
        group = grp.getgrgid(os.getgid() or 65534).gr_name
        config = CONFIG.format(**vars(own), group=group, password=PASSWORD, more=more)
        (folder / "conf").write_text(config)
        (folder / "oauth2.conf").write_text(OAUTH2.format(url=sign_in.url))
        smtp = Controller(
            own,
            "127.0.0.1",
            own.smtp,
            tls_context=own.tls,
            require_starttls=True,
            auth_required=True,
            authenticator=lambda *given: AuthResult(
                success=given[-1].password == PASSWORD.encode(), handled=False
            ),
        )
        with subprocess.Popen([DOVECOT, "-F", "-c", folder / "conf"]) as dovecot:
            smtp.start()
            try:
                while not is_listening(own.secure):
                    assert dovecot.poll() is None, [one.read_text() for one in folder.glob("log")]
                    time.sleep(0.02)
                yield own
            finally:
                smtp.stop()
                dovecot.terminate()
