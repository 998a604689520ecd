"""Skills: loading them, reviewing them, and a persona's proposals for its own."""

from functools import partial

from bot.core.feature import Feature, TurnStart
from bot.core.messenger import Messenger
from bot.core.redoing import same
from bot.core.report import Report
from bot.core.skill_approvals import SkillApprovals
from bot.core.tools import tool
from bot.features.skills import manual
from bot.features.skills.matching import LIMITS, matching_skills, skill_notes, use_skill
from bot.features.skills.proposals import propose_lesson, propose_page, propose_skill
from bot.features.skills.review import REVIEW, SUMMARY, Review
from bot.home.home import Home
from bot.memory.recall import Recall
from bot.models.pool import is_cued
from state.store import Store
from workspaces.persona import Persona


def feature(
    home: Home, store: Store, messenger: Messenger, approvals: SkillApprovals, recall: Recall
) -> Feature:
    review = Review(store, messenger, approvals)

    def on_turn_start(start: TurnStart) -> list[str]:
        if not start.conversation.background:
            review.before_answer(start.persona, start.conversation.chat)
        about = (start.persona, start.budget, start.text, start.is_known)
        notes = skill_notes(matching_skills(home.setting(LIMITS), recall, *about))
        return [*notes, *(one for one in manual.answers_to(start.text) if not start.is_known(one))]

    def check(persona: Persona, report: Report) -> None:
        for skill in persona.unapproved:
            report.note(f"{skill.path}: is inactive until you approve it. /pending shows it.")

    return Feature(
        tools=[
            tool(
                use_skill,
                lambda persona: bool(persona.skills) or not is_cued(home.model_for(persona)),
            ),
            tool(partial(propose_skill, store, approvals), redoes=same("name")),
            tool(partial(propose_lesson, store), redoes=same("name")),
            tool(partial(propose_page, store), redoes=same("where")),
        ],
        buttons=[REVIEW.handled_by(review.on_press), SUMMARY.handled_by(review.on_summary)],
        settings=[LIMITS],
        check_persona=check,
        on_turn_start=on_turn_start,
        after_answer=review.after_answer,
        on_pending=review.ask,
    )
