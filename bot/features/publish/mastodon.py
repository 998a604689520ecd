"""Posts on Mastodon, which drops a second request with the same Idempotency-Key for an hour."""

import asyncio
import re
from dataclasses import dataclass
from typing import Any

import httpx
import regex

from bot.core.tools import ToolContext, ToolError, Uncertain
from bot.features.publish.destinations import Content, Keys, NotNow
from bot.home.home import Home
from bot.support.net import http_client
from bot.support.server_words import answer_of
from common.text import Text, joined, text_of

_LINK = "x" * 23
"""Any address counts as so many characters."""
# The punctuation after an address is no part of it.
_ADDRESS = re.compile(r"https?://\S*[^\s.,;:!?)'\"]")
_MENTION = re.compile(r"(?<![=/\w])(@\w+(?:[.-]+\w+)*)@[\w.-]*\w")


@dataclass(eq=False, repr=False)
class Mastodon:
    home: Home
    keys: Keys
    repeatable_for: float = 3000

    @property
    def address(self) -> str:
        return self.keys.mastodon

    def check(self, context: ToolContext, content: Content) -> None:
        if not self.home.secret(self.keys.key_env):
            problem = Text(
                "{name} is not set. The person can add it to the home's .env.",
                name=self.keys.key_env,
            )
            raise ToolError(problem)
        # A mention counts without its domain.
        counted = _MENTION.sub(r"\1", _ADDRESS.sub(_LINK, content.text))
        if len(regex.findall(r"\X", counted)) > self.keys.characters:
            raise ToolError(f"Mastodon takes {self.keys.characters} characters. Shorten `text`.")

    async def prepare(self, context: ToolContext, content: Content) -> None:
        """Nothing is uncertain before the status itself."""

    async def send(self, context: ToolContext, content: Content) -> str:
        async with http_client() as client:
            try:
                media = [await self._upload(client, file) for file in await content.files()]
            except Uncertain as error:
                raise NotNow(text_of(error)) from None
            status = {"status": content.text, "media_ids": media}
            made = await self._ask(client, "POST", "v1/statuses", content.key, json=status)
            return str(made.get("url") or "")

    async def _upload(self, client: httpx.AsyncClient, file: tuple[str, bytes]) -> str:
        kind = "image/png" if file[1].startswith(b"\x89PNG") else "image/jpeg"
        media = await self._ask(client, "POST", "v2/media", files={"file": (*file, kind)})
        for _ in range(30):
            if media.get("url"):
                return str(media["id"])
            await asyncio.sleep(1)
            media = await self._ask(client, "GET", f"v1/media/{media.get('id')}")
        raise NotNow(Text("Mastodon is still working on a picture."))

    async def _ask(
        self, client: httpx.AsyncClient, method: str, path: str, key: str = "", **body: Any
    ) -> dict[str, Any]:
        headers = {"authorization": f"Bearer {self.home.secret(self.keys.key_env)}"}
        if key:
            headers["idempotency-key"] = key
        try:
            response = await client.request(
                method, f"{self.address}/api/{path}", headers=headers, timeout=60, **body
            )
            if not response.is_success:
                raise self._failure(response)
            return dict(response.json())
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise NotNow(Text("Mastodon cannot be reached.")) from None
        except (httpx.HTTPError, ValueError, TypeError):
            raise Uncertain(Text("No answer came from Mastodon")) from None

    def _failure(self, response: httpx.Response) -> ToolError:
        name = self.keys.key_env
        status = response.status_code
        answer = answer_of(response, response.content, [self.home.secret(name)])
        if status in (429, 503):
            return NotNow(Text("Mastodon answered {answer}.", answer=answer))
        if response.is_server_error:
            return Uncertain(Text("Mastodon answered {answer}", answer=answer))
        refused = Text("Mastodon refused it ({answer}).", answer=answer)
        # A 403 may also be a suspended account, which no new token mends.
        if status == 401 or "scope" in answer:
            return ToolError(joined(" ", [refused, Text("Check {name}.", name=name)]))
        return ToolError(refused)
