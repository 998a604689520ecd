"""Cron jobs, and the period that each run covers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from functools import partial

from msgspec import Struct

from bot.conversation.spend import Spend
from bot.core.buttons import ButtonKind, Press
from bot.core.inbox_items import JobRun, Lane, Wake
from bot.core.messenger import RADA, Messenger
from bot.core.scheduler import SERVER, Due
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Address, Button, ChatId, Outgoing
from state import payloads
from state.notes import Note
from state.store import Store
from workspaces import cron
from workspaces.schedule import Job

# A firing further ahead than this was made by a wrong clock, and is not waited for.
_CLOCK_ERROR = 2 * 86400
_JOB_FAILED = phrase("{persona} could not do its job “{job}”, because {reason}.")
_SAID_ONCE = phrase("I will not say so again until it has worked.")


@dataclass(frozen=True)
class _State:
    cron: str
    handled: float
    """Every firing until this moment."""
    checkpoint: float | None = None
    """All before this has been covered."""
    offset: float | None = None
    """The seconds by which the job's zone was ahead of UTC at `handled`."""


class Missed(Struct):
    persona: str
    run: JobRun


STATE = Note("job", _State)
TRY_AGAIN = ButtonKind("job-again", Missed, works_anywhere=True)
FAILURE = Note("job-failed", str)
"""It holds the key of the message that told of a job's failure, until the job has worked."""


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

    def succeeded(self, chat: str, persona: str, run: JobRun) -> None:
        name = f"{persona}:{run.name}"
        if told := self.store.notes.get(FAILURE, name):
            self.messenger.withdraw(chat, told, tr("It has worked since."))
            self.store.notes.set(FAILURE, None, name)
        if run.end and (state := self.store.notes.get(STATE, name)):
            checkpoint = max(state.checkpoint or 0, datetime.fromisoformat(run.end).timestamp())
            self.store.notes.set(STATE, replace(state, checkpoint=checkpoint), name)

    def failed(
        self, chat: str, persona: str, run: JobRun, reason: str, ways_out: Sequence[Button] = ()
    ) -> None:
        """It is said once, until the job has worked or the person has had it tried again."""
        name = f"{persona}:{run.name}"
        if self.store.notes.get(FAILURE, name):
            return
        title = plain(self.messenger.home.title(persona))
        text = _JOB_FAILED(job=plain(run.name), persona=title, reason=reason)
        message = Outgoing(RADA, f"{text} {_SAID_ONCE()}", tuple(ways_out))
        labels = {"again": tr("🔁 Try again")}
        key = self.messenger.offer(chat, message, TRY_AGAIN, Missed(persona, run), labels)
        self.store.notes.set(FAILURE, key, name)

    def try_again(self, press: Press[Missed]) -> None:
        """It runs the job as it now stands, for the period that was missed."""
        persona = press.value.persona
        missed = press.value.run
        home = self.messenger.home
        jobs = home.heartbeat(persona).jobs if home.has_persona(persona) else ()
        job = next((one for one in jobs if one.name == missed.name), None)
        self.store.notes.set(FAILURE, None, f"{persona}:{missed.name}")
        self.messenger.close(press, tr("Trying again.") if job else tr("That has changed since."))
        if job:
            run = payloads.dump(JobRun(job.name, job.do, missed.start, missed.end))
            wake = Wake(press.chat, persona, "job", run, is_awaited=True)
            lane = Lane(Address.parse(press.chat), persona=persona).id
            self.messenger.enqueue(f"job-again:{press.id}", wake, lane)
