"""Research for an advisor or a council: a brief goes in, and a checked report comes back."""

from dataclasses import replace

from bot.api.context import Context
from bot.core import events
from bot.core.events import on
from bot.core.feature import Feature
from bot.core.redo import is_alike
from bot.core.tools import rare, tool
from bot.features.background.runner import Runner
from bot.features.research.errands import Errands
from bot.features.research.reading import Reading
from bot.features.research.reports import UNKEEP, Reports
from bot.features.research.requests import Shelved
from channels.base import Button


def feature(rada: Context) -> Feature:
    runner = Runner(
        rada.home, rada.store, rada.messenger, rada.topics, rada.announcer, rada.opener, rada.cards
    )
    reports = Reports(rada.messenger, rada.shelf, rada.registry)
    reading = Reading(rada.messenger)
    errands = Errands(runner, rada.editor, reading)
    research = tool(
        errands.research,
        lambda persona: persona.shared_memory and errands.has_researcher(),
        lambda old, new: is_alike(old.get("brief"), new.get("brief")),
    )

    def buttons(event: events.ReportCited) -> list[Button]:
        return [reading.button(event.chat, Shelved(event.card.file, event.card.id))]

    return Feature(
        tools=[replace(rare(research), comes_with=lambda persona: persona.shared_memory)],
        buttons=[UNKEEP.handled_by(reports.unkeep), reading.handler()],
        listeners=[
            on(events.TurnStart, reports.on_turn),
            on(events.TurnStart, errands.on_turn),
            on(events.CouncilAsks, reports.on_council),
            on(events.AnswerDrafted, reports.objection),
            on(events.Answering, reports.keep),
            on(events.ResearchOffered, errands.on_offer),
            on(events.ResearchApproved, errands.on_approved),
            on(events.ReportCited, buttons),
            on(events.TaskEnded, errands.on_researched),
            on(events.Woken, lambda event: errands.carry_on(event.wake)),
            on(events.WakeEnded, errands.on_carried_on),
        ],
    )
