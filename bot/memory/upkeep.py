"""Memory's work between messages: the check, git and the search index."""

import asyncio
import hashlib
import json

from bot import notices
from bot.memory import check
from bot.services import Services
from state import files, git

_FINDINGS_SHOWN = 5


async def commit_changes(services: Services) -> bool:
    """One commit for each queued change, in order. False if there was none."""
    commits, home = services.store.commits, services.home
    if commits.oldest() is None or not (lock := files.try_lock(home.run / "commits.lock")):
        return False
    with lock:
        while queued := commits.oldest():
            await asyncio.to_thread(git.commit, home.root, queued[1], commits.waiting_paths())
            commits.finish(queued[0])
    return True


async def index(services: Services, every_log: bool) -> None:
    """In short stretches, so that a recall or an exit never waits long for it."""
    while not await asyncio.to_thread(services.recall.catch_up, 1, every_log):
        await asyncio.sleep(0.05)


async def report_findings(services: Services, chat: str) -> None:
    """Tells the person of each finding once, for as long as it lasts."""
    findings = check.check_budgets(services)
    findings += await asyncio.to_thread(check.check_files, services.home.root)
    by_key = {
        hashlib.sha256(ascii((f.rule, f.file, f.subject)).encode()).hexdigest()[:12]: f
        for f in findings
    }
    store = services.store
    with store.db.transaction():
        told = set(json.loads(store.db.note("findings") or "[]"))
        store.db.set_note("findings", json.dumps(sorted(by_key)))
        if new := [finding for key, finding in by_key.items() if key not in told]:
            home = f"{services.home.root}/"
            lines = [f"- {notices.plain(str(f).replace(home, ''))}" for f in new[:_FINDINGS_SHOWN]]
            text = notices.FINDINGS(count=len(new), lines="\n".join(lines))
            services.say(chat, text, quiet=True)
