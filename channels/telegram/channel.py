"""The Channel for Telegram: polls and sends."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from channels.base import ChatId, MessageId, Outgoing, Receive, Rejected, SendError
from channels.telegram import updates
from channels.telegram.api import BadToken, BotApi, Conflict
from channels.telegram.progress import Progress
from channels.telegram.render import Styled, render
from channels.telegram.split import MAX_UNITS, Part, split, units

log = logging.getLogger(__name__)

_POLL_GRACE = 5


class Telegram:
    def __init__(self, api: BotApi, poll_seconds: int, clock: Callable[[], float]) -> None:
        self._api, self._poll_seconds, self._clock = api, poll_seconds, clock

    def serves(self, chat: str) -> bool:
        return chat.startswith("telegram:")

    async def listen(self, receive: Receive) -> None:
        offset = None
        async with asyncio.TaskGroup() as tasks:
            while True:
                batch = await self._fetch(offset)
                # Once confirmed, an offset can only do harm: the next ID may be lower.
                offset = None
                for update in batch:
                    await self._hand_over(update, receive)
                    if "callback_query" in update:
                        tasks.create_task(self._stop_spinner(update["callback_query"].get("id")))
                    offset = update["update_id"] + 1

    async def send(
        self, chat: ChatId, message: Outgoing, skip: int = 0
    ) -> AsyncIterator[MessageId]:
        if message.file or message.as_file:
            if not skip:
                yield await self._attach(chat, message)
            return
        parts = _parts(message)
        for number, part in enumerate(parts[skip:], start=skip + 1):
            keyboard = _keyboard(message) if number == len(parts) else None
            sent = await self._put(
                "sendMessage",
                chat,
                part,
                reply_markup=keyboard,
                disable_notification=message.quiet or None,
            )
            yield MessageId(f"{self._api.bot_id}:{sent['message_id']}")

    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        bot, _, number = last_part.partition(":")
        if bot != self._api.bot_id:
            return
        try:
            await self._put(
                "editMessageText",
                chat,
                _parts(message)[-1],
                message_id=int(number),
                reply_markup=_keyboard(message),
            )
        except Rejected as error:
            if "not modified" not in str(error):
                raise

    @asynccontextmanager
    async def progress(
        self, chat: ChatId, speaker: str, text: Callable[[], str]
    ) -> AsyncIterator[None]:
        def parts() -> list[Part]:
            return split(speaker, render(so_far)) if (so_far := text()) else []

        progress = Progress(self._api, _number(chat), parts)
        showing = asyncio.create_task(progress.run())
        try:
            yield
        finally:
            progress.finished.set()
            await showing

    async def set_menu(self, commands: Sequence[tuple[str, str]]) -> None:
        menu = [{"command": name, "description": text[:256]} for name, text in commands[:100]]
        await self._api.call("setMyCommands", commands=menu)

    async def _fetch(self, offset: int | None) -> list[dict[str, Any]]:
        """Waits out every failure but a bad token, and says each once."""
        wait, said = 0.25, ""
        while True:
            try:
                batch: list[dict[str, Any]] = await self._api.call(
                    "getUpdates",
                    patience=self._poll_seconds + _POLL_GRACE,
                    offset=offset,
                    timeout=self._poll_seconds,
                    allowed_updates=list(updates.KINDS),
                )
            except BadToken:
                raise
            except (SendError, Rejected) as error:
                if str(error) != said:
                    said = str(error)
                    log.warning("%s Trying again.", said.rstrip(".") + ".")
                wait = min(wait * 2, 30 if isinstance(error, Conflict) else 8)
                await asyncio.sleep(getattr(error, "retry_after", None) or wait)
                # The failed poll may have confirmed the offset. A repeat is harmless.
                offset = None
            else:
                return batch

    async def _hand_over(self, update: dict[str, Any], receive: Receive) -> None:
        try:
            event = updates.parse(update, self._api.bot_id, self._clock())
        except (KeyError, TypeError, AttributeError):
            log.exception("update %s has an unknown shape, and is skipped", update["update_id"])
            return
        if event is not None:
            await receive(event)

    async def _stop_spinner(self, query: object) -> None:
        with suppress(SendError, Rejected):
            await self._api.call("answerCallbackQuery", callback_query_id=query)

    async def _attach(self, chat: ChatId, message: Outgoing) -> MessageId:
        from telegram import InputFile

        name, text = message.as_file or Path(message.file).name, render(message.text).text
        try:
            data = (
                await asyncio.to_thread(Path(message.file).read_bytes)
                if message.file
                else text.encode()
            )
        except OSError as error:
            raise Rejected(f"{message.file} cannot be read") from error
        caption = split(message.speaker, Styled((text if message.file else name)[:400]))[0].fields()
        sent = await self._api.call(
            "sendDocument",
            120,
            chat_id=_number(chat),
            document=InputFile(data, name),
            caption=caption["text"],
            caption_entities=caption["entities"],
            disable_notification=message.quiet or None,
        )
        return MessageId(f"{self._api.bot_id}:{sent['message_id']}")

    async def _put(self, method: str, chat: ChatId, part: Part, **more: object) -> Any:
        # Telegram fetches an address to preview it, which would carry data out with no tap.
        more |= {"chat_id": _number(chat), "link_preview_options": {"is_disabled": True}}
        try:
            return await self._api.call(method, 20, **part.fields(), **more)
        except Rejected as error:
            if "not modified" in str(error):
                raise
            log.warning("Telegram refused a styled message (%s); sending it plain", error)
        links = "".join(f"\n{e.detail}" for e in part.entities if e.type == "text_link")
        fits = units(part.text + links) <= MAX_UNITS
        return await self._api.call(method, 20, text=part.text + links * fits, **more)


def _number(chat: ChatId) -> int:
    return int(chat.partition(":")[2])


def _parts(message: Outgoing) -> list[Part]:
    return split(message.speaker, render(f"{message.text}\n\n{message.outcome}".rstrip()))


def _keyboard(message: Outgoing) -> dict[str, object] | None:
    keys = [{"text": button.label, "callback_data": button.data} for button in message.buttons]
    return {"inline_keyboard": [keys[i : i + 2] for i in range(0, len(keys), 2)]} if keys else None
