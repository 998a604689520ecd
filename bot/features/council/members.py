"""Chooses which advisors hear a question that names none."""

import re
from contextlib import suppress

from bot.home.home import Home
from state.stems import main_stems
from workspaces.persona import Persona
from workspaces.text import FileError

SEATS = 3


def candidates(home: Home) -> dict[str, str]:
    """Describes each in a line. One on another server may be private, and is asked only by name."""
    found = {}
    for name in home.persona_names():
        with suppress(FileError):
            persona = home.persona(name)
            is_alike = home.model_for(persona).base_url == home.settings.model.base_url
            if persona.on_council and persona.is_heard and is_alike:
                found[name] = _about(persona)
    return found


def chosen(advisors: dict[str, str], answer: str, question: str) -> list[str]:
    """Returns those that the model names. Short of two, the question's words fill the seats."""
    found = {name: re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", answer) for name in advisors}
    places = {name: match.start() for name, match in found.items() if match}
    named = sorted(places, key=places.__getitem__)
    words = main_stems(question)
    nearest = sorted(advisors, key=lambda name: -len(words & main_stems(advisors[name])))
    return list(dict.fromkeys(named if len(named) > 1 else [*named, *nearest]))[:SEATS]


def _about(persona: Persona) -> str:
    prose = re.sub(r"(?m)^\s*#.*", "", persona.instructions).strip().partition("\n\n")[0]
    return f"{persona.title}. {' '.join(prose.split())[:240]}"
