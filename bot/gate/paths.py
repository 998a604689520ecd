"""Which paths a persona may touch. Judged after links and `..` are resolved."""

import os
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from bot.home.home import Home
from bot.home.household import COMMON, PEOPLE
from bot.support.fairness import give_way
from common.folders import named, subfolders
from common.text import Text
from workspaces.boundaries import OWN_WRITABLE
from workspaces.persona import Persona

_SYSTEM = ("etc", "usr", "bin", "sbin", "lib", "boot", "var", "run", "opt", "private")


class PathPolicy:
    def __init__(self, home: Home, persona: Persona) -> None:
        rules = persona.boundaries
        self.home = home
        self.documents: dict[Path, str] = {}
        """The audience rule has opened these files of the shelf to read. Each has its handle."""
        self.sensitive: set[Path] = set()
        """These documents were sent to a sensitive colleague, so reading one whole takes a tap."""
        self.folder = real(persona.folder)
        self.rules_file = f"workspaces/{persona.name}/BOUNDARIES.md"
        # Not resolved further: a link in the place of one of these widens nothing.
        self.own_writable = [self.folder / name for name in OWN_WRITABLE]
        self._writable = [*self.own_writable, *map(real, rules.write)]
        self._projects = _with_targets(rules.projects)
        self._readable = [self.folder, *self._writable, *map(real, rules.read + rules.projects)]
        self._vaults = list(map(Path, home.vaults))
        self._own_vaults = self._vaults if persona.shared_memory else []
        self._never = _with_targets(rules.never)
        self._confirm = _with_targets(rules.confirm.paths)
        self._identity = _with_targets(
            named(self.folder, name) for name in ("AGENTS.md", "BOUNDARIES.md", "HEARTBEAT.md")
        )
        self._unapproved = _with_targets(skill.path.parent for skill in persona.unapproved)
        private = _private_places(home, persona)
        self._private = _with_targets(private)
        self._private_to_own = [zone for zone in self._private if not _is_in(self.folder, [zone])]
        self._skills = _shared_skills(home, persona, self._private)
        self.opened = [*self._readable, *self._skills]
        self.closed = [*rules.never, *rules.confirm.paths, *private, *self._never, *self._confirm]
        """With `opened`, it has every place where a rule begins. The sandbox needs those."""
        self.closed += [*self._private, *self._identity, *self._unapproved, *rules.projects]
        self.closed += self._vaults

    def locate(self, written: str, follow: bool = True) -> Path:
        """Resolves a path. Without `follow`, a link in the last place stands for itself."""
        path = self.folder / os.path.expanduser(written)  # noqa: PTH111 (it does not raise)
        return real(path) if follow or path.name == ".." else real(path.parent) / path.name

    def refusal(self, path: Path, writes: bool) -> str | None:
        """Returns why the path is closed, or None. A change to a folder changes all in it."""
        give_way()  # A batch asks this thousands of times.
        if path in self.documents and not (writes or self.is_never(path)):
            return None
        if reason := self._prohibition(path, writes):
            return reason
        if self._is_listed(path, writes):
            return None
        return Text(
            "is outside your boundaries; the person can add it to `{key}` in {file}",
            key="write" if writes else "read",
            file=self.rules_file,
        )

    def folder_to_open(self, path: Path, writes: bool) -> Path | None:
        """Returns the nearest folder that exists, if it is closed only because it is not listed."""
        folder = next(one for one in (path, *path.parents) if os.path.isdir(one))  # noqa: PTH112
        if self._prohibition(folder, writes) or self._is_listed(folder, writes):
            return None
        return folder if is_ordinary(folder) else None

    def _is_listed(self, path: Path, writes: bool) -> bool:
        if writes:
            return _is_in(path, self._writable) or self._is_note(path)
        return _is_in(path, self._readable) or self.is_skill(path) or self._is_note(path)

    def _prohibition(self, path: Path, writes: bool) -> str | None:
        """Returns the rule that closes the path even if it is listed, or None."""
        if self.home.host and not path.is_relative_to(real(self.home.root)):
            return Text("is outside this home, and a guest has none of the host's folders")
        if _touches(path, self._never, writes):
            return Text(
                "is covered by `never` in {file}, which no tap overrides",
                file=self.rules_file,
            )
        if _touches(path, self._unapproved, False):
            return Text("is a skill that the person has not approved")
        if writes and ".git" in _parts(path):
            return Text(
                "is a repository's own, where a file can be a command, and no setting opens it"
            )
        if not writes and self.is_skill(path):
            return None
        is_own = _is_in(path, [self.folder])
        if _touches(path, self._private_to_own if is_own else self._private, writes):
            return Text("belongs to Rada or to another persona, and no setting opens it")
        if writes and not is_own and _touches(path, self._projects, True):
            return Text(
                "is in a project that `projects` in {file} links read-only",
                file=self.rules_file,
            )
        is_own_writable = _is_in(path, self.own_writable)
        if writes and (_touches(path, self._identity, True) or (is_own and not is_own_writable)):
            return Text("is part of who you are; write in {names}", names=", ".join(OWN_WRITABLE))
        return None

    def may_write_in(self, path: Path) -> bool:
        """Says whether a readable folder is writable too, whatever rules lie further inside it."""
        is_own = path.is_relative_to(self.folder)
        places = self.own_writable if is_own else self._writable
        fixed = list(self._identity)
        if not is_own:
            fixed += [*self._projects, *self._vaults, *self._skills]
        return _is_in(path, places) and not _touches(path, fixed, False)

    def changes_notes(self, path: Path) -> bool:
        """Says whether a write there would change a folder of `wiki`."""
        return _touches(path, self._vaults, True) and not _is_in(path, [self.folder])

    def is_searched(self, path: Path) -> bool:
        """Says whether recall may show a note.

        It cannot ask, so one that would ask is closed to it.
        """
        would_ask = self.needs_confirmation(path, False) and not _is_in(path, [self.folder])
        return not (would_ask or self.refusal(path, writes=False))

    def is_skill(self, path: Path) -> bool:
        """Says whether the path is in a shared skill that the person has approved."""
        return _is_in(path, self._skills)

    def holds_private(self, folder: Path) -> bool:
        return _touches(folder, self._private, True)

    def is_never(self, path: Path) -> bool:
        return _touches(path, self._never, False)

    def needs_confirmation(self, path: Path, writes: bool) -> bool:
        return _touches(path, self._confirm, writes)

    def _is_note(self, path: Path) -> bool:
        """Says whether the path is in a wiki. Hidden folders are not: they may hold plug-ins."""
        return any(
            _is_in(path, [vault]) and not any(p[0] == "." for p in path.parts[len(vault.parts) :])
            for vault in self._own_vaults
        )

    def shown(self, path: Path) -> str:
        if path in self.documents:
            return self.documents[path]
        if path.is_relative_to(self.folder):
            return str(path.relative_to(self.folder))
        user = real(Path.home())
        return f"~/{path.relative_to(user)}" if path.is_relative_to(user) else str(path)


def real(path: Path) -> Path:
    # At a loop of links, realpath gives up and leaves what follows unresolved. Again, then.
    resolved = os.path.realpath(path)
    while (again := os.path.realpath(resolved)) != resolved:
        resolved = again
    return Path(resolved)


def is_ordinary(folder: Path) -> bool:
    """Says whether a tap may open the folder. Keys lie in hidden folders and in the system's."""
    user = real(Path.home())
    if user.is_relative_to(folder):
        return False
    is_users = folder.is_relative_to(user)
    parts = folder.relative_to(user).parts if is_users else folder.parts[1:]
    system = ("Library",) if is_users else _SYSTEM
    if parts[0] in system:
        return False
    return not any(part.startswith(".") or not part.isprintable() for part in parts)


def _private_places(home: Home, persona: Persona) -> list[Path]:
    """Lists each place by itself, since any of them may be a link to somewhere else."""
    state = home.root / "state"
    others = [other for other in subfolders(home.workspaces) if other.name != persona.name]
    places = [home.root, home.workspaces, home.settings_file, home.env_file, home.run, home.skills]
    places += [home.root / PEOPLE, home.root / COMMON]
    places += [state, state / "pages", state / "conversations", *others]
    return [*places, *map(Path, ("/proc", "/sys", "/dev"))]


def _shared_skills(home: Home, persona: Persona, private: list[Path]) -> list[Path]:
    """Lists the skills' folders. A link among them opens nothing else of Rada's."""
    shared = real(home.skills)
    folders = (skill.path.parent for skill in persona.skills)
    targets = (real(folder) for folder in folders if folder.parent == home.skills)
    return [one for one in targets if one.parent == shared or not _touches(one, private, True)]


def _with_targets(paths: Iterable[Path]) -> list[Path]:
    return list({place for path in paths for place in (real(path), real(path.parent) / path.name)})


def _is_in(path: Path, folders: Iterable[Path]) -> bool:
    """Works like `is_relative_to`, which is too slow for a batch of a thousand."""
    return any(path.parts[: len(folder.parts)] == folder.parts for folder in folders)


def _touches(path: Path, zones: Iterable[Path], with_contents: bool) -> bool:
    """Compares without regard to case and to the form of accents, as some file systems do."""
    own = _parts(path)
    return any(
        own[: len(zone)] == zone or (with_contents and zone[: len(own)] == own)
        for zone in map(_parts, zones)
    )


@lru_cache(maxsize=1024)
def _parts(path: Path) -> list[str]:
    return unicodedata.normalize("NFC", str(path)).casefold().rstrip("/").split("/")
