"""What a card shows of its calls, and the exact text behind Details."""

import re
from dataclasses import replace

from bot.core import phrases
from bot.core.tools import Action, ToolContext
from bot.support.languages import tr
from bot.support.markup import code, first_lines
from bot.support.wording import paragraphs

# A card is edited later, so it has to stay one message: under 4,096 units and 100 entities.
_CARD_CHARACTERS = 1500
_CARD_LINES = 30


def is_long(text: str) -> bool:
    return len(text) > _CARD_CHARACTERS or text.count("\n") > _CARD_LINES


def shown_details(action: Action) -> str:
    """Returns what the person reads, or its preview if it is so long that it is attached."""
    if is_long(action.shown):
        return f"{action.preview}\n\n{phrases.CARD_SEE_ABOVE()}".strip()
    return action.shown


def exact_text(context: ToolContext, action: Action) -> str:
    """Returns the details, after each whole path that they do not have."""
    paths = map(context.paths.shown, (*action.effects.reads, *action.effects.writes))
    missing = [code(path) for path in dict.fromkeys(paths) if "/" in path]
    # To search a long list once for each of a thousand paths would hold up the other chats.
    spans = set(re.findall(r"`[^`\n]+`", action.details))
    missing = [path for path in missing if path not in spans and path not in action.details]
    return "\n".join([*missing, action.details]).strip()


def as_one(context: ToolContext, actions: list[Action]) -> tuple[Action, str]:
    """Returns what the card shows, and the exact text."""
    if len(actions) == 1:
        return actions[0], exact_text(context, actions[0])
    titles = [f"**{n}.** {one.summary}" for n, one in enumerate(actions, start=1)]
    steps = list(zip(titles, actions, strict=True))
    whole = replace(
        actions[0],
        summary=tr("take these steps ({count})", count=len(actions)),
        wording=paragraphs(*(f"{title}\n{one.shown}".strip() for title, one in steps)),
        preview=first_lines(titles),
    )
    exact = (f"{title}\n{exact_text(context, one)}".strip() for title, one in steps)
    return whole, paragraphs(*exact)
