"""A persona's skills: an index line that is always in the prompt, and a body read on demand."""

from dataclasses import dataclass
from pathlib import Path

from workspaces.folders import named, subfolders
from workspaces.frontmatter import read_page
from workspaces.text import FileError


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str


def load_skills(folder: Path) -> tuple[list[Skill], list[FileError]]:
    """The skills that can be read, and an error for each of the others."""
    skills, errors = [], []
    for skill_folder in subfolders(folder):
        path = named(skill_folder, "SKILL.md")
        try:
            fields, body = read_page(path, ("name", "description"))
            if not body:
                raise FileError(path, "is missing or empty. Write the skill's steps in it.")
            description = " ".join(fields.text("description", body.split("\n")[0]).split())
            skills.append(Skill(fields.text("name", skill_folder.name), description, body))
        except FileError as error:
            errors.append(error)
    return skills, errors
