"""What the council's members and its chair are told."""

from collections.abc import Mapping

from bot.turns.envelope import as_text

_QUOTED_CHARACTERS = 3000

CHOOSER = "You choose which of a person's advisors should hear a question."
CHAIR = """\
You chair a council of one person's advisors, and write to that person on their phone, in the \
language of their question. You report what the advisors said, and add no opinion or fact of \
your own."""
OPINION = """
The person asks several advisors at once. Answer from your own field alone, in at most 120 words: \
what you recommend, and the main reason. Do not ask a question, and use no tool."""


def choosing(advisors: Mapping[str, str], question: str) -> str:
    listed = "\n".join(f"- {name}: {as_text(about)}" for name, about in advisors.items())
    order = "Write the names of the three advisors who fit it best, and nothing else."
    return f"The advisors:\n{listed}\n\nThe question: {as_text(question[:2000])}\n\n{order}"


def objecting(others: Mapping[str, str]) -> str:
    return (
        f"The other advisors answered:\n\n{_quoted(others, 'advises')}\n\n"
        "If one of them is wrong or has missed something that matters, say who and why, in at "
        "most 60 words. If you agree, write only NO_REPLY."
    )


def summing_up(question: str, opinions: Mapping[str, str], objections: Mapping[str, str]) -> str:
    order = (
        "Sum that up in exactly three lines, of at most 30 words each, and write nothing else. "
        "Translate the labels if the question is not in English.\n"
        "**Agree:** what they all say\n"
        "**Differ:** who sees it otherwise, and why\n"
        "**Next step:** one thing to do"
    )
    parts = (question, _quoted(opinions, "advises"), _quoted(objections, "objects"), order)
    return "\n\n".join(filter(None, parts))


def _quoted(texts: Mapping[str, str], verb: str) -> str:
    return "\n\n".join(
        f"{title} {verb}:\n{as_text(text[:_QUOTED_CHARACTERS])}"
        for title, text in texts.items()
        if text
    )
