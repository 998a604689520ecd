"""rada.yaml as frozen values."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, time, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Struct, structs

from bot.home.model_settings import ModelSettings, is_openai, override_model
from bot.support.languages import available
from common.text import Text
from workspaces import typed
from workspaces.fields import Fields, Hours, Overlaid, suggest
from workspaces.text import read_text
from workspaces.typed import Invalid, Machine, Positive, Url, Variable, Words

T = TypeVar("T")

TRANSCRIBER = "gpt-transcribe"
VERSION = 1
TELEGRAM_URL = "https://api.telegram.org"
WHISPERS = ("tiny", "base", "small")

Strategy = Literal["none", "reminder", "compaction", "reread"]


def machine_zone() -> tzinfo:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        return UTC


def _port(fields: Fields, key: str, least: int = 1) -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[?(.+?)\]?:)?([0-9]{1,5})", fields.text(key))
    if found is None or not least <= int(found[2]) < 65536:
        raise fields.error(key, Text("is not a port. Write 8081, or 127.0.0.1:8081."))
    return found[1] or "127.0.0.1", int(found[2])


def _channel(fields: Fields, key: str) -> str:
    if not re.fullmatch(r"@\w{4,32}|-100[0-9]{1,13}", fields.text(key), re.ASCII):
        raise fields.error(key, Text('is not a channel. Write "@its_name", or its number: -100….'))
    return fields.text(key)


class WebhookSettings(Struct, frozen=True):
    url: Annotated[str, lambda fields, key: fields.url(key) and fields.text(key)]
    """As it is written, since a final slash may matter to the proxy."""
    listen: Annotated[tuple[str, int], _port] = ("127.0.0.1", 8081)


class WebSettings(Struct, frozen=True):
    listen: Annotated[tuple[str, int], partial(_port, least=0)] = ("127.0.0.1", 8765)
    url: Url = ""
    """The person's own HTTPS address, with a proxy behind it."""

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(r"https://[^/?#@]+", self.url):
            raise Invalid("url", Text("is not an address. Write it like https://rada.example.org."))


def first_address() -> str:
    """Where a page that is turned on listens. In a container, loopback is out of reach."""
    return os.environ.get("RADA_WEB_LISTEN") or "127.0.0.1:8765"


class TelegramSettings(Struct, frozen=True):
    owners: Words = ()
    api_url: Url = TELEGRAM_URL
    poll_timeout: timedelta = timedelta(seconds=20)
    webhook: WebhookSettings | None = None
    channels: dict[str, Annotated[str, _channel]] = {}

    def __post_init__(self) -> None:
        for owner in self.owners:
            if not (owner.isascii() and owner.isdigit()):
                fix = Text("Remove it and run `rada pair`, which adds the right number.")
                problem = Text('"{owner}" is not an account number. {fix}', owner=owner, fix=fix)
                raise Invalid("owners", problem)


class Voice(Struct):
    base_url: Url = ""
    """Empty: on this machine."""
    name: str = ""
    key_env: Variable = ""
    language: str = ""

    def __post_init__(self) -> None:
        # OpenAI ends these on 2027-02-26, so a home that names one gets their successor.
        is_ending = is_openai(self.base_url) and self.name.startswith(("whisper-1", "gpt-4o-"))
        if is_ending or not self.name:
            self.name = TRANSCRIBER if self.base_url else "small"
        self.language = self.language.lower()
        if not re.fullmatch("[a-z]{2,3}|", self.language):
            raise Invalid(
                "language",
                Text('"{language}" is not a language. Write one like cs.', language=self.language),
            )
        if not self.base_url and "/" not in self.name:
            self.name = self.name.lower()
            if self.name not in WHISPERS:
                raise Invalid(
                    "name",
                    Text(
                        '"{value}" is not an option. {fix}',
                        value=self.name,
                        fix=suggest(self.name, WHISPERS),
                    ),
                )


class MemorySettings(Struct, frozen=True):
    read_budget: int = 30_000
    conversation_gap: timedelta = timedelta(minutes=30)
    embeddings: bool = False
    share_my_words: bool = False
    share_my_files: bool = False
    show_remembered: bool = True
    character: Strategy = "reread"


class Briefs(Struct, frozen=True):
    morning: time | None = None
    review: time | None = None
    """On Sunday."""
    has_morning: bool = False
    """`morning` is written, if only as none. It then stands in for a persona's calendar brief."""


def _briefs(fields: Fields, key: str) -> Briefs:
    (section := fields.section(key)).allow_only(("morning", "review"))
    return Briefs(section.clock("morning"), section.clock("review"), "morning" in section)


class Limits(Struct, frozen=True):
    daily_tokens: int = 2_000_000
    daily_background_tokens: int = 200_000
    daily_notices: Positive = 8
    task_steps: Positive = 150
    task_tokens: Positive = 1_000_000


class Settings(Struct, frozen=True):
    version: Positive = VERSION
    timezone: tzinfo = msgspec.field(default_factory=machine_zone)
    language: Annotated[str, lambda fields, key: fields.choice(key, available())] = "en"
    default_persona: str = ""
    quiet_hours: Hours | None = None
    approval_wait: timedelta = timedelta(hours=24)
    model: Annotated[ModelSettings, lambda *_: None] = ModelSettings()
    """`parse_settings` reads it, from one file over the other."""
    voice: Voice = msgspec.field(default_factory=Voice)
    telegram: TelegramSettings = TelegramSettings()
    web: WebSettings | None = None
    memory: MemorySettings = MemorySettings()
    wiki: tuple[Path, ...] = ()
    limits: Limits = Limits()
    briefs: Annotated[Briefs, _briefs] = Briefs()
    machine: Machine = ""
    """Empty until this machine has synced."""
    serve_on: Machine = ""


@dataclass(frozen=True)
class Setting(Generic[T]):
    """A feature's own key at the top of rada.yaml. `Home.setting` gives its value."""

    key: str
    kind: Any
    """A type that `workspaces.typed` reads."""
    default: T


def load_settings(path: Path) -> Settings:
    return parse_settings(read_text(path), path)[0]


def parse_settings(
    text: str, path: Path, local: Fields | None = None, more: Sequence[Setting[Any]] | None = None
) -> tuple[Settings, dict[str, Any]]:
    """The core's settings, and the values of `more`. Raises FileError.

    The keys of `local` stand before the text's. With no `more`, other keys are passed over.
    """
    shared, local = Fields.parse(text, path), local or Fields(None, path)
    fields = Overlaid(shared, local)
    if "machine" in shared:
        problem = Text("would be the same everywhere. Move it to rada.local.yaml.")
        raise shared.error("machine", problem)
    if "version" in fields and fields.number("version") > VERSION:
        problem = Text("this Rada reads version {version}. Upgrade Rada.", version=VERSION)
        raise fields.error("version", problem)
    if more is not None:
        fields.allow_only([*Settings.__struct_fields__, *(setting.key for setting in more)])
    model = override_model(ModelSettings(), shared.section("model"))
    model = override_model(model, local.section("model"))
    values = {s.key: typed.read_value(fields, s.key, s.kind) for s in more or () if s.key in fields}
    return structs.replace(typed.read(fields, Settings, allows_others=True), model=model), values
