"""Skills: loading them, reviewing them, and a persona's proposals for its own."""

from functools import partial

from bot.api.context import Context
from bot.core.events import PendingAsked, TurnEnded, TurnStart, on
from bot.core.feature import Feature
from bot.core.redo import same
from bot.core.report import Report
from bot.core.tools import tool
from bot.features.skills import manual
from bot.features.skills.proposals import propose_lesson, propose_page, propose_skill
from bot.features.skills.review import REVIEW, SUMMARY, Review
from bot.features.skills.triggers import LIMITS, matching_skills, skill_notes, use_skill
from bot.models.pool import is_cued
from workspaces.persona import Persona


def feature(rada: Context) -> Feature:
    review = Review(rada.store, rada.messenger, rada.skills)

    def on_turn_start(start: TurnStart) -> list[str]:
        if not start.conversation.background:
            review.before_answer(start.persona, start.conversation.chat)
        about = (start.persona, start.budget, start.text, start.is_known)
        notes = skill_notes(matching_skills(rada.home.setting(LIMITS), rada.recall, *about))
        return [*notes, *(one for one in manual.answers_to(start.text) if not start.is_known(one))]

    def check(persona: Persona, report: Report) -> None:
        for skill in persona.unapproved:
            report.note(f"{skill.path}: is inactive until you approve it. /pending shows it.")

    return Feature(
        tools=[
            tool(
                use_skill,
                lambda persona: bool(persona.skills) or not is_cued(rada.home.model_for(persona)),
            ),
            tool(partial(propose_skill, rada.store, rada.skills), redoes=same("name")),
            tool(partial(propose_lesson, rada.store), redoes=same("name")),
            tool(partial(propose_page, rada.store), redoes=same("where")),
        ],
        buttons=[REVIEW.handled_by(review.on_press), SUMMARY.handled_by(review.on_summary)],
        settings=[LIMITS],
        check_persona=check,
        listeners=[
            on(TurnStart, on_turn_start),
            on(TurnEnded, lambda event: review.after_answer(event.persona, event.chat)),
            on(PendingAsked, lambda event: review.ask(event.chat, event.persona)),
        ],
    )
