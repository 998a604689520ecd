"""Sends a post to a Telegram channel once, and then checks it."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.core.tools import ToolContext, ToolError, Uncertain
from bot.features.publish.destinations import Content, NotNow
from bot.home.home import Home
from bot.home.settings import Setting
from bot.support.net import Router
from bot.support.proxies import proxy_for
from channels.base import Rejected, SendError
from channels.render import render
from channels.telegram.api import BotApi
from channels.telegram.previews import NO_LINK_PREVIEW
from channels.telegram.settings import NAME, TOKEN, TelegramSettings
from channels.telegram.split import split, units
from common.text import Text

TELEGRAM = Setting(NAME, TelegramSettings, TelegramSettings())
"""The channel declares this section, and posts only read it."""
_CAPTION = 1024


@dataclass(eq=False, repr=False)
class TelegramChannel:
    home: Home
    address: str
    repeatable_for: float = 0

    def check(self, context: ToolContext, content: Content) -> None:
        first, *more = split("", render(content.text))
        if more or (content.pictures and units(first.text) > _CAPTION):
            raise ToolError("`text` must fit one post: 4,096 characters, or 1,024 with pictures.")

    async def prepare(self, context: ToolContext, content: Content) -> None:
        try:
            async with self._api() as telegram:
                kind = (await telegram.call("getChat", chat_id=self.address))["type"]
        except (SendError, Rejected) as error:
            if type(error) is SendError:
                raise NotNow(Text("Nothing was sent: {why}.", why=error)) from None
            text = Text("Nothing was sent: {why}. The bot must be an admin there.", why=error)
            raise ToolError(text) from None
        if kind != "channel":
            raise ToolError(Text("Nothing was sent: {name} is not a channel.", name=self.address))

    async def send(self, context: ToolContext, content: Content) -> str:
        from telegram import InputFile, InputMediaPhoto, MessageEntity

        words: dict[str, Any] = split("", render(content.text))[0].fields()
        files = await content.files()
        if files:
            edit = "editMessageCaption"
            same = {"caption": words["text"], "caption_entities": words["entities"]}
        else:
            edit = "editMessageText"
            same = {"link_preview_options": NO_LINK_PREVIEW, **words}
        async with self._api() as telegram:
            send = partial(_send, telegram, chat_id=self.address)
            if not files:
                sent = await send("sendMessage", **same)
            elif len(files) == 1:
                name, data = files[0]
                sent = await send("sendPhoto", photo=InputFile(data, name), **same)
            else:
                styles = MessageEntity.de_list(words["entities"])
                first = InputMediaPhoto(files[0][1], words["text"], caption_entities=styles)
                others = [InputMediaPhoto(data) for _, data in files[1:]]
                sent = (await send("sendMediaGroup", media=[first, *others]))[0]
            number = sent["message_id"]
            chat = sent["chat"]
            place = chat.get("username") or f"c/{str(chat['id']).removeprefix('-100')}"
            url = f"https://t.me/{place}/{number}"
            if not await _stands(telegram, edit, chat_id=self.address, message_id=number, **same):
                raise Uncertain(
                    Text("Telegram took it as {url}, but it could not be checked", url=url)
                )
        return url

    def _api(self) -> aclosing[BotApi]:
        url = self.home.setting(TELEGRAM).api_url
        proxy_for(url)  # A mistake in it must not look like a post that got no answer.
        return aclosing(BotApi(self.home.secret(TOKEN), url, Router()))


async def _send(telegram: BotApi, method: str, **post: object) -> Any:
    """It is tried again only when Telegram has said that it did not take it."""
    for _ in range(3):
        try:
            return await telegram.call(method, 120, **post)
        except (SendError, Rejected) as error:
            if type(error) is not SendError:
                problem = Text("Not published: {error}. May the bot post there?", error=error)
                raise ToolError(problem) from None
            if error.retry_after is None:
                raise Uncertain(Text("No answer came from Telegram")) from None
            await asyncio.sleep(min(error.retry_after, 60))
    raise NotNow(Text("Telegram asks for a pause."))


async def _stands(telegram: BotApi, method: str, **same: object) -> bool:
    """A bot cannot read a post back. An edit that changes nothing proves that it is there."""
    for wait in (0, 1, 5):
        await asyncio.sleep(wait)
        try:
            await telegram.call(method, 20, **same)
        except Rejected as error:
            return "not modified" in str(error)
        except SendError:
            continue
        return True
    return False
