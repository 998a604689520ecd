"""The connection to Telegram."""

import re

from bot.home import TOKEN
from bot.net import is_loopback, tls_for
from channels.telegram.api import BadToken, BotApi


def connect(token: str, url: str) -> BotApi:
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise BadToken(f"{TOKEN} is not a bot's token. Copy all of it from @BotFather: 123456:AB…")
    return BotApi(token, url, tls_for(url), use_proxy=not is_loopback(url))
