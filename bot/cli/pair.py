"""`rada pair`: connects a bot, and prints the link that pairs a phone with it."""

import asyncio
import getpass
import sys
from argparse import Namespace
from contextlib import aclosing
from typing import Any

from bot.bot_api import connect
from bot.chat import pairing
from bot.cli.main import UsageError, confirms
from bot.home import TOKEN, Home
from bot.services import Services
from channels.base import ChannelError, Rejected, SendError
from channels.telegram.api import BadToken

NO_TOKEN = (
    f"{TOKEN} is not set. Send /newbot to @BotFather on Telegram, then run `rada pair` "
    "in a terminal and paste the token, or put it in the home's .env."
)


def run(home: Home, arguments: Namespace) -> int:
    url, can_ask = home.settings.telegram_url, sys.stdin.isatty()
    if can_ask:
        ask_for_token(home, url)
    if not (token := home.secret(TOKEN)):
        raise UsageError(NO_TOKEN)
    name = _call(token, url, "getMe")["username"]
    if not home.settings.webhook and (webhook := _call(token, url, "getWebhookInfo").get("url")):
        question = f"This bot's messages go to {webhook}. Send them to Rada instead?"
        if not can_ask or not confirms(question):
            raise UsageError("The bot has a webhook. Run `rada pair` in a terminal to remove it.")
        _call(token, url, "deleteWebhook")
    print(invitation(Services(home), name))
    print("Rada must be running to answer it: `rada serve`.")
    return 0


def invitation(services: Services, bot_name: str) -> str:
    minutes = pairing.LIFETIME.seconds // 60
    return (
        f"Open this link on your phone and press Start. It works once, for {minutes} minutes:\n\n"
        f"    https://t.me/{bot_name}?start={pairing.new_code(services)}\n"
    )


def ask_for_token(home: Home, url: str) -> None:
    """Until one works, or the person goes on without."""
    token, is_new = home.secret(TOKEN), False
    while True:
        if token:
            try:
                print(f"Telegram: @{_call(token, url, 'getMe')['username']}.")
                break
            except ChannelError as error:
                is_refused = isinstance(error, BadToken)
                print("Telegram does not accept that token." if is_refused else error)
        else:
            print("\nTo use Rada from your phone, send /newbot to @BotFather on Telegram.")
        token, is_new = (
            getpass.getpass("The bot's token (hidden), or Enter to skip: ").strip(),
            True,
        )
        if not token:
            return
    if is_new:
        home.save_secret(TOKEN, token)


def _call(token: str, url: str, method: str) -> Any:
    async def call() -> Any:
        async with aclosing(connect(token, url)) as api:
            return await api.call(method)

    try:
        return asyncio.run(call())
    except BadToken:
        raise
    except (SendError, Rejected) as error:
        raise ChannelError(f"{error}. Check the connection and telegram.api_url.") from None
