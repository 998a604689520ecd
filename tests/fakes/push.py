"""A push service, and the browser behind it. It refuses what RFC 8030 and RFC 8292 refuse."""

import base64
import json
import os
import re

import http_ece
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.fakes.server import LoopbackServer


class FakePush(LoopbackServer):
    def __init__(self):
        super().__init__()
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._auth = os.urandom(16)
        self.status = 201
        self.tries = 0
        self.messages = []

    @property
    def subscription(self):
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return {"endpoint": f"{self.url}/one", "p256dh": _text(point), "auth": _text(self._auth)}

    async def handle(self, request):
        body = await request.read()
        assert len(body) <= 4096 and request.headers["content-encoding"] == "aes128gcm"
        assert int(request.headers["ttl"]) >= 86400, "a phone that is off would miss it"
        token, key = re.fullmatch(
            r"vapid t=(\S+), k=(\S+)", request.headers["authorization"]
        ).groups()
        signed, _, mark = token.rpartition(".")
        numbers = (int.from_bytes(_bytes(mark)[:32]), int.from_bytes(_bytes(mark)[32:]))
        sender = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _bytes(key))
        sender.verify(encode_dss_signature(*numbers), signed.encode(), ec.ECDSA(SHA256()))
        claims = json.loads(_bytes(signed.split(".")[1]))
        assert claims["aud"] == self.url and claims["sub"].startswith(("mailto:", "https://"))
        self.tries += 1
        if self.status == 201:
            plain = http_ece.decrypt(body, private_key=self._key, auth_secret=self._auth)
            self.messages.append(json.loads(plain))
        return web.Response(status=self.status)


def _text(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _bytes(text):
    return base64.urlsafe_b64decode(text + "==")
