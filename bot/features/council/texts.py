"""Words what a council's members and chair are told, and reads the lines that they answer in."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta

from bot.conversation.envelope import as_text
from bot.core.events import EntryShown
from bot.features.council.records import Decision, field
from bot.support import templates
from state import logs
from state.pages import one_line

_QUOTED_CHARACTERS = 3000

_FOR_THE_RECORD = re.compile(
    r"(?im)^[^\w\n]{0,8}"
    r"(Position|Expects|Chance|Otherwise|Missing|Research|Objection"
    r"|Options|Steps|Backs|Review|Remind)"
    r"[*_]* ?:.*\n?"
)
TEXTS = templates.load(__file__)


def choosing(advisors: Mapping[str, str], question: str) -> str:
    listed = "\n".join(f"- {name}: {as_text(about)}" for name, about in advisors.items())
    return TEXTS["choosing"].format(advisors=listed, question=as_text(question[:2000]))


def objecting(others: Mapping[str, str]) -> str:
    return TEXTS["objecting"].format(others=_quoted(others, "advises"))


def answering(others: Mapping[str, str]) -> str:
    return TEXTS["answering"].format(others=_quoted(others, "advised"))


def summing_up(question: str, opinions: Mapping[str, str], objections: Mapping[str, str]) -> str:
    said = (_quoted(opinions, "advises"), _quoted(objections, "objects"))
    return "\n\n".join(filter(None, (question, *said, TEXTS["summing up"])))


def _quoted(texts: Mapping[str, str], verb: str) -> str:
    return "\n\n".join(
        f"{title} {verb}:\n{as_text(text[:_QUOTED_CHARACTERS])}"
        for title, text in texts.items()
        if text
    )


def asking(question: str, missing: Mapping[str, str]) -> str:
    return f"{question}\n\n{TEXTS['asking'].format(missing=_quoted(missing, 'lacks'))}"


def related(decisions: Sequence[Decision]) -> list[str]:
    """Tells only what the person wrote or tapped."""
    lines = [
        f"{one.id[:10]}: {one.told_question} They chose: {one.choice or 'nothing yet'}. "
        f"It turned out: {one.outcome or 'not rated'}. {one.account}".strip()
        for one in decisions
    ]
    return [TEXTS["related"], *lines] if lines else []


def briefing(question: str, wanted: Mapping[str, str]) -> str:
    return f"{question}\n\n{TEXTS['briefing'].format(wanted=_quoted(wanted, 'asks'))}"


def missing_in(opinion: str, label: str = "Missing") -> str:
    fact = field(opinion, label)
    return "" if re.match(r"(?i)\W*($|(none|nothing|n/a|no|nic|brak)\b\W*$|none\b)", fact) else fact


def objection_in(opinion: str) -> str:
    objection = field(opinion, "Objection")
    return objection if len(objection.split()) > 3 else missing_in(opinion, "Objection")


def prose(text: str) -> str:
    """Returns the text without the lines that are for the record."""
    return _FOR_THE_RECORD.sub("", text).strip()


def shown(entry: EntryShown) -> str:
    """Returns what the person should read of an entry in a council's log."""
    kind = entry.speaker.partition(" ")[0]
    return prose(entry.text) if kind in (logs.CHAIR, logs.OPINION) else entry.text


def options_in(summary: str) -> tuple[str, ...]:
    parts = (
        re.sub(r"^\d[.)] ", "", part.strip(" *"))[:100]
        for part in field(summary, "Options").split("|")
    )
    return tuple(filter(None, parts))[:6]


def backed_by(name: str, summary: str) -> int | None:
    found = re.search(rf"(?i)(?<!\w){re.escape(name)}\W{{1,4}}([1-6])\b", field(summary, "Backs"))
    return int(found[1]) if found and int(found[1]) <= len(options_in(summary)) else None


def wait_in(summary: str) -> timedelta | None:
    found = re.fullmatch(r"(?i)(?:in )?([0-9]{1,3})(?: ?d\w*)?\.?", field(summary, "Review"))
    return timedelta(days=int(found[1])) if found else None


def steps_in(summary: str) -> list[str]:
    """Returns the advice's last line, for one who has not decided, and then each option's step."""
    general = one_line(prose(summary).rpartition("\n")[2].replace("**", ""))
    own = [part.strip(" *-–") for part in field(summary, "Steps").split("|")]
    return [one[:300] for one in (general, *(own if len(own) == len(options_in(summary)) else ()))]


def reminder_day_in(summary: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(field(summary, "Remind")[:10])
    return None
