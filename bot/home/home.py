"""A home: its settings, secrets and personas, as they are on disk now."""

import hashlib
import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bot.home import guest
from bot.home.household import HOST, Guest, Household, host_of
from bot.home.last_good import LastGood
from bot.home.logs import redact
from bot.home.model_settings import ModelSettings, override_model
from bot.home.settings import Setting, Settings, parse_settings
from bot.support.languages import tr
from common.folders import folders_with, has_file, inside, named
from common.text import Text
from state import files
from state.markdown import Reader
from state.notes import Note
from state.store import Store
from workspaces.fields import Fields
from workspaces.persona import (
    ARCHIVE,
    Persona,
    Role,
    command_for,
    load_persona,
    load_role,
    persona_folders,
)
from workspaces.schedule import Heartbeat, load_heartbeat
from workspaces.text import FileError, fold, read_text

log = logging.getLogger(__name__)

T = TypeVar("T")
# The logs have these as speakers.
_SPEAKERS = ("start", "me", "rada", "forwarded", "attachment", "imported", "tool", "approval")
COUNCIL = "council"
"""In a council's log, it stands where a persona's name would."""
HOME_ID = Note("home-id", str)
"""A home shares this name with its backups. It gets one with the first of them."""


class Home:
    def __init__(self, root: Path, host: "Home | None" = None) -> None:
        """A guest's home finds its host by itself. A running one is given, with its good files."""
        self.root = root
        hosts_root = None if host else host_of(root)
        self.host = Home(hosts_root) if hosts_root else host
        """Only a guest's home has one."""
        self.household: Household = self.host.household if self.host else Household(root)
        self.settings_file = named(root, "rada.yaml")
        self.local_file = named(root, "rada.local.yaml")
        self.env_file = named(root, ".env")
        self.workspaces = root / "workspaces"
        self.skills = root / "skills"
        self.run = root / "run"
        self._secrets_in_use: set[str] = set()
        self.unsaved_secrets: dict[str, str] = {}
        """These have just been typed in, and are still to be checked."""
        self.last_good = LastGood()
        self.size = 0
        """The home had this many personas when they were last listed."""
        self._personas: dict[str, Persona] | None = None
        self._roles: dict[str, Role] | None = None
        self._vaults: list[str] | None = None
        self._declared: Sequence[Setting[Any]] | None = None
        self._settings: tuple[str, tuple[Settings, dict[str, Any]]] | None = None
        self._env: tuple[str, dict[str, str]] = ("", {})

    def __reduce__(self) -> tuple[type["Home"], tuple[Path]]:
        """A child process opens it anew, and gets neither its secrets nor its running parts."""
        return Home, (self.root,)

    @property
    def settings(self) -> Settings:
        """Returns the settings as they are on disk, so that a hand edit takes effect at once."""
        return self._current_settings()[0]

    def setting(self, setting: Setting[T]) -> T:
        value: T = self._current_settings()[1].get(setting.key, setting.default)
        return value

    def declare(self, settings: Sequence[Setting[Any]]) -> None:
        """Takes the features' keys. After that, any other key is a mistake. Raises FileError."""
        self._declared = settings
        self._settings = None
        self.last_good.load(self.settings_file, self._read_settings, bridges=False, reuses=False)

    @property
    def knows_all_keys(self) -> bool:
        return self._declared is not None

    def open_store(self) -> Store:
        self.require_settings()
        self.close_to_others()
        read = partial(guest.read_within, self.root) if self.host else read_text
        return Store(self.root, Reader(read, partial(self.last_good.load, read=read), named))

    def close_to_others(self) -> None:
        """Makes the folder if need be, and leaves it to its owner alone."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.root.stat().st_mode & 0o077:
            with suppress(OSError):  # It is another user's, which `rada doctor` reports.
                self.root.chmod(0o700)

    def keep_incoming(self, data: bytes, name: str = "page.jpg") -> Path:
        """Keeps a copy for a week, where no persona can change it."""
        copy = self.run / "incoming" / f"{hashlib.sha256(data).hexdigest()[:24]}-{name}"
        files.replace(copy, data)
        return copy

    def redact(self, text: str) -> str:
        return self.host.redact(text) if self.host else redact(text, self._secrets_in_use)

    @contextmanager
    def reading_once(self) -> Iterator[None]:
        """Reads the settings and each persona only once within the block, which must have no
        `await`.
        """
        self.require_settings()
        self._personas = {}
        self._roles = {}
        self._vaults = None
        try:
            yield
        finally:
            self._personas = self._roles = None

    def require_readable(self, path: Path, text: str) -> None:
        """Raises FileError if one of the two settings files would be wrong with that text."""
        texts = {one: read_text(one) for one in (self.settings_file, self.local_file)}
        texts[path] = text
        local = Fields.parse(texts[self.local_file], self.local_file)
        self._parse_settings(texts[self.settings_file], local)

    def reread_settings(self) -> None:
        """Forgets the settings, for a caller that has changed them inside `reading_once`."""
        self._settings = self._vaults = None

    def require_settings(self) -> None:
        """Raises FileError if this is no home."""
        _ = self.settings

    def require_personas(self) -> None:
        """Raises FileError if this is no home, or one without a persona."""
        self.default_persona()

    @property
    def lender(self) -> "Home":
        """Returns the home whose bot, model and voices this one uses."""
        return self.host or self

    @property
    def member(self) -> str:
        """Returns its person's key in the household."""
        return self.root.name if self.host else HOST

    @property
    def machine(self) -> str:
        return self.settings.machine or os.uname().nodename.lower()

    @property
    def is_server(self) -> bool:
        """Says whether Telegram and the schedules are this machine's to serve."""
        return self.settings.serve_on in ("", self.machine)

    @property
    def vaults(self) -> list[str]:
        """Returns the folders of `wiki`, with their links resolved."""
        if self._vaults is None or self._personas is None:
            self._vaults = [os.path.realpath(folder) for folder in self.settings.wiki]
        return self._vaults

    def secret(self, name: str) -> str:
        """Looks in the environment, then in .env. Returns "" if neither has the secret.

        A guest's home has none. `lender` has the keys of the services that the host lends it.
        """
        if self.host:
            return ""
        value = self.unsaved_secrets.get(name) or os.environ.get(name, "").strip()
        value = value or self.env_values().get(name.upper(), "")
        if value:
            self._secrets_in_use.add(value)
        return value

    def save_secret(self, name: str, value: str) -> None:
        old = re.compile(rf"\s*(export\s+)?{name}\s*=", re.IGNORECASE)
        lines = [line for line in read_text(self.env_file).splitlines() if not old.match(line)]
        files.replace(self.env_file, "\n".join([*lines, f"{name}={value}\n"]), mode=0o600)
        if os.environ.pop(name, value) != value:
            log.warning("%s in your environment hides the one in .env. Unset it.", name)

    def persona_names(self) -> list[str]:
        names = folders_with(self.workspaces, "AGENTS.md")
        self.size = len(names)
        return names

    def has_persona(self, name: str) -> bool:
        """Checks a name that Rada has stored itself, which is quicker than listing all personas."""
        return _is_a_name(name) and has_file(inside(self.workspaces, name), "AGENTS.md")

    def folder_of(self, name: str) -> Path:
        """Raises FileError for a name that would lead out of workspaces/, as to another home."""
        if not _is_a_name(name):
            raise FileError(self.workspaces, Text("has no such persona."))
        return inside(self.workspaces, name)

    def role(self, name: str) -> Role:
        """Raises FileError."""
        known = {} if self._roles is None else self._roles
        if name not in known:
            file = named(self.folder_of(name), "AGENTS.md")
            known[name] = self.last_good.load(file, self._read_role)
        return known[name]

    def title(self, name: str) -> str:
        try:
            return _in_language(self.role(name).title)
        except FileError:
            return name  # Choosing it will say what is wrong.

    def titles(self) -> dict[str, str]:
        return {name: self.title(name) for name in self.persona_names()}

    def find_persona(self, word: str) -> str | None:
        """Finds a persona by its folder's name, or by the command that stands for it."""
        names = self.persona_names()
        if word in names:
            return word
        by_command = (name for name in names if command_for(name) == command_for(word))
        same = (name for name in names if fold(name) == fold(word))
        return next(by_command, None) or next(same, None)

    def why_not_a_name(self, name: str, commands: Iterable[str], returns: bool = False) -> str:
        """Says why a persona cannot get the name, or "". `returns` is for one from the archive."""
        import regex

        if not regex.fullmatch(r"[^\W_][\w .-]{0,63}", name) or name != name.strip():
            return tr(
                '"{name}" cannot name a persona. Give up to 64 letters, digits and hyphens.',
                name=name,
            )
        # What an archived persona was told is stamped with its name.
        archived = () if returns else persona_folders(self.workspaces / ARCHIVE)
        taken = (*_SPEAKERS, *map(command_for, (*self.persona_names(), *archived, *commands)))
        if command_for(name) in taken or os.path.lexists(self.workspaces / name):
            return tr(
                'The name "{name}" is taken, and nothing is overwritten. Give another name.',
                name=name,
            )
        return ""

    def default_persona(self) -> str:
        wanted = self.settings.default_persona or "coach"
        # Such a name is spelt as its folder is, so the personas need not be listed.
        if wanted.isalnum() and wanted.islower() and self.has_persona(wanted):
            return wanted
        name = self.find_persona(wanted) or next(iter(self.persona_names()), None)
        if not name:
            problem = Text("holds no persona. Run `rada init` for the starters.")
            raise FileError(self.workspaces, problem)
        return name

    def persona(self, name: str) -> Persona:
        """Loads a persona with all its skills.

        `Personas.get` leaves out those that are not approved.
        """
        seen = {} if self._personas is None else self._personas
        if name not in seen:
            found = load_persona(
                self.folder_of(name), self.skills, self.last_good.load, self._read_role
            )
            rules = guest.confined(found.boundaries) if self.host else found.boundaries
            seen[name] = replace(found, title=_in_language(found.title), boundaries=rules)
        return seen[name]

    def heartbeat(self, name: str) -> Heartbeat:
        folder = self.folder_of(name)
        found = self.last_good.load(named(folder, "HEARTBEAT.md"), load_heartbeat)
        return guest.confined_heartbeat(found, folder) if self.host else found

    def heartbeat_files(self) -> list[Path]:
        return [named(self.folder_of(name), "HEARTBEAT.md") for name in self.persona_names()]

    def heartbeats(self, on_error: Callable[[FileError], None]) -> Iterator[tuple[str, Heartbeat]]:
        for name in self.persona_names():
            try:
                heartbeat = self.heartbeat(name)
                if not heartbeat.paused:
                    yield name, heartbeat
            except FileError as error:
                on_error(error)

    def model_for(self, persona: Role) -> ModelSettings:
        base = self.settings.model
        return (
            override_model(base, persona.model) if list(persona.model) and not self.host else base
        )

    def env_values(self) -> dict[str, str]:
        stamp = files.stamp(self.env_file)
        if stamp != self._env[0]:
            self._env = (stamp, self.last_good.load(self.env_file, _parse_env))
        return self._env[1]

    def _current_settings(self) -> tuple[Settings, dict[str, Any]]:
        if self._personas is None or self._settings is None:
            stamp = self._settings_stamp()
            if self._settings is None or stamp != self._settings[0]:
                loaded = self.last_good.load(self.settings_file, self._read_settings, reuses=False)
                self._settings = stamp, self._as_guest(self.host, *loaded) if self.host else loaded
        return self._settings[1]

    def _settings_stamp(self) -> str:
        own = f"{files.stamp(self.settings_file)} {files.stamp(self.local_file)}"
        if self.host is None:
            return own
        return f"{own} {self.host._settings_stamp()} {files.stamp(self.household.file)}"

    def _as_guest(
        self, host: "Home", own: Settings, values: dict[str, Any]
    ) -> tuple[Settings, dict[str, Any]]:
        person = self.household.roster.people.get(self.member) or Guest("", "", 0)
        lent = {
            one.key: one.for_guest(host.setting(one), values.get(one.key, one.default), person)
            for one in self._declared or ()
            if one.for_guest
        }
        return guest.settings_for(person, own, host.settings), lent

    def _read_settings(self, path: Path) -> tuple[Settings, dict[str, Any]]:
        if not path.exists():
            raise FileError(path, Text("does not exist. Run `rada init`."))
        local = Fields.parse(read_text(self.local_file), self.local_file)
        return self._parse_settings(read_text(path), local)

    def _parse_settings(self, text: str, local: Fields) -> tuple[Settings, dict[str, Any]]:
        if self.host is None:
            return parse_settings(text, self.settings_file, local, self._declared)
        guest.require_own_keys(text, self.settings_file, self._declared or ())
        return parse_settings(text, self.settings_file, None, self._declared)

    def _read_role(self, path: Path) -> Role:
        if path.parent.name == COUNCIL and path.exists():
            problem = Text("has the name of Rada's own council. Rename the folder.")
            raise FileError(path.parent, problem)
        role = load_role(path)
        self.model_for(role)
        return role


def _is_a_name(name: str) -> bool:
    own = name.removeprefix(f"{ARCHIVE}/")
    return own not in ("", ".", "..") and "/" not in own


def _in_language(title: str) -> str:
    """Translates a starter's title, which follows its emoji."""
    emoji, _, words = title.partition(" ")
    return title if emoji.isalnum() or not words else f"{emoji} {tr(words)}"


def _parse_env(path: Path) -> dict[str, str]:
    from dotenv.parser import parse_stream

    values = {}
    text = re.sub("[“”„]", '"', re.sub("[‘’]", "'", read_text(path))).replace("\u200b", "")
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and binding.value is None):
            written = binding.original.string
            line = binding.original.line + written.count("\n", 0, -len(written.lstrip()))
            raise FileError(path, Text("this is not a secret's line. Write NAME=value."), line)
        if binding.key and binding.value:
            values[binding.key.upper()] = binding.value.strip()
    return values


def locate(argument: str | None) -> Home:
    root = argument or os.environ.get("RADA_HOME") or "~/.rada"
    return Home(Path(root).expanduser().resolve())


def cache_folder() -> Path:
    """Returns the folder for downloads, which all homes on a machine share."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "rada"
