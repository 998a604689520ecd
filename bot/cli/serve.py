"""`rada serve`: Telegram and the heartbeat."""

import asyncio
import secrets
import signal
from argparse import Namespace
from contextlib import aclosing, suppress

from bot.app import running
from bot.cli import model, pair
from bot.cli.main import UsageError
from bot.home import TOKEN, Home
from bot.logs import start_logging
from bot.services import Services
from channels.base import ChatId, Rejected, SendError
from channels.telegram import polling
from channels.telegram.api import BotApi
from channels.telegram.channel import Telegram
from channels.telegram.chats import chat_id
from state import files


def run(home: Home, arguments: Namespace) -> int:
    settings = home.settings
    home.default_persona()
    if not (token := home.secret(TOKEN)):
        raise UsageError(pair.NO_TOKEN)
    start_logging(home)
    lock = files.try_lock(home.run / "serve.lock")
    if lock is None:
        raise UsageError(f"Rada is already serving {home.root}. Stop that one, or use `rada chat`.")
    with lock, suppress(asyncio.CancelledError):
        model.prepare(home, settings.model)
        asyncio.run(_serve(home, token))
    return 0


async def _serve(home: Home, token: str) -> None:
    # All work is stored as it goes, so stopping is only cancelling.
    if task := asyncio.current_task():
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    settings = home.settings
    async with (
        aclosing(Services(home)) as services,
        aclosing(pair.connect(token, settings.telegram_url)) as api,
    ):
        channel = telegram_for(services, api)
        async with running(services, channel) as app:
            app.keep_house(lambda: _latest_owner(services))
            app.spawn(_announce(services, api))
            await channel.listen(app.receive)


def telegram_for(services: Services, api: BotApi) -> Telegram:
    home, db = services.home, services.store.db

    async def source(take: polling.Take) -> None:
        if address := home.settings.webhook:
            from channels.telegram.webhook import Webhook

            # Telegram is told the secret at each start, so it need not be kept.
            secret = home.secret("TELEGRAM_WEBHOOK_SECRET") or secrets.token_urlsafe(32)
            db.set_note("webhook", address.url)
            await Webhook(address.url, address.host, address.port, secret).listen(api, take)
        if own := db.note("webhook"):
            if (await polling.insist(api, "getWebhookInfo")).get("url") == own:
                await polling.insist(api, "deleteWebhook")
            db.set_note("webhook", "")
        await polling.poll(api, home.settings.poll_seconds, take)

    return Telegram(api, source, services.clock.time, lambda: home.settings.owners, db)


def _latest_owner(services: Services) -> ChatId | None:
    owners, latest = services.home.settings.owners, services.store.db.note("last_owner")
    return chat_id(latest if latest in owners else owners[0]) if owners else None


async def _announce(services: Services, api: BotApi) -> None:
    while True:
        try:
            name = (await api.call("getMe"))["username"]
            break
        except (SendError, Rejected):
            await asyncio.sleep(3)  # The poll says what is wrong.
    print(f"Serving @{name}. Ctrl-C stops it.")
    if not services.home.settings.owners:
        print(pair.invitation(services, name))
        print("`rada pair` makes a new link.")
        while not services.home.settings.owners:
            await asyncio.sleep(0.5)
        print("Paired. Write to your advisors on Telegram.")
