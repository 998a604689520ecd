"""Shows a model where in a vault something may belong."""

import asyncio
import posixpath
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bot.core.tools import Action, ToolContext, Trace
from bot.features.wiki import rules
from bot.features.wiki.vault import Vault, is_index, is_rules_file
from bot.gate.rules import Effects
from bot.memory.recall import Query, Recall
from bot.support.languages import tr
from state import wiki
from state.stems import main_stems
from workspaces.boundaries import Level

_FOLDERS = 60
_NOTES = 8
_SUBJECTS = 12
_HEADINGS = 12
_EXCERPT = 160


@dataclass(eq=False, repr=False)
class Looker:
    recall: Recall
    rules: rules.Keeper

    def open_wiki(self, context: ToolContext, about: list[str]) -> Action:
        """Call it before any work in the wiki. It gives its rules, its layout, and the notes on
        each subject.
        """
        vaults = context.paths.home.vaults
        parts: list[str] = []
        trace = Trace()

        async def prepare() -> None:
            parts[:] = [await asyncio.to_thread(self._described, context, v, about) for v in vaults]

        def run() -> str:
            for vault in vaults:
                self.rules.ask_if_needed(context.chat, vault)
            unseen = (one for one in vaults if not context.is_in_view(self.rules.marker(one)))
            trace.advice = "\n\n".join([_HOW, *filter(None, map(self.rules.for_model, unseen))])
            return "\n\n".join(parts)

        summary = tr("look through your wiki")
        return Action(
            Effects(Level.READ),
            summary,
            run,
            is_internal=True,
            source="the wiki",
            trace=trace,
            prepare=prepare,
        )

    def _described(self, context: ToolContext, root: str, about: list[str]) -> str:
        vault = Vault(Path(root))
        notes = [one for one in vault.notes if context.paths.is_searched(vault.root / one)]
        folders = Counter(posixpath.dirname(one) or "." for one in notes).most_common(_FOLDERS)
        lines = [f"The wiki {context.paths.shown(vault.root)} has these folders:"]
        lines.append(", ".join(f"{name}/ ({count})" for name, count in sorted(folders)))
        for index in [one for one in notes if is_index(one)][:_NOTES]:
            sample = next((one for one in vault.text(index).split("\n") if "[[" in one), "")
            lines.append(f"Index {_outline(vault, index)} A line of it: {sample[:_EXCERPT]}")
        open_notes = [one for one in notes if not (is_index(one) or is_rules_file(one))]
        for subject in about[:_SUBJECTS]:
            near = self._near(context, vault, open_notes, subject)
            lines.append(f"\nNotes on {subject}:" if near else f"\nNo note is on {subject}.")
            lines += (f"- {_outline(vault, note)} {words}".strip() for note, words in near.items())
        return "\n".join(lines)

    def _near(
        self, context: ToolContext, vault: Vault, notes: list[str], subject: str
    ) -> dict[str, str]:
        """Gives the notes that are called so, then those that a search finds, with a passage."""
        stems = main_stems(subject)
        common = {one: len(stems & main_stems(one[: -len(".md")])) for one in notes}
        called = sorted(filter(common.get, notes), key=lambda one: (-common[one], len(one)))
        found = dict.fromkeys(called[: _NOTES // 2], "")
        for hit in self.recall.search(context.persona, Query(subject, context.now.date())):
            name = hit.path.removeprefix(f"{vault.root}/")
            if name in common and not found.get(name) and (name in found or len(found) < _NOTES):
                found[name] = f"“{' '.join(hit.text.split())[:_EXCERPT]}”"
        return found


def _outline(vault: Vault, note: str) -> str:
    headings = [one.heading for one in wiki.sections(vault.text(note)) if one.level > 1]
    return f"{note} (sections: {'; '.join(headings[:_HEADINGS])})." if headings else f"{note}."


_HOW = (
    "Add to a note that fits, and make a new one only if none does. Then call file_in_wiki once "
    "for each thing. note: its path in the wiki. text: what to add, in the person's language. "
    "source: the address, the document or the conversation; Rada writes it and today's date after "
    "the text, unless the text has them. section: the heading that it goes under. related: notes "
    "to link both ways. For a new note, head: its front matter and title; index_line and "
    "index_section: its line in the index, and where. also: [{note, text}], further lines that the "
    "rules ask for, as in a log. If the rules want the day of a change in the front matter, give "
    'its key as head, such as "updated", and do not edit it yourself. All but note and text are '
    "optional."
)
