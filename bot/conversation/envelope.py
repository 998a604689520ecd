"""Words the newest user message. All that changes between turns goes into it, and stays there."""

import re
from collections.abc import Sequence
from datetime import datetime

from bot.support import templates
from channels.base import Incoming

PROMPTS = templates.load(__file__)

_OWN_TAGS = re.compile(
    r"<(?=/?(context|untrusted|reminder|closing|compacting|heartbeat|tool_call|tool_response)\b|\|\w+\|>)",
    re.IGNORECASE,
)


def as_text(text: str) -> str:
    """Escapes words that could pass for Rada's own tags, or for a chat template's."""
    return _OWN_TAGS.sub("&lt;", text)


def context(*notes: str) -> str:
    return f"<context>{as_lines(notes)}</context>"


def as_lines(notes: Sequence[str]) -> str:
    """Returns the notes as they stand in a context."""
    return as_text("\n".join(filter(None, notes)))


def for_message(
    message: Incoming, text: str, now: datetime, notes: Sequence[str] = (), is_brief: bool = False
) -> str:
    """`is_brief` is for one of many, where another tells the zone and the present time."""
    sent = datetime.fromtimestamp(message.sent_at, now.tzinfo)
    is_late = abs(now.timestamp() - message.sent_at) > 120
    about = context(
        f"Sent {sent:%F %R}." if is_brief else f"Sent {when(sent)}.",
        f"It is now {when(now)}." if is_late and not is_brief else "",
        *notes,
        f"It replies to: {message.quoted[:4096]}" if message.quoted else "",
        forward_note(message, now),
        *message.details,
        ("It is a corrected version of an earlier message." if message.edited else ""),
        (f"It holds {message.described}" if message.described else ""),
    )
    return f"{about}\n{as_text(text)}"


def forward_note(message: Incoming, now: datetime) -> str:
    if not message.author:
        return "It is forwarded: somebody else wrote it." if message.forwarded else ""
    written = when(datetime.fromtimestamp(message.written_at, now.tzinfo))
    return f"It is forwarded: somebody else wrote it, {message.author}, on {written}."


def untrusted(source: str, text: str) -> str:
    label = re.sub(r'[<>"\s]+', " ", source)[:200]
    return PROMPTS["untrusted"].format(source=label, text=as_text(text))


def reminder(*notes: str) -> str:
    """Returns the notes for the very end of the prompt, where they weigh the most."""
    text = " ".join(filter(None, notes))
    return f"\n<reminder>{as_text(text)}</reminder>" if text else ""


def when(moment: datetime) -> str:
    return f"{moment:%A %Y-%m-%d %H:%M} {moment.tzinfo}"
