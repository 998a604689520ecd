"""A post in a Telegram channel: sent once, and then checked."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from bot.core.tools import ToolContext, ToolError, Uncertain
from bot.features.publish.destinations import Content, NotNow
from bot.home.bot_api import connect
from bot.home.home import TOKEN, Home
from channels.base import Rejected, SendError
from channels.render import render
from channels.telegram.api import BotApi
from channels.telegram.previews import NO_LINK_PREVIEW
from channels.telegram.split import split

_CAPTION = 1024


@dataclass(frozen=True)
class TelegramChannel:
    home: Home
    address: str
    repeatable_for: float = 0

    def check(self, context: ToolContext, content: Content) -> None:
        parts = split("", render(content.text))
        if parts[1:] or (
            content.pictures and len(parts[0].text.encode("utf-16-le")) > 2 * _CAPTION
        ):
            raise ToolError("`text` must fit one post: 4,096 characters, or 1,024 with pictures.")

    async def prepare(self, context: ToolContext, content: Content) -> None:
        try:
            async with self._api() as telegram:
                kind = (await telegram.call("getChat", chat_id=self.address))["type"]
        except (SendError, Rejected) as error:
            problem = NotNow if type(error) is SendError else ToolError
            raise problem(f"Nothing was sent: {error}. The bot must be an admin there.") from None
        if kind != "channel":
            raise ToolError(f"Nothing was sent: {self.address} is not a channel.")

    async def send(self, context: ToolContext, content: Content) -> str:
        from telegram import InputFile, InputMediaPhoto, MessageEntity

        words, files = split("", render(content.text))[0].fields(), await content.files()
        method, edit = "sendMessage", "editMessageText"
        post = {"link_preview_options": NO_LINK_PREVIEW, **words}
        same: dict[str, Any] = post
        if files:
            edit = "editMessageCaption"
            same = {"caption": words["text"], "caption_entities": words["entities"]}
            method, post = "sendPhoto", {"photo": InputFile(files[0][1], files[0][0]), **same}
        if files[1:]:
            styles = MessageEntity.de_list(same["caption_entities"])
            first = InputMediaPhoto(files[0][1], same["caption"], caption_entities=styles)
            method = "sendMediaGroup"
            post = {"media": [first, *(InputMediaPhoto(d) for _, d in files[1:])]}
        async with self._api() as telegram:
            sent = await _send(telegram, method, chat_id=self.address, **post)
            sent = sent[0] if isinstance(sent, list) else sent
            place = (
                sent["chat"].get("username") or f"c/{str(sent['chat']['id']).removeprefix('-100')}"
            )
            url = f"https://t.me/{place}/{sent['message_id']}"
            if not await _stands(
                telegram, edit, chat_id=self.address, message_id=sent["message_id"], **same
            ):
                raise Uncertain(f"Telegram took it as {url}, but it could not be checked")
        return url

    def _api(self) -> aclosing[BotApi]:
        return aclosing(connect(self.home.secret(TOKEN), self.home.settings.telegram.api_url))


async def _send(telegram: BotApi, method: str, **post: object) -> Any:
    """Tried again only when Telegram has said that it did not take it."""
    for _ in range(3):
        try:
            return await telegram.call(method, 120, **post)
        except (SendError, Rejected) as error:
            if type(error) is not SendError:
                raise ToolError(f"Not published: {error}. May the bot post there?") from None
            if error.retry_after is None:
                raise Uncertain("No answer came from Telegram") from None
            await asyncio.sleep(min(error.retry_after, 60))
    raise NotNow("Telegram asks for a pause.")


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
