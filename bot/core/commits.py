"""Hands the queued changes to git."""

import asyncio

from bot.home.home import Home
from state import files, git
from state.git import Commits


async def commit_changes(home: Home, commits: Commits) -> bool:
    """One commit for each queued change, in order. False if there was none."""
    if commits.oldest() is None or not (lock := files.try_lock(home.run / "commits.lock")):
        return False
    with lock:
        while queued := commits.oldest():
            await asyncio.to_thread(git.commit, home.root, queued[1], commits.waiting_paths())
            commits.finish(queued[0])
    return True
