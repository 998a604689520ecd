"""A post on Mastodon, which drops a second request with the same Idempotency-Key for an hour."""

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

_LINK = "x" * 23
"""Any address counts as so many characters."""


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
            raise ToolError(
                f"{self.keys.key_env} is not set. The person can add it to the home's .env."
            )
        counted = re.sub(r"https?://\S+", _LINK, content.text)
        if len(regex.findall(r"\X", counted)) > self.keys.characters:
            raise ToolError(f"Mastodon takes {self.keys.characters} characters. Shorten `text`.")

    async def prepare(self, context: ToolContext, content: Content) -> None:
        """Nothing is uncertain before the status itself."""

    async def send(self, context: ToolContext, content: Content) -> str:
        async with http_client() as client:
            try:
                media = [await self._upload(client, file) for file in await content.files()]
            except Uncertain as error:
                raise NotNow(str(error)) from None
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
        raise NotNow("Mastodon is still working on a picture.")

    async def _ask(
        self, client: httpx.AsyncClient, method: str, path: str, key: str = "", **body: Any
    ) -> dict[str, Any]:
        headers = {"authorization": f"Bearer {self.home.secret(self.keys.key_env)}"}
        headers |= {"idempotency-key": key} if key else {}
        try:
            response = await client.request(
                method, f"{self.address}/api/{path}", headers=headers, timeout=60, **body
            )
            if response.status_code in (429, 503):
                raise NotNow(f"Mastodon answered {response.status_code}.")
            if response.is_server_error:
                raise Uncertain(f"Mastodon answered {response.status_code}")
            if not response.is_success:
                fix = f" Check {self.keys.key_env}." if response.status_code in (401, 403) else ""
                raise ToolError(f"Mastodon refused it ({response.status_code}).{fix}")
            return dict(response.json())
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise NotNow("Mastodon cannot be reached.") from None
        except (httpx.HTTPError, ValueError, TypeError):
            raise Uncertain("No answer came from Mastodon") from None
