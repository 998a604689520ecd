"""What the council's members and its chair are told."""

from collections.abc import Mapping

from bot.support import templates
from bot.turn.envelope import as_text

_QUOTED_CHARACTERS = 3000

TEXTS = templates.load(__file__)


def choosing(advisors: Mapping[str, str], question: str) -> str:
    listed = "\n".join(f"- {name}: {as_text(about)}" for name, about in advisors.items())
    return TEXTS["choosing"].format(advisors=listed, question=as_text(question[:2000]))


def objecting(others: Mapping[str, str]) -> str:
    return TEXTS["objecting"].format(others=_quoted(others, "advises"))


def summing_up(question: str, opinions: Mapping[str, str], objections: Mapping[str, str]) -> str:
    said = (_quoted(opinions, "advises"), _quoted(objections, "objects"))
    return "\n\n".join(filter(None, (question, *said, TEXTS["summing up"])))


def _quoted(texts: Mapping[str, str], verb: str) -> str:
    return "\n\n".join(
        f"{title} {verb}:\n{as_text(text[:_QUOTED_CHARACTERS])}"
        for title, text in texts.items()
        if text
    )
