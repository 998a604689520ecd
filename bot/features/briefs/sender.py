"""Each brief goes once. Code writes all of it but the review's one question."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from bot.conversation.envelope import as_text
from bot.conversation.model_call import Asker
from bot.conversation.prompt import Prompts
from bot.core.announcer import Announcer
from bot.core.events import DayWanted, WeekWanted
from bot.core.messenger import RADA, Messenger
from bot.core.scheduler import Due, Scheduler
from bot.core.sections import BRIEF_RANG, Line, Section
from bot.core.topics import Topics
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.models.base import ModelError, Request, UserMessage, ignore_text
from bot.support import templates
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import ChatId, Outgoing
from state.store import Store
from workspaces.persona import Persona

log = logging.getLogger(__name__)
_TEXTS = templates.load(__file__)
SENT = "briefs:sent"
_STALE = timedelta(hours=6)
_WEEK = timedelta(days=7)
_MOST_LINES = 25
_USUAL_QUESTION = phrase("What would you like to do differently next week?")


@dataclass(eq=False, repr=False)
class Briefs:
    home: Home
    store: Store
    scheduler: Scheduler
    clock: Clock
    messenger: Messenger
    topics: Topics
    announcer: Announcer
    prompts: Prompts
    asker: Asker

    def plan(self) -> Iterator[Due]:
        chat = self.topics.channels.main_chat()
        briefs = self.home.settings.briefs
        now = self.clock.now()
        if chat and briefs.morning:
            at = datetime.combine(now.date(), briefs.morning, now.tzinfo)
            yield Due(at, partial(self._morning, chat), {"morning": at.date()}, expires=_STALE)
        if briefs.review is None:
            self.scheduler.record(SENT, "review", None)
        elif chat and self.home.is_server:
            yield self._next_review(chat, now, briefs.review)

    def _next_review(self, chat: ChatId, now: datetime, clock: time) -> Due:
        """One that an outage has held up still comes. None is owed from before it was turned on."""
        sunday = now.date() - timedelta((now.weekday() + 1) % 7)
        at = datetime.combine(sunday, clock, now.tzinfo)
        if at > now:
            at -= _WEEK
        last = self.scheduler.last(SENT, "review")
        if last is None or last > str(at.date() + _WEEK):
            last = str(at.date())
            self.scheduler.record(SENT, "review", last)
        since = datetime.combine(date.fromisoformat(last), clock, now.tzinfo)
        at = max(at, since + _WEEK)
        review = partial(self._review, chat, max(since, at - 4 * _WEEK), at.date())
        return Due(at, review, {"review": at.date()})

    async def _morning(self, chat: ChatId) -> Callable[[], None]:
        sections = await self.prompts.registry.emit_and_wait(DayWanted())
        sections = sorted(sections, key=lambda one: one.is_last) if _is_worth_it(sections) else []
        is_quiet = all(line.is_minor or line.is_quiet for one in sections for line in one.lines)

        def send() -> None:
            self._send(chat, tr("☀️ Today"), sections, is_quiet)
            if not is_quiet:
                self.store.notes.set(BRIEF_RANG, self.clock.time())

        return send

    async def _review(self, chat: ChatId, since: datetime, day: date) -> Callable[[], None]:
        sections = self.prompts.registry.emit(WeekWanted(since))
        sections = sections if _is_worth_it(sections) else []
        coach = self.home.persona(self.home.find_persona("coach") or self.home.default_persona())
        audience = Audience(self.home, coach)
        title = tr("📋 Your week")
        text = _written(title, _only(sections, lambda line: audience.may_find(line.owner)))
        own = self.topics.chat_for(chat, coach.name)
        question = await self._question(own, coach, text) if text else ""

        def send() -> None:
            # The coach is told what it has sent, so what it may not see stands apart.
            private = _only(sections, lambda line: not audience.may_find(line.owner))
            self._send(chat, title, private, quiet=bool(text))
            if text:
                about = [line for one in sections for line in one.lines if line.text in text]
                self.announcer.send(
                    own, coach, f"{text}\n\n{question}", f"review {day}", False, about
                )

        return send

    def _send(
        self, chat: str, title: str, sections: Sequence[Section], quiet: bool = False
    ) -> None:
        if lines := [line for section in sections for line in section.lines]:
            message = Outgoing(RADA, _written(title, sections), quiet=quiet)
            self.messenger.send(chat, message, about=lines)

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
        is_whole = reply.ending == "complete" and not reply.declines
        return plain(text) if is_whole and 0 < len(text) < 400 else _USUAL_QUESTION()


def _is_worth_it(sections: Sequence[Section]) -> bool:
    return any(not line.is_minor for one in sections for line in one.lines)


def _only(sections: Sequence[Section], is_shown: Callable[[Line], bool]) -> list[Section]:
    return [Section(one.title, list(filter(is_shown, one.lines))) for one in sections]


def _written(title: str, sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        lines = [f"- {line.text}" for line in section.lines[:_MOST_LINES]]
        if more := len(section.lines[_MOST_LINES:]):
            lines.append(f"- {tr('and {count} more', count=more)}")
        if lines:
            parts.append("\n".join([f"**{section.title}**", *lines]))
    return "\n\n".join([f"**{title}**", *parts]) if parts else ""
