"""Each brief goes once. Code writes all of it but the review's one question."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from bot.conversation.envelope import as_text
from bot.conversation.model_call import Asker
from bot.conversation.prompt import Prompts
from bot.core.announcer import Announcer
from bot.core.events import DayWanted, WeekWanted
from bot.core.messenger import RADA, Messenger
from bot.core.sections import Line, Section
from bot.core.topics import Topics
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.models.base import ModelError, Request, UserMessage, ignore_text
from bot.support import templates
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import ChatId, Outgoing
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona

log = logging.getLogger(__name__)
_TEXTS = templates.load(__file__)
_SENT = Note("briefs:sent", str)
"""The day of the last one."""
_STALE = timedelta(hours=6)
_MOST_LINES = 25
_USUAL_QUESTION = phrase("What would you like to do differently next week?")


@dataclass(frozen=True)
class Briefs:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    topics: Topics
    announcer: Announcer
    prompts: Prompts
    asker: Asker

    async def send_due(self) -> None:
        chat = self.topics.channels.main_chat()
        briefs = self.home.settings.briefs
        now = self.clock.now()
        if briefs.review is None:
            self.store.notes.set(_SENT, None, "review")
        if chat is None or not self.home.is_server or self.messenger.would_disturb(chat):
            return
        if briefs.morning:
            await self._morning(chat, now, briefs.morning)
        if briefs.review:
            await self._review(chat, now, briefs.review)

    async def _morning(self, chat: ChatId, now: datetime, at: time) -> None:
        due, today = datetime.combine(now.date(), at, now.tzinfo), f"{now:%F}"
        if not due <= now < due + _STALE or self.store.notes.get(_SENT, "morning") == today:
            return
        sections = await self.prompts.registry.emit_and_wait(DayWanted())
        with self.store.db.transaction():
            if self.store.notes.set(_SENT, today, "morning") and _is_worth_it(sections):
                self.messenger.say(chat, _written(tr("☀️ Today"), sections, lambda line: True))

    async def _review(self, chat: ChatId, now: datetime, at: time) -> None:
        """One that an outage has held up still comes. None is owed from before it was turned on."""
        due = datetime.combine(now.date() - timedelta((now.weekday() + 1) % 7), at, now.tzinfo)
        due -= timedelta(days=7 * (due > now))
        last, day = self.store.notes.get(_SENT, "review"), f"{due:%F}"
        if last == day:
            return
        if last is None or last > day:
            self.store.notes.set(_SENT, day, "review")
            return
        since = max(
            datetime.combine(datetime.fromisoformat(last), at, now.tzinfo), due - timedelta(days=28)
        )
        sections = self.prompts.registry.emit(WeekWanted(since))
        sections = sections if _is_worth_it(sections) else []
        coach = self.home.persona(self.home.find_persona("coach") or self.home.default_persona())
        audience, title = Audience(self.home, coach), tr("📋 Your week")
        text = _written(title, sections, lambda line: audience.may_find(line.owner))
        # A reply goes to the coach with the message that it answers, so these stand apart.
        private = _written(title, sections, lambda line: not audience.may_find(line.owner))
        own = self.topics.chat_for(chat, coach.name)
        question = await self._question(own, coach, text) if text else ""
        with self.store.db.transaction():
            if self.store.notes.set(_SENT, day, "review"):
                if private:
                    self.messenger.send(chat, Outgoing(RADA, private, quiet=bool(text)))
                if text:
                    self.announcer.send(own, coach, f"{text}\n\n{question}", f"review {day}", False)

    async def _question(self, chat: str, coach: Persona, week: str) -> str:
        conversations, window = self.store.conversations, self.prompts.of(coach).window
        system = _TEXTS["coach"].format(title=coach.title, language=self.home.settings.language)
        talk = conversations.open(chat, coach.name, self.clock.now(), shared=False, background=True)
        try:
            request = Request(system, (UserMessage(as_text(week)),))
            reply = await self.asker.call(window, talk, "job", request, ignore_text)
        except ModelError as error:
            log.info("The review has the usual question, because %s", error)
            return _USUAL_QUESTION()
        finally:
            conversations.discard(talk.id)
        text = reply.message.text
        return plain(text) if 0 < len(text) < 400 and not reply.declines else _USUAL_QUESTION()


def _is_worth_it(sections: Sequence[Section]) -> bool:
    return any(not line.is_minor for one in sections for line in one.lines)


def _written(title: str, sections: Sequence[Section], is_shown: Callable[[Line], bool]) -> str:
    parts = []
    for section in sections:
        if lines := [f"- {line.text}" for line in section.lines if is_shown(line)]:
            if more := len(lines[_MOST_LINES:]):
                lines[_MOST_LINES:] = [f"- {tr('and {count} more', count=more)}"]
            parts.append("\n".join([f"**{section.title}**", *lines]))
    return "\n\n".join([f"**{title}**", *parts]) if parts else ""
