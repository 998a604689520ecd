"""The `mail` section of rada.yaml, and logging in. No password is ever sent without TLS."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from msgspec import Struct

from bot.core.tools import Refused, ToolError
from bot.home.home import Home
from bot.home.settings import Setting
from bot.support.net import tls
from common.text import Text
from workspaces.fields import Fields, key_name
from workspaces.persona import Persona
from workspaces.typed import Invalid, Variable

if TYPE_CHECKING:
    from smtplib import SMTP

ADDRESS = re.compile(
    r"[\w!#$%&'*+/=?^`{|}~.-]+@[a-z0-9]([a-z0-9.-]*[a-z0-9])?", re.ASCII | re.IGNORECASE
)
_PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}
_SECONDS = 30


class Server(NamedTuple):
    host: str
    port: int
    begins_secure: bool
    """If it does not, the server must offer STARTTLS."""


def _server(fields: Fields, key: str) -> Server:
    found = re.fullmatch(
        rf"(?:({key}s?)://)?([\w.-]+)(?::([0-9]{{1,5}}))?/?", fields.text(key).lower()
    )
    if found is None or int(found[3] or 0) > 65535:
        problem = Text("is not a server. Write {key}.example.org, or {key}s://host:port.", key=key)
        raise fields.error(key, problem)
    usual = {"143": "imap", "465": "smtps"}.get(found[3], "imaps" if key == "imap" else "smtp")
    scheme = found[1] or usual
    return Server(found[2], int(found[3] or _PORTS[scheme]), scheme.endswith("s"))


class Keys(Struct, frozen=True):
    address: str
    imap: Annotated[Server, _server]
    smtp: Annotated[Server | None, _server] = None
    name: str = ""
    user: str = ""
    key_env: Variable = "MAIL_PASSWORD"
    certificate: tuple[Path, ...] = ()
    """A server that signs its own certificate needs it named here."""

    def __post_init__(self) -> None:
        if not ADDRESS.fullmatch(self.address):
            raise Invalid("address", Text("is not a mail address. Write it like me@example.org."))


ACCOUNTS = Setting[dict[str, Keys]]("mail", dict[str, Keys], {})


class Account(Struct, frozen=True):
    name: str
    keys: Keys
    password: str

    @contextmanager
    def imap(self) -> Iterator[Any]:
        """Connects and logs in. It blocks, so call it in a thread. Raises ToolError."""
        from imapclient import IMAPClient, exceptions

        host, port, begins_secure = self.keys.imap
        try:
            context = self._tls()
            with IMAPClient(
                host, port, ssl=begins_secure, ssl_context=context, timeout=_SECONDS
            ) as client:
                if not begins_secure:
                    client.starttls(context)
                client.login(self.keys.user or self.keys.address, self.password)
                yield client
        except (exceptions.LoginError, UnicodeEncodeError):
            raise self._refused(host) from None
        except exceptions.IMAPClientError:
            raise ToolError(
                f"The mail server {host} did not do that. Check the folder's name."
            ) from None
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
            client.login(self.keys.user or self.keys.address, self.password)
            yield client
        except (smtplib.SMTPAuthenticationError, UnicodeEncodeError):
            raise self._refused(host) from None
        except smtplib.SMTPNotSupportedError:
            raise ToolError(f"{host} offers no TLS or no log-in, so nothing was sent.") from None
        except OSError as error:
            raise _unreachable(host, error) from None
        finally:
            if client:
                with suppress(OSError):
                    client.quit()
                client.close()

    def _tls(self) -> ssl.SSLContext:
        if not self.password:
            raise ToolError(
                Text(
                    "{key_env} is not set. Add an app password to the home's .env.",
                    key_env=self.keys.key_env,
                )
            )
        own = self.keys.certificate
        return ssl.create_default_context(cafile=own[0]) if own else tls(True)

    def _refused(self, host: str) -> ToolError:
        return ToolError(
            Text(
                "{host} refused the log-in. {key_env} must be an app password.",
                host=host,
                key_env=self.keys.key_env,
            )
        )


def _unreachable(host: str, error: OSError) -> ToolError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return ToolError(
            Text(
                "The certificate of {host} is not trusted. For your own server, set `certificate`.",
                host=host,
            )
        )
    problem = Text(
        "The mail server {host} cannot be reached ({why}).", host=host, why=type(error).__name__
    )
    return ToolError(problem)


def accounts(home: Home, persona: Persona | None = None) -> dict[str, Account]:
    listed = set(map(key_name, persona.boundaries.mail)) if persona else set()
    known = home.setting(ACCOUNTS).items()
    return {
        n: Account(n, keys, home.secret(keys.key_env))
        for n, keys in known
        if not listed or n in listed
    }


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
