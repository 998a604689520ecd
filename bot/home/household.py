"""Who lives in a household, and where: people/people.yaml, a home each, and household/."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import msgspec
import yaml
from msgspec import Struct

from bot.home.last_good import LastGood
from bot.support.languages import tr
from common.text import Text
from state import files
from workspaces import typed
from workspaces.fields import Fields
from workspaces.text import FileError, read_text

COMMON = "household"
PEOPLE = "people"
ROSTER = "people.yaml"
HOST = "host"
"""The host goes by this key, and each guest by the name of their folder."""
MOST_PEOPLE = 12
USUAL_TOKENS = 500_000
_ACCOUNT = re.compile(r"[a-z]+:[^\s:]+")
_HEAD = "# Rada's docs/household.md describes this file. /household changes it from the phone.\n"


class Guest(Struct, frozen=True, omit_defaults=True):
    name: str
    account: str
    """It is the channel and the sender there, such as `telegram:1234`."""
    daily_tokens: int
    leaving: bool = False
    """The home is closed, and goes once its export has arrived."""


class Invitation(Struct, frozen=True):
    name: str
    until: int
    """It is 0 once the link has been used."""


def _guests(fields: Fields, key: str) -> dict[str, Guest]:
    section = fields.section(key)
    for name in section:
        if name == HOST or not (name.isascii() and name.replace("_", "").isalnum()):
            raise section.error(name, Text("is not the name of a folder in people/."))
    guests = {name: typed.read(section.section(name), Guest) for name in section}
    accounts = [guest.account for guest in guests.values()]
    for name, guest in guests.items():
        problem = None
        if not _ACCOUNT.fullmatch(guest.account):
            problem = Text("is not an account. Write one like telegram:1234.")
        elif accounts.count(guest.account) > 1:
            problem = Text("is also another guest's. Give each their own.")
        if problem:
            raise section.section(name).error("account", problem)
    return guests


class Roster(Struct, omit_defaults=True):
    host: str = ""
    """The others know the host by this name."""
    people: Annotated[dict[str, Guest], _guests] = {}
    invited: dict[str, Invitation] = {}
    """Each stands under the digest of its link's code."""
    left: tuple[str, ...] = ()
    """These keys are never given again, since rows in household/ may bear them."""

    @property
    def has_begun(self) -> bool:
        """Lists and events stay with the host after the last guest has left."""
        return bool(self.people or self.left)

    @property
    def members(self) -> list[str]:
        staying = [key for key, guest in self.people.items() if not guest.leaving]
        return [HOST, *staying]


class Household:
    """All homes of one process share one. A home of one has none of its files."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / COMMON
        self.file = root / PEOPLE / ROSTER
        self._copy = self.file.with_name(".last-good.yaml")
        self.on_change: Callable[[], None] = lambda: None
        self.problem: FileError | None = None
        self._last_good = LastGood()
        self._known = ("", Roster())

    @property
    def roster(self) -> Roster:
        """After a broken edit it is the last good one, also after a restart."""
        stamp = files.stamp(self.file)
        if stamp != self._known[0]:
            try:
                roster = self._last_good.load(self.file, _read, reuses=False)
                self.problem = self._last_good.problems.get(self.file)
            except FileError as error:
                roster = Roster()
                with suppress(FileError):
                    roster = _read(self._copy)
                self.problem = error
            self._known = stamp, roster
        return self._known[1]

    @property
    def has_guests(self) -> bool:
        return len(self.roster.members) > 1

    @property
    def names(self) -> list[str]:
        """A home of one has none."""
        return list(map(self.name_of, self.roster.members)) if self.has_guests else []

    def name_of(self, key: str) -> str:
        roster = self.roster
        if key == HOST:
            return roster.host or tr("the host")
        return roster.people[key].name if key in roster.people else key.capitalize()

    def home_of(self, key: str) -> Path:
        return self.root / PEOPLE / key

    def keep_copy(self) -> None:
        """With no roster at a start, the guests would be strangers, and their messages lost."""
        text = _written(self.roster)
        if not self.problem and text != read_text(self._copy):
            files.replace(self._copy, text)

    def change(self, edit: Callable[[Roster], None]) -> None:
        """Raises FileError if the file cannot be read, and then leaves it as it is."""
        with self.locked():
            roster = _read(self.file)
            edit(roster)
            _keep_from_git(self.file.parent)
            files.replace(self.file, _HEAD + _written(roster))
        self.on_change()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps out another process while a file of the household is changed."""
        _keep_from_git(self.folder)
        with files.locked(self.folder / ".lock"):
            yield


def host_of(root: Path) -> Path | None:
    """Returns the host's folder, if that one is a guest's."""
    is_guests = root.parent.name == PEOPLE and (root.parent / ROSTER).exists()
    return root.parents[1] if is_guests else None


def _read(path: Path) -> Roster:
    text = read_text(path)
    if path.exists() and not text.strip():
        raise FileError(path, Text("is empty. Copy .last-good.yaml over it."))
    return typed.read(Fields.parse(text, path), Roster)


def _written(roster: Roster) -> str:
    return yaml.safe_dump(msgspec.to_builtins(roster), allow_unicode=True, sort_keys=False)


def _keep_from_git(folder: Path) -> None:
    """Not even the host's own `git add --all` takes other people's words along."""
    if not (folder / ".gitignore").exists():
        files.replace(folder / ".gitignore", "*\n")
