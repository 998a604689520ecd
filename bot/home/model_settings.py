"""The `model` section, and how a persona or a fallback overrides it."""

import json
from datetime import timedelta
from functools import partial
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Struct, structs

from common.text import Text
from workspaces import typed
from workspaces.fields import Fields
from workspaces.typed import Url, Variable

ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_URL = "https://api.openai.com/v1"

_MAKERS = {
    "openai": (OPENAI_URL, "OPENAI_API_KEY"),
    "responses": (OPENAI_URL, "OPENAI_API_KEY"),
    "anthropic": (ANTHROPIC_URL, "ANTHROPIC_API_KEY"),
    "local": ("", ""),
}


def is_openai(base_url: str) -> bool:
    """Tells OpenAI's own server, also at a regional address, from a compatible one."""
    return f".{urlsplit(base_url).hostname}".endswith(f".{urlsplit(OPENAI_URL).hostname}")


def _extra(fields: Fields, key: str) -> str:
    extra = fields.as_json(key)
    if not isinstance(extra, dict):
        raise fields.error(key, Text("must hold keys. Write it like {temperature: 0.3}."))
    if own := extra.keys() & {"messages", "input", "system", "instructions", "stream", "tools"}:
        raise fields.error(key, Text("`{own}` is Rada's own to send. Remove it.", own=min(own)))
    return json.dumps(extra) if extra else ""


def _vision(fields: Fields, key: str) -> str:
    if fields.text(key).lower() == "auto":
        return "auto"
    return "yes" if fields.flag(key) else "no"


class Prices(Struct, frozen=True):
    """Each price is for a million tokens."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None


class ModelSettings(Struct, frozen=True):
    api: Annotated[str, partial(Fields.choice, options=_MAKERS)] = "local"
    base_url: Url = ""
    name: str = ""
    key_env: Variable = ""
    context: Annotated[int, partial(Fields.number, least=1024)] = 0
    """With 0, the API's default holds."""
    max_tokens: int = 0
    timeout: timedelta | None = None
    tools: Literal["native", "text", "cued"] = "native"
    vision: Annotated[str, _vision] = "auto"
    prices: Prices | None = None
    extra: Annotated[str, _extra] = ""
    """This JSON object is added to each request."""
    fallback: Annotated["ModelSettings | None", lambda *_: None] = None
    """`override_model` reads it, over the keys beside it."""


def override_model(base: ModelSettings, fields: Fields) -> ModelSettings:
    """Another server inherits neither the key nor the fallback: both were meant for this one."""
    implied = "openai" if base.api == "local" and "base_url" in fields else base.api
    api = fields.choice("api", _MAKERS) if "api" in fields else implied
    if _MAKERS[api] != _MAKERS[base.api]:
        base = ModelSettings(api, _MAKERS[api][0], key_env=_MAKERS[api][1])
    if "base_url" in fields and fields.url("base_url") != base.base_url:
        base = structs.replace(base, key_env="", extra="", fallback=None)
    if fields.text("name", base.name) != base.name:
        base = structs.replace(base, prices=None)
    model = typed.read(fields, ModelSettings, structs.replace(base, api=api))
    if api != "local" and not model.name:
        problem = Text("is missing. Write the model's name as its server lists it.")
        raise fields.error("name", problem)
    if "fallback" in fields:
        return structs.replace(model, fallback=override_model(model, fields.section("fallback")))
    return model
