"""The `mail` section of rada.yaml."""

import re
from pathlib import Path
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct

from bot.home.settings import Setting
from bot.support.proxies import is_loopback
from common.text import Text
from workspaces.fields import Fields
from workspaces.typed import Invalid, Url, Variable

ADDRESS = re.compile(
    r"[\w!#$%&'*+/=?^`{|}~.-]+@[a-z0-9]([a-z0-9.-]*[a-z0-9])?", re.ASCII | re.IGNORECASE
)
_PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}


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


class OAuth(Struct, frozen=True):
    """With only `client_id`, it signs in at Microsoft."""

    client_id: str
    tenant: str = "common"
    device_url: Url = ""
    token_url: Url = ""
    scope: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+", self.tenant, re.ASCII):
            raise Invalid("tenant", Text("is no tenant. Write its ID, or your domain."))
        for key, url in (("device_url", self.device_url), ("token_url", self.token_url)):
            if not url and (self.device_url or self.token_url):
                raise Invalid(key, Text("is missing. Write both addresses, or neither."))
            if url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
                raise Invalid(key, Text("must begin with https."))


class Keys(Struct, frozen=True):
    address: str
    imap: Annotated[Server, _server]
    smtp: Annotated[Server | None, _server] = None
    name: str = ""
    user: str = ""
    key_env: Variable = "MAIL_PASSWORD"
    certificate: tuple[Path, ...] = ()
    """A server that signs its own certificate needs it named here."""
    oauth: OAuth | None = None

    def __post_init__(self) -> None:
        if not ADDRESS.fullmatch(self.address):
            raise Invalid("address", Text("is not a mail address. Write it like me@example.org."))

    @property
    def login(self) -> str:
        return self.user or self.address


ACCOUNTS = Setting[dict[str, Keys]]("mail", dict[str, Keys], {})
