"""What the briefs and the advisors are told of reminders."""

from bot.core.events import TurnStart
from bot.core.outcomes import untold
from bot.features.reminders.book import SNOOZED, Reminders, has_rung
from state.notes import Note
from state.pages import one_line
from workspaces.persona import Persona

ANSWERS_TOLD = Note("reminders-told", list[str])
_TOLD = 8


def briefing(reminders: Reminders, persona: Persona) -> list[str]:
    seen = reminders.book.seen_by(persona)
    waiting = reminders.waiting(seen)
    coming = [f"{one_line(one.text)[:200]} ({reminders.describe(one)})" for one in waiting[:_TOLD]]
    more = f", and {len(waiting) - _TOLD} more" if len(waiting) > _TOLD else ""
    lines = [f"Reminders that are set: {'; '.join(coming)}{more}."] if coming else []
    rung = [f"{one_line(one.text)[:200]} ({one.day})" for one in reminders.unanswered(seen)]
    if rung:
        lines.append(f"Reminders that rang and are not done yet: {'; '.join(rung[-_TOLD:])}.")
    if lines:
        lines.append("When one is done, or a sum or day in it changes, call `change_reminder`.")
    return lines


def answers(reminders: Reminders, start: TurnStart) -> list[str]:
    """Tells what the person did with the last ones that rang."""
    lines = []
    for one in reminders.book.seen_by(start.persona):
        text = one_line(one.text)[:200]
        if one.status == "done" and has_rung(one) and one.closed:
            lines.append(f"On {one.closed} this reminder was marked as done: {text}")
        elif one.is_open and SNOOZED in one.marks:
            lines.append(f"The person tapped Snooze on the reminder: {text}")
    return untold(reminders.notes, ANSWERS_TOLD, start, lines[-_TOLD:])
