"""Hands the queued changes to git, and waits while the person is at work in it."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.core.formats import Format, merger
from bot.core.messenger import Messenger
from bot.home.home import Home
from bot.support.languages import phrase, retold
from bot.support.markup import code
from state import files, git, history
from state.history import Change
from state.notes import Note
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)

_HELD_UP = Note("commits:held", bool)
_WAITING = phrase(
    "Git has unfinished work of yours in the home, so I am not committing or syncing. I go on "
    "remembering, and will catch up once you have ended it with {command}."
)
_FAILED = phrase("Your files are saved, but git cannot keep their history: {problem}")


@dataclass(eq=False, repr=False)
class Committer:
    home: Home
    store: Store
    messenger: Messenger
    formats: Callable[[], Sequence[Format]]
    _not_before: float = 0

    async def commit_queued(self, chat: str | None = None) -> bool:
        """Commits each change in order, and says whether there was any. `chat` hears of a wait."""
        commits = self.store.commits
        now = asyncio.get_running_loop().time()
        if now < self._not_before or commits.oldest() is None:
            return False
        lock = files.try_lock(self.home.run / "commits.lock")
        if not lock:
            return False
        with lock:
            try:
                await self._commit_each()
            except (git.GitError, OSError) as error:
                self._not_before = now + 2
                self._hold(chat, error)
                return False
        self.messenger.forget_said("git")
        return True

    async def _commit_each(self) -> None:
        root = self.home.root
        commits = self.store.commits
        if self.store.notes.get(_HELD_UP):
            await asyncio.to_thread(git.require_finished, root)
            self._catch_up()
        while queued := commits.oldest():
            number, change = queued
            await asyncio.to_thread(history.commit, root, change, commits.waiting_paths())
            commits.finish(number)

    def _hold(self, chat: str | None, error: Exception) -> None:
        if isinstance(error, history.InUse):
            return
        text = _FAILED(problem=code(retold(error)))
        if isinstance(error, git.Unfinished):
            text = _WAITING(command=code(error.command))
        if self.store.notes.set(_HELD_UP, True):
            log.warning("Commits wait. %s", error)
        if chat:
            self.messenger.say_once(chat, "git", text, version=type(error).__name__)

    def _catch_up(self) -> None:
        """Commits the files as they are, since the queued texts would undo the person's work."""
        with self.store.db.transaction():
            changes = self.store.commits.of_files()
            firsts = {change.path: change for change in reversed(changes)}
            for path, last in {change.path: change for change in changes}.items():
                self._restore(firsts[path].before, last)
            self.store.commits.clear()
            self.store.commits.later("Catch up on the changes that waited")
            self.store.notes.set(_HELD_UP, None)

    def _restore(self, before: str, last: Change) -> None:
        """An `--abort` or a checkout takes back what was remembered meanwhile too."""
        added = {*last.after.split("\n")} - {*before.split("\n")}
        merge = merger(self.formats(), last.path)

        def edit(now: str) -> str:
            is_lost = added and added.isdisjoint(now.split("\n"))
            return merge(before, last.after, now) if merge and is_lost else now

        try:
            self.store.markdown.change(self.home.root / last.path, edit, last.message)
        except FileError as error:
            log.warning("%s", error)
