"""Reads a Mini App's `initData`, which Telegram signs with the bot's token."""

import hmac
import json
from urllib.parse import parse_qsl

from msgspec import Struct


class Launch(Struct, frozen=True):
    account: str
    at: float
    signature: str


def verified_launch(init_data: str, token: str) -> Launch | None:
    """Gives None unless that bot's token has signed it."""
    fields = dict(parse_qsl(init_data, keep_blank_values=True))
    given = fields.pop("hash", "")
    signed = "\n".join(f"{key}={value}" for key, value in sorted(fields.items()))
    key = hmac.digest(b"WebAppData", token.encode(), "sha256")
    wanted = hmac.digest(key, signed.encode(), "sha256").hex()
    if not token or not hmac.compare_digest(wanted.encode(), given.encode()):
        return None
    account = str(json.loads(fields.get("user", "{}")).get("id"))
    return Launch(account, float(fields.get("auth_date", 0)), wanted)
