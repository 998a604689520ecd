"""Finds a skill, a job or a checklist that names a tool which its persona lacks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.features.check.layout import Finding
from common.folders import named
from common.text import Text
from workspaces.persona import Persona
from workspaces.skills import Skill
from workspaces.text import FileError, fold, read_text

# A plain word, such as "publish" or "chart", names a tool only as code.
_NAME = re.compile(r"`([a-z][a-z_]*)[`( ]|\b([a-z]+(?:_[a-z]+)+)\b")


def check_tools(personas: Personas, registry: Registry) -> list[Finding]:
    """A shared skill is for those who can follow it, and for each whose job names it."""
    found: list[Finding] = []
    unusable: dict[Path, tuple[Skill, list[str]]] = {}
    usable = set()
    for name in personas.home.persona_names():
        with suppress(FileError):  # Another check names the file.
            persona = personas.get(name)
            if persona.boundaries.is_broken:
                continue
            found += _in_persona(personas, registry, persona)
            for skill in persona.skills:
                lacking = _lacking(registry, persona, skill.body)
                if not lacking:
                    usable.add(skill.path)
                elif skill.path.parent.parent == personas.home.skills:
                    unusable.setdefault(skill.path, (skill, lacking))
    for path, (_, lacking) in unusable.items():
        if path not in usable:
            problem = Text(
                "no persona has all the tools that it names, such as {tool}. Add them to `tools` "
                "in a BOUNDARIES.md.",
                tool=lacking[0],
            )
            found.append(Finding("tool", str(path), _line(path, lacking[0]), problem, lacking[0]))
    return found


def _in_persona(personas: Personas, registry: Registry, persona: Persona) -> Iterator[Finding]:
    shared = [one for one in persona.skills if one.path.parent.parent == personas.home.skills]
    heartbeat = personas.home.heartbeat(persona.name)
    schedule = named(persona.folder, "HEARTBEAT.md")
    orders = "\n".join([heartbeat.checklist, *(job.do for job in heartbeat.jobs)])
    texts = {schedule: orders}
    for skill in persona.skills:
        is_called = any(fold(one) in fold(orders) for one in (skill.name, *skill.triggers) if one)
        if is_called or skill not in shared:
            texts[skill.path] = skill.body
    for path, text in texts.items():
        for tool in _lacking(registry, persona, text):
            problem = Text(
                "it names {tool}, which {persona} lacks. Add it to `tools` in {file}.",
                tool=tool,
                persona=persona.name,
                file=f"workspaces/{persona.name}/BOUNDARIES.md",
            )
            yield Finding("tool", str(path), _line(path, tool), problem, f"{persona.name} {tool}")


def _lacking(registry: Registry, persona: Persona, text: str) -> list[str]:
    names = dict.fromkeys(found[1] or found[2] for found in _NAME.finditer(text))
    known = registry.tools()
    usable = registry.usable(persona)
    return [one for one in names if one in known and one not in usable]


def _line(path: Path, tool: str) -> int | None:
    lines = read_text(path).split("\n")
    return next((number for number, line in enumerate(lines, start=1) if tool in line), None)
