"""Connects the Telegram channel to a home, and checks that connection."""

import asyncio
import math
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

from channels.base import ChannelError, Rejected, SendError
from channels.kind import ChannelKind, Connection, Findings, Host, Machine
from channels.telegram import long_poll, pairing
from channels.telegram.api import BotApi, explain_conflict
from channels.telegram.channel import Telegram
from channels.telegram.chats import chat_id
from channels.telegram.settings import NAME, NO_TOKEN, TOKEN, TelegramSettings
from common.text import Text

_OWN_WEBHOOK = "webhook"
_NUMBER = "preview"


@dataclass(eq=False, repr=False)
class _Numbers:
    host: Host[TelegramSettings]

    def get(self, key: str) -> int:
        return int(self.host.note(_NUMBER, key) or 0)

    def set(self, key: str, number: int) -> None:
        self.host.keep_note(_NUMBER, str(number or ""), key)


def _missing(machine: Machine) -> str:
    return "" if machine.secret(TOKEN) else NO_TOKEN


def _open_api(host: Host[TelegramSettings]) -> aclosing[BotApi]:
    url = host.settings.api_url
    return aclosing(BotApi(host.secret(TOKEN), url, host.transport(url)))


@asynccontextmanager
async def _connect(host: Host[TelegramSettings]) -> AsyncIterator[Connection]:
    def owners() -> Sequence[str]:
        return host.settings.owners

    def add_owner(owner: str) -> None:
        is_first = not owners()
        host.add_owner(owner)
        if is_first:
            print("Paired. Write to your advisors on Telegram.")

    async def source(take: long_poll.Take) -> None:
        if host.is_guests:
            await asyncio.Event().wait()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_announce(host, api))
            await _receive(host, api, take)

    async with _open_api(host) as api:
        channel = Telegram(api, source, host.time, owners, _Numbers(host), host.guests)
        yield Connection(NAME, channel, owners, chat_id, add_owner)


async def _receive(host: Host[TelegramSettings], api: BotApi, take: long_poll.Take) -> None:
    if webhook := host.settings.webhook:
        from channels.telegram.webhook import Webhook

        # Telegram is told the secret at each start, so it need not be kept.
        secret = host.secret("TELEGRAM_WEBHOOK_SECRET") or secrets.token_urlsafe(32)
        host.keep_note(_OWN_WEBHOOK, webhook.url)
        await Webhook(webhook.url, *webhook.listen, secret).listen(api, take)
    if own := host.note(_OWN_WEBHOOK):
        if (await long_poll.insist(api, "getWebhookInfo")).get("url") == own:
            await long_poll.insist(api, "deleteWebhook")
        host.keep_note(_OWN_WEBHOOK, "")
    seconds = math.ceil(host.settings.poll_timeout.total_seconds())
    await long_poll.poll(api, min(seconds, 50), take)


async def _announce(host: Host[TelegramSettings], api: BotApi) -> None:
    while True:
        try:
            name = (await api.call("getMe"))["username"]
            break
        except (SendError, Rejected):
            await asyncio.sleep(3)  # The poll says what is wrong.
    print(f"Serving @{name}. Ctrl-C stops it.")
    if not host.settings.owners:
        print(pairing.invitation(host, name))
        print("`rada pair` makes a new link.")


async def _check(host: Host[TelegramSettings], findings: Findings) -> None:
    async with _open_api(host) as api:
        try:
            findings.ok(f"Telegram knows @{(await api.call('getMe'))['username']}")
            webhook = await api.call("getWebhookInfo")
            why = webhook.get("last_error_message")
            if webhook.get("url") and not host.settings.webhook:
                findings.problem(explain_conflict(is_webhook=True))
            elif webhook.get("pending_update_count") and why:
                findings.problem(
                    Text("Telegram cannot reach the webhook ({why}). Check your proxy.", why=why)
                )
        except ChannelError:
            raise
        except (SendError, Rejected) as error:
            findings.problem(
                Text("{error}. Check the connection and telegram.api_url.", error=error)
            )
    if not host.settings.owners:
        findings.problem(Text("No phone is paired, so nobody is served. Run `rada pair`."))


async def _link(host: Host[TelegramSettings], code: str) -> str:
    async with _open_api(host) as api:
        try:
            return f"https://t.me/{(await api.call('getMe'))['username']}?start={code}"
        except (SendError, Rejected) as error:
            problem = Text("{error}. Check the connection and telegram.api_url.", error=error)
            raise ChannelError(problem) from None


def _for_guest(hosts: TelegramSettings, account: str) -> TelegramSettings:
    return TelegramSettings(owners=(account,) if account else (), api_url=hosts.api_url)


TELEGRAM = ChannelKind(
    NAME,
    TelegramSettings,
    _missing,
    _connect,
    _check,
    pairing.pair,
    pairing.set_up,
    _link,
    _for_guest,
)
