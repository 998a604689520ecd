"""A menu's screens. The chat shows them as one message that edits itself, and the page as forms."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bot.core.edits import Edit
from bot.support.languages import tr

Step = tuple[str, ...]
"""A menu's name, and what to show or do there. Only code makes one."""


@dataclass(frozen=True)
class Screen:
    text: str
    """Markdown, short enough for one message."""
    choices: Sequence[tuple[str, Step]] = ()
    asks: Step = ()
    """What the person types next is added to this step."""
    done: Edit | None = None
    """What has just been changed. It gets Undo."""
    after_undo: Step = ()
    has_failed: bool = False
    """What was typed has not been saved, so the page keeps it in its field."""
    overwrite: Step = ()
    """Saves what was typed over the newer text that this screen shows."""


Menu = Callable[..., Awaitable[Screen]]
"""From the chat and the rest of a step. It runs outside a transaction, and again after a crash."""


def back(*step: str) -> tuple[str, Step]:
    return tr("‹ Back"), step
