"""Cron jobs, and the period that each run covers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from functools import partial

from bot.conversation.spend import Spend
from bot.core.inbox_items import JobRun, Wake
from bot.core.messenger import Messenger
from bot.core.scheduler import SERVER, Due
from bot.support.clock import Clock
from bot.support.languages import phrase
from bot.support.markup import code, plain
from channels.base import ChatId
from state import payloads
from state.notes import Note
from state.store import Store
from workspaces import cron
from workspaces.schedule import Job

# A firing further ahead than this was made by a wrong clock, and is not waited for.
_CLOCK_ERROR = 2 * 86400
_JOB_FAILED = phrase(
    "The job {job} of {persona} failed, because {reason}. I will not say so again until it has "
    "worked."
)


@dataclass(frozen=True)
class _State:
    cron: str
    handled: float
    """Every firing until this moment."""
    checkpoint: float | None = None
    """All before this has been covered."""
    offset: float | None = None
    """The seconds by which the job's zone was ahead of UTC at `handled`."""


STATE = Note("job", _State)


@dataclass(eq=False, repr=False)
class Jobs:
    store: Store
    clock: Clock
    messenger: Messenger
    spend: Spend

    def next_run(self, chat: ChatId, lane: str, persona: str, job: Job) -> Iterator[Due]:
        """However many firings were missed, there is one run."""
        name = f"{persona}:{job.name}"
        now = self.clock.now().astimezone(job.zone or self.clock.now().tzinfo)
        state = self.store.notes.get(STATE, name)
        machine = job.machine or SERVER
        if (
            state is None
            or state.cron != job.cron
            or state.handled > now.timestamp() + _CLOCK_ERROR
        ):
            is_covered = state and (state.checkpoint or 0) < now.timestamp()
            checkpoint = state.checkpoint if state and is_covered else None
            yield Due(now, partial(self._set_handled, name, job, checkpoint), machine=machine)
            return
        zone = now.tzinfo if state.offset is None else timezone(timedelta(seconds=state.offset))
        handled = cron.carried_over(
            job.cron, datetime.fromtimestamp(state.handled, zone), now.tzinfo
        )
        if first := cron.following(job.cron, handled):
            yield Due(
                first,
                partial(self._start, Wake(chat, persona, "job"), lane, job, state, first),
                once={name: str(state.handled)},
                machine=machine,
                is_ready=partial(self._has_room, chat, lane),
            )

    def pass_over_missed(self, persona: str, job: Job) -> None:
        """Its next run is its next firing, and covers no period that lay before."""
        self._set_handled(f"{persona}:{job.name}", job, None)

    def _has_room(self, chat: str, lane: str) -> bool:
        return self.store.inbox.oldest(lane) is None and self.spend.has_room_for_background(chat)

    def _start(self, wake: Wake, lane: str, job: Job, state: _State, first: datetime) -> None:
        name = f"{wake.persona}:{job.name}"
        now = self.clock.now().astimezone(first.tzinfo)
        run = JobRun(job.name, job.do)
        checkpoint = None
        if job.covers != "none":
            latest = max(first, cron.last_firing(job.cron, now), key=datetime.timestamp)
            start, end = job.period(latest)
            checkpoint = state.checkpoint or job.period(first)[0].timestamp()
            if job.covers == "since-last-success" or checkpoint < start.timestamp():
                start = datetime.fromtimestamp(checkpoint, now.tzinfo)
            run = JobRun(job.name, job.do, start.isoformat(), end.isoformat())
        self._set_handled(name, job, checkpoint)
        key = f"job:{name}:{state.handled}"
        self.messenger.enqueue(key, replace(wake, job=payloads.dump(run)), lane)

    def _set_handled(self, name: str, job: Job, checkpoint: float | None) -> None:
        now = self.clock.now()
        offset = now.astimezone(job.zone or now.tzinfo).utcoffset() or timedelta()
        state = _State(job.cron, now.timestamp(), checkpoint, offset.total_seconds())
        self.store.notes.set(STATE, state, name)

    def succeeded(self, persona: str, run: JobRun) -> None:
        name = f"{persona}:{run.name}"
        self.messenger.forget_said(f"job:{name}")
        if run.end and (state := self.store.notes.get(STATE, name)):
            checkpoint = max(state.checkpoint or 0, datetime.fromisoformat(run.end).timestamp())
            self.store.notes.set(STATE, replace(state, checkpoint=checkpoint), name)

    def failed(self, chat: str, persona: str, run: JobRun, reason: str) -> None:
        """Said once, until the job has succeeded again."""
        title = self.messenger.home.title(persona)
        text = _JOB_FAILED(job=code(run.name), persona=plain(title), reason=reason)
        self.messenger.say_once(chat, f"job:{persona}:{run.name}", text, version="failed")
