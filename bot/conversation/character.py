"""Keeps a persona itself over a long conversation, in the way that `memory.character` names."""

import re

from workspaces.persona import Persona

EVERY = 15
"""This many turns lie between two re-readings, or two compactions."""


def reminder(strategy: str, persona: Persona) -> str:
    """Returns what ends the newest message."""
    if strategy != "reminder":
        return ""
    role, tone = map(_first_sentence, (persona.instructions, persona.soul))
    # No limit on length here: with one, a small model drops the referral to a crisis line.
    return " ".join(filter(None, (f"Stay in character as {persona.title}.", role, tone)))


def rereading(strategy: str, identity: str, earlier_turns: int) -> str:
    """Returns what stands before the newest message."""
    is_due = strategy == "reread" and earlier_turns and earlier_turns % EVERY == 0
    return f"Who you are, once more:\n{identity}" if is_due else ""


def _first_sentence(page: str) -> str:
    prose = re.sub(r"(?m)^\s*(#.*|- \d{4}-.*)$", "", page)
    return re.split(r"(?<=[.!?])\s|\n", prose.strip())[0][:160]
