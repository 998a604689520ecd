"""Loads skills, has the person review them, and lets a persona propose its own."""

from functools import partial

from bot.api.context import Context
from bot.core.events import OpenWanted, PendingAsked, TurnEnded, TurnStart, on
from bot.core.feature import Feature
from bot.core.previews import SkillChoice, SkillsPreview, SkillsWanted
from bot.core.redo import same
from bot.core.report import Report
from bot.core.tools import rare, tool
from bot.features.skills import manual
from bot.features.skills.proposals import propose_lesson, propose_page, propose_skill
from bot.features.skills.review import REVIEW, SHOW, SUMMARY, Review
from bot.features.skills.triggers import LIMITS, Match, matching_skills, skill_notes, use_skill
from bot.models.pool import is_cued
from common.text import Text
from workspaces.persona import Persona


def feature(rada: Context) -> Feature:
    review = Review(rada.store, rada.messenger, rada.skills)

    def matches(event: TurnStart | SkillsWanted) -> list[Match]:
        limits = rada.home.setting(LIMITS)
        return matching_skills(
            limits, rada.recall, event.persona, event.budget, event.text, event.is_known
        )

    def on_turn_start(start: TurnStart) -> list[str]:
        if not start.conversation.background:
            review.before_answer(start.persona, start.conversation.chat)
        answers = [answer for answer in manual.answers_to(start.text) if not start.is_known(answer)]
        return [*skill_notes(matches(start)), *answers]

    def preview(event: SkillsWanted) -> SkillsPreview:
        found = matches(event) if event.text else []
        choices = [SkillChoice(one.skill.name, not one.left_out, one.explanation) for one in found]
        for skill in event.persona.unapproved:
            choices.append(SkillChoice(skill.name, False, "it waits for approval"))
        return SkillsPreview(skill_notes(found), choices)

    def has_use_for_skills(persona: Persona) -> bool:
        return bool(persona.skills) or not is_cued(rada.home.model_for(persona))

    def check(persona: Persona, report: Report) -> None:
        for skill in persona.unapproved:
            note = Text(
                "{path}: is inactive until you approve it. /pending shows it.", path=skill.path
            )
            report.note(note)

    return Feature(
        tools=[
            tool(use_skill, has_use_for_skills),
            rare(tool(partial(propose_skill, rada.store, rada.skills), redoes=same("name"))),
            rare(tool(partial(propose_lesson, rada.store), redoes=same("name"))),
            rare(tool(partial(propose_page, rada.store), redoes=same("where"))),
        ],
        buttons=[REVIEW.handled_by(review.on_press), SUMMARY.handled_by(review.on_summary)],
        menus={SHOW: review.show_undecided},
        settings=[LIMITS],
        check_persona=check,
        listeners=[
            on(TurnStart, on_turn_start),
            on(OpenWanted, review.open_things),
            on(SkillsWanted, preview),
            on(TurnEnded, lambda event: review.after_answer(event.persona, event.chat)),
            on(PendingAsked, lambda event: review.ask(event.chat, event.persona)),
        ],
    )
