"""Words a change to a list, for its receipt."""

from bot.core.tools import ToolError
from bot.features.lists.book import MOST_ITEMS, Update, title_of
from bot.support.languages import tr
from bot.support.markup import plain


def too_many() -> ToolError:
    return ToolError(
        f"Nothing was changed: a list holds {MOST_ITEMS:,} open items. Remove some, or start "
        "another list."
    )


def receipt(file: str, update: Update, sign: str = "📝") -> str:
    ticked = [*update.ticked, *(one for one in update.added if not one.is_open)]
    kinds = (("+", update.added), ("✓", ticked), ("−", update.removed))
    parts = [f"{mark} {_few([one.text for one in items])}" for mark, items in kinds if items]
    lines = [f"{sign} {plain(title_of(file))}: {'; '.join(parts)}".rstrip(": ")]
    if update.missed:
        lines.append(tr("Not found: {items}", items=_few(update.missed)))
    return "\n".join(lines)


def _few(texts: list[str]) -> str:
    shown = ", ".join(plain(text[:60]) for text in texts[:6])
    return f"{shown} {tr('and {count} more', count=len(texts) - 6)}" if texts[6:] else shown
