"""Cron jobs, and the period that each run covers."""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.conversation.spend import Spend
from bot.core.inbox_items import JobRun, Wake
from bot.core.messenger import Messenger
from bot.support.clock import Clock
from bot.support.languages import phrase
from bot.support.markup import code
from channels.base import ChatId
from state import payloads
from state.notes import Note
from state.store import Store
from workspaces import cron
from workspaces.schedule import Job

# A firing further ahead than this was made by a wrong clock, and is not waited for.
_CLOCK_ERROR = 2 * 86400
_JOB_FAILED = phrase(
    "The job {job} failed, because {reason}. I will not say so again until it has worked."
)


@dataclass(frozen=True)
class _State:
    cron: str
    handled: float
    """Every firing until this moment."""
    checkpoint: float | None = None
    """All before this has been covered."""


_STATE = Note("job", _State)


@dataclass(frozen=True)
class Jobs:
    store: Store
    clock: Clock
    messenger: Messenger
    spend: Spend

    def start_if_due(self, chat: ChatId, lane: str, persona: str, job: Job) -> None:
        """However many firings were missed, there is one run."""
        name, zone = f"{persona}:{job.name}", job.zone or self.clock.now().tzinfo
        now, state = self.clock.now().astimezone(zone), self.store.notes.get(_STATE, name)
        if (
            state is None
            or state.cron != job.cron
            or state.handled > now.timestamp() + _CLOCK_ERROR
        ):
            checkpoint = (
                state.checkpoint if state and (state.checkpoint or 0) < now.timestamp() else None
            )
            self.store.notes.set(_STATE, _State(job.cron, now.timestamp(), checkpoint), name)
            return
        first = cron.next_firing(job.cron, datetime.fromtimestamp(state.handled, zone))
        if first.timestamp() > now.timestamp() or not self.spend.has_room_for_background(chat):
            return
        latest = max(first, cron.last_firing(job.cron, now), key=datetime.timestamp)
        run, checkpoint = JobRun(job.name, job.do), None
        if job.covers != "none":
            start, end = job.period(latest)
            checkpoint = state.checkpoint or job.period(first)[0].timestamp()
            if job.covers == "since-last-success" or checkpoint < start.timestamp():
                start = datetime.fromtimestamp(checkpoint, zone)
            run = JobRun(job.name, job.do, start.isoformat(), end.isoformat())
        with self.store.db.transaction():
            self.store.notes.set(_STATE, _State(job.cron, now.timestamp(), checkpoint), name)
            wake = Wake(chat, persona, "job", payloads.dump(run))
            self.messenger.enqueue(f"job:{name}:{state.handled}", wake, lane)

    def pass_over_missed(self, persona: str, job: Job) -> None:
        """Its next run is its next firing, and covers no period that lay before."""
        self.store.notes.set(_STATE, _State(job.cron, self.clock.time()), f"{persona}:{job.name}")

    def succeeded(self, persona: str, run: JobRun) -> None:
        name = f"{persona}:{run.name}"
        self.messenger.forget_said(f"job:{name}")
        if run.end and (state := self.store.notes.get(_STATE, name)):
            checkpoint = max(state.checkpoint or 0, datetime.fromisoformat(run.end).timestamp())
            self.store.notes.set(_STATE, replace(state, checkpoint=checkpoint), name)

    def failed(self, chat: str, persona: str, run: JobRun, reason: str) -> None:
        """Said once, until the job has succeeded again."""
        text = _JOB_FAILED(job=code(f"{persona}/{run.name}"), reason=reason)
        self.messenger.say_once(chat, f"job:{persona}:{run.name}", text, version="failed")
