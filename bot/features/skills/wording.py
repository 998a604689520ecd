"""Tells in plain sentences what a skill would have an advisor do."""

from collections.abc import Sequence

from bot.support.languages import tr
from bot.support.markup import plain
from bot.support.wording import changes, paragraphs, quoted
from common.front_matter import split_page


def in_words(before: str, after: str, description: str, triggers: Sequence[str]) -> str:
    """`description` and `triggers` are those of the new version."""
    old_keys, old_steps = split_page(before)
    new_keys, new_steps = split_page(after)
    lines = []
    if new_keys != old_keys:
        lines.append(tr("It is for: {purpose}", purpose=plain(description)))
        if triggers:
            words = ", ".join(f"“{plain(word)}”" for word in triggers)
            lines.append(tr("It is used whenever you write: {words}", words=words))
    steps = changes(old_steps, new_steps) if before else quoted(new_steps)
    return paragraphs("\n".join(lines), steps)
