"""Which advisors hear a question that names none."""

import re
from contextlib import suppress

from bot.home.home import Home
from state.stems import main_stems
from workspaces.persona import Persona
from workspaces.text import FileError

SEATS = 3


def candidates(home: Home) -> dict[str, str]:
    """Each with a line about it. One on another server is asked only by name: it may be private."""
    found = {}
    for name in home.persona_names():
        with suppress(FileError):
            persona = home.persona(name)
            is_alike = home.model_for(persona).base_url == home.settings.model.base_url
            if persona.on_council and persona.is_heard and is_alike:
                found[name] = _about(persona)
    return found


def chosen(advisors: dict[str, str], answer: str, question: str) -> list[str]:
    """Those that the model names. If that is not two, the question's words fill the seats."""
    found = {name: re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", answer) for name in advisors}
    places = {name: match.start() for name, match in found.items() if match}
    named, words = sorted(places, key=places.__getitem__), main_stems(question)
    nearest = sorted(advisors, key=lambda name: -len(words & main_stems(advisors[name])))
    return list(dict.fromkeys(named if len(named) > 1 else [*named, *nearest]))[:SEATS]


def _about(persona: Persona) -> str:
    prose = re.sub(r"(?m)^\s*#.*", "", persona.instructions).strip().partition("\n\n")[0]
    return f"{persona.title}. {' '.join(prose.split())[:240]}"
