"""A conversation as the person's words and the advisor's answers, with no untrusted text."""

from collections.abc import Callable

from bot.conversation.history import History
from bot.memory import evidence
from bot.models.base import AssistantMessage
from state.pages import comparable
from state.stems import SENTENCE

_COPIED, _STEP = 40, 4
"""So many characters in a row are a copy, and no conclusion."""


def without_untrusted(history: History, tokens: int, count: Callable[[str], int]) -> str:
    """Its end, if all of it is over `tokens`."""
    steps = history.with_words()
    read = comparable(
        " ".join(
            message.text.replace(said, "") if said else message.text
            for message, said in steps
            if not isinstance(message, AssistantMessage)
        )
    )

    def is_own(sentence: str) -> bool:
        plain = comparable(sentence)
        starts = range(0, len(plain) - _COPIED + 1, _STEP)
        return not any(plain[at : at + _COPIED] in read for at in starts)

    stored, lines = _stored(history), list[str]()
    for message, said in reversed(steps):
        line = f"The person: {said}" if said else ""
        if isinstance(message, AssistantMessage):
            sentences = SENTENCE.findall(message.text[:6000])
            own = " ".join(one if is_own(one) else "[…]" for one in sentences)
            kept = dict.fromkeys(stored.get(call.id) for call in message.calls)
            line = "\n".join(filter(None, [message.text and f"You: {own}", *kept]))
        if (tokens := tokens - count(line)) < 0:
            break
        lines += filter(None, [line])
    return "\n\n".join(reversed(lines))


def _stored(history: History) -> dict[str, str]:
    """By call. Only its quote is shown, since that is checked to be the person's."""
    said, found = history.said(), {}
    for call, result in history.outcomes():
        quote = str((call.valid_arguments() or {}).get("quote", ""))
        if quote and not result.is_error and evidence.is_quoted(quote, said):
            found[call.id] = f'(Stored already, by `{call.name}`: "{quote}")'
    return found
