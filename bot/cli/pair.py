"""`rada pair`: connects a bot, and prints the link that pairs a phone with it."""

import asyncio
import getpass
from argparse import Namespace
from contextlib import aclosing
from typing import Any

from bot.app.features import build
from bot.app.telegram import NO_TOKEN, invitation
from bot.cli.common import UsageError, can_ask, confirms
from bot.home.bot_api import connect
from bot.home.home import TOKEN, Home
from channels.base import ChannelError, Rejected, SendError
from channels.telegram.api import BadToken


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    url = home.settings.telegram.api_url
    if can_ask():
        ask_for_token(home, url)
    if not (token := home.secret(TOKEN)):
        raise UsageError(NO_TOKEN)
    name = _call(token, url, "getMe")["username"]
    if not home.settings.telegram.webhook and (
        webhook := _call(token, url, "getWebhookInfo").get("url")
    ):
        question = f"This bot's messages go to {webhook}. Send them to Rada instead?"
        if not can_ask() or not confirms(question):
            raise UsageError("The bot has a webhook. Run `rada pair` in a terminal to remove it.")
        _call(token, url, "deleteWebhook")
    print(invitation(parts.store.notes, parts.clock, name))
    print("Rada must be running to answer it: `rada serve`.")
    return 0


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
        token = getpass.getpass("The bot's token (hidden), or Enter to skip: ").strip()
        is_new = True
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
