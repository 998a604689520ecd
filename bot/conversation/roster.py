"""Tells an advisor of its colleagues, from their own files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from bot.home.home import Home
from bot.memory.audience import Audience, is_kept_from_publishers
from bot.support import templates
from common.folders import named
from workspaces.persona import ARCHIVE, FOR_ALL, Persona, Role, persona_folders
from workspaces.text import FileError, read_text

_TEXTS = templates.load(__file__)
_LINE = 190
_FRAME = re.compile(r"^You are (this person's |the person's |an? |the )?")
_PREFERENCE = re.compile(rf"(?m)^- \d{{4}}-\d\d-\d\d: {FOR_ALL} (.*?)\. \"")


def colleagues(home: Home, persona: Persona) -> dict[str, Role]:
    return dict(each_colleague(home, persona))


def each_colleague(home: Home, persona: Persona) -> Iterator[tuple[str, Role]]:
    """A private one is left out, since even its line may tell what the person keeps to it."""
    for name in home.persona_names():
        with suppress(FileError):
            role = home.role(name)
            if not role.is_private and name != persona.name:
                yield name, role


def described(home: Home, persona: Persona) -> str:
    others = colleagues(home, persona)
    lines = [f"- {name}: {_about(role)}" for name, role in others.items()]
    if knows_guarded_things(home, persona) and (names := ", ".join(_publishers(home, others))):
        is_guarded = is_kept_from_publishers(home, persona.name)
        lines.append(_TEXTS["handing over" if is_guarded else "passing along"].format(names=names))
    return "\n".join([_TEXTS["passing"], *lines]) if lines else ""


def knows_guarded_things(home: Home, persona: Persona) -> bool:
    """Says whether it may know something that an advisor who can publish must not."""
    if not persona.is_heard:
        return False
    archived = persona_folders(home.workspaces / ARCHIVE)
    others = [] if persona.can_publish else [*colleagues(home, persona), *archived]
    return any(is_kept_from_publishers(home, name) for name in (persona.name, *others))


def preferences(home: Home, persona: Persona) -> str:
    """Returns how the person has asked the others to talk, where they meant all advisors."""
    return "\n".join(f"- {line}." for line in dict.fromkeys(_preferences(home, persona)))


def _publishers(home: Home, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        with suppress(FileError):
            if home.persona(name).can_publish:
                yield name


def _preferences(home: Home, persona: Persona) -> Iterator[str]:
    audience = Audience(home, persona)
    for name in colleagues(home, persona) if persona.shared_memory else ():
        with suppress(FileError):
            soul = home.last_good.load(named(home.folder_of(name), "SOUL.md"), read_text)
            if FOR_ALL in soul and audience.may_find(f"entry:{name}"):
                yield from _PREFERENCE.findall(soul)


def _about(role: Role) -> str:
    """It is the start of the persona's instructions, up to the end of a sentence."""
    prose = re.sub(r"(?m)^\s*#.*", "", role.instructions).strip().partition("\n\n")[0]
    line = _FRAME.sub("", " ".join(prose.split()))[: _LINE + 1]
    if len(line) > _LINE:
        line = line.rpartition(". ")[0] or line.rpartition(" ")[0]
    return line or role.title
