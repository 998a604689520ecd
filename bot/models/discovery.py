"""Finds the models that are at hand: keys in the environment, and servers on this machine."""

import asyncio
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import httpx

from bot.models.base import Model, Request, ToolSpec, UserMessage, ignore_text
from bot.net import client_for
from bot.settings.values import ANTHROPIC_URL, OPENAI_URL, ModelSettings
from workspaces.fields import is_address

OLLAMA_CONTEXT_FIX = (
    "Ollama cuts a longer prompt without a word. Start it with OLLAMA_CONTEXT_LENGTH=16384, "
    "then run `rada model`."
)


@dataclass(frozen=True)
class Found:
    label: str
    settings: ModelSettings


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


def providers() -> list[Found]:
    """At the addresses that the makers' own SDKs would use."""
    found = []
    for provider in PROVIDERS:
        url = os.environ.get(provider.settings.key_env.replace("API_KEY", "BASE_URL"), "")
        settings = replace(
            provider.settings, base_url=url.rstrip("/") or provider.settings.base_url
        )
        found.append(Found(provider.label, settings))
    return found


async def discover(secret: Callable[[str], str]) -> list[Found]:
    """The best first. The embedded model is always there, last."""
    keyed = [provider for provider in providers() if secret(provider.settings.key_env)]
    running = await asyncio.gather(*map(_probe, _local_addresses()))
    return [*keyed, *filter(None, running), EMBEDDED]


async def check(model: Model) -> None:
    """One small request with a tool, as every turn has. Raises ModelError."""
    tool = ToolSpec("noop", "Not needed.", {"type": "object", "properties": {}, "required": []})
    await model.reply(
        Request("Answer in one word.", (UserMessage("Say OK."),), (tool,)), ignore_text
    )


async def chat_models(base_url: str, key: str = "") -> list[str]:
    """As the server lists them, those for other work left out."""
    listing = await _get(f"{base_url}/models", key)
    names = [str(entry.get("id")) for entry in _entries(listing, "data")]
    return [name for name in names if not re.search("embed|rerank|whisper|minilm|bge-", name, re.I)]


async def real_context(settings: ModelSettings) -> tuple[int, bool]:
    """The context that a local server really gives (0 if unknown), and whether it is Ollama.

    Ollama tells only for a model that is loaded, so call this after `check`.
    """
    root = settings.base_url.removesuffix("/v1")
    llama, ollama, studio = await asyncio.gather(
        *(_get(root + path) for path in ("/props", "/api/ps", "/api/v0/models"))
    )
    is_ollama = "models" in ollama
    sizes = [
        (llama.get("default_generation_settings") or {}).get("n_ctx"),
        *(
            m.get("context_length")
            for m in _entries(ollama, "models")
            if m.get("name") == settings.name
        ),
        *(
            m.get("loaded_context_length")
            for m in _entries(studio, "data")
            if m.get("id") == settings.name
        ),
    ]
    known = (size for size in sizes if isinstance(size, int) and size > 0)
    return next(known, 4096 if is_ollama else 0), is_ollama


def _local_addresses() -> list[str]:
    """Ollama, llama.cpp and LM Studio, unless RADA_MODEL_SERVERS lists others, or none."""
    if (listed := os.environ.get("RADA_MODEL_SERVERS")) is None:
        host = os.environ.get("OLLAMA_HOST", "127.0.0.1").replace("0.0.0.0", "127.0.0.1")
        ollama = host if "://" in host else f"http://{host}" + ":11434" * (":" not in host)
        listed = f"{ollama} http://127.0.0.1:8080 http://127.0.0.1:1234"
    addresses = filter(is_address, listed.replace(",", " ").split())
    return [address.rstrip("/").removesuffix("/v1") + "/v1" for address in addresses]


async def _probe(base_url: str) -> Found | None:
    names = await chat_models(base_url)
    return Found(base_url, ModelSettings("openai", base_url, names[0])) if names else None


async def _get(url: str, key: str = "") -> dict[str, Any]:
    """Empty for anything but a JSON object: another program may have the port."""
    try:
        async with client_for(url) as client:
            headers = {"authorization": f"Bearer {key}"} if key else {}
            response = await client.get(url, headers=headers, timeout=3)
        body = response.raise_for_status().json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        return {}
    return body if isinstance(body, dict) else {}


def _entries(body: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = body.get(key)
    return (
        [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    )
