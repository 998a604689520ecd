"""A post in a Telegram channel: approved word for word, sent once, and then checked."""

import asyncio
from contextlib import aclosing
from functools import partial
from typing import Any

from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.report import Report
from bot.core.tools import Action, ToolContext, ToolError, Trace, Uncertain, tool
from bot.gate.rules import Effects
from bot.home.bot_api import connect
from bot.home.home import TOKEN, Home
from bot.support.languages import phrase, tr
from bot.support.markup import block, code
from channels.base import Rejected, SendError
from channels.render import render
from channels.telegram.api import BotApi
from channels.telegram.previews import NO_LINK_PREVIEW
from channels.telegram.split import split
from workspaces.boundaries import Level
from workspaces.fields import key_name
from workspaces.persona import Persona

_PUBLISHED = phrase("📣 Published, and checked: {url}")


def feature(home: Home, messenger: Messenger) -> Feature:
    def is_set_up(persona: Persona) -> bool:
        return bool(home.settings.telegram.channels)

    def check(persona: Persona, report: Report) -> None:
        if "publish" in persona.boundaries.tools and not is_set_up(persona):
            report.note(f"{persona.name} cannot publish until you set `telegram.channels`.")

    return Feature(tools=[tool(partial(publish, home, messenger), is_set_up)], check_persona=check)


def publish(
    home: Home, messenger: Messenger, context: ToolContext, text: str, to: str = ""
) -> Action:
    """Publish a finished post in the person's Telegram channel."""
    channels, trace = home.settings.telegram.channels, Trace()
    fitting = [at for name, at in channels.items() if to in ("", at) or key_name(to) == name]
    if len(fitting) != 1:
        raise ToolError(
            f"`to` must be in `telegram.channels` in rada.yaml: {', '.join(channels) or 'none'}."
        )
    parts = split("", render(text))
    if not text.strip() or len(parts) > 1:
        raise ToolError("`text` must fit one post: up to 4,096 characters. Shorten it.")
    address = fitting[0]
    post = {"chat_id": address, "link_preview_options": NO_LINK_PREVIEW, **parts[0].fields()}

    def api() -> aclosing[BotApi]:
        return aclosing(connect(home.secret(TOKEN), home.settings.telegram.api_url))

    async def prepare() -> None:
        try:
            async with api() as telegram:
                kind = (await telegram.call("getChat", chat_id=address))["type"]
        except (SendError, Rejected) as error:
            raise ToolError(f"Nothing was sent: {error}. The bot must be an admin there.") from None
        if kind != "channel":
            raise ToolError(f"Nothing was sent: {address} is not a channel.")

    async def run() -> str:
        async with api() as telegram:
            sent = await _send(telegram, post)
            place = (
                sent["chat"].get("username") or f"c/{str(sent['chat']['id']).removeprefix('-100')}"
            )
            trace.url = f"https://t.me/{place}/{sent['message_id']}"
            if not await _stands(telegram, post, sent["message_id"]):
                raise Uncertain(f"Telegram took it as {trace.url}, but it could not be checked")
        messenger.say(context.chat, _PUBLISHED(url=trace.url), quiet=True)
        return f"Published and checked: {trace.url}"

    return Action(
        Effects(Level.EXTERNAL, asks_because=tr("nothing is published without your approval")),
        tr("publish this in {channel}", channel=code(address)),
        run,
        block(text),
        trace=trace,
        is_outward=True,
        is_once_only=True,
        prepare=prepare,
    )


async def _send(telegram: BotApi, post: dict[str, Any]) -> Any:
    """Tried again only when Telegram has said that it did not take it."""
    for _ in range(3):
        try:
            return await telegram.call("sendMessage", **post)
        except (SendError, Rejected) as error:
            if type(error) is not SendError:
                raise ToolError(f"Not published: {error}. May the bot post there?") from None
            if error.retry_after is None:
                raise Uncertain("No answer came from Telegram") from None
            await asyncio.sleep(min(error.retry_after, 60))
    raise ToolError("Not published: Telegram asks for a pause. Try later.")


async def _stands(telegram: BotApi, post: dict[str, Any], number: int) -> bool:
    """A bot cannot read a post back. An edit that changes nothing proves that it is there."""
    for wait in (0, 1, 5):
        await asyncio.sleep(wait)
        try:
            await telegram.call("editMessageText", message_id=number, **post)
        except Rejected as error:
            return "not modified" in str(error)
        except SendError:
            continue
        return True
    return False
