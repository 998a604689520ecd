"""Receives updates over HTTP, from behind the proxy that holds the certificate."""

import asyncio
import hmac
import json
from contextlib import suppress

import h11
from msgspec import Struct

from channels.base import ChannelError
from channels.telegram.api import BotApi
from channels.telegram.long_poll import Take, insist
from channels.telegram.updates import KINDS

_MAX_BYTES = 1_000_000
_PATIENCE = 20


class Webhook(Struct, frozen=True):
    url: str
    host: str
    port: int
    secret: str

    async def listen(self, api: BotApi, take: Take) -> None:
        async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            try:
                with suppress(OSError, TimeoutError, asyncio.CancelledError):
                    status = await self._handle(reader, take)
                    writer.write(b"HTTP/1.1 %d \r\ncontent-length: 0\r\n" % status)
                    writer.write(b"connection: close\r\n\r\n")
                    await writer.drain()
            finally:
                writer.close()

        try:
            server = await asyncio.start_server(answer, self.host, self.port)
        except OSError as error:
            problem = f"Rada cannot listen on {self.host}:{self.port} ({error.strerror})."
            raise ChannelError(f"{problem} Change telegram.webhook.listen in rada.yaml.") from None
        try:
            # One connection at a time keeps the messages in their order.
            await insist(
                api,
                "setWebhook",
                url=self.url,
                secret_token=self.secret,
                allowed_updates=list(KINDS),
                max_connections=1,
            )
            await asyncio.Event().wait()
        finally:
            server.close()

    async def _handle(self, reader: asyncio.StreamReader, take: Take) -> int:
        """Telegram repeats an update until it gets 200, which is sent only once it is stored."""
        http = h11.Connection(h11.SERVER)
        body = b""
        try:
            async with asyncio.timeout(_PATIENCE):
                while not isinstance(event := http.next_event(), h11.EndOfMessage):
                    if event is h11.NEED_DATA:
                        http.receive_data(await reader.read(65536))
                    elif isinstance(event, h11.Request):
                        given = dict(event.headers).get(b"x-telegram-bot-api-secret-token", b"")
                        if not hmac.compare_digest(given, self.secret.encode()):
                            return 403
                    elif isinstance(event, h11.Data):
                        body += event.data
                        if len(body) > _MAX_BYTES:
                            return 413
                    else:
                        return 400
            update = json.loads(body)
        except (h11.ProtocolError, ValueError, RecursionError):
            return 400
        if not isinstance(update, dict):
            return 400
        await take(update, False)
        return 200
