"""`rada serve`: Telegram and the heartbeat."""

import asyncio
import secrets
import signal
from argparse import Namespace
from contextlib import aclosing, suppress
from functools import partial

from bot.app import running
from bot.bot_api import connect
from bot.cli import model, pair
from bot.cli.main import UsageError
from bot.home import TOKEN, Home
from bot.logs import start_logging
from bot.services import Services
from bot.syncing import background, relay
from channels.base import ChatId, Rejected, SendError
from channels.telegram import polling
from channels.telegram.api import BotApi
from channels.telegram.channel import Telegram
from channels.telegram.chats import chat_id
from state import files


def run(home: Home, arguments: Namespace) -> int:
    settings = home.settings
    home.default_persona()
    if home.is_server and not home.secret(TOKEN):
        raise UsageError(pair.NO_TOKEN)
    start_logging(home)
    lock = files.try_lock(home.run / "serve.lock")
    if lock is None:
        raise UsageError(f"Rada is already serving {home.root}. Stop that one, or use `rada chat`.")
    with lock, suppress(asyncio.CancelledError):
        model.prepare(home, settings.model)
        asyncio.run(_serve(home))
    return 0


async def _serve(home: Home) -> None:
    # All work is stored as it goes, so stopping is only cancelling.
    if task := asyncio.current_task():
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    async with aclosing(Services(home)) as services:
        if home.settings.machine:  # Another machine may have taken over while this one was off.
            await background.sync_once(services)
        while True:
            with suppress(_RoleChanged):
                await (_serve_phone if home.is_server else _serve_jobs)(services)


class _RoleChanged(Exception):
    pass


async def _serve_phone(services: Services) -> None:
    home = services.home
    if not (token := home.secret(TOKEN)):
        raise UsageError(pair.NO_TOKEN)
    async with aclosing(connect(token, home.settings.telegram_url)) as api:
        channel, phone = telegram_for(services, api), partial(_latest_owner, services)
        async with running(services, channel) as app:
            app.keep_house(phone)
            app.spawn(_announce(services, api))
            app.spawn(background.keep_synced(services, phone, asyncio.Event()))
            app.spawn(_watch_role(home, is_server=True))
            await channel.listen(app.receive)


async def _serve_jobs(services: Services) -> None:
    home, has_news = services.home, asyncio.Event()
    print(f"{home.settings.serve_on} serves Telegram. This machine, {home.machine}, syncs")
    print("and runs the jobs that name it. `rada sync --serve-here` makes it the one that serves.")
    async with running(services, relay.Relay(services, has_news.set)) as app:
        app.keep_house(lambda: relay.CHAT)
        app.spawn(background.keep_synced(services, lambda: None, has_news))
        await _watch_role(home, is_server=False)


async def _watch_role(home: Home, is_server: bool) -> None:
    while home.is_server == is_server:
        await asyncio.sleep(1)
    raise _RoleChanged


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
