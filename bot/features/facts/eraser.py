"""Erases for good from the phone, as `rada forget` does, after showing what will go."""

import asyncio
import hashlib
from dataclasses import dataclass

from bot.core.commits import Committer
from bot.core.registry import Registry
from bot.core.screens import Screen
from bot.features.facts import erase
from bot.memory.recall import Recall
from bot.support.languages import phrase, tr
from bot.support.markup import code, first_lines, plain
from state.stems import main_stems
from state.store import Store

_BEYOND = phrase(
    "The home's git history still holds it, until `.git` is removed on the machine. So do backups, "
    "this chat and your model's provider."
)


@dataclass(eq=False, repr=False)
class Eraser:
    store: Store
    registry: Registry
    recall: Recall
    committer: Committer

    async def screen(self, chat: str, what: str = "", shown: str = "") -> Screen:
        """`shown` is the digest of the list that the person has said yes to."""
        if not main_stems(what):
            return Screen(tr("Write what to erase: a topic, or the very words."), asks=("erase",))
        store = self.store
        store.conversations.write_logs()
        erasure = await asyncio.to_thread(erase.plan, store, what, self.registry.formats)
        paths = erasure.paths(store)
        if not paths:
            return Screen(tr("Nothing in memory matches {what}.", what=code(what)))
        names = [f"- {code(store.markdown.name(path))}" for path in paths]
        claims = (row.claim_with_topic for row in erasure.rows)
        rows = [f"- {plain(text[:200])}" for text in (*claims, *erasure.along)]
        digest = hashlib.sha256(ascii((rows, names)).encode()).hexdigest()[:12]
        if shown != digest:
            parts = (tr("**This would go, with no Undo:**"), first_lines(rows) or code(what))
            where = tr("From these files ({count}):", count=len(names))
            text = "\n".join([*parts, "", where, first_lines(names), "", _BEYOND()])
            return Screen(
                text,
                [(tr("🔥 Erase for good"), ("erase", what, digest)), (tr("Keep it"), ("keep",))],
            )
        await self.committer.commit_queued()  # Earlier changes keep their own commits.
        erase.carry_out(store, self.registry, erasure)
        await asyncio.to_thread(self.recall.indexer.scrub)
        left = [f"- {code(store.markdown.name(path))}" for path in erasure.mentions]
        done = tr("🔥 Erased from the files, the database and the search index.")
        text = f"{done} {_BEYOND()}"
        if left:
            text += f"\n\n{tr('Left alone, as documents of yours:')}\n{first_lines(left)}"
        return Screen(text)

    async def keep(self, chat: str) -> Screen:
        return Screen(tr("Nothing was erased."))
