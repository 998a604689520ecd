"""Connects to an account's servers and logs in. No password or token is ever sent without TLS."""

import base64
import re
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from bot.core.tools import Failed, Refused, ToolError
from bot.features.mail.oauth import SignIn
from bot.features.mail.settings import ACCOUNTS, Keys
from bot.home.home import Home
from bot.support.net import tls
from bot.support.server_words import quote
from common.text import Text, joined
from workspaces.fields import key_name
from workspaces.persona import Persona

if TYPE_CHECKING:
    from smtplib import SMTP

SOURCE = "mail"
_SECONDS = 30
_MICROSOFT = re.compile(r"(^|\.)(office365|office|outlook|hotmail)\.com$")
_WRONG_PASSWORD = re.compile(r"\[AUTHENTICATIONFAILED\]|^535 5\.7\.[08] ")


class _LoginRefused(Exception):
    """Its message is the server's words."""


class Account(Struct, frozen=True):
    name: str
    keys: Keys
    password: str
    sign_in: SignIn | None = None

    @contextmanager
    def imap(self) -> Iterator[Any]:
        """Connects and logs in. It blocks, so call it in a thread. Raises ToolError."""
        from imapclient import IMAPClient, exceptions

        host, port, begins_secure = self.keys.imap
        secret = self._secret()
        try:
            context = self._tls()
            with IMAPClient(
                host, port, ssl=begins_secure, ssl_context=context, timeout=_SECONDS
            ) as client:
                if not begins_secure:
                    client.starttls(context)
                self._log_in(host, secret, partial(self._imap_login, client), self._if_not_own())
                yield client
        except exceptions.IMAPClientError as error:
            problem = Text(
                "The mail server {host} answered: {words}", host=host, words=_words(error)
            )
            raise Failed(problem, SOURCE) from None
        except OSError as error:
            raise _unreachable(host, error) from None

    @contextmanager
    def smtp(self) -> Iterator["SMTP"]:
        """Works like `imap`, for sending."""
        import smtplib

        if self.keys.smtp is None:
            raise ToolError(
                f"The account {self.name} has no `smtp` in rada.yaml, so it cannot send."
            )
        host, port, begins_secure = self.keys.smtp
        secret = self._secret()
        client: smtplib.SMTP | None = None
        try:
            # A name of its own, or it would look up this machine's and tell it to the recipients.
            if begins_secure:
                client = smtplib.SMTP_SSL(
                    host, port, "[127.0.0.1]", timeout=_SECONDS, context=self._tls()
                )
            else:
                client = smtplib.SMTP(host, port, "[127.0.0.1]", _SECONDS)
                client.starttls(context=self._tls())
            self._log_in(host, secret, partial(self._smtp_login, client))
            yield client
        except smtplib.SMTPNotSupportedError:
            raise ToolError(f"{host} offers no TLS or no log-in, so nothing was sent.") from None
        except smtplib.SMTPResponseException as error:
            words = smtp_words(error.smtp_code, error.smtp_error)
            problem = Text("The mail server {host} answered: {words}", host=host, words=words)
            raise Failed(problem, SOURCE) from None
        except OSError as error:
            raise _unreachable(host, error) from None
        finally:
            if client:
                with suppress(OSError):
                    client.quit()
                client.close()

    def check(self) -> None:
        """Logs in to both servers. Raises ToolError."""
        self.check_reading()
        self.check_sending()

    def check_reading(self) -> None:
        with self.imap() as client:
            client.list_folders(pattern="INBOX")

    def check_sending(self) -> None:
        if self.keys.smtp:
            with self.smtp() as server:
                server.noop()

    def _secret(self) -> str:
        if self.sign_in:
            return self.sign_in.token()
        if self.password:
            return self.password
        if is_microsoft(self.keys.imap.host):
            raise ToolError(self._needs_oauth())
        problem = Text(
            "{key_env} is not set. Add an app password to the home's .env.",
            key_env=self.keys.key_env,
        )
        raise ToolError(problem)

    def _log_in(
        self, host: str, secret: str, attempt: Callable[[str], None], hint: str = ""
    ) -> None:
        if self.sign_in:
            with suppress(_LoginRefused):
                return attempt(secret)
            secret = self.sign_in.token(refused=secret)  # A token can end before its time.
        try:
            return attempt(secret)
        except _LoginRefused as refusal:
            words = quote(str(refusal), [secret])
        refused = Text("{host} refused the log-in ({words}).", host=host, words=words.rstrip("."))
        raise Failed(joined(" ", filter(None, (refused, self._fix(host, words), hint))), SOURCE)

    def _fix(self, host: str, words: str) -> str:
        if self.sign_in:
            return ""
        if is_microsoft(host) or re.search("(?i)basic.?auth.*(disabled|blocked)", words):
            return self._needs_oauth()
        if not _WRONG_PASSWORD.search(words):
            return ""
        return Text(
            "Check `user` in rada.yaml, and {key_env} in .env. "
            "Most providers want an app password.",
            key_env=self.keys.key_env,
        )

    def _if_not_own(self) -> str:
        """A browser signs in with whichever account it already has open."""
        if not self.sign_in:
            return ""
        doubt = Text("If that sign-in was not as {login}, make a new one.", login=self.keys.login)
        return joined(" ", [doubt, self.sign_in.how()])

    def _needs_oauth(self) -> str:
        return Text(
            "Microsoft takes no passwords. Add `oauth` to the mail account {name} in rada.yaml, "
            "as the manual's page on mail shows.",
            name=self.name,
        )

    def _imap_login(self, client: Any, secret: str) -> None:
        from imapclient.exceptions import LoginError

        user = self.keys.login
        try:
            if self.sign_in:
                # After a refusal, the server waits for an empty line.
                lines = iter([_xoauth2(user, secret)])
                client.sasl_login("XOAUTH2", lambda challenge: next(lines, ""))
            elif (user + secret).isascii():
                client.login(user, secret)
            else:
                client.plain_login(user, secret)  # LOGIN takes only ASCII.
        except LoginError as error:
            raise _LoginRefused(_unwrapped(error)) from None

    def _smtp_login(self, client: "SMTP", secret: str) -> None:
        """smtplib's own takes only ASCII, and knows no XOAUTH2."""
        from smtplib import SMTPNotSupportedError

        user = self.keys.login
        client.ehlo_or_helo_if_needed()
        offered = client.esmtp_features.get("auth", "").upper().split()
        if self.sign_in:
            mechanism = "XOAUTH2"
            lines = [_xoauth2(user, secret), ""]
        elif "PLAIN" in offered:
            mechanism = "PLAIN"
            lines = [f"\0{user}\0{secret}"]
        elif offered:
            mechanism = "LOGIN"
            lines = [user, secret]
        else:
            raise SMTPNotSupportedError
        status, words = client.docmd("AUTH", mechanism)
        for line in lines:
            if status == 334:
                status, words = client.docmd(base64.b64encode(line.encode()).decode())
        if status != 235:
            raise _LoginRefused(f"{status} {words.decode(errors='replace')}")

    def _tls(self) -> ssl.SSLContext:
        own = self.keys.certificate
        return ssl.create_default_context(cafile=own[0]) if own else tls(True)


def is_microsoft(host: str) -> bool:
    return bool(_MICROSOFT.search(host.lower()))


def smtp_words(status: int, words: bytes | str) -> str:
    text = words if isinstance(words, str) else words.decode(errors="replace")
    return quote(f"{status} {text}").rstrip(".")


def _xoauth2(user: str, token: str) -> str:
    return f"user={user}\1auth=Bearer {token}\1\1"


def _unwrapped(error: Exception) -> str:
    """imaplib puts the server's words into a message as Python writes bytes."""
    return re.sub(r"""\[?\bb(['"])(.*)\1\]?""", r"\2", str(error).partition("\n")[0])


def _words(error: Exception) -> str:
    return quote(_unwrapped(error))


def _unreachable(host: str, error: OSError) -> ToolError:
    if isinstance(error, ssl.SSLCertVerificationError):
        problem = Text(
            "The certificate of {host} is not trusted ({why}). For your own server, set "
            "`certificate`.",
            host=host,
            why=error.verify_message,
        )
    else:
        why = quote(error.strerror or str(error) or type(error).__name__)
        problem = Text("The mail server {host} cannot be reached ({why}).", host=host, why=why)
    return ToolError(problem)


def sign_ins_folder(home: Home) -> Path:
    return home.run / "mail"


def accounts(home: Home, persona: Persona | None = None) -> dict[str, Account]:
    listed = set(map(key_name, persona.boundaries.mail)) if persona else set()
    known = home.setting(ACCOUNTS).items()
    return {
        name: _account(home, name, keys) for name, keys in known if not listed or name in listed
    }


def _account(home: Home, name: str, keys: Keys) -> Account:
    if keys.oauth:
        return Account(name, keys, "", SignIn(name, keys, keys.oauth, sign_ins_folder(home)))
    return Account(name, keys, home.secret(keys.key_env))


def account_for(home: Home, persona: Persona, name: str) -> Account:
    """Returns the account of that name, or the first for no name. Raises Refused."""
    own = accounts(home, persona)
    if found := own.get(key_name(name) or next(iter(own), "")):
        return found
    raise Refused(
        Text(
            "No such account is yours in `mail` in rada.yaml. You have: {names}.",
            names=", ".join(own) or "none",
        )
    )
