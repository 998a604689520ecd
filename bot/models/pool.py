"""Builds each model from its settings once."""

import re
from dataclasses import replace

from bot.home import Home
from bot.models.anthropic import Anthropic
from bot.models.base import Model, ModelError, OnText, Reply, Request
from bot.models.embedded import catalog
from bot.models.embedded.model import EmbeddedModel
from bot.models.embedded.sparing import Sparing
from bot.models.openai import OpenAI
from bot.models.retry import Retrying
from bot.models.text_tools import TextTools
from bot.net import is_loopback
from bot.settings.values import ANTHROPIC_URL, OPENAI_URL, ModelSettings


class ModelPool:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._clients: dict[tuple[ModelSettings, str], Model] = {}

    def get(self, settings: ModelSettings) -> Model:
        """With retries and the fallback."""
        fallback = self.get(settings.fallback) if settings.fallback else None
        return Retrying(self.single(settings), fallback)

    def single(self, settings: ModelSettings) -> Model:
        """One try at one server."""
        key = self._home.secret(settings.key_env) if settings.key_env else ""
        identity = (replace(settings, fallback=None), key)
        if identity not in self._clients:
            self._clients[identity] = self._build(*identity)
        return self._clients[identity]

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].close()

    def _build(self, settings: ModelSettings, key: str) -> Model:
        # A model on this machine can take minutes to read a prompt.
        is_near = settings.api == "local" or is_loopback(settings.base_url)
        silence = settings.timeout.total_seconds() if settings.timeout else 600 if is_near else 90
        model: Model
        if settings.api == "local":
            model = EmbeddedModel(settings, silence, self._home.run / "logs" / "model.log")
        elif not key and settings.base_url in (OPENAI_URL, ANTHROPIC_URL):
            model = _WithoutKey(settings.key_env)
        else:
            model = (Anthropic if settings.api == "anthropic" else OpenAI)(settings, key, silence)
        if settings.tools == "cued":
            return Sparing(model)
        return TextTools(model) if settings.tools == "text" else model


class _WithoutKey:
    def __init__(self, variable: str) -> None:
        self._variable = variable

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        raise ModelError(f"{self._variable} is not set (add it to the home's .env)")

    async def close(self) -> None:
        pass


def context_of(settings: ModelSettings) -> int:
    if settings.context:
        return settings.context
    if settings.api == "local":
        return catalog.candidates(settings.name)[0].context
    return {ANTHROPIC_URL: 200_000, OPENAI_URL: 128_000}.get(settings.base_url, 32_768)


def can_summarise(settings: ModelSettings) -> bool:
    """The weakest models mix conversations up, and a stream entry is never rewritten."""
    if settings.tools == "cued":
        return False
    return settings.api != "local" or not catalog.candidates(settings.name)[0].is_cued


def can_see(settings: ModelSettings) -> bool:
    """Where that is not known, the picture is sent, and the server's refusal tells."""
    return settings.api != "local" and settings.vision != "no"


def weakness(settings: ModelSettings) -> str:
    """A plain warning if the model has under 4 billion parameters, else nothing."""
    if settings.api == "local":
        model = catalog.candidates(settings.name)[0]
        name, is_weak = model.name, model.is_weak
    else:
        size = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])\b", settings.name.lower())
        name, is_weak = settings.name, bool(size and (size[2] == "m" or float(size[1]) < 3.5))
    if not is_weak:
        return ""
    return (
        f"{name} is a weak model: good for trying Rada, not for advice on health or money. "
        "It makes things up and often misuses tools. For a better one, get a key from Anthropic "
        "or OpenAI, or install Ollama and pull qwen3:8b, then run `rada model`."
    )
