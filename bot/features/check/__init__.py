"""Lints the memory, and tells the person of each finding once, for as long as it lasts."""

import asyncio
import hashlib

from bot.api.context import Context
from bot.core.events import MemoryChanged, on
from bot.core.feature import Chore, Feature
from bot.core.report import Report
from bot.features.check.layout import Finding, check_layout
from bot.features.check.lint import Passed, check_budgets, check_files
from bot.support.languages import phrase, retold
from bot.support.markup import plain
from state.notes import Note

_SHOWN = 5
_TOLD = Note("findings", list[str])
_FINDINGS = phrase("New findings in your files: {count}. `rada check` lists them all.\n\n{lines}")


def feature(rada: Context) -> Feature:
    passed = Passed()

    def tell(chat: str, findings: list[Finding], are_all: bool) -> None:
        by_key = {_key(finding): finding for finding in findings}
        with rada.store.db.transaction():
            told = rada.store.notes.get(_TOLD) or []
            rada.store.notes.set(_TOLD, sorted(by_key if are_all else {*by_key, *told}))
            if new := [finding for key, finding in by_key.items() if key not in told]:
                lines = [
                    f"- {plain(retold(f.text).replace(f'{rada.home.root}/', ''))}"
                    for f in new[:_SHOWN]
                ]
                rada.messenger.say(
                    chat, _FINDINGS(count=len(new), lines="\n".join(lines)), quiet=True
                )

    async def check_all(chat: str) -> None:
        formats = [one for one in rada.registry.formats if not one.is_large]
        findings = await asyncio.to_thread(check_files, rada.home.root, formats, passed)
        for name in rada.home.persona_names():
            with rada.home.reading_once():
                findings += check_budgets(rada.personas, rada.prompts, only=name)
            await asyncio.sleep(0.01)
        tell(chat, findings, are_all=True)

    async def look_around() -> None:
        findings = await asyncio.to_thread(check_layout, rada.home.root)
        if findings and (chat := rada.channels.main_chat()):
            tell(chat, findings, are_all=False)

    def diagnose(report: Report) -> None:
        for finding in check_layout(rada.home.root):
            report.problem(finding.text)

    return Feature(
        chores=[Chore(look_around, 300)],
        check=diagnose,
        listeners=[on(MemoryChanged, lambda event: check_all(event.chat))],
    )


def _key(finding: Finding) -> str:
    same = (finding.rule, finding.file, finding.subject)
    return hashlib.sha256(ascii(same).encode()).hexdigest()[:12]
