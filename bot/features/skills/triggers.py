"""Finds the skills that a message calls for, and reads one on demand."""

from collections.abc import Callable

from msgspec import Struct

from bot.core.tools import Action, ToolContext, ToolError
from bot.features.skills import manual
from bot.gate.rules import Effects
from bot.home.settings import Setting
from bot.memory.read_set import Budget
from bot.memory.recall import Recall
from bot.support.languages import tr
from bot.support.markup import code
from state.stems import has_phrase
from workspaces.boundaries import Level
from workspaces.persona import Persona
from workspaces.skills import Skill

_SIMILAR = 0.5


class SkillLimits(Struct, frozen=True):
    max_loaded: int = 2
    budget: int = 1500


LIMITS = Setting("skills", SkillLimits, SkillLimits())


class Match(Struct, frozen=True):
    skill: Skill
    why: str
    left_out: str = ""
    """This says why its body is not loaded all the same."""

    @property
    def explanation(self) -> str:
        return f"{self.why}; but {self.left_out}" if self.left_out else self.why


def matching_skills(
    limits: SkillLimits,
    recall: Recall,
    persona: Persona,
    budget: Budget,
    text: str,
    is_known: Callable[[str], bool],
) -> list[Match]:
    """Gives the skills with a trigger first, then those that are close in meaning."""
    by_trigger = []
    by_meaning = []
    nearness = recall.similarities(text, [skill.description for skill in persona.skills])
    for skill, near in zip(persona.skills, nearness, strict=True):
        if trigger := next((t for t in skill.triggers if has_phrase(text, t)), None):
            by_trigger.append((skill, f'the trigger "{trigger}"'))
        elif near >= _SIMILAR:
            by_meaning.append((near, skill))
    by_meaning.sort(key=lambda pair: -pair[0])
    places = limits.max_loaded
    room = min(limits.budget, budget.room // 5)
    matches = []
    for skill, why in [*by_trigger, *((s, f"its meaning ({near:.2f})") for near, s in by_meaning)]:
        if is_known(skill.body.replace("{baseDir}", str(skill.path.parent))):
            continue
        size = budget.count(skill.body)
        if places <= 0:
            matches.append(Match(skill, why, "`skills.max_loaded` is reached"))
        elif size > room:
            matches.append(Match(skill, why, f"it has {size} tokens, and {room} are left"))
        else:
            places -= 1
            room -= size
            matches.append(Match(skill, why))
    return matches


def skill_notes(matches: list[Match]) -> list[str]:
    return [
        f"Your skill {match.skill.name} may apply: read it with `use_skill`."
        if match.left_out
        else f"Follow your skill {match.skill.name}, if it applies:\n{match.skill.instructions}"
        for match in matches
    ]


def use_skill(context: ToolContext, name: str) -> Action:
    """Read a skill. All have rada: read it before you say how this app works or is set."""
    skills = {skill.name.casefold(): skill for skill in context.persona.skills}
    found = skills.get(name.strip().casefold())
    text = found.instructions if found else manual.page(name)
    if text is None:
        raise ToolError(
            f"There is no such approved skill. You have: {', '.join(skills) or manual.NAME}."
        )
    summary = tr("read {name}", name=code(name))
    return Action(Effects(Level.READ), summary, lambda: text, is_internal=True)
