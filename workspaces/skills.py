"""Skills: an index line that is always in the prompt, and a body that is loaded on demand."""

import hashlib
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from common.folders import named, subfolders
from common.front_matter import split_page
from common.text import Text
from workspaces import typed
from workspaces.fields import Fields
from workspaces.frontmatter import parse_page
from workspaces.text import FileError, Load, load_now, read_text

ORIGIN = ".origin.yaml"


class _FrontMatter(Struct, frozen=True):
    name: str = ""
    description: str = ""
    triggers: tuple[str, ...] = ()


class Skill(Struct, frozen=True):
    name: str
    description: str
    triggers: tuple[str, ...]
    body: str
    path: Path
    text: str
    """This is the whole file, which is what the person approves."""

    @property
    def is_copied(self) -> bool:
        """Says whether it came from elsewhere. Such a skill never counts as approved unseen."""
        return self.path.with_name(ORIGIN).exists()

    @property
    def instructions(self) -> str:
        """Returns its body for a model, with a note on where its own files are."""
        folder = self.path.parent
        others = (one for one in folder.iterdir() if one.name not in (self.path.name, ORIGIN))
        where = f"\n(Its files, which its relative paths name, are in {folder}.)"
        return self.body.replace("{baseDir}", str(folder)) + (where if any(others) else "")

    @property
    def version(self) -> str:
        """Returns a digest that is the same however the file is encoded."""
        return hashlib.sha256(self.text.strip().encode()).hexdigest()[:32]


def load_skill(path: Path) -> Skill:
    return parse_skill(read_text(path), path)


@lru_cache(maxsize=2048)
def parse_skill(text: str, path: Path) -> Skill:
    fields, prose = parse_page(text, path, _FrontMatter.__struct_fields__)
    body = split_page(text)[1].strip()  # With its comments: a skill may be about them.
    fields.refuse_misspellings(_FrontMatter.__struct_fields__)
    keys = typed.read(fields, _FrontMatter, allows_others=True)
    if not prose:
        raise FileError(path, Text("is missing or empty. Write the skill's steps in it."))
    return Skill(
        name=" ".join((keys.name or path.parent.name).split()),
        description=" ".join((keys.description or prose.split("\n")[0]).split()),
        triggers=keys.triggers or _listed_in_metadata(fields),
        body=body,
        path=path,
        text=text,
    )


def _listed_in_metadata(fields: Fields) -> tuple[str, ...]:
    """Reads triggers where the Agent Skills specification puts them. Others keep anything there."""
    try:
        return fields.section("metadata").texts("triggers")
    except FileError:
        return ()


def load_skills(folder: Path, load: Load = load_now) -> tuple[list[Skill], list[FileError]]:
    """Returns the skills that can be read, and an error for each of the others."""
    skills: dict[str, Skill] = {}
    errors = []
    for skill_folder in subfolders(folder):
        try:
            skill = load(named(skill_folder, "SKILL.md"), load_skill)
            first = skills.setdefault(skill.name, skill)
            if first is not skill:
                problem = Text("name: is taken by {path}. Rename one of them.", path=first.path)
                raise FileError(skill.path, problem)
        except FileError as error:
            errors.append(error)
    return list(skills.values()), errors
