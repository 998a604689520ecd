"""rada.yaml as frozen values."""

import json
import math
from dataclasses import dataclass, replace
from datetime import UTC, timedelta, tzinfo
from pathlib import Path

from bot.settings.phone import Voice, WebhookAddress, read_channels, read_voice, read_webhook
from bot.settings.tools import Calendar, McpServer, Search, read_calendars, read_mcp, read_search
from workspaces.fields import Fields, Hours, Overlaid
from workspaces.text import read_text

VERSION = 1

ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_URL = "https://api.openai.com/v1"
TELEGRAM_URL = "https://api.telegram.org"

_MAKERS = {
    "openai": (OPENAI_URL, "OPENAI_API_KEY"),
    "responses": (OPENAI_URL, "OPENAI_API_KEY"),
    "anthropic": (ANTHROPIC_URL, "ANTHROPIC_API_KEY"),
    "local": ("", ""),
}
STRATEGIES = ("none", "reminder", "compaction", "reread")

_KEYS = (
    *("version", "timezone", "language", "default_persona", "quiet_hours", "approval_wait"),
    *("model", "voice", "telegram", "memory", "skills", "limits", "search", "mcp", "calendars"),
    *("machine", "serve_on", "sync_every"),
)
_MODEL_KEYS = (
    *("api", "base_url", "name", "key_env", "context"),
    *("max_tokens", "timeout", "tools", "vision", "fallback", "prices", "extra"),
)


@dataclass(frozen=True)
class ModelSettings:
    api: str = "local"
    base_url: str = ""
    name: str = ""
    key_env: str = ""
    context: int = 0
    """0: the default for the API."""
    max_tokens: int = 0
    timeout: timedelta | None = None
    tools: str = "native"
    vision: str = "auto"
    prices: tuple[float, float, float] | None = None
    """For a million input, cached and output tokens."""
    extra: str = ""
    """A JSON object, added to each request."""
    fallback: "ModelSettings | None" = None


@dataclass(frozen=True)
class Settings:
    timezone: tzinfo
    language: str
    default_persona: str
    quiet_hours: Hours | None
    model: ModelSettings
    machine: str
    """Empty until this machine has synced."""
    serve_on: str
    sync_every: timedelta
    channels: dict[str, str]
    owners: tuple[str, ...]
    telegram_url: str
    poll_seconds: int
    webhook: WebhookAddress | None
    voice: Voice
    read_budget: int
    conversation_gap: timedelta
    embeddings: bool
    character: str
    skills_loaded: int
    skills_budget: int
    approval_wait: timedelta
    search: Search | None
    mcp: tuple[McpServer, ...]
    calendars: tuple[Calendar, ...]
    daily_notices: int
    daily_tokens: int
    daily_background_tokens: int


def load_settings(path: Path, local_path: Path | None = None) -> Settings:
    """The local file's keys stand before the shared one's."""
    local = Fields.parse(read_text(local_path), local_path) if local_path else None
    return parse_settings(read_text(path), path, local)


def parse_settings(text: str, path: Path, local: Fields | None = None) -> Settings:
    """Raises FileError."""
    shared, local = Fields.parse(text, path), local or Fields(None, path)
    fields = Overlaid(shared, local)
    if "machine" in shared:
        raise shared.error("machine", "would be the same everywhere. Move it to rada.local.yaml.")
    model = override_model(ModelSettings(), shared.section("model"))
    if fields.number("version", VERSION) > VERSION:
        raise fields.error("version", f"this Rada reads version {VERSION}. Upgrade Rada.")
    fields.allow_only(_KEYS)
    telegram, memory, skills, limits = map(
        fields.section, ("telegram", "memory", "skills", "limits")
    )
    skills.allow_only(("max_loaded", "budget"))
    telegram.allow_only(("owners", "api_url", "poll_timeout", "webhook", "channels"))
    memory.allow_only(("read_budget", "conversation_gap", "embeddings", "character"))
    limits.allow_only(("daily_tokens", "daily_background_tokens", "daily_notices"))
    poll = telegram.duration("poll_timeout") or timedelta(seconds=20)
    return Settings(
        timezone=fields.zone("timezone") or machine_zone(),
        language=fields.choice("language", ("en", "cs", "pl"), "en"),
        default_persona=fields.text("default_persona"),
        quiet_hours=fields.hours("quiet_hours"),
        model=override_model(model, local.section("model")),
        machine=fields.machine("machine"),
        serve_on=fields.machine("serve_on"),
        sync_every=fields.duration("sync_every") or timedelta(minutes=5),
        channels=read_channels(telegram.section("channels")),
        owners=_owners(telegram),
        telegram_url=telegram.url("api_url", TELEGRAM_URL),
        poll_seconds=min(math.ceil(poll.total_seconds()), 50),
        webhook=read_webhook(telegram.section("webhook")),
        voice=read_voice(fields.section("voice")),
        read_budget=memory.number("read_budget", 30_000, least=0),
        conversation_gap=memory.duration("conversation_gap") or timedelta(minutes=30),
        embeddings=memory.flag("embeddings", False),
        character=memory.choice("character", STRATEGIES, "reread"),
        skills_loaded=skills.number("max_loaded", 2, least=0),
        skills_budget=skills.number("budget", 1500, least=0),
        approval_wait=fields.duration("approval_wait") or timedelta(hours=24),
        search=read_search(fields.section("search")),
        mcp=read_mcp(fields.section("mcp")),
        calendars=read_calendars(fields.section("calendars"), path.parent),
        daily_notices=limits.number("daily_notices", 8),
        daily_tokens=limits.number("daily_tokens", 2_000_000, least=0),
        daily_background_tokens=limits.number("daily_background_tokens", 200_000, least=0),
    )


def override_model(base: ModelSettings, fields: Fields) -> ModelSettings:
    """Another server inherits neither the key nor the fallback: both were meant for this one."""
    fields.allow_only(_MODEL_KEYS)
    implied = "openai" if base.api == "local" and "base_url" in fields else base.api
    api = fields.choice("api", _MAKERS, implied)
    if _MAKERS[api] != _MAKERS[base.api]:
        base = ModelSettings(api, _MAKERS[api][0], key_env=_MAKERS[api][1])
    base_url = fields.url("base_url", base.base_url)
    if base_url != base.base_url:
        base = replace(base, base_url=base_url, key_env="", extra="", fallback=None)
    model = replace(
        base,
        api=api,
        extra=_extra(fields) if "extra" in fields else base.extra,
        name=fields.text("name", base.name),
        key_env=fields.variable("key_env", base.key_env),
        context=fields.number("context", base.context, least=1024 * ("context" in fields)),
        max_tokens=fields.number("max_tokens", base.max_tokens, least=0),
        timeout=fields.duration("timeout") or base.timeout,
        tools=fields.choice("tools", ("native", "text", "cued"), base.tools),
        vision=_vision(fields, base.vision),
    )
    if "prices" in fields or model.name != base.name:
        model = replace(
            model, prices=_prices(fields.section("prices")) if "prices" in fields else None
        )
    if api != "local" and not model.name:
        raise fields.error("name", "is missing. Write the model's name as its server lists it.")
    if "fallback" in fields:
        fallback = override_model(replace(model, fallback=None), fields.section("fallback"))
        model = replace(model, fallback=fallback)
    return model


def machine_zone() -> tzinfo:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        return UTC


def _extra(fields: Fields) -> str:
    extra = fields.as_json("extra")
    if not isinstance(extra, dict):
        raise fields.error("extra", "must hold keys. Write it like {temperature: 0.3}.")
    if own := extra.keys() & {"messages", "input", "system", "instructions", "stream", "tools"}:
        raise fields.error("extra", f"`{min(own)}` is Rada's own to send. Remove it.")
    return json.dumps(extra) if extra else ""


def _vision(fields: Fields, default: str) -> str:
    if fields.text("vision", "auto").lower() == "auto":
        return "auto" if "vision" in fields else default
    return "yes" if fields.flag("vision", True) else "no"


def _prices(fields: Fields) -> tuple[float, float, float]:
    fields.allow_only(("input", "cached", "output"))
    fresh = fields.decimal("input")
    return (
        fresh,
        fields.decimal("cached") if "cached" in fields else fresh,
        fields.decimal("output"),
    )


def _owners(telegram: Fields) -> tuple[str, ...]:
    owners = telegram.texts("owners", separator=r"[,; ]")
    for owner in owners:
        if not (owner.isascii() and owner.isdigit()):
            fix = "Remove it and run `rada pair`, which adds the right number."
            raise telegram.error("owners", f'"{owner}" is not an account number. {fix}')
    return owners
