"""Wakes each persona whose heartbeat or job is due. Deciding that costs no model call."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from bot.conversation import envelope
from bot.conversation.envelope import as_text
from bot.conversation.history import History
from bot.conversation.opener import Opener
from bot.conversation.spend import Spend, Spent
from bot.core import failures
from bot.core.announcer import Announcer
from bot.core.events import DeadlineTold, JobSucceeded, MatterRaised, TurnStart, WakeEnded
from bot.core.inbox_items import JobRun, Lane, Wake
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.core.records.record import Origin
from bot.core.registry import Registry
from bot.core.scheduler import Due
from bot.core.sections import Line
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.topics import Topics
from bot.core.unanswered import Unanswered, questions_in
from bot.features.schedules import failure
from bot.features.schedules.heartbeat import Beats
from bot.features.schedules.hold import IS_HELD
from bot.features.schedules.jobs import Jobs
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.models.reply_text import clean
from bot.support import templates
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import block
from channels.base import Address, ChatId
from state.logs import NOTICE
from state.pages import comparable
from state.shelf import day_in
from state.store import Store
from workspaces.boundaries import Level
from workspaces.schedule import Heartbeat

_PROMPTS = templates.load(__file__)
_FAR_OFF = timedelta(days=10)
_TIME_TO_RAISE = timedelta(days=6)
"""A deadline that is further off has a warning of its own to come, whatever the weekday."""
_HEARTBEAT_FAILED = phrase("I could not go through my checklist, because {reason}.")


@dataclass(eq=False, repr=False)
class Waker:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    topics: Topics
    announcer: Announcer
    spend: Spend
    opener: Opener
    beats: Beats
    jobs: Jobs
    menus: Menus

    def plan_jobs(self) -> Iterator[Due]:
        for chat, lane, name, heartbeat in self._schedules():
            for job in heartbeat.jobs:
                yield from self.jobs.next_run(chat, lane, name, job)

    def plan_beats(self) -> Iterator[Due]:
        for schedule in self._schedules():
            yield from self.beats.next_beat(*schedule)

    def _schedules(self) -> Iterator[tuple[ChatId, str, str, Heartbeat]]:
        """Each has a lane of its own, so that the person never waits for it."""
        main = self.topics.channels.main_chat()
        if main is None:
            return
        for name, heartbeat in self.home.heartbeats(partial(self.messenger.report_broken, main)):
            if not (heartbeat.jobs or heartbeat.checklist) or self.store.notes.get(IS_HELD, name):
                continue
            chat = self.topics.chat_for(main, name)
            if not self.store.inbox.oldest(chat):
                yield chat, Lane(Address.parse(chat), persona=name).id, name, heartbeat

    def open(self, wake: Wake) -> int | None:
        now = envelope.when(self.clock.now())
        run = JobRun.load(wake.job) if wake.cause == "job" else None
        if run:
            period = ""
            if run.start:
                period = f"It covers from {run.start} until, and not including, {run.end}.\n"
            text = _PROMPTS["job"].format(
                now=now, name=as_text(run.name), period=period, do=as_text(run.do)
            )
            return self.opener.for_wake(wake, text, run.do)
        task = self.home.heartbeat(wake.persona).checklist if wake.cause == "heartbeat" else ""
        if not task:
            return None
        text = _PROMPTS["heartbeat"].format(now=now, checklist=as_text(task))
        return self.opener.for_wake(wake, text, task)

    def already_sent(self, start: TurnStart) -> list[str]:
        talk = start.conversation
        if not talk.background or talk.job:
            return []
        sent = [notice for notice in self.announcer.sent_by(talk.persona) if notice.text][-5:]
        title = "You have already sent these; do not repeat them:"
        return [title, *self.announcer.shown(talk, sent, 200)] if sent else []

    def settle(self, ended: WakeEnded) -> None:
        talk = ended.conversation
        run = JobRun.load(talk.job)
        subject = f"heartbeat:{talk.persona}"
        if run and run.is_task:
            return
        if isinstance(ended.error, Spent):
            self.spend.pause_background(talk.chat, ended.error)
        elif run:
            self._settle_job(ended, run)
        elif ended.error:
            text = _HEARTBEAT_FAILED(reason=failures.reason(self.home, ended.error))
            text += failures.details(self.home, ended.error)
            persona = self.home.persona(talk.persona)
            self.messenger.say_once(talk.chat, subject, text, persona, "failed")
        elif ended.has_answered:
            self.messenger.forget_said(subject)
        if not run:
            self.beats.after_beat(talk.persona, ended.has_spoken, ended.error is not None)

    def _settle_job(self, ended: WakeEnded, run: JobRun) -> None:
        talk = ended.conversation
        reason = ""
        if ended.error:
            reason = failures.in_a_line(self.home, ended.error)
        elif ended.has_answered:
            reason = failure.reason(History(self.store, self.clock, talk.id), ended)
        if reason:
            ways_out = failure.ways_out(self.menus, ended, run)
            self.jobs.failed(talk.chat, talk.persona, run, reason, ways_out)
            return
        if ended.footnotes:
            persona = self.home.persona(talk.persona)
            self.messenger.say_once(
                talk.chat, f"footnotes:{talk.persona}", ended.footnotes, persona
            )
        if ended.has_answered:
            self.jobs.succeeded(talk.chat, talk.persona, run)
            self.opener.registry.emit(JobSucceeded(talk))


def fail_job(context: ToolContext, reason: str) -> Action:
    """Say that this run did not succeed, so that the next covers its period too. reason: plain
    words for the person, in their language, that follow "because".
    """
    if not context.conversation.job or not reason.strip():
        raise ToolError("It is for a scheduled job, and needs a `reason`.")
    told = "Noted. Rada tells the person, so end the run."
    return Action(Effects(Level.READ), tr("end this job as failed"), lambda: told, is_internal=True)


def notify(
    messenger: Messenger,
    announcer: Announcer,
    unanswered: Unanswered,
    registry: Registry,
    context: ToolContext,
    text: str,
    due: str = "",
    corrects: bool = False,
    can_wait: bool = False,
) -> Action:
    """Message the person from a heartbeat or job. One matter per call.

    due: last day to act, ISO. can_wait: it needs nothing soon, and comes with no sound.
    corrects: it changes the sum or day of an earlier bill or deadline.
    """
    cleaned = clean(text)
    persona = context.persona
    talk = context.conversation
    notice = cleaned.text
    if not notice or cleaned.calls or cleaned.has_broken_call:
        raise ToolError("Not sent: there is nothing in it. With nothing to say, call no tool.")
    last_day = day_in(due.strip())
    if due.strip() and last_day is None:
        raise ToolError("Not sent: `due` must be a day like 2027-03-01, or empty.")
    words = " ".join(re.findall(r"\w+|[^\x00-\x7f]", comparable(notice)))
    # A job was asked for, so it may say what it said last time, and always gets one notice.
    own = f"{talk.id} " if talk.job else ""
    key = own + hashlib.sha256(words.encode()).hexdigest()
    questions = questions_in(persona.name, notice)
    summary = tr("send you this")

    def keep_deadline(day: date) -> None:
        origin = Origin.of(persona, talk)
        registry.emit(DeadlineTold(origin, notice, day, talk.has_read_untrusted, corrects))

    def hold_back() -> str:
        unanswered.hold_back(persona.name, questions)
        if last_day is None:
            return _PROMPTS["ignored"]
        # "Want a reminder?" is the same for every bill, and must not lose a new one.
        keep_deadline(last_day)
        return _PROMPTS["without the question"]

    if talk.background and unanswered.is_ignored(questions):
        return Action(Effects(Level.READ), summary, hold_back, is_internal=True, fails=True)
    if talk.background:
        if announcer.was_sent(persona.name, key):
            raise ToolError("Not sent: the person has had this already.")
        is_owed = own and not any(n.key.startswith(own) for n in announcer.sent_by(persona.name))
        if not is_owed and announcer.is_capped(persona.name):
            raise ToolError("Not sent: you have reached today's number of notices.")

    def run() -> str:
        if talk.background:
            # Its deadline will ring when it is near.
            is_far = last_day is not None and last_day > context.now.date() + _FAR_OFF
            is_news = talk.job or talk.has_read_untrusted
            will_ring = last_day is not None and last_day > context.now.date() + _TIME_TO_RAISE
            is_nudge = not is_news and (
                will_ring or any(registry.emit(MatterRaised(notice, last_day)))
            )
            is_quiet = is_far or is_nudge or (can_wait and last_day is None)
            is_secret = persona.is_heard and not talk.shared
            about = [Line(notice, f"own:{persona.name}")] if is_secret else []
            announcer.send(
                talk.chat, persona, notice, key, talk.has_read_untrusted, about, quiet=is_quiet
            )
            unanswered.ask(persona.name, questions)
            if last_day:
                keep_deadline(last_day)
            if talk.has_read_untrusted:  # Any other rests on the persona's own page.
                messenger.store.conversations.log(talk.id, context.now, NOTICE, notice)
        else:
            messenger.say(talk.chat, notice, persona)
        return "Sent."

    return Action(Effects(Level.WRITE), summary, run, block(notice), is_internal=True, speaks=True)
