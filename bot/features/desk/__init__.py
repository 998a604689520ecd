"""The content desk: a sourced brief each week, and drafts that know what they were made from."""

from dataclasses import replace

from bot.api.context import Context
from bot.core.events import JobSucceeded, TextWouldLeave, TurnStart, on
from bot.core.feature import Feature
from bot.core.scheduler import Timer
from bot.core.tools import rare, tool
from bot.features.desk.drafter import LAST_SAVED, Drafter
from bot.features.desk.reader import CHECKPOINT, READ, Reader
from bot.features.desk.setup import Setup
from bot.features.desk.sources import Sources
from bot.features.publish import make_sender
from workspaces.persona import Persona


def feature(rada: Context) -> Feature:
    sender = rada.part(make_sender)
    sources = Sources(rada.store, rada.resolve)
    reader = Reader(rada.messenger, sources, sender.destinations)
    drafter = Drafter(rada.messenger, sources, sender, rada.announcer)
    tools = [
        tool(Setup(rada.editor, rada.menus, reader).follow_sources, redoes=lambda old, new: True),
        tool(reader.read_sources),
        tool(drafter.save_draft),
    ]
    return Feature(
        tools=[replace(rare(one), comes_with=_publishes, is_one_job=True) for one in tools],
        timers=[Timer("drafts-checked", drafter.plan)],
        persona_notes=[CHECKPOINT, READ, LAST_SAVED],
        listeners=[
            on(JobSucceeded, reader.on_success),
            on(TurnStart, drafter.on_turn),
            on(TextWouldLeave, drafter.warning),
        ],
    )


def _publishes(persona: Persona) -> bool:
    return persona.boundaries.grants("publish")
