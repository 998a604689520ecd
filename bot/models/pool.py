"""Builds each model from its settings once."""

import re

from msgspec.structs import replace

from bot.home.home import Home
from bot.home.model_settings import ANTHROPIC_URL, OPENAI_URL, ModelSettings
from bot.models.anthropic import Anthropic
from bot.models.base import Model, ModelError, OnText, Reply, Request
from bot.models.embedded import catalog
from bot.models.embedded.model import EmbeddedModel
from bot.models.errors import key_fix
from bot.models.openai import OpenAI
from bot.models.responses import Responses
from bot.models.retry import Retrying
from bot.models.text_tools import TextTools
from common.text import Text


class ModelPool:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._clients: dict[tuple[ModelSettings, str], Model] = {}
        self._retrying: dict[tuple[Model, Model | None], Model] = {}

    def get(self, settings: ModelSettings) -> Model:
        """Gives the model with its retries and its fallback."""
        fallback = self.get(settings.fallback) if settings.fallback else None
        model = self.single(settings)
        key = (model, fallback)
        if key not in self._retrying:
            if weakness(settings):
                from bot.models.weak import Footnoted

                model = Footnoted(model)
            self._retrying[key] = Retrying(model, fallback)
        return self._retrying[key]

    def single(self, settings: ModelSettings) -> Model:
        """Gives a model that makes one try at one server."""
        key = self._home.lender.secret(settings.key_env) if settings.key_env else ""
        identity = (replace(settings, fallback=None), key)
        if identity not in self._clients:
            self._clients[identity] = self._build(*identity)
        return self._clients[identity]

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].close()

    def _build(self, settings: ModelSettings, key: str) -> Model:
        model: Model
        if settings.api == "local":
            model = EmbeddedModel(settings, self._home.run / "logs" / "model.log")
        elif not key and settings.base_url in (OPENAI_URL, ANTHROPIC_URL):
            model = _WithoutKey(settings.key_env)
        elif settings.api == "anthropic":
            model = Anthropic(settings, key)
        elif settings.api == "responses" or settings.base_url == OPENAI_URL:
            model = Responses(settings, key)
        else:
            model = OpenAI(settings, key)
        if settings.tools == "cued":
            from bot.models.cued import CuedTools

            return CuedTools(model)
        return TextTools(model) if settings.tools == "text" else model


class _WithoutKey:
    def __init__(self, variable: str) -> None:
        self._variable = variable

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        raise ModelError(
            Text("{variable} is not set", variable=self._variable), fix=key_fix(self._variable)
        )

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
    return not is_cued(settings)


def is_cued(settings: ModelSettings) -> bool:
    is_embedded = settings.api == "local"
    return settings.tools == "cued" or (
        is_embedded and catalog.candidates(settings.name)[0].is_cued
    )


def can_see(settings: ModelSettings) -> bool:
    """Where that is not known, the picture is sent, and the server's refusal tells."""
    return settings.api != "local" and settings.vision != "no"


def is_small(size: str) -> bool:
    """Judges by a count of parameters in the text, as in `llama3.2:3b`."""
    found = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])\b", size.lower())
    return bool(found and (found[2] == "m" or float(found[1]) < 3.5))


def weakness(settings: ModelSettings, size: str = "") -> str:
    """Gives a warning if the model is too small to advise, else "". Its server says `size`."""
    if settings.api == "local":
        model = catalog.candidates(settings.name)[0]
        name = model.name
        is_weak = model.is_weak
    else:
        name = settings.name
        is_weak = is_small(size or settings.name)
    if not is_weak:
        return ""
    return Text(
        "{name} is a weak model: good for trying Rada, too weak for advice on health or money. "
        "It makes things up and often misuses tools. For a better one, get a key from Anthropic "
        "or OpenAI, or install Ollama and pull qwen3:8b, then run `rada model`.",
        name=name,
    )
