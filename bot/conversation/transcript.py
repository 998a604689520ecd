"""Retells a conversation as the person's words and the advisor's, with no untrusted text."""

from collections.abc import Callable

from bot.conversation import answering
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.memory import evidence
from bot.models.base import AssistantMessage, ToolCall
from state.pages import comparable
from state.stems import SENTENCE

# So many characters in a row are a copy, and no conclusion.
_COPIED = 40
_STEP = 4
_WAITED = "(Your call of `{name}` waited for a tap. It was done only if a later line says so.)"
_NOT_DONE = {
    PROMPTS["waiting"]: _WAITED,
    PROMPTS["not run"]: _WAITED,
    PROMPTS["denied"]: "(The person refused your call of `{name}`. Store none of it.)",
}


def without_untrusted(history: History, tokens: int, count: Callable[[str], int]) -> str:
    """Returns only the conversation's end, if all of it is over `tokens`."""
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

    worked = [call for call, result in history.outcomes() if not result.is_error]
    stored = _stored(worked, history.said())
    sent = {call.id for call in worked}
    stored |= _untapped(history)
    later = ""
    lines: list[str] = []
    for message, said in reversed(steps):
        line = f"The person: {said}" if said else ""
        if isinstance(message, AssistantMessage):
            shown = answering.shown(message, sent)
            # The history has such an answer once more, as a message.
            text = "" if message.calls and shown == later else shown
            later = shown
            sentences = SENTENCE.findall(text[:6000])
            own = " ".join(one if is_own(one) else "[…]" for one in sentences)
            kept = dict.fromkeys(stored.get(call.id) for call in message.calls)
            line = "\n".join(filter(None, [text and f"You: {own}", *kept]))
        tokens -= count(line)
        if tokens < 0:
            break
        if line:
            lines.append(line)
    return "\n\n".join(reversed(lines))


def _untapped(history: History) -> dict[str, str]:
    """The answer beside such a call may speak of it as done."""
    lines = [(call, _NOT_DONE.get(result.text)) for call, result in history.outcomes()]
    lines += [(call, _WAITED) for call in history.open_calls()]
    return {call.id: line.format(name=call.name[:40]) for call, line in lines if line}


def _stored(worked: list[ToolCall], said: list[str]) -> dict[str, str]:
    """Returns a line for each call, with only its quote, which is checked to be the person's."""
    found = {}
    for call in worked:
        quote = str((call.valid_arguments() or {}).get("quote", ""))
        if quote and evidence.is_quoted(quote, said):
            found[call.id] = f'(Stored already, by `{call.name}`: "{quote}")'
    return found
