"""What the briefs and the advisors are told of reminders."""

from bot.core.events import TurnStart
from bot.core.sections import Line, Section
from bot.features.reminders.book import SNOOZED, Reminders, has_rung
from bot.support.languages import tr
from bot.support.markup import plain
from state.pages import one_line
from workspaces.persona import Persona

_TOLD = 8


def today(reminders: Reminders) -> Section:
    lines = []
    for one in reminders.waiting():
        moment = reminders.moment(one)
        if moment and moment.date() <= reminders.clock.now().date():
            text = f"{moment:%H:%M} {plain(one_line(one.text))}"
            lines.append(Line(text, one.origin.owner, is_minor=one.rule.endswith("* * *")))
    return Section(tr("Reminders"), lines)


def briefing(reminders: Reminders, persona: Persona) -> list[str]:
    waiting = reminders.waiting(reminders.book.seen_by(persona))
    coming = [f"{one_line(one.text)[:200]} ({reminders.describe(one)})" for one in waiting[:_TOLD]]
    more = f", and {len(waiting) - _TOLD} more" if len(waiting) > _TOLD else ""
    return [f"Reminders that are set: {'; '.join(coming)}{more}."] if coming else []


def answers(reminders: Reminders, start: TurnStart) -> list[str]:
    """Tells what the person did with the last ones that rang."""
    lines = []
    for one in reminders.book.seen_by(start.persona):
        text = one_line(one.text)[:200]
        if one.status == "done" and has_rung(one) and one.closed:
            lines.append(f"On {one.closed} the person tapped Done on the reminder: {text}")
        elif one.is_open and SNOOZED in one.marks:
            lines.append(f"The person tapped Snooze on the reminder: {text}")
    return [line for line in lines[-_TOLD:] if not start.is_known(line)]
