"""The connection to Telegram."""

import re

from bot.home.home import TOKEN
from bot.support.net import Router
from bot.support.proxies import proxy_for
from channels.telegram.api import BadToken, BotApi


def connect(token: str, url: str) -> BotApi:
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise BadToken(f"{TOKEN} is not a bot's token. Copy all of it from @BotFather: 123456:AB…")
    proxy_for(url)  # A mistake in it is said now, and not at each poll.
    return BotApi(token, url, Router())
