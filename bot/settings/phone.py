"""The `voice`, `telegram.webhook` and `telegram.channels` sections of rada.yaml."""

import re
from dataclasses import dataclass

from workspaces.fields import Fields

WHISPERS = ("tiny", "base", "small")


@dataclass(frozen=True)
class Voice:
    base_url: str
    """Empty: on this machine."""
    name: str
    key_env: str
    language: str


@dataclass(frozen=True)
class WebhookAddress:
    url: str
    host: str
    port: int


def read_voice(fields: Fields) -> Voice:
    fields.allow_only(("base_url", "name", "key_env", "language"))
    if not re.fullmatch("[a-z]{2,3}|", language := fields.text("language").lower()):
        raise fields.error("language", f'"{language}" is not a language. Write one like cs.')
    key_env = fields.variable("key_env")
    if url := fields.url("base_url"):
        return Voice(url, fields.text("name", "whisper-1"), key_env, language)
    name = fields.text("name")
    return Voice(
        "", name if "/" in name else fields.choice("name", WHISPERS, "small"), "", language
    )


def read_webhook(fields: Fields) -> WebhookAddress | None:
    fields.allow_only(("url", "listen"))
    if not list(fields):
        return None
    if not fields.url("url"):
        raise fields.error("url", "is missing. Write the https address that leads to Rada.")
    found = re.fullmatch(r"(?:\[?(.+?)\]?:)?([0-9]{1,5})", fields.text("listen", "8081"))
    if found is None or not 0 < int(found[2]) < 65536:
        raise fields.error("listen", "is not a port. Write 8081, or 127.0.0.1:8081.")
    return WebhookAddress(fields.text("url"), found[1] or "127.0.0.1", int(found[2]))


def read_channels(fields: Fields) -> dict[str, str]:
    for name in fields:
        if not re.fullmatch(r"@\w{4,32}|-100[0-9]{1,13}", fields.text(name), re.ASCII):
            raise fields.error(name, 'is not a channel. Write "@its_name", or its number: -100….')
    return {name: fields.text(name) for name in fields}
