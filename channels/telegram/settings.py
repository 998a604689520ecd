"""The `telegram` section of rada.yaml, and the bot's token."""

import re
from datetime import timedelta
from typing import Annotated

from msgspec import Struct

from channels.kind import Section, read_port
from common.text import Text

NAME = "telegram"
TOKEN = "TELEGRAM_BOT_TOKEN"
API_URL = "https://api.telegram.org"
NO_TOKEN = Text(
    "{token} is not set. Send /newbot to @BotFather on Telegram, then run `rada pair` "
    "in a terminal and paste the token, or put it in the home's .env.",
    token=TOKEN,
)


def _url(section: Section, key: str) -> str:
    return section.url(key)


def _url_as_written(section: Section, key: str) -> str:
    """A final slash may matter to the proxy."""
    section.url(key)
    return section.text(key)


def _accounts(section: Section, key: str) -> tuple[str, ...]:
    accounts = section.texts(key, separator="[,; ]")
    for account in accounts:
        if not (account.isascii() and account.isdigit()):
            fix = Text("Remove it and run `rada pair`, which adds the right number.")
            problem = Text('"{owner}" is not an account number. {fix}', owner=account, fix=fix)
            raise section.error(key, problem)
    return accounts


def _public_channel(section: Section, key: str) -> str:
    if not re.fullmatch(r"@\w{4,32}|-100[0-9]{1,13}", section.text(key), re.ASCII):
        raise section.error(key, Text('is not a channel. Write "@its_name", or its number: -100….'))
    return section.text(key)


class WebhookSettings(Struct, frozen=True):
    url: Annotated[str, _url_as_written]
    listen: Annotated[tuple[str, int], read_port] = ("127.0.0.1", 8081)


class TelegramSettings(Struct, frozen=True):
    owners: Annotated[tuple[str, ...], _accounts] = ()
    api_url: Annotated[str, _url] = API_URL
    poll_timeout: timedelta = timedelta(seconds=20)
    webhook: WebhookSettings | None = None
    channels: dict[str, Annotated[str, _public_channel]] = {}
