"""Signs in by a device code (RFC 8628), and keeps the tokens fresh. All of it blocks.

The tokens lie in run/, which no backup, sync or persona reaches.
"""

import hashlib
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import httpx
import msgspec
from msgspec import Struct

from bot.core.tools import ToolError
from bot.features.mail.settings import Keys, OAuth
from bot.support.net import blocking_client
from bot.support.proxies import BadProxy
from bot.support.server_words import answer_of, quote
from common.text import Text, joined
from state import files

T = TypeVar("T")

_MICROSOFT = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/{endpoint}"
_READING = "offline_access https://outlook.office.com/IMAP.AccessAsUser.All"
_SENDING = "https://outlook.office.com/SMTP.Send"
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_ENDED = ("invalid_grant", "interaction_required", "consent_required")
_NO_PUBLIC_CLIENT = ("AADSTS7000218", "AADSTS70002:")
_MARGIN = 120


class DeviceCode(Struct):
    device_code: str
    user_code: str
    verification_uri: str
    expires_in: int
    interval: int = 5


class _Granted(Struct):
    access_token: str
    refresh_token: str = ""
    expires_in: int = 3600


class _Stored(Struct):
    access_token: str
    refresh_token: str
    expires_at: float


class _Error(Struct):
    error: str


class _NotGranted(ToolError):
    def __init__(self, text: str, code: str = "", may_pass: bool = False) -> None:
        super().__init__(text)
        self.text = text
        self.code = code
        self.may_pass = may_pass


@dataclass(frozen=True)
class SignIn:
    account: str
    keys: Keys
    oauth: OAuth
    folder: Path

    @property
    def path(self) -> Path:
        """A token serves only the log-in and the server that it was made for."""
        purpose = (
            self._token_url,
            self.oauth.client_id,
            self._scope,
            self.keys.login,
            self.keys.imap.host,
        )
        return self.folder / f"{hashlib.sha256(ascii(purpose).encode()).hexdigest()[:24]}.json"

    def begin(self) -> DeviceCode:
        """Raises ToolError."""
        url = self.oauth.device_url or self._at_microsoft("devicecode")
        return self._post(url, DeviceCode, scope=self._scope)

    def poll(self, code: DeviceCode) -> bool:
        """Says whether the person has signed in, and then stores the tokens. Raises ToolError."""
        try:
            granted = self._post(
                self._token_url, _Granted, grant_type=_DEVICE_GRANT, device_code=code.device_code
            )
        except _NotGranted as error:
            if error.code == "slow_down":
                code.interval += 5
            elif error.code != "authorization_pending" and not error.may_pass:
                raise
            return False
        if not granted.refresh_token:
            raise ToolError(
                Text("The sign-in would not last. Add `offline_access` to `scope` in rada.yaml.")
            )
        with self._locked():
            self._store(granted, granted.refresh_token)
        return True

    def token(self, refused: str = "") -> str:
        """Returns an access token that is valid, and is not `refused`. Raises ToolError."""
        # A refresh token may work only once, and a terminal's Rada shares it with the serving one.
        with self._locked():
            try:
                stored = msgspec.json.decode(self.path.read_bytes(), type=_Stored)
            except (FileNotFoundError, msgspec.DecodeError):
                problem = Text("The mail account {name} is not signed in.", name=self.account)
                raise ToolError(joined(" ", [problem, self.how()])) from None
            if stored.access_token != refused and time.time() < stored.expires_at - _MARGIN:
                return stored.access_token
            return self._refresh(stored)

    def forget(self) -> None:
        with self._locked():
            self.path.unlink(missing_ok=True)

    def how(self) -> str:
        return Text("Send /signin {name}, or run `rada signin {name}`.", name=self.account)

    def _refresh(self, stored: _Stored) -> str:
        try:
            granted = self._post(
                self._token_url,
                _Granted,
                grant_type="refresh_token",
                refresh_token=stored.refresh_token,
                scope=self._scope,
            )
        except _NotGranted as error:
            if error.code not in _ENDED:
                raise
            ended = Text("The sign-in of the mail account {name} has ended.", name=self.account)
            raise ToolError(joined(" ", [ended, self.how(), error.text])) from None
        self._store(granted, granted.refresh_token or stored.refresh_token)
        return granted.access_token

    def _store(self, granted: _Granted, refresh_token: str) -> None:
        stored = _Stored(granted.access_token, refresh_token, time.time() + granted.expires_in)
        files.replace(self.path, msgspec.json.encode(stored), mode=0o600)

    def _post(self, url: str, kind: type[T], **form: str) -> T:
        host = httpx.URL(url).host
        form = {key: value for key, value in form.items() if value}
        try:
            with blocking_client(url) as client:
                response = client.post(
                    url, data={"client_id": self.oauth.client_id, **form}, timeout=30
                )
        except (httpx.HTTPError, BadProxy) as error:
            why = quote(str(error) or type(error).__name__)
            problem = Text("{host} cannot be reached ({why}).", host=host, why=why)
            raise _NotGranted(problem, may_pass=True) from None
        code = ""
        with suppress(msgspec.DecodeError):
            code = msgspec.json.decode(response.content, type=_Error).error
        if response.is_success and not code:
            try:
                return msgspec.json.decode(response.content, type=kind, strict=False)
            except msgspec.DecodeError:  # It is not quoted, since it may hold a token.
                raise _NotGranted(Text("{host} sent something unreadable.", host=host)) from None
        secrets = (form.get("refresh_token", ""), form.get("device_code", ""))
        answer = answer_of(response, response.content, secrets)
        parts: list[str] = [Text("{host} answered {answer}.", host=host, answer=answer)]
        if any(number in answer for number in _NO_PUBLIC_CLIENT):
            parts.append(Text("Turn on “Allow public client flows” in the app's registration."))
        may_pass = response.is_server_error or response.status_code == 429
        raise _NotGranted(joined(" ", parts), code, may_pass)

    def _locked(self) -> AbstractContextManager[None]:
        self.folder.parent.mkdir(mode=0o700, exist_ok=True)
        return files.locked(self.folder / "lock")

    @property
    def _token_url(self) -> str:
        return self.oauth.token_url or self._at_microsoft("token")

    @property
    def _scope(self) -> str:
        return self.oauth.scope or (f"{_READING} {_SENDING}" if self.keys.smtp else _READING)

    def _at_microsoft(self, endpoint: str) -> str:
        return _MICROSOFT.format(tenant=self.oauth.tenant, endpoint=endpoint)


def forget_others(folder: Path, kept: Iterable[SignIn]) -> None:
    """Deletes the tokens of accounts that have been removed or changed."""
    for path in set(folder.glob("*.json")) - {one.path for one in kept}:
        path.unlink(missing_ok=True)
