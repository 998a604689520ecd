"""Cron jobs, and the period that each run covers."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from bot import notices, spend
from bot.events import JobRun, Wake
from bot.services import Services
from channels.base import ChatId
from workspaces import cron
from workspaces.schedule import Job

# A firing further ahead than this was made by a wrong clock, and is not waited for.
_CLOCK_ERROR = 2 * 86400


@dataclass(frozen=True)
class _State:
    cron: str
    handled: float
    """Every firing until this moment."""
    checkpoint: float | None = None
    """All before this has been covered."""


def start_if_due(services: Services, chat: ChatId, lane: str, persona: str, job: Job) -> None:
    """However many firings were missed, there is one run."""
    zone = job.zone or services.home.settings.timezone
    now, state = services.now().astimezone(zone), _load(services, persona, job.name)
    if state is None or state.cron != job.cron or state.handled > now.timestamp() + _CLOCK_ERROR:
        checkpoint = (
            state.checkpoint if state and (state.checkpoint or 0) < now.timestamp() else None
        )
        _save(services, persona, job.name, _State(job.cron, now.timestamp(), checkpoint))
        return
    first = cron.next_firing(job.cron, datetime.fromtimestamp(state.handled, zone))
    if first.timestamp() > now.timestamp() or not spend.has_room_for_background(services, chat):
        return
    latest = max(first, cron.last_firing(job.cron, now), key=datetime.timestamp)
    run, checkpoint = JobRun(job.name, job.do), None
    if job.covers != "none":
        start, end = job.period(latest)
        checkpoint = state.checkpoint or job.period(first)[0].timestamp()
        if job.covers == "since-last-success" or checkpoint < start.timestamp():
            start = datetime.fromtimestamp(checkpoint, zone)
        run = replace(run, start=start.isoformat(), end=end.isoformat())
    with services.store.db.transaction():
        _save(services, persona, job.name, _State(job.cron, now.timestamp(), checkpoint))
        key = f"job:{persona}:{job.name}:{state.handled}"
        services.enqueue(key, Wake(chat, persona, "job", run.dump()), lane)


def succeeded(services: Services, persona: str, run: JobRun) -> None:
    services.forget_said(f"job:{persona}:{run.name}")
    if run.end and (state := _load(services, persona, run.name)):
        checkpoint = max(state.checkpoint or 0, datetime.fromisoformat(run.end).timestamp())
        _save(services, persona, run.name, replace(state, checkpoint=checkpoint))


def failed(services: Services, chat: str, persona: str, run: JobRun, reason: str) -> None:
    """Said once, until the job has succeeded again."""
    text = notices.JOB_FAILED(job=notices.code(f"{persona}/{run.name}"), reason=reason)
    services.say_once(chat, f"job:{persona}:{run.name}", text, version="failed")


def _load(services: Services, persona: str, job: str) -> _State | None:
    note = services.store.db.note(f"job:{persona}:{job}")
    return _State(**json.loads(note)) if note else None


def _save(services: Services, persona: str, job: str, state: _State) -> None:
    services.store.db.set_note(f"job:{persona}:{job}", json.dumps(asdict(state)))
