"""Who may see what. Every way to a model goes through `Audience.may_find`.

A thing is stamped with its owner when it is written, as `group:name`:

    shared    anybody who shares memory
    own       that persona alone
    record    a promise, a number or the like, which that persona has noted
    entry     a model's entry in the journal, or `excerpt`, the person's own words there
    said      the person's words to that persona, or `local`, if it was on a local model
    file      a file that was sent to it, or a report for `the advisors` who cannot publish
    quote     a message of that persona's, which the person shows to another by replying
    wiki      a note of that vault
    books     any persona that keeps the books; it has no name

A sensitive persona's `said`, `local`, `excerpt` and `file` are guarded: another gets them only by
asking, and one that can publish gets nothing of that persona's at all. Nor does it get
anything of a persona that reads the books, once there are any.

The persona's present settings can only narrow that. Where they cannot be read, or the persona is
gone, nobody else sees it.
"""

import ipaddress
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from urllib.parse import urlsplit

from bot.home.home import COUNCIL, Home
from bot.home.model_settings import ModelSettings
from state import logs
from state.logs import ERASED_SOURCE, IMPORTED
from state.pages import Row
from workspaces.persona import ARCHIVE, Persona, Role, persona_folders
from workspaces.text import FileError

SHARED = "shared:"
BOOKS = "books:"
BOOKS_FOLDER = "state/money"
ADVISORS = "the advisors"
"""This stands for the persona in the stamp of a report that is for all of them."""
_OWN_GROUPS = ("own", "said", "local", "file", "record", "quote")
_NOTED = ("entry", "excerpt", "record")
_IMPORTED = re.compile(r'\. Imported from [^"]+ \([\d-]+, \[\[[^\]]+\]\]\)\s*$')
_GUARDED = ("said", "local", "excerpt", "file")
_FOR_ANY_MODEL = ("entry", "record")


class Audience:
    """It serves one search or one read set, and looks at each persona once."""

    def __init__(
        self, home: Home, asker: Persona, is_searching: bool = False, has_leave: bool = False
    ) -> None:
        """A search may find what is guarded. With `has_leave`, the person will choose among it."""
        self.asker = asker
        self._is_searching = is_searching
        self._is_kept_out = asker.can_publish and not has_leave
        self._home = home
        self._settings = home.settings
        self._verdicts: dict[str, bool] = {}

    def may_find(self, owner: str) -> bool:
        if owner not in self._verdicts:
            group, _, name = owner.partition(":")
            try:
                self._verdicts[owner] = self._judge(group, name) and self._is_open(group, name)
            except FileError:
                self._verdicts[owner] = False  # The broken file may be the one that forbids it.
        return self._verdicts[owner]

    def is_guarded(self, owner: str) -> bool:
        """Of such a thing, a search shows only what really matches."""
        group, _, name = owner.partition(":")
        return group in _GUARDED and self._is_anothers_sensitive(group, name)

    def may_read_row(self, row: str) -> bool:
        """A row of the profile is as private or sensitive as the conversation it came from."""
        if _IMPORTED.search(row):
            return True  # The person has added it for all advisors, by a tap.
        sources = Row("board", row).sources
        if released := Row("board", row).released_from:
            teller = logs.head_at(self._home.root, released).persona
            return not self._is_kept_out or (bool(teller) and self.may_find(f"entry:{teller}"))
        if self._is_kept_out:
            return ERASED_SOURCE not in row and all(map(self.may_hear_of, sources))
        heads = (logs.head_at(self._home.root, source) for source in sources[:1])
        return all(one.mark != logs.PRIVATE or self.may_find(f"own:{one.persona}") for one in heads)

    def may_read_own(self, text: str) -> bool:
        """Judges a passage of the asker's own page or logs, by the conversations that it names."""
        return not (self.asker.is_discreet and self.is_confided(text))

    def is_confided(self, text: str) -> bool:
        return is_confided(self._home, text)

    def may_hear_of(self, conversation: str) -> bool:
        """Says whether the asker may read that conversation's entry. It needs the log to tell."""
        head = logs.head_at(self._home.root, conversation)
        group = "own" if head.mark == logs.PRIVATE else "entry"
        return bool(head.persona) and self.may_find(f"{group}:{head.persona}")

    def _is_open(self, group: str, name: str) -> bool:
        # A reply is the person's own way to hand a message over.
        if group == "quote" or not self._is_anothers_sensitive(group, name):
            return True
        return not self._is_kept_out and (self._is_searching or group not in _GUARDED)

    def _is_anothers_sensitive(self, group: str, name: str) -> bool:
        if name.lower() == self.asker.name.lower() or group == "wiki":
            return False
        if name == COUNCIL:
            # A sensitive one may have sat on it. Its entry is mostly the person's question.
            return self._is_kept_out or group == "file"
        return (is_kept_from_publishers if self._is_kept_out else is_sensitive)(self._home, name)

    def _judge(self, group: str, name: str) -> bool:
        is_own = name.lower() == self.asker.name.lower()
        if is_own and group in _OWN_GROUPS:
            return group != "own" or not self.asker.is_discreet
        if group == "books":
            return self.asker.keeps_books
        if group == "quote":
            teller = role_of(self._home, name)
            return teller is not None and not teller.is_private and self._may_pass(group, teller)
        if group == "own" or not self.asker.shared_memory:
            return False
        if group == "wiki":
            return name in self._home.vaults
        if group == "shared" or is_own:
            return True
        if (group, name) == ("file", ADVISORS):
            return not self._is_kept_out
        if not self._is_shared(group):
            return False
        if (group, name) == ("file", COUNCIL):
            return self._may_leave(group, self._settings.model)
        teller = role_of(self._home, name)
        if teller is None:
            return self._is_nobodys(group, name)
        if group not in _NOTED and _is_archived(self._home, name):
            return False
        return teller.is_heard and self._may_pass(group, teller)

    def _is_nobodys(self, group: str, name: str) -> bool:
        """An imported or hand-written entry may have a name that was never a persona's here."""
        if name in ("", COUNCIL, IMPORTED):
            return group in _NOTED
        return group in ("entry", "excerpt") and not logs.has_talked(self._home.root, name)

    def _is_shared(self, group: str) -> bool:
        """Says whether the settings let advisors see each other's things of that group."""
        if group == "file":
            return self._settings.memory.share_my_files
        if group in ("said", "local"):
            return self._settings.memory.share_my_words
        return group in _NOTED

    def _may_pass(self, group: str, teller: Role) -> bool:
        return group in _FOR_ANY_MODEL or self._may_leave(group, self._home.model_for(teller))

    def _may_leave(self, group: str, model: ModelSettings) -> bool:
        """What was told to a local model goes only to that server, or to the embedded model."""
        if group != "local" and not is_local(model):
            return True
        return (is_local(model) and _servers(model) >= self._servers) or self._servers == {""}

    @cached_property
    def _servers(self) -> set[str]:
        return _servers(self._home.model_for(self.asker))


def is_heard(home: Home, name: str) -> bool:
    """Says whether what was told to that persona may reach others. "" stands for no persona."""
    try:
        role = role_of(home, name)
    except FileError:
        return False
    return role.is_heard if role else name in ("", COUNCIL, IMPORTED)


def is_confided(home: Home, text: str) -> bool:
    """Says whether the text names a private conversation, as a row does its source."""
    sources = re.findall(logs.ID_PATTERN, text)
    return any(logs.head_at(home.root, one).mark == logs.PRIVATE for one in sources)


def is_public(home: Home, owner: str) -> bool:
    """Says whether a record may count in a figure that is worked out for no one persona."""
    group, _, name = owner.partition(":")
    return group not in ("own", "said") and is_heard(home, name)


def is_private(home: Home, name: str) -> bool:
    try:
        return home.has_persona(name) and home.role(name).is_private
    except FileError:
        return True


def is_sensitive(home: Home, name: str) -> bool:
    try:
        role = role_of(home, name) if name else None
    except FileError:
        return True
    return role is not None and role.is_sensitive


def is_kept_from_publishers(home: Home, name: str) -> bool:
    """Whatever an advisor that reads the books says or notes may retell a figure from them."""
    if is_sensitive(home, name):
        return True
    try:
        role = role_of(home, name) if name and (home.root / BOOKS_FOLDER).is_dir() else None
        if role is None or role.is_called_open:
            return False
        return home.persona(name).keeps_books if home.has_persona(name) else role.has_books
    except FileError:
        return True


def is_wider(home: Home, old: str, new: str) -> bool:
    """Says whether more advisors would see a record if it were the new persona's."""
    return any(
        is_kept(home, old) and not is_kept(home, new)
        for is_kept in (is_sensitive, is_kept_from_publishers)
    )


def _is_archived(home: Home, name: str) -> bool:
    return not home.has_persona(name) and name.lower() not in map(str.lower, home.persona_names())


def role_of(home: Home, name: str) -> Role | None:
    """Finds a persona by a stamp's name, in the archive too. Raises FileError."""
    if home.has_persona(name):
        return home.role(name)
    for folder in ("", f"{ARCHIVE}/"):
        for one in persona_folders(home.workspaces / folder):
            if one.lower() == name.lower():
                return home.role(folder + one)
    return None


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


def least_public(home: Home, names: Sequence[str]) -> str:
    """Returns the first of those whose notes the fewest others see."""
    readable = []
    for name in names:
        with suppress(FileError):
            readable.append(home.persona(name))

    def reach(persona: Persona) -> tuple[bool, bool]:
        return persona.can_publish, not is_kept_from_publishers(home, persona.name)

    return min(readable, key=reach).name if readable else ""
