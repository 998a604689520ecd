"""Web Push: a message encrypted for one device (RFC 8291), and signed by this home (RFC 8292)."""

import base64
import json
import logging
import secrets
from contextlib import suppress
from enum import Enum, auto

import httpx
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from bot.app.web.sessions import Subscription
from bot.app.web.settings import settings_of
from bot.home.home import Home
from bot.support import net
from bot.support.clock import Clock
from bot.support.proxies import BadProxy
from state.notes import Note, Notes

log = logging.getLogger(__name__)

_SERVICES = (
    ".fcm.googleapis.com",
    ".push.services.mozilla.com",
    ".push.apple.com",
    ".notify.windows.com",
)
_KEY = Note("web-push-key", str)
_CURVE = ec.SECP256R1()
_RECORD_BYTES = 4096
_KEPT_SECONDS = 3 * 86400
"""The service keeps a message this long for a phone that is off."""
_NO_CONTACT = "mailto:rada@example.org"


class Outcome(Enum):
    TAKEN = auto()
    ENDED = auto()
    """The subscription will never work again."""
    REFUSED = auto()
    LATER = auto()


class Pusher:
    def __init__(self, home: Home, notes: Notes, clock: Clock) -> None:
        self._home = home
        self._clock = clock
        if not notes.get(_KEY):
            notes.set(_KEY, f"{ec.generate_private_key(_CURVE).private_numbers().private_value:x}")
        self._key = ec.derive_private_key(int(notes.get(_KEY) or "", 16), _CURVE)
        self.public_key = _encoded(_point(self._key))

    def accepts(self, subscription: Subscription) -> bool:
        """A device names the address, so only a push service's is ever called."""
        with suppress(ValueError, httpx.InvalidURL):
            ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, _decoded(subscription.p256dh))
            url = httpx.URL(subscription.endpoint)
            is_usual = url.scheme == "https" and not url.port and f".{url.host}".endswith(_SERVICES)
            own = map(httpx.URL, settings_of(self._home).push_services)
            is_service = is_usual or _origin(url) in map(_origin, own)
            return is_service and not url.userinfo and len(_decoded(subscription.auth)) == 16
        return False

    async def send(self, subscription: Subscription, message: dict[str, object]) -> Outcome:
        if not self.accepts(subscription):
            return Outcome.ENDED
        url = httpx.URL(subscription.endpoint)
        headers = {
            "authorization": f"vapid t={self._token(url)}, k={self.public_key}",
            "content-encoding": "aes128gcm",
            "content-type": "application/octet-stream",
            "ttl": str(_KEPT_SECONDS),
            "urgency": "high",
        }
        plain = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        body = _encrypted(subscription, plain)
        try:
            async with net.http_client() as client:
                status = (await client.post(url, content=body, headers=headers)).status_code
        except (httpx.HTTPError, BadProxy) as error:
            log.warning("%s cannot be reached for a notification: %r", url.host, error)
            return Outcome.LATER
        if 200 <= status < 300:
            return Outcome.TAKEN
        log.warning("%s has refused a notification with %s.", url.host, status)
        if status in (404, 410):
            return Outcome.ENDED
        return Outcome.LATER if status == 429 or status >= 500 else Outcome.REFUSED

    def _token(self, url: httpx.URL) -> str:
        claims = {
            "aud": _origin(url),
            "exp": int(self._clock.time()) + 12 * 3600,
            "sub": settings_of(self._home).url or _NO_CONTACT,
        }
        parts = ({"typ": "JWT", "alg": "ES256"}, claims)
        signed = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
        r, s = decode_dss_signature(self._key.sign(signed.encode(), ec.ECDSA(SHA256())))
        return f"{signed}.{_encoded(r.to_bytes(32) + s.to_bytes(32))}"


def _encrypted(subscription: Subscription, plain: bytes) -> bytes:
    """http-ece would do this, but has no wheel. The tests decrypt with it."""
    theirs = _decoded(subscription.p256dh)
    own = ec.generate_private_key(_CURVE)
    shared = own.exchange(ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, theirs))
    about = b"WebPush: info\0" + theirs + _point(own)
    secret = HKDF(SHA256(), 32, _decoded(subscription.auth), about).derive(shared)
    salt = secrets.token_bytes(16)
    key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(secret)
    nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(secret)
    head = salt + _RECORD_BYTES.to_bytes(4) + bytes([len(_point(own))]) + _point(own)
    return head + AESGCM(key).encrypt(nonce, plain + b"\2", None)


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _point(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _decoded(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")
