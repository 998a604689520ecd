"""Lints the memory, and tells the person of each finding once, for as long as it lasts."""

import asyncio
import hashlib

from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.features.check.lint import Finding, check_budgets, check_files
from bot.home.home import Home
from bot.support.languages import phrase
from bot.support.markup import plain
from bot.turn.prompt import Prompts
from state.notes import Note
from state.store import Store

_SHOWN = 5
_TOLD = Note("findings", list[str])
_FINDINGS = phrase("New findings in your files: {count}. `rada check` lists them all.\n\n{lines}")


def feature(
    home: Home, store: Store, messenger: Messenger, personas: Personas, prompts: Prompts
) -> Feature:
    async def report(chat: str) -> None:
        findings = check_budgets(personas, prompts) + await asyncio.to_thread(
            check_files, home.root
        )
        by_key = {_key(finding): finding for finding in findings}
        with store.db.transaction():
            told = store.notes.get(_TOLD) or []
            store.notes.set(_TOLD, sorted(by_key))
            if new := [finding for key, finding in by_key.items() if key not in told]:
                lines = [f"- {plain(str(f).replace(f'{home.root}/', ''))}" for f in new[:_SHOWN]]
                messenger.say(chat, _FINDINGS(count=len(new), lines="\n".join(lines)), quiet=True)

    return Feature(on_memory_changed=report)


def _key(finding: Finding) -> str:
    same = (finding.rule, finding.file, finding.subject)
    return hashlib.sha256(ascii(same).encode()).hexdigest()[:12]
