"""rada.yaml as frozen values."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, time, timedelta, tzinfo
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Struct, structs

from bot.home.household import Guest
from bot.home.model_settings import ModelSettings, is_openai, override_model
from bot.support.languages import available
from common.text import Text
from workspaces import typed
from workspaces.fields import Fields, Hours, Overlaid, suggest
from workspaces.text import read_text
from workspaces.typed import Invalid, Machine, Positive, Url, Variable

T = TypeVar("T")

TRANSCRIBER = "gpt-transcribe"
VERSION = 1
WHISPERS = ("tiny", "base", "small")

Strategy = Literal["none", "reminder", "compaction", "reread"]


def machine_zone() -> tzinfo:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        return UTC


class Voice(Struct):
    base_url: Url = ""
    """If it is empty, speech is transcribed on this machine."""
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
            problem = Text(
                '"{language}" is not a language. Write one like cs.', language=self.language
            )
            raise Invalid("language", problem)
        if not self.base_url and "/" not in self.name:
            self.name = self.name.lower()
            if self.name not in WHISPERS:
                fix = suggest(self.name, WHISPERS)
                problem = Text('"{value}" is not an option. {fix}', value=self.name, fix=fix)
                raise Invalid("name", problem)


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
    """It comes on Sunday."""
    has_morning: bool = False
    """`morning` is written, if only as none, and so replaces a persona's calendar brief."""


def _briefs(fields: Fields, key: str) -> Briefs:
    section = fields.section(key)
    section.allow_only(("morning", "review"))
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
    memory: MemorySettings = MemorySettings()
    wiki: tuple[Path, ...] = ()
    limits: Limits = Limits()
    briefs: Annotated[Briefs, _briefs] = Briefs()
    machine: Machine = ""
    """It is empty until this machine has synced."""
    serve_on: Machine = ""


class Setting(Struct, Generic[T], frozen=True):
    """A feature or a channel has this key in rada.yaml. `Home.setting` gives its value."""

    key: str
    kind: Any
    """`workspaces.typed` reads the value as this type."""
    default: T
    for_guest: Callable[[T, T, Guest], T] | None = None
    """It makes a guest's value from the host's and their own. Without it, they get the default."""
    is_guests_too: bool = False
    """A guest's own rada.yaml may have the key."""


def load_settings(path: Path) -> Settings:
    return parse_settings(read_text(path), path)[0]


def parse_settings(
    text: str, path: Path, local: Fields | None = None, more: Sequence[Setting[Any]] | None = None
) -> tuple[Settings, dict[str, Any]]:
    """Gives the core's settings and the values of `more`. Raises FileError.

    The keys of `local` stand before the text's. With no `more`, other keys are passed over.
    """
    shared = Fields.parse(text, path)
    local = local or Fields(None, path)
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
    values = {
        setting.key: typed.read_value(fields, setting.key, setting.kind)
        for setting in more or ()
        if setting.key in fields
    }
    settings = structs.replace(typed.read(fields, Settings, allows_others=True), model=model)
    return settings, values
