"""Which advisors take part in the household."""

from bot.core.records.rows import Row
from bot.core.tools import Refused, ToolContext
from bot.support.languages import phrase
from common.text import Text
from workspaces.persona import Persona

ONLY_BY_TAP = phrase("nothing goes to another person without your approval")


def bound(row: Row) -> str:
    """The tap binds this, since the same call may reach others once somebody has joined."""
    return ascii((row.file, row.marks))


def may_read(persona: Persona) -> bool:
    """Nobody has agreed that what they share may reach a post or a mail."""
    return persona.shared_memory and not persona.can_publish


def require_reader(context: ToolContext) -> None:
    if not may_read(context.persona):
        raise Refused(
            Text("An advisor that can publish, or shares no memory, does not read the household.")
        )
