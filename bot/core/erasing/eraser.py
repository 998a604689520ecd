"""Plans an erasure and carries it out, for the phone, the page, the shell and a sync alike."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.commits import Committer
from bot.core.common_events import SharedAsked
from bot.core.erasing import findings, jobs, past, planner, present, shared, tombstones
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.database import Scrubber, drop_unused_copies
from bot.core.erasing.erasure import Erasure, path_key
from bot.core.erasing.jobs import UNSCRUBBED, Job
from bot.core.erasing.kinds import TRASH, Shelves
from bot.core.erasing.plan import Found, Plan
from bot.core.erasing.present import Survey
from bot.core.erasing.report import Report, old_days
from bot.core.erasing.subject import Request
from bot.core.erasing.words import Finder, distinct
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.documents import document_reader
from bot.documents.base import Wanted
from bot.home.home import Home
from bot.memory.recall import Recall
from bot.support import children
from bot.support.languages import retold
from channels.base import Outgoing
from state import erased_rows, files, payloads
from state.git import GitError
from state.logs import in_home
from state.store import Store
from state.turns import Approval
from workspaces.text import FileError

log = logging.getLogger(__name__)

_LONGEST = 1800
_READING_SECONDS = 30
_TURN_SECONDS = 60
"""An answer that is under way may repeat the words, so the second pass waits this long for it."""


@dataclass(eq=False, repr=False)
class Eraser:
    home: Home
    store: Store
    messenger: Messenger
    registry: Registry
    recall: Recall
    committer: Committer
    _reports: dict[str, Report | None] = field(default_factory=dict)
    """Somebody waits for each of these jobs, and will show its report."""
    _work: "set[asyncio.Future[list[Report]]]" = field(default_factory=set)

    async def plan(self, request: Request) -> Plan:
        """Changes nothing. Raises FileError."""
        self.store.conversations.write_logs()
        await self.committer.commit_queued()  # A forgotten fact is found in its commit.
        asked = (self.home.root, Shelves.of(self.registry), request)
        plan = await children.call(planner.make_plan, *asked, seconds=_LONGEST)
        finder = Finder(plan.erasure.words)
        sources = plan.erasure.places.sources
        for approval in self._cards_with(finder):
            is_made = self.store.turns.get(approval.turn).conversation in sources
            text = payloads.load(approval.card, Outgoing).text
            plan.found.append(Found("card", "", text, is_made, 1, Erasure(cards=[approval.id])))
        shared.add_to(plan, (one for some in self.registry.emit(SharedAsked()) for one in some))
        if plan.erasure.words.rare or plan.erasure.words.phrases:
            await self._search_documents(plan, finder)
        else:
            plan.unread = []
        return plan

    def begin(self, plan: Plan, ticks: Collection[int], chat: str = "", menu: str = "") -> str:
        """Stores the job, and returns its ID. On return, no model can meet what it erases."""
        erasure = plan.with_ticks(ticks)
        logs = map(in_home, erasure.places.sources)
        months = (f"state/stream/{name[:7]}.md" for name in erasure.places.journal)
        paths = distinct([*plan.paths, *logs, *months])
        job = Job(secrets.token_hex(6), erasure, paths, chat, menu, unread=plan.unread)
        job.tombstone.places = erasure.places
        jobs.save(self.store.notes, job)
        self.resume()
        return job.id

    def resume(self) -> None:
        """Cuts the files and the database for each job that has not got that far."""
        for job in jobs.waiting(self.store.notes):
            if not job.is_cut:
                self.store.conversations.write_logs()
                shelves = Shelves.of(self.registry)
                self._cut(job, present.survey(self.home.root, shelves, job.erasure, job.paths))

    def is_at_work(self) -> bool:
        return bool(jobs.waiting(self.store.notes) or self.store.notes.get(UNSCRUBBED))

    async def finish(self) -> list[Report]:
        """Carries every job through git's history and the index, as far as git lets it."""
        if not self.is_at_work():
            return []
        # A sync must not bring the words back between the search and the commit.
        async with _lock(self.home.run / "sync.lock"):
            reports = [await self._finish(job) for job in jobs.waiting(self.store.notes)]
            if self.store.notes.get(UNSCRUBBED):
                self.store.db.scrub()
                self.store.notes.set(UNSCRUBBED, None)
        return reports

    async def wait_for(
        self, job: str, seconds: float = math.inf, is_needed: Callable[[], bool] = bool
    ) -> Report | None:
        """Returns None if it takes longer, or the caller `is_needed` elsewhere.

        The job's chat is then told when it is done.
        """
        self._reports[job] = None
        work = asyncio.ensure_future(self.finish())
        work.add_done_callback(_log_failure)
        work.add_done_callback(self._work.discard)
        self._work.add(work)
        deadline = time.monotonic() + seconds
        while not (work.done() or is_needed() or time.monotonic() > deadline):
            await asyncio.wait([work], timeout=0.05)
        report = self._reports.pop(job, None)
        if work.done():
            work.result()
        return report

    async def close(self) -> None:
        """The next start goes on with what is not done."""
        for work in self._work:
            work.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)

    async def _finish(self, job: Job) -> Report:
        root = self.home.root
        shelves = Shelves.of(self.registry)
        deadline = time.monotonic() + _TURN_SECONDS
        while job.is_cut and self.store.inbox.has_begun() and time.monotonic() < deadline:
            await asyncio.sleep(0.2)
        async with _lock(self.home.run / "closing.lock"):
            self.store.conversations.write_logs()
            found = await asyncio.to_thread(present.survey, root, shelves, job.erasure, None)
            self._cut(job, found)
        report = Report(found.left, unread=job.unread, deleted_messages=job.deleted_messages)
        # No other commit may come between, since it could hold a text from before.
        async with _lock(self.home.run / "commits.lock"):
            arguments = (root, shelves, job.erasure, found, job.changed)
            history = asyncio.ensure_future(
                children.call(past.erase_history, *arguments, seconds=_LONGEST)
            )
            try:
                await asyncio.to_thread(self.recall.indexer.scrub)
                first = await history
            except (GitError, children.ChildError) as error:
                report.git_problem = retold(error)
                first = ""
            finally:
                history.cancel()
        report.notes = await asyncio.to_thread(
            present.in_vaults, self.home.vaults, job.erasure.words
        )
        report.sentences = len(job.erasure.words.kept)
        report.cards = len(self._cards_with(Finder(job.erasure.words)))
        report.old_days = old_days(job.erasure.places, self.messenger.clock.now())
        report.has_household = self.home.household.has_guests
        report.is_synced = bool(self.home.settings.machine) and not job.is_foreign
        if not report.git_problem:
            tombstone = job.tombstone
            tombstone.first_commit = tombstone.first_commit or ("" if job.is_foreign else first)
            files.replace(root / tombstones.path_of(job.id), f"{payloads.dump(tombstone)}\n")
        self._end(job, report)
        await self.committer.commit_queued()
        return report

    def _cut(self, job: Job, found: Survey) -> None:
        """It is safe to repeat. The database comes first, since its steps are found by the log."""
        cutter = Cutter(job.erasure, Shelves.of(self.registry))
        job.changed = distinct([*job.changed, *found.to_cut, *found.to_delete])
        if not job.is_foreign:
            job.tombstone.marked = distinct([*job.tombstone.marked, *map(path_key, found.to_cut)])
        scrubber = Scrubber(self.messenger, self.registry, cutter, found.surviving)
        with self.store.db.transaction():
            job.deleted_messages += scrubber.scrub(job.menu)
            jobs.save(self.store.notes, job)
        present.cut(self.store, cutter, found)
        # A file that a waiting message has just brought is not in the database yet.
        is_receiving = self.store.inbox.has_unread_files()
        drop_unused_copies(self.store, self.home.run, time.time() - (600 if is_receiving else 0))
        job.is_cut = True
        with self.store.db.transaction():
            self.store.markdown.new_edition()
            jobs.save(self.store.notes, job)

    def _end(self, job: Job, report: Report) -> None:
        is_awaited = job.id in self._reports
        with self.store.db.transaction():
            if report.git_problem:
                if job.chat and not is_awaited:
                    self.messenger.say_once(job.chat, "erasing", report.text, version=job.id)
            else:
                jobs.remove(self.store.notes, job)
                self.store.commits.later("Note an erasure")
                if job.chat and not is_awaited:
                    self.messenger.say(job.chat, report.text, quiet=True)
        if is_awaited:
            self._reports[job.id] = report

    def _cards_with(self, finder: Finder) -> list[Approval]:
        return [
            one
            for one in self.store.approvals.pending()
            if any(map(finder.holds, erased_rows.texts_in(one.call)))
        ]

    async def _search_documents(self, plan: Plan, finder: Finder) -> None:
        """What cannot be read in time stays in `plan.unread`, and the person is told."""
        waiting = list(plan.unread)
        wanted = Wanted(self.home.settings.language, characters=5_000_000)
        root = self.home.root

        async def read_some() -> None:
            while waiting:
                path = waiting.pop()
                with suppress(FileError, OSError):
                    text = (await document_reader.read(root / path, wanted)).text
                    plan.unread.remove(path)
                    if sentence := next(finder.sentences_in(text), ""):
                        is_trash = path.startswith(TRASH)
                        plan.found.append(findings.document_found(root, path, sentence, is_trash))

        with suppress(TimeoutError):
            async with asyncio.timeout(_READING_SECONDS):
                await asyncio.gather(read_some(), read_some())


@asynccontextmanager
async def _lock(path: Path) -> AsyncIterator[None]:
    while (lock := files.try_lock(path)) is None:
        await asyncio.sleep(0.1)
    with lock:
        yield


def _log_failure(work: "asyncio.Future[list[Report]]") -> None:
    if not work.cancelled() and work.exception():
        log.warning("An erasure will be tried again: %s", work.exception())
