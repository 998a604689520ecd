"""Lints the memory, and tells the person of each finding once, for as long as it lasts."""

import asyncio
import hashlib

from bot.core.channels import Channels
from bot.core.feature import Chore, Feature
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.report import Report
from bot.features.check.layout import Finding, check_layout
from bot.features.check.lint import check_budgets, check_files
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
    home: Home,
    store: Store,
    messenger: Messenger,
    personas: Personas,
    prompts: Prompts,
    channels: Channels,
) -> Feature:
    def tell(chat: str, findings: list[Finding], are_all: bool) -> None:
        by_key = {_key(finding): finding for finding in findings}
        with store.db.transaction():
            told = store.notes.get(_TOLD) or []
            store.notes.set(_TOLD, sorted(by_key if are_all else {*by_key, *told}))
            if new := [finding for key, finding in by_key.items() if key not in told]:
                lines = [f"- {plain(str(f).replace(f'{home.root}/', ''))}" for f in new[:_SHOWN]]
                messenger.say(chat, _FINDINGS(count=len(new), lines="\n".join(lines)), quiet=True)

    async def check_all(chat: str) -> None:
        findings = await asyncio.to_thread(check_files, home.root, prompts.registry.formats)
        for name in home.persona_names():
            findings += check_budgets(personas, prompts, only=name)
            await asyncio.sleep(0.01)
        tell(chat, findings, are_all=True)

    async def look_around() -> None:
        findings = await asyncio.to_thread(check_layout, home.root)
        if findings and (chat := channels.main_chat()):
            tell(chat, findings, are_all=False)

    def diagnose(report: Report) -> None:
        for finding in check_layout(home.root):
            report.problem(str(finding))

    return Feature(on_memory_changed=check_all, chores=[Chore(look_around, 300)], check=diagnose)


def _key(finding: Finding) -> str:
    same = (finding.rule, finding.file, finding.subject)
    return hashlib.sha256(ascii(same).encode()).hexdigest()[:12]
