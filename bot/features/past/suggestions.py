"""On a tap, one model call looks through imported chats for facts. Code checks each quote."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from bot.conversation import envelope
from bot.conversation.model_call import Asker
from bot.conversation.prompt import Prompts
from bot.core.fact_review import Proposed
from bot.features.past.importer import proposed
from bot.memory import evidence
from bot.memory.relevance import ABOUT_ONESELF
from bot.models.base import Request, UserMessage, ignore_text
from bot.support import templates
from state import logs
from state.conversations import Conversation
from workspaces.persona import Persona
from workspaces.text import FileError

_ORDER = templates.load(__file__)["order"]
_MOST_TOKENS = 20_000
_MOST_LOGS = 2000
_CHARACTERS = 400


class _Suggestion(msgspec.Struct):
    topic: str
    text: str
    quote: str


@dataclass(eq=False, repr=False)
class Suggester:
    prompts: Prompts
    asker: Asker

    async def suggest(self, persona: Persona, owner: str) -> list[Proposed]:
        """`owner` names the persona in the head of the imported logs. Raises ModelError."""
        prompt = self.prompts.of(persona)
        room = min(prompt.room // 2, _MOST_TOKENS)
        said: list[tuple[str, str]] = []
        for name, words in await asyncio.to_thread(self._persons_words, owner):
            room -= prompt.count(words) + 12
            if room > 0:
                said.append((name, words))
        said.sort(reverse=True)
        listed = "\n".join(f"{name[:10]}: {envelope.as_text(words)}" for name, words in said)
        talk = Conversation.unstored("", "", persona.name)
        request = Request(_ORDER, (UserMessage(listed or "(Nothing.)"),))
        reply = await self.asker.call(prompt.window, talk, "import", request, ignore_text)
        facts = []
        for written in re.findall(r"\{[^{}]*\}", reply.message.text)[:40]:
            with suppress(msgspec.DecodeError, StopIteration):
                one = msgspec.json.decode(written, type=_Suggestion)
                name, words = next(pair for pair in said if evidence.is_quoted(one.quote, pair[1:]))
                if one.topic and one.text and not evidence.is_too_slight(one.quote, [words]):
                    facts.append(proposed(one.topic, one.text, one.quote, name))
        return facts

    def _persons_words(self, owner: str) -> list[tuple[str, str]]:
        """Gives the messages that are most about the person first, and else the newest."""
        stored = self.prompts.store.logs
        found: list[tuple[str, str]] = []
        read = 0
        for path in reversed(stored.all()):
            with suppress(FileError):
                text = stored.text(path.stem)
                head = logs.head_of(text)
                if head.origin and head.persona == owner and read < _MOST_LOGS:
                    read += 1
                    own = (body for speaker, body in logs.entries(text) if speaker == logs.PERSON)
                    found += ((path.stem, " ".join(body[:_CHARACTERS].split())) for body in own)
        return sorted(found, key=lambda pair: -_words_about_oneself(pair[1]))


def _words_about_oneself(text: str) -> int:
    return min(len(ABOUT_ONESELF & set(re.findall(r"\w+", text.lower()))), 3)
