"""The embedded model: a child process, reached through the OpenAI-compatible client."""

import asyncio
import json
import secrets
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from bot.home.model_settings import ModelSettings
from bot.models.base import Model, ModelError, OnText, Reply, Request
from bot.models.embedded import catalog
from bot.models.openai import OpenAI
from bot.support import children


class EmbeddedModel:
    def __init__(self, settings: ModelSettings, log_file: Path) -> None:
        self._settings = settings
        self._log_file = log_file
        self._starting = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._client: Model | None = None

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        """Starts the child at the first request, and again if it has died."""
        async with self._starting:
            if not self._client or not self._process or self._process.returncode is not None:
                await self.close()
                self._client = await self._start()
        return await self._client.reply(request, on_text)

    async def close(self) -> None:
        client = self._client
        process = self._process
        self._client = None
        self._process = None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
        if client:
            await client.close()

    async def _start(self) -> Model:
        model = await asyncio.to_thread(catalog.obtain, self._settings.name)
        key = secrets.token_urlsafe(24)
        order = {
            "path": str(model.path),
            "context": self._settings.context or model.context,
            "key": key,
            "cache_mib": min(catalog.memory_bytes() // 8 // 2**20, 2048),
        }
        self._log_file.parent.mkdir(parents=True, exist_ok=True)
        with self._log_file.open("wb") as log_file:
            self._process = await asyncio.create_subprocess_exec(
                *children.command("bot.models.embedded.server"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log_file,
                start_new_session=True,  # Ctrl-C stops an answer, not the model.
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(order).encode() + b"\n")
        address = (await self._process.stdout.readline()).decode().strip()
        if not address:
            raise ModelError(f"the embedded model did not start (see {self._log_file})")
        settings = replace(
            self._settings,
            base_url=f"{address}/v1",
            name=Path(model.name).name,
            max_tokens=self._settings.max_tokens or (400 if model.is_weak else 1500),
        )
        client = OpenAI(settings, key)
        if not model.is_cued or self._settings.tools == "cued":
            return client
        from bot.models.cued import CuedTools

        return CuedTools(client)
