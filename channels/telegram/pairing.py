"""Asks for a bot's token, and makes the link that pairs a phone with it."""

import asyncio
import getpass
import os
from contextlib import aclosing
from typing import Any

from channels.base import ChannelError, Rejected, SendError
from channels.kind import PAIRING_MINUTES, Confirm, Host, Machine
from channels.telegram.api import BadToken, BotApi
from channels.telegram.settings import API_URL, NAME, NO_TOKEN, TOKEN, TelegramSettings
from common.text import Text


def set_up(machine: Machine, asks: bool) -> str:
    # There is no rada.yaml yet to name a Bot API server of one's own.
    url = os.environ.get("TELEGRAM_API_URL", API_URL).rstrip("/")
    if asks:
        _ask_for_token(machine, url)
    return f"{NAME}:\n  api_url: {url}\n  owners: []\n"


def pair(host: Host[TelegramSettings], confirms: Confirm | None) -> None:
    url = host.settings.api_url
    if confirms:
        _ask_for_token(host, url)
    token = host.secret(TOKEN)
    if not token:
        raise ChannelError(NO_TOKEN)
    name = _call(host, token, url, "getMe")["username"]
    webhook = "" if host.settings.webhook else _call(host, token, url, "getWebhookInfo").get("url")
    if webhook:
        question = f"This bot's messages go to {webhook}. Send them to Rada instead?"
        if confirms is None or not confirms(question):
            raise ChannelError("The bot has a webhook. Run `rada pair` in a terminal to remove it.")
        _call(host, token, url, "deleteWebhook")
    print(invitation(host, name))
    print("Rada must be running to answer it: `rada serve`.")


def invitation(host: Host[TelegramSettings], bot_name: str) -> str:
    return (
        f"Open this link on your phone and press Start. It works once, for {PAIRING_MINUTES} "
        f"minutes:\n\n    https://t.me/{bot_name}?start={host.new_pairing_code()}\n"
    )


def _ask_for_token(machine: Machine, url: str) -> None:
    """Asks until one works, or the person goes on without."""
    token = machine.secret(TOKEN)
    if not token:
        print("\nTo use Rada from your phone, send /newbot to @BotFather on Telegram.")
    elif _is_accepted(machine, token, url):
        return
    while token := getpass.getpass("The bot's token (hidden), or Enter to skip: ").strip():
        if _is_accepted(machine, token, url):
            machine.save_secret(TOKEN, token)
            return


def _is_accepted(machine: Machine, token: str, url: str) -> bool:
    try:
        print(f"Telegram: @{_call(machine, token, url, 'getMe')['username']}.")
    except ChannelError as error:
        print("Telegram does not accept that token." if isinstance(error, BadToken) else error)
        return False
    return True


def _call(machine: Machine, token: str, url: str, method: str) -> Any:
    async def call() -> Any:
        async with aclosing(BotApi(token, url, machine.transport(url))) as api:
            return await api.call(method)

    try:
        return asyncio.run(call())
    except BadToken:
        raise
    except (SendError, Rejected) as error:
        problem = Text("{error}. Check the connection and telegram.api_url.", error=error)
        raise ChannelError(problem) from None
