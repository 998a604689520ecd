"""A folder as a Persona."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from common.folders import folders_with, inside, named
from workspaces import typed
from workspaces.boundaries import Boundaries, load_boundaries
from workspaces.fields import Fields
from workspaces.frontmatter import parse_page, without_comments
from workspaces.skills import Skill, load_skills
from workspaces.text import FileError, Load, fold, load_now, read_text

STARTERS = Path(__file__).parent / "starters"
ARCHIVE = "_archive"
"""This folder in workspaces/ holds the personas that are put away."""
STARTER_SKILLS = STARTERS / "_skills"
FOR_ALL = "For all advisors:"
"""A preference in one SOUL.md that begins so is told to the others too."""
SENSITIVE_STARTERS = {
    "health": "Health advisor",
    "finance": "Finance and tax advisor",
    "meditation": "Meditation teacher",
}
"""A persona with one of these names or titles is sensitive, unless its file says otherwise."""
BOOKKEEPERS = {"finance": "Finance and tax advisor", "business": "Business advisor"}
"""A persona with one of these names or titles keeps the books, unless its file says otherwise."""
RESEARCHER = "researcher"
GENERALIST = "generalist"
"""A persona with one of these as its name or title has that job, unless its file says otherwise."""
_ALSO_PROSE = ("voice", "books", "research", "wiki")
PUBLISHING = ("publish", "send_mail")
_BOOK_TOOLS = ("import_statement", "categorize")


def _voice(fields: Fields, key: str) -> str:
    """Another program's `voice` may be anything."""
    try:
        return fields.text(key)
    except FileError:
        return ""


class FrontMatter(Struct, frozen=True):
    title: str = ""
    emoji: str = ""
    model: Fields = Fields(None, Path())
    shared_memory: bool = True
    private: bool = False
    sensitive: bool | None = None
    council: bool = True
    books: bool | None = None
    research: bool | None = None
    wiki: bool | None = None
    voice: Annotated[str, _voice] = ""


@dataclass(frozen=True)
class Role:
    """A role holds what AGENTS.md says."""

    title: str
    """The title is shown above each of its messages."""
    instructions: str
    model: Fields
    """These keys override the home's model."""
    shared_memory: bool
    is_private: bool
    is_sensitive: bool
    """Others get what it was told only when they ask for it, and never if they can publish."""
    is_called_open: bool
    """The person has written that it is not sensitive, which holds even if it reads the books."""
    on_council: bool
    """It may be chosen for a council without being named."""
    voice: str
    has_books: bool
    is_researcher: bool
    keeps_wiki: bool

    @property
    def is_heard(self) -> bool:
        """Says whether what the person tells it may reach the other personas."""
        return self.shared_memory and not self.is_private


@dataclass(frozen=True)
class Persona(Role):
    name: str
    folder: Path
    soul: str
    craft: str
    boundaries: Boundaries
    skills: tuple[Skill, ...]
    problems: tuple[FileError, ...]
    """These files could not be read, and the persona does without them."""
    unapproved: tuple[Skill, ...] = ()
    is_discreet: bool = False
    """Others will read what it says, so it is told nothing of its own private conversations."""

    @property
    def can_publish(self) -> bool:
        """Broken boundaries may be those that let it."""
        rules = self.boundaries
        return rules.is_broken or any(map(rules.grants, PUBLISHING))

    @property
    def keeps_books(self) -> bool:
        """Says whether it reads the person's payments, which none may that can publish."""
        is_given = self.has_books or any(map(self.boundaries.grants, _BOOK_TOOLS))
        return is_given and not self.can_publish

    @property
    def knows_person(self) -> bool:
        """Says whether it has the profile, or can read the person's mail, calendars or folders."""
        rules = self.boundaries
        has_folders = bool(rules.read or rules.write or rules.projects)
        has_accounts = any(map(rules.grants, ("search_mail", "read_mail", "read_calendar")))
        return self.shared_memory or self.keeps_books or has_folders or has_accounts

    @property
    def researches(self) -> bool:
        """Says whether it writes reports for the advisors. It must know nothing of the person."""
        return self.is_researcher and self.boundaries.grants("fetch") and not self.knows_person


def persona_folders(workspaces: Path) -> dict[str, Path]:
    return {name: workspaces / name for name in folders_with(workspaces, "AGENTS.md")}


def load_role(path: Path) -> Role:
    return parse_role(read_text(path), path)


def parse_role(text: str, path: Path) -> Role:
    # A persona's file may begin with a line of prose such as "Voice: warm".
    keys_alone = [key for key in FrontMatter.__struct_fields__ if key not in _ALSO_PROSE]
    fields, instructions = parse_page(text, path, keys_alone)
    fields.refuse_misspellings(keys_alone)
    keys = typed.read(fields, FrontMatter, allows_others=True)
    name = path.parent.name
    title = " ".join(f"{keys.emoji} {keys.title or name[:1].upper() + name[1:]}".split())[:64]
    is_starter = name.lower() in SENSITIVE_STARTERS or keys.title in SENSITIVE_STARTERS.values()
    is_bookkeeper = name.lower() in BOOKKEEPERS or keys.title in BOOKKEEPERS.values()
    called = (name.lower(), keys.title.lower())
    return Role(
        title=title,
        instructions=instructions,
        model=keys.model,
        shared_memory=keys.shared_memory,
        is_private=keys.private,
        is_sensitive=is_starter if keys.sensitive is None else keys.sensitive,
        is_called_open=keys.sensitive is False,
        on_council=keys.council,
        voice=keys.voice,
        has_books=(is_bookkeeper and keys.shared_memory) if keys.books is None else keys.books,
        is_researcher=RESEARCHER in called if keys.research is None else keys.research,
        keeps_wiki=keys.shared_memory
        and (GENERALIST in called if keys.wiki is None else keys.wiki),
    )


def load_persona(
    folder: Path,
    shared_skills: Path | None = None,
    load: Load = load_now,
    read_role: Callable[[Path], Role] = load_role,
) -> Persona:
    """The shared skills come before its own. Raises FileError.

    Boundaries never go through `load`: an earlier version of them could be looser.
    """
    role = load(named(folder, "AGENTS.md"), read_role)
    loaded = [
        load_skills(place, load) for place in (shared_skills, inside(folder, "skills")) if place
    ]
    skills = [skill for found, _ in loaded for skill in found]
    problems = [error for _, errors in loaded for error in errors]
    try:
        boundaries = load_boundaries(named(folder, "BOUNDARIES.md"))
    except FileError as error:
        boundaries = Boundaries(
            prose="Your boundaries file is broken, so your tools are off.", is_broken=True
        )
        problems.append(error)
    return Persona(
        name=folder.name,
        folder=folder,
        soul=without_comments(load(named(folder, "SOUL.md"), read_text)),
        craft=without_comments(load(named(folder, "MEMORY.md"), read_text)),
        boundaries=boundaries,
        skills=tuple(skills),
        problems=tuple(problems),
        **vars(role),
    )


def command_for(name: str) -> str:
    """Spells a folder's name in the 32 characters of `a-z0-9_` that a Telegram command may have."""
    plain = fold(name)
    command = re.sub(r"[^a-z0-9]+", "_", plain).strip("_")[:32]
    is_other_script = any(letter.isalpha() and letter > "\u02af" for letter in plain)
    if command and not (is_other_script and command.replace("_", "").isdigit()):
        return command
    return f"persona_{zlib.crc32(name.encode()):08x}"
