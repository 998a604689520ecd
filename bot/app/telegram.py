"""Connects the Telegram channel to a home."""

import asyncio
import math
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from bot.app import pairing
from bot.core.channels import Connection
from bot.home.bot_api import connect
from bot.home.edit import add_owner
from bot.home.home import TOKEN, Home
from bot.support.clock import Clock
from channels.base import Rejected, SendError
from channels.telegram import long_poll
from channels.telegram.api import BotApi
from channels.telegram.channel import Telegram
from channels.telegram.chats import chat_id
from common.text import Text
from state.notes import Note, Notes

NO_TOKEN = Text(
    "{token} is not set. Send /newbot to @BotFather on Telegram, then run "
    "`rada pair` in a terminal and paste the token, or put it in the home's .env.",
    token=TOKEN,
)
_WEBHOOK, _NUMBER = Note("webhook", str), Note("preview", int)


@dataclass(frozen=True)
class _Numbers:
    notes: Notes

    def get(self, key: str) -> int:
        return self.notes.get(_NUMBER, key) or 0

    def set(self, key: str, number: int) -> None:
        self.notes.set(_NUMBER, number or None, key)


@asynccontextmanager
async def connected(home: Home, notes: Notes, clock: Clock) -> AsyncIterator[Connection | None]:
    """None without a token."""

    def owners() -> Sequence[str]:
        return home.settings.telegram.owners

    async def source(take: long_poll.Take) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_announce(home, notes, clock, api))
            await _receive(home, notes, api, take)

    if not (token := home.secret(TOKEN)):
        yield None
        return
    async with aclosing(connect(token, home.settings.telegram.api_url)) as api:
        channel = Telegram(api, source, clock.time, owners, _Numbers(notes))
        yield Connection(
            "telegram", channel, owners, chat_id, partial(add_owner, home.settings_file)
        )


def invitation(notes: Notes, clock: Clock, bot_name: str) -> str:
    minutes = pairing.LIFETIME.seconds // 60
    return (
        f"Open this link on your phone and press Start. It works once, for {minutes} minutes:\n\n"
        f"    https://t.me/{bot_name}?start={pairing.new_code(notes, clock)}\n"
    )


async def _receive(home: Home, notes: Notes, api: BotApi, take: long_poll.Take) -> None:
    if address := home.settings.telegram.webhook:
        from channels.telegram.webhook import Webhook

        # Telegram is told the secret at each start, so it need not be kept.
        secret = home.secret("TELEGRAM_WEBHOOK_SECRET") or secrets.token_urlsafe(32)
        notes.set(_WEBHOOK, address.url)
        await Webhook(address.url, *address.listen, secret).listen(api, take)
    if own := notes.get(_WEBHOOK):
        if (await long_poll.insist(api, "getWebhookInfo")).get("url") == own:
            await long_poll.insist(api, "deleteWebhook")
        notes.set(_WEBHOOK, None)
    seconds = math.ceil(home.settings.telegram.poll_timeout.total_seconds())
    await long_poll.poll(api, min(seconds, 50), take)


async def _announce(home: Home, notes: Notes, clock: Clock, api: BotApi) -> None:
    while True:
        try:
            name = (await api.call("getMe"))["username"]
            break
        except (SendError, Rejected):
            await asyncio.sleep(3)  # The poll says what is wrong.
    print(f"Serving @{name}. Ctrl-C stops it.")
    if not home.settings.telegram.owners:
        print(invitation(notes, clock, name))
        print("`rada pair` makes a new link.")
        while not home.settings.telegram.owners:
            await asyncio.sleep(0.5)
        print("Paired. Write to your advisors on Telegram.")
