"""Whose words, files, entries and notes a persona may find. All the rules of privacy are here."""

import ipaddress
from functools import cached_property
from urllib.parse import urlsplit

from bot.home.home import COUNCIL, Home
from bot.home.model_settings import ModelSettings
from workspaces.persona import Persona, Role
from workspaces.text import FileError


class Audience:
    """For one search or one read set: it looks at each persona once."""

    def __init__(self, home: Home, asker: Persona) -> None:
        self._home, self.asker, self._settings = home, asker, home.settings
        self._verdicts: dict[str, bool] = {}

    def may_find(self, owner: str) -> bool:
        """`owner` is a passage's, or a stream entry's."""
        if owner not in self._verdicts:
            try:
                self._verdicts[owner] = self._judge(*owner.split(":", 1))
            except FileError:
                self._verdicts[owner] = False  # The broken file may be the one that forbids it.
        return self._verdicts[owner]

    def _judge(self, group: str, name: str) -> bool:
        is_own = name.lower() == self.asker.name.lower()
        if group in ("own", "said", "local", "file") and is_own:
            return True
        if group == "own" or not self.asker.shared_memory:
            return False
        if group == "wiki":
            return name in self._home.vaults
        if group == "shared" or is_own:
            return True
        is_journal, memory = group in ("entry", "excerpt"), self._settings.memory
        is_shared = memory.share_my_files if group == "file" else memory.share_my_words
        if not (is_journal or is_shared):
            return False
        if (group, name) == ("file", COUNCIL):
            model = self._settings.model
        elif (teller := self._teller(name)) is None:
            return is_journal  # The council's, or a persona's that is gone.
        elif not teller.is_heard:
            return False
        else:
            model = self._home.model_for(teller)
        if group == "entry" or not (group == "local" or is_local(model)):
            return True
        return (is_local(model) and _servers(model) >= self._servers) or self._servers == {""}

    def _teller(self, name: str) -> Role | None:
        if self._home.has_persona(name):
            return self._home.role(name)
        same = (one for one in self._home.persona_names() if one.lower() == name.lower())
        return next(map(self._home.role, same), None)

    @cached_property
    def _servers(self) -> set[str]:
        return _servers(self._home.model_for(self.asker))


def is_kept_local(home: Home, persona: Role) -> bool:
    """Whether its own settings, and not only the home's, put it on a local model."""
    return bool(list(persona.model)) and is_local(home.model_for(persona))


def is_local(model: ModelSettings) -> bool:
    """Embedded, or at an address of this machine or its network."""
    if _is_cloud(model) or model.api == "local":
        return model.api == "local"
    host = urlsplit(model.base_url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        ends = (".local", ".lan", ".internal", ".home.arpa", ".localhost", ".ts.net")
        return "." not in host or host.endswith(ends)


def _is_cloud(model: ModelSettings) -> bool:
    """Ollama passes these on to its own service."""
    return model.name.endswith((":cloud", "-cloud"))


def _servers(model: ModelSettings) -> set[str]:
    """Where its requests may go; "" is the embedded one. Another local one may be a relay."""
    own = "" if model.api == "local" else "cloud" if _is_cloud(model) else model.base_url
    return {own} | (_servers(model.fallback) if model.fallback else set())
