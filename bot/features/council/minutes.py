"""Keeps what a council has said. Each reply is stored as it comes, so none is paid for twice."""

import json
from pathlib import Path

from bot.conversation import envelope
from bot.conversation.history import History
from bot.features.council.texts import TEXTS, prose
from bot.models.base import AssistantMessage, UserMessage
from state import logs

MEMBERS = "members"
FILES = "files"
QUESTION = "question"
CHAIR = logs.CHAIR
OPINION = logs.OPINION
OBJECTION = "objection"
SOURCES = "sources"
CLOSED = "closed folders"
BRIEF = "brief"
REPORT = "report"
_NOTED = "noted"


class Minutes:
    """A reply to the chair begins the rounds again, with all that came before in view."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.words = "\n".join(history.said())
        self.replies: dict[str, str] = {}
        """These replies belong to the present rounds."""
        self.earlier: dict[str, str] = {}
        """These replies belong to the rounds before."""
        self.files: list[str] = []
        """These are the handles of the documents that came with the question."""
        self.report = ""
        """This is the handle of the report that the council has asked for."""
        self.pictures: tuple[str, ...] = ()
        self.has_spoken = False
        """The chair has written to the person before these rounds."""
        parts = []
        for step in history.messages():
            if isinstance(step, UserMessage):
                if earlier := self.replies.get(CHAIR) or self.replies.get(QUESTION):
                    parts.append(
                        envelope.context(TEXTS["asked before"].format(text=prose(earlier)))
                    )
                    self.has_spoken = True
                parts.append(step.text)
                self.pictures += tuple(one for one in step.pictures if Path(one).exists())
                self.earlier |= self.replies
                self.replies = {key: text for key, text in self.replies.items() if key == MEMBERS}
            elif isinstance(step, AssistantMessage) and step.origin == FILES:
                self.files += json.loads(step.text)
            elif isinstance(step, AssistantMessage) and step.origin == REPORT:
                self.report = step.text
            elif isinstance(step, AssistantMessage):
                self.replies[step.origin] = step.text
        self.question = "\n\n".join(parts)
        asked = [one for one in history.with_words() if isinstance(one[0], UserMessage)]
        replies = (envelope.as_text(words) for _, words in asked[1:])
        self.bare_question = "\n\n".join([*parts[:1], *replies])
        """It lacks what the chair has written in between, which a reply may also quote."""

    def sources_of(self, member: str) -> str:
        """Names what it has read in any round."""
        steps = (one for one in self.history.messages() if isinstance(one, AssistantMessage))
        return ", ".join(one.text for one in steps if one.origin == f"{SOURCES} {member}")

    @property
    def members(self) -> list[str]:
        return self.replies.get(MEMBERS, "").split("/")

    def keep(self, key: str, text: str) -> None:
        """Stores a reply, as part of the caller's transaction."""
        self.history.add(AssistantMessage(text, origin=key))
        if text:
            self.history.log(key, text)
        self.replies[key] = text

    @property
    def is_noted(self) -> bool:
        """Says whether notes have been taken of the person's newest words."""
        return (self.earlier | self.replies).get(_NOTED) == str(len(self.history.said()))

    def mark_noted(self) -> None:
        """It is part of the note's transaction, so that neither a tap nor a kill repeats that."""
        if not self.is_noted:
            self.replies[_NOTED] = str(len(self.history.said()))
            self.history.add(AssistantMessage(self.replies[_NOTED], origin=_NOTED))

    def round(self, kind: str) -> dict[str, str]:
        return self._by_member(self.replies, kind)

    def earlier_round(self, kind: str) -> dict[str, str]:
        return self._by_member(self.earlier, kind)

    def _by_member(self, replies: dict[str, str], kind: str) -> dict[str, str]:
        texts = {name: replies.get(f"{kind} {name}", "") for name in self.members}
        return {name: text for name, text in texts.items() if text}
