"""A folder as a Persona."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from workspaces.boundaries import Boundaries, load_boundaries
from workspaces.fields import Fields
from workspaces.folders import named, subfolders
from workspaces.frontmatter import read_page, without_comments
from workspaces.skills import Skill, load_skills
from workspaces.text import FileError, fold, read_text

STARTERS = Path(__file__).parent / "starters"
STARTER_SKILLS = STARTERS / "_skills"

_KEYS = ("title", "emoji", "model", "shared_memory", "council")


@dataclass(frozen=True)
class Persona:
    name: str
    folder: Path
    title: str
    """As shown above each of its messages."""
    instructions: str
    soul: str
    craft: str
    boundaries: Boundaries
    skills: tuple[Skill, ...]
    model: Fields
    """Keys that override the home's model."""
    shared_memory: bool
    on_council: bool
    """It may be chosen for a council without being named."""
    problems: tuple[FileError, ...]
    """Files that could not be read, which it does without."""
    unapproved: tuple[Skill, ...] = ()


def persona_folders(workspaces: Path) -> dict[str, Path]:
    return {
        folder.name: folder
        for folder in subfolders(workspaces)
        if named(folder, "AGENTS.md").is_file()
    }


def load_persona(folder: Path, shared_skills: Path | None = None) -> Persona:
    """Reads the folder as it is now. The shared skills come before its own. Raises FileError."""
    fields, instructions = read_page(named(folder, "AGENTS.md"), _KEYS)
    fields.refuse_misspellings(_KEYS)
    loaded = [load_skills(place) for place in (shared_skills, folder / "skills") if place]
    skills = [skill for found, _ in loaded for skill in found]
    problems = [error for _, errors in loaded for error in errors]
    try:
        boundaries = load_boundaries(named(folder, "BOUNDARIES.md"))
    except FileError as error:
        boundaries = Boundaries(
            prose="Your boundaries file is broken, so your tools are off.", is_broken=True
        )
        problems.append(error)
    title = fields.text("title", folder.name[:1].upper() + folder.name[1:])
    return Persona(
        name=folder.name,
        folder=folder,
        title=" ".join(f"{fields.text('emoji')} {title}".split())[:64],
        instructions=instructions,
        soul=without_comments(read_text(named(folder, "SOUL.md"))),
        craft=without_comments(read_text(named(folder, "MEMORY.md"))),
        boundaries=boundaries,
        skills=tuple(skills),
        model=fields.section("model"),
        shared_memory=fields.flag("shared_memory", True),
        on_council=fields.flag("council", True),
        problems=tuple(problems),
    )


def command_for(name: str) -> str:
    """A folder's name in the 32 characters of `a-z0-9_` that a Telegram command may have."""
    command = re.sub(r"[^a-z0-9]+", "_", fold(name)).strip("_")[:32]
    return command or f"persona_{zlib.crc32(name.encode()):08x}"
