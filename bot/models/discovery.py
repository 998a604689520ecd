"""Finds the models that are at hand: keys in the environment, and servers on this machine."""

import asyncio
import dataclasses
import os
import re
from collections.abc import Callable
from typing import Any

import httpx
from msgspec import Struct
from msgspec.structs import replace

from bot.home.model_settings import ANTHROPIC_URL, OPENAI_URL, ModelSettings
from bot.models import anthropic, tokens, wire
from bot.models.base import Abandoned, Model, OnUsage, Request, ToolSpec, UserMessage, ignore_text
from bot.models.pool import is_small
from bot.support.net import http_client
from workspaces.fields import is_address

_OTHER_WORK = "embed|rerank|whisper|minilm|bge-|tts|dall-e|transcribe|moderation"
_OLLAMA_CONTEXT_FIX = (
    "Ollama cuts a longer prompt without a word. Start it with OLLAMA_CONTEXT_LENGTH=16384, "
    "then run `rada model`."
)


class Found(Struct, frozen=True):
    label: str
    settings: ModelSettings


class Measured(Struct, frozen=True):
    context: int
    """It is 0 if the server does not tell."""
    size: str = ""
    """The size counts the parameters, as in 3.2B."""
    context_fix: str = "Give it more, then run `rada model`."


PROVIDERS = (
    Found(
        "Anthropic",
        ModelSettings("anthropic", ANTHROPIC_URL, "claude-sonnet-5-6", "ANTHROPIC_API_KEY"),
    ),
    Found("OpenAI", ModelSettings("openai", OPENAI_URL, "gpt-5.4-mini", "OPENAI_API_KEY")),
    Found(
        "OpenRouter",
        ModelSettings(
            "openai", "https://openrouter.ai/api/v1", "openrouter/auto", "OPENROUTER_API_KEY"
        ),
    ),
    Found(
        "Gemini",
        ModelSettings(
            "openai",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-flash-latest",
            "GEMINI_API_KEY",
        ),
    ),
)
EMBEDDED = Found("an embedded model, downloaded once", ModelSettings("local", name="auto"))


def describe(settings: ModelSettings) -> str:
    if settings.api == "local":
        return f"embedded ({settings.name or 'auto'})"
    return f"{settings.name} at {settings.base_url}"


def providers() -> list[Found]:
    """Returns the providers, at the addresses that their own SDKs would use."""
    found = []
    for provider in PROVIDERS:
        url = os.environ.get(provider.settings.key_env.replace("API_KEY", "BASE_URL"), "")
        settings = replace(
            provider.settings, base_url=url.rstrip("/") or provider.settings.base_url
        )
        found.append(Found(provider.label, settings))
    return found


async def discover(secret: Callable[[str], str]) -> list[Found]:
    """Lists the models at hand, the best first. The embedded model is always there, last."""
    keyed = [provider for provider in providers() if secret(provider.settings.key_env)]
    running = await asyncio.gather(*map(_probe, _local_addresses()))
    return [*keyed, *filter(None, running), EMBEDDED]


async def check(model: Model, count: OnUsage) -> None:
    """Sends one small request with a tool, as every turn has. Raises ModelError."""
    tool = ToolSpec("noop", "Not needed.", {"type": "object", "properties": {}, "required": []})
    request = Request("Answer in one word.", (UserMessage("Say OK."),), (tool,))
    estimated = tokens.estimate_request(request)

    def count_abandoned(answer: Abandoned) -> None:
        count(answer.model, tokens.of_abandoned(answer, estimated))

    reply = await model.reply(
        dataclasses.replace(request, on_abandoned=count_abandoned), ignore_text
    )
    count(reply.model, tokens.of_reply(reply, estimated))


async def chat_models(base_url: str, key: str = "") -> list[str]:
    """Returns the models that the server lists, without those for other work than chat."""
    listing = await _get(f"{base_url}/models", wire.bearer(key))
    names = [str(entry.get("id")) for entry in _entries(listing, "data")]
    return [name for name in names if not re.search(_OTHER_WORK, name, re.I)]


async def names_at(settings: ModelSettings, key: str) -> list[str]:
    """Returns the models of the server in the settings."""
    if settings.api != "anthropic":
        return [] if settings.api == "local" else await chat_models(settings.base_url, key)
    listing = await _get(anthropic.url_of(settings, "models?limit=100"), anthropic.headers_for(key))
    return [str(entry.get("id")) for entry in _entries(listing, "data")]


async def measure(settings: ModelSettings) -> Measured:
    """Asks a local server what it really gives the model."""
    root = settings.base_url.removesuffix("/v1")
    name = settings.name
    llama, ollama, studio = await asyncio.gather(
        *(_get(root + path) for path in ("/props", "/api/ps", "/api/v0/models"))
    )
    if "models" in ollama:
        return await _measure_ollama(root, name)
    loaded = (
        m.get("loaded_context_length") for m in _entries(studio, "data") if m.get("id") == name
    )
    return Measured(_first_size(_part(llama, "default_generation_settings").get("n_ctx"), *loaded))


async def _measure_ollama(root: str, name: str) -> Measured:
    async def loaded_context() -> int:
        running = _entries(await _get(f"{root}/api/ps"), "models")
        own = (m for m in running if _tagged(str(m.get("name"))) == _tagged(name))
        return _first_size(*(m.get("context_length") for m in own))

    about = await _get(f"{root}/api/show", body={"model": name})
    size = str(_part(about, "details").get("parameter_size", ""))
    if about.get("remote_host") or re.search("[:-]cloud$", name):
        facts = _part(about, "model_info").items()
        trained = (value for key, value in facts if key.endswith(".context_length"))
        return Measured(_first_size(*trained), size)
    context = await loaded_context()
    if not context:
        # Only a loaded model tells. A request with no prompt loads it.
        await _get(f"{root}/api/generate", body={"model": name, "stream": False}, seconds=300)
        context = await loaded_context()
    fixed = re.search(r"(?m)^num_ctx\s+(\d+)", str(about.get("parameters")))
    return Measured(context or (int(fixed[1]) if fixed else 4096), size, _OLLAMA_CONTEXT_FIX)


def _tagged(name: str) -> str:
    return name.lower() if ":" in name.rpartition("/")[2] else f"{name.lower()}:latest"


def _first_size(*sizes: object) -> int:
    return next((size for size in sizes if isinstance(size, int) and size > 0), 0)


def _part(body: dict[str, Any], key: str) -> dict[str, Any]:
    part = body.get(key)
    return part if isinstance(part, dict) else {}


def _local_addresses() -> list[str]:
    """Tries Ollama, llama.cpp and LM Studio, unless RADA_MODEL_SERVERS lists others, or none."""
    listed = os.environ.get("RADA_MODEL_SERVERS")
    if listed is None:
        host = os.environ.get("OLLAMA_HOST", "127.0.0.1").replace("0.0.0.0", "127.0.0.1")
        if ":" not in host:
            host += ":11434"
        ollama = host if "://" in host else f"http://{host}"
        listed = f"{ollama} http://127.0.0.1:8080 http://127.0.0.1:1234"
    addresses = filter(is_address, listed.replace(",", " ").split())
    return [address.rstrip("/").removesuffix("/v1") + "/v1" for address in addresses]


async def _probe(base_url: str) -> Found | None:
    """Picks the server's first model that is not too small to advise, or else its first."""
    names = await chat_models(base_url)
    if not names:
        return None
    tags = _entries(await _get(base_url.removesuffix("/v1") + "/api/tags"), "models")
    sizes = {m.get("name"): _part(m, "details").get("parameter_size") for m in tags}
    best = min(names, key=lambda name: is_small(str(sizes.get(name) or name)))
    return Found(base_url, ModelSettings("openai", base_url, best))


async def _get(
    url: str, headers: dict[str, str] | None = None, body: object = None, seconds: float = 3
) -> dict[str, Any]:
    """Returns an empty dict for anything but a JSON object, since another program may have the
    port.
    """
    try:
        async with http_client() as client:
            method = "POST" if body else "GET"
            response = await client.request(
                method, url, json=body, headers=headers, timeout=seconds
            )
        body = response.raise_for_status().json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        return {}
    return body if isinstance(body, dict) else {}


def _entries(body: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = body.get(key)
    return (
        [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    )
