"""A skill is inactive until the person has approved that very version of it."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from bot import notices
from bot.events import load_outgoing
from channels.base import Outgoing
from state.offers import Offer
from workspaces.persona import STARTER_SKILLS, STARTERS, Persona
from workspaces.skills import Skill, load_skills

if TYPE_CHECKING:
    from bot.services import Services

REVIEW, ACCEPT, REJECT = "review", "accept", "reject"

_STARTED = "skills:started"


def approve_first_start(services: "Services") -> None:
    """What is in the home at its first start is what the person put there."""
    home, db = services.home, services.store.db
    with db.transaction():
        if db.set_note(_STARTED, "yes"):
            for folder in (home.root, *(home.workspaces / name for name in home.persona_names())):
                for skill in load_skills(folder / "skills")[0]:
                    if not skill.is_copied:
                        approve(services, skill)


def approve(services: "Services", skill: Skill) -> None:
    services.store.db.set_note(_key(services, skill), skill.text)


def approved_text(services: "Services", skill: Skill) -> str:
    return services.store.db.note(_key(services, skill))


def with_approved_skills(services: "Services", persona: Persona) -> Persona:
    """A persona's own skill stands before a shared one of the same name."""
    if not persona.skills:
        return persona
    has_started = services.store.db.note(_STARTED)
    waiting = [
        skill
        for skill in persona.skills
        if (has_started or skill.is_copied) and not is_approved(services, skill)
    ]
    active = {skill.name: skill for skill in persona.skills if skill not in waiting}
    return replace(persona, skills=tuple(active.values()), unapproved=tuple(waiting))


def ask(services: "Services", chat: str, persona: Persona, again: bool = False) -> None:
    """Shows each waiting version once, or with `again` also those already shown or denied."""
    store = services.store
    for skill in persona.unapproved:
        key = _key(services, skill)
        if not store.db.set_note(f"asked:{chat}:{key}", skill.version) and not again:
            continue
        approved, name = store.db.note(key), store.markdown.name(skill.path)
        details = notices.diff(approved, skill.text) if approved else notices.block(skill.text)
        services.say(chat, f"{notices.code(name)}\n{details}")
        template = notices.SKILL_CHANGED if approved else notices.SKILL_NEW
        card = Outgoing(notices.SPEAKER, template(name=notices.code(skill.name[:100])))
        labels = {ACCEPT: notices.APPROVE(), REJECT: notices.DENY()}
        services.offer(chat, REVIEW, card, labels, {"key": key, "text": skill.text})


def on_tap(services: "Services", chat: str, verb: str, offer: Offer) -> None:
    """Approves the text that was shown. If the file has changed again, it still waits."""
    store, is_accepted = services.store, verb == ACCEPT
    if is_accepted:
        store.db.set_note(offer.facts["key"], offer.facts["text"])
    store.offers.close(offer)
    outcome = notices.SKILL_APPROVED() if is_accepted else notices.SKILL_DENIED()
    services.show_outcome(chat, offer.id, load_outgoing(offer.facts["message"]), outcome)


def is_approved(services: "Services", skill: Skill) -> bool:
    if approved_text(services, skill).strip() == skill.text.strip():
        return True
    if is_starter := skill.version in _starter_versions():
        approve(services, skill)  # A later release may ship another version.
    return is_starter


@cache
def _starter_versions() -> set[str]:
    folders = (STARTER_SKILLS, *STARTERS.glob("*/skills"))
    return {skill.version for folder in folders for skill in load_skills(folder)[0]}


def _key(services: "Services", skill: Skill) -> str:
    return f"skill:{services.store.markdown.name(skill.path)}"
