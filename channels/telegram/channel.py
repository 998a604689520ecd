"""The Channel for Telegram."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from channels.base import (
    Address,
    Attachment,
    Button,
    ChatId,
    Incoming,
    MessageId,
    Misplaced,
    Outgoing,
    Receive,
    Rejected,
    SendError,
    Tap,
    TooLarge,
    Unreachable,
    place_of,
)
from channels.render import Span, Styled, render
from channels.telegram import chats, updates
from channels.telegram.api import BotApi
from channels.telegram.long_poll import Take
from channels.telegram.previews import NO_LINK_PREVIEW, Numbers, Previews
from channels.telegram.progress import Progress
from channels.telegram.settings import NAME
from channels.telegram.split import MAX_UNITS, Part, split, units

log = logging.getLogger(__name__)

_DOWNLOAD_MEGABYTES = 20
_OWN_SERVER_MEGABYTES = 200
"""This is Rada's own limit, since a file is held in memory."""
_PHOTO_BYTES = 10_000_000
_OWN_MENUS = "own-menus"


class Telegram:
    def __init__(
        self,
        api: BotApi,
        source: Callable[[Take], Awaitable[None]],
        clock: Callable[[], float],
        owners: chats.Owners,
        numbers: Numbers,
        guests: chats.Owners = tuple,
    ) -> None:
        """`source` polls, or listens for the webhook."""
        self._api = api
        self._source = source
        self._clock = clock
        self._owners = owners
        self._guests = guests
        self._numbers = numbers
        self._previews = Previews(api, numbers)

    def serves(self, chat: str) -> bool:
        return Address.parse(chat).channel == NAME

    async def require_privacy(self, chat: ChatId) -> None:
        await chats.require_privacy(self._api, chat, self._owners)

    async def listen(self, receive: Receive) -> None:
        async def take(update: dict[str, Any], has_waited: bool) -> None:
            async def placed(event: Incoming | Tap) -> None:
                if has_waited and isinstance(event, Incoming):
                    event = replace(event, follows_on=True)
                await receive(self._placed(event))

            topic = updates.named_topic(update)
            if topic and str(chats.number_of(topic)) in (*self._owners(), *self._guests()):
                self._numbers.set(f"named:{topic}", 1)
            await updates.hand_over(update, self._api.bot_id, self._clock(), placed)
            query = update.get("callback_query")
            if isinstance(query, dict):
                tasks.create_task(self._stop_spinner(query.get("id")))

        async with asyncio.TaskGroup() as tasks:
            await self._source(take)

    async def download(self, attachment: Attachment) -> bytes:
        most = _OWN_SERVER_MEGABYTES if self._api.is_own_server else _DOWNLOAD_MEGABYTES
        if attachment.size > most * 2**20:
            raise TooLarge(most)
        try:
            file = await self._api.call("getFile", 120, file_id=attachment.source)
        except Rejected as error:
            raise TooLarge(_DOWNLOAD_MEGABYTES) if "too big" in str(error) else error from None
        return await self._api.download(file["file_path"])

    async def open_topic(self, chat: ChatId, title: str) -> ChatId:
        number = chats.number_of(chat)
        topic = await self._api.call("createForumTopic", chat_id=number, name=title[:128])
        return chats.chat_id(number, topic["message_thread_id"])

    async def send(
        self, chat: ChatId, message: Outgoing, skip: int = 0
    ) -> AsyncIterator[MessageId]:
        await self.require_privacy(chat)
        is_file = bool(message.file or message.as_file)
        parts = [None] if is_file else _parts(message)
        for number, part in enumerate(parts[skip:], start=skip + 1):
            keyboard = _keyboard(message) if number == len(parts) else None
            try:
                async with self._previews.locks[chat]:
                    sent = await self._send_part(chat, message, part, keyboard)
            except Rejected as error:
                if Address.parse(chat).topic and _is_about_the_topic(error):
                    raise Misplaced(str(error), instead=place_of(chat)) from None
                raise
            yield MessageId(f"{self._api.bot_id}:{sent}")

    async def edit(self, chat: ChatId, last_part: MessageId, message: Outgoing) -> None:
        bot, _, number = last_part.partition(":")
        if bot == self._api.bot_id:
            await self.require_privacy(chat)
            await self._edit(chat, int(number), _parts(message)[-1], _keyboard(message))

    async def delete(self, chat: ChatId, message: MessageId) -> None:
        bot, _, number = message.partition(":")
        if bot == self._api.bot_id:
            where = {"chat_id": chats.number_of(chat), "message_id": int(number)}
            await self._api.call("deleteMessage", 20, **where)

    @asynccontextmanager
    async def progress(
        self, chat: ChatId, speaker: str, text: Callable[[], str]
    ) -> AsyncIterator[None]:
        def parts() -> list[Part]:
            so_far = text()
            return split(speaker, render(so_far)) if so_far else []

        progress = Progress(self._api, self._previews, self._owners, chat, parts)
        showing = asyncio.create_task(progress.run())
        try:
            yield
        finally:
            progress.finished.set()
            await showing
            if not text():  # No answer is coming that would take the preview's place.
                with suppress(SendError):
                    async with self._previews.locks[chat]:
                        await self._previews.remove(chat)

    async def set_menu(self, commands: Sequence[tuple[str, str]]) -> None:
        # Telegram takes a hundred, and the last are those that lead to all the others.
        menu = [{"command": name, "description": text[:256]} for name, text in commands[-100:]]
        if not (self._guests() or self._numbers.get(_OWN_MENUS)):
            await self._api.call("setMyCommands", commands=menu)
            return
        # A menu names the person's advisors, and the bot's general one is shown to everybody.
        self._numbers.set(_OWN_MENUS, 1)
        await self._api.call("deleteMyCommands")
        for owner in self._owners():
            scope = {"type": "chat", "chat_id": int(owner)}
            with suppress(Rejected, Unreachable):  # That account has not written yet.
                await self._api.call("setMyCommands", commands=menu, scope=scope)

    def _placed(self, event: Incoming | Tap) -> Incoming | Tap:
        """In threaded mode, a client opens a thread for each message typed in the main view."""
        chat = event.chat
        if chat == place_of(chat) or chats.is_group(chat) or self._numbers.get(f"named:{chat}"):
            return event
        return replace(event, chat=place_of(chat), thread=chat)

    async def _stop_spinner(self, query: object) -> None:
        with suppress(SendError, Rejected):
            await self._api.call("answerCallbackQuery", callback_query_id=query)

    async def _send_part(
        self, chat: ChatId, message: Outgoing, part: Part | None, keyboard: object
    ) -> int:
        # An edit makes no sound, so what asks for a tap comes as a message of its own.
        preview = self._previews.of(chat)
        if preview and part and not keyboard:
            with suppress(Rejected):
                await self._edit(chat, preview, part, None)
                self._previews.set(chat, 0)
                return preview
        await self._previews.remove(chat)
        where = {**chats.address(chat), "disable_notification": message.quiet or None}
        if part:
            sent = await self._put("sendMessage", part, reply_markup=keyboard, **where)
        else:
            sent = await self._attach(message, where)
        return int(sent["message_id"])

    async def _edit(self, chat: ChatId, number: int, part: Part, keyboard: object) -> None:
        where = {"chat_id": chats.number_of(chat), "message_id": number}
        try:
            await self._put("editMessageText", part, reply_markup=keyboard, **where)
        except Rejected as error:
            if "not modified" not in str(error):
                raise

    async def _attach(self, message: Outgoing, where: dict[str, Any]) -> Any:
        from telegram import InputFile

        name = message.as_file or Path(message.file).name
        text = (await asyncio.to_thread(render, message.text)).text  # It may list a thousand files.
        try:
            data = (
                await asyncio.to_thread(Path(message.file).read_bytes)
                if message.file
                else text.encode()
            )
        except OSError as error:
            raise Rejected(f"{message.file} cannot be read") from error
        caption = split(message.speaker, Styled((text if message.file else name)[:400]))[0].fields()
        fields = {**where, "caption": caption["text"], "caption_entities": caption["entities"]}
        if message.is_voice:
            with suppress(Rejected):  # The person's privacy settings may forbid voice messages.
                return await self._api.call("sendVoice", 120, voice=InputFile(data, name), **fields)
        if data.startswith((b"\x89PNG", b"\xff\xd8\xff")) and len(data) <= _PHOTO_BYTES:
            with suppress(Rejected):  # Too wide or too tall.
                return await self._api.call("sendPhoto", 120, photo=InputFile(data, name), **fields)
        return await self._api.call("sendDocument", 120, document=InputFile(data, name), **fields)

    async def _put(self, method: str, part: Part, **more: object) -> Any:
        more["link_preview_options"] = NO_LINK_PREVIEW
        try:
            return await self._api.call(method, 20, **part.fields(), **more)
        except Rejected as error:
            if "not modified" in str(error) or _is_about_the_topic(error):
                raise
            log.warning("Telegram refused a styled message (%s); sending it plain", error)
        links = "".join(f"\n{e.detail}" for e in part.entities if e.type == "text_link")
        fits = units(part.text + links) <= MAX_UNITS
        return await self._api.call(method, 20, text=part.text + (links if fits else ""), **more)


def _is_about_the_topic(error: Rejected) -> bool:
    return any(word in str(error).lower() for word in ("thread not found", "topic_"))


def _parts(message: Outgoing) -> list[Part]:
    shown = render(f"{message.text}\n\n{message.outcome}".rstrip())
    if message.has_footer:
        shown = _with_folded(shown, render(message.text.rpartition("\n\n")[2]).text)
    return split(message.speaker, shown)


def _with_folded(shown: Styled, footer: str) -> Styled:
    """Telegram shows the first lines of such a quote, and the rest after a tap."""
    start = shown.text.rfind(footer)
    end = start + len(footer)
    is_in_a_block = any(
        one.style in ("pre", "blockquote") and one.start < end and start < one.end
        for one in shown.spans
    )
    if start < 0 or is_in_a_block:
        return shown
    return Styled(shown.text, (*shown.spans, Span("expandable_blockquote", start, end)))


def _keyboard(message: Outgoing) -> dict[str, object] | None:
    """A row has two buttons, six that are only numbers, or three that end in the same number."""
    rows = []
    ends = Counter(button.label.rpartition(" ")[2] for button in message.buttons)

    def kind(button: Button) -> tuple[int, str]:
        if button.label.strip("✖ ").isdigit():
            return 6, ""
        end = button.label.rpartition(" ")[2]
        return (3, end) if end.isdigit() and ends[end] > 1 else (2, "")

    for (width, _), alike in groupby(message.buttons, kind):
        keys = list(map(_key, alike))
        rows += [keys[at : at + width] for at in range(0, len(keys), width)]
    return {"inline_keyboard": rows} if rows else None


def _key(button: Button) -> dict[str, object]:
    if button.opens:
        return {"text": button.label, "web_app": {"url": button.opens}}
    return {"text": button.label, "callback_data": button.data}
