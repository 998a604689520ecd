"""A skill is inactive until the person has approved that very version of it."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bot.home.home import Home
from state.notes import Note
from state.store import Store
from workspaces.persona import STARTER_SKILLS, STARTERS, Persona
from workspaces.skills import Skill, load_skills

_APPROVED = Note("skill", str)
_STARTED = Note("skills:started", str)


@dataclass(eq=False, repr=False)
class SkillApprovals:
    home: Home
    store: Store

    def approve_first_start(self) -> None:
        """What is in the home at its first start is what the person put there."""
        home = self.home
        with self.store.db.transaction():
            if self.store.notes.set(_STARTED, "yes"):
                for folder in (home.root, *(home.workspaces / n for n in home.persona_names())):
                    for skill in load_skills(folder / "skills")[0]:
                        if not skill.is_copied:
                            self.approve(skill.path, skill.text)

    def approve(self, path: Path, text: str) -> None:
        self.store.notes.set(_APPROVED, text, self.store.markdown.name(path))

    def approved_text(self, skill: Skill) -> str:
        return self.store.notes.get(_APPROVED, self.store.markdown.name(skill.path)) or ""

    def is_approved(self, skill: Skill) -> bool:
        if self.approved_text(skill).strip() == skill.text.strip():
            return True
        is_starter = skill.version in _starter_versions()
        if is_starter:
            self.approve(skill.path, skill.text)  # A later release may ship another version.
        return is_starter

    def applied_to(self, persona: Persona) -> Persona:
        """A persona's own skill stands before a shared one of the same name."""
        if not persona.skills:
            return persona
        has_started = self.store.notes.get(_STARTED)
        to_check = (skill for skill in persona.skills if has_started or skill.is_copied)
        waiting = [skill for skill in to_check if not self.is_approved(skill)]
        active = {skill.name: skill for skill in persona.skills if skill not in waiting}
        return replace(persona, skills=tuple(active.values()), unapproved=tuple(waiting))


@cache
def _starter_versions() -> set[str]:
    folders = (STARTER_SKILLS, *STARTERS.glob("*/skills"))
    return {skill.version for folder in folders for skill in load_skills(folder)[0]}
