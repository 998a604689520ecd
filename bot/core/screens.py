"""The chat shows a menu's screens as one message that edits itself, and the page as forms."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bot.core.edits import Edit
from bot.support.languages import tr

Step = tuple[str, ...]
"""A step is a menu's name, and what to show or do there. Only code makes one."""


@dataclass(frozen=True)
class Screen:
    text: str
    """The text is Markdown, short enough for one message."""
    choices: Sequence[tuple[str, Step]] = ()
    asks: Step = ()
    """What the person types next is added to this step."""
    done: Edit | None = None
    """This has just been changed, and gets Undo."""
    after_undo: Step = ()
    has_failed: bool = False
    """What was typed has not been saved, so the page keeps it in its field."""
    overwrite: Step = ()
    """This step saves what was typed over the newer text that the screen shows."""
    brief: str = ""
    """The page says only this, where it shows the rest by itself."""
    field: int = 0
    """In a form, the mistake is in the field with this number."""
    ticks: Sequence[tuple[str, bool]] = ()
    """The first choices tick these plain words, which the page shows in place of ☑ and ☐ lines."""
    qr_code: str = ""
    """The page draws this for a camera."""


Menu = Callable[..., Awaitable[Screen]]
"""It takes the chat and the rest of a step, outside a transaction, and again after a crash."""


def back(*step: str) -> tuple[str, Step]:
    return tr("‹ Back"), step
