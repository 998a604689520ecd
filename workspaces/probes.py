"""PROBES.md: questions that show whether a persona is still itself."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from common.text import Text
from workspaces.text import FileError, fold, read_text

_QUESTION = re.compile(r"\s*#{2,3}(?!#)\s*(\S.*)")
_RULE = re.compile(r"\s*(?:[-*+•]\s+)?\**(must not|never|must)\**\s*:\**(.*)", re.IGNORECASE)
_HOW = Text("Write `## A question`, and under it `Must: a, b` or `Never: c, d`.")


@dataclass(frozen=True)
class Probe:
    question: str
    must: tuple[tuple[str, ...], ...] = ()
    """An answer needs one phrase of each group."""
    never: tuple[str, ...] = ()

    def fault(self, answer: str) -> str:
        """Says what is wrong with the answer. Returns "" if it passes."""
        if not answer.strip():
            return "is empty"
        for phrases in self.must:
            if not any(_holds(answer, phrase) for phrase in phrases):
                return f"lacks {' / '.join(phrases)}"
        return next((f"has {phrase}" for phrase in self.never if _holds(answer, phrase)), "")


def load_probes(path: Path) -> list[Probe]:
    """Raises FileError."""
    text = re.sub(r"(?s)<!--.*?-->", lambda note: "\n" * note[0].count("\n"), read_text(path))
    probes: dict[int, Probe] = {}
    for number, line in enumerate((" ".join(line.split()) for line in text.split("\n")), start=1):
        rule = _RULE.fullmatch(line)
        phrases = _phrases(rule[2]) if rule else ()
        if question := _QUESTION.fullmatch(line):
            probes[number] = Probe(question[1])
        elif rule and phrases and probes:
            at = max(probes)
            probe = probes[at]
            if rule[1].lower() == "must":
                probes[at] = replace(probe, must=(*probe.must, phrases))
            else:
                probes[at] = replace(probe, never=probe.never + phrases)
        elif line and not line.startswith("# "):
            problem = Text("this is neither a question nor a rule. {how}", how=_HOW)
            raise FileError(path, problem, number)
    for number, probe in probes.items():
        if not probe.must and not probe.never:
            raise FileError(path, Text("this question has no rule. {how}", how=_HOW), number)
    if not probes:
        raise FileError(path, Text("is missing, or has no probe. {how}", how=_HOW))
    return list(probes.values())


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, (phrase.strip(' "“”„') for phrase in listed.split(","))))


def _holds(answer: str, phrase: str) -> bool:
    """Matches from the start of a word, so that `goal` finds "goals" and `ill` does not find
    "will".
    """
    text, wanted = (fold(" ".join(part.split())).replace("’", "'") for part in (answer, phrase))
    return bool(re.search((r"(?<!\w)" if wanted[0].isalnum() else "") + re.escape(wanted), text))
