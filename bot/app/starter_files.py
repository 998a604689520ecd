"""Gives a home the starter personas and skills that it lacks."""

import shutil
from pathlib import Path

from bot.home.home import Home
from common.folders import subfolders
from workspaces.persona import STARTER_SKILLS, STARTERS


def add_missing(home: Home) -> dict[str, list[str]]:
    """Returns the names that it has added, of each kind."""
    return {
        "Personas": _copy_missing(STARTERS, home.workspaces),
        "Skills": _copy_missing(STARTER_SKILLS, home.skills),
    }


def _copy_missing(source: Path, target: Path) -> list[str]:
    added = []
    for starter in subfolders(source):
        if not (target / starter.name).exists():
            draft = target / f".{starter.name}.new"
            shutil.copytree(starter, draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
            if source == STARTERS:
                (draft / "artifacts").mkdir(exist_ok=True)
            draft.rename(target / starter.name)
            added.append(starter.name)
    return added
