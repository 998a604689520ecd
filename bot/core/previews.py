"""Lets features add to what `rada prompt` shows, without anything being stored or sent."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from bot.core.events import Event
from bot.memory.read_set import Budget
from workspaces.persona import Persona


class SkillChoice(Struct, frozen=True):
    name: str
    loaded: bool
    why: str


class SkillsPreview(Struct, frozen=True):
    notes: Sequence[str]
    """What the model would be told."""
    choices: Sequence[SkillChoice]


class SkillsWanted(Event[SkillsPreview], frozen=True):
    """An answer says which skills that message would load in a new conversation, and why."""

    persona: Persona
    text: str
    budget: Budget
    is_known: Callable[[str], bool]
