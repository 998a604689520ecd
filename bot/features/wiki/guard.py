"""Every tool's writing in a vault comes through here, for its rules, its Always and its Undo."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from bot.core import receipts
from bot.core.addresses import ADDRESS
from bot.core.events import NotesWillChange
from bot.core.tools import Action, ToolContext, ToolError
from bot.features.wiki import rules, updated
from bot.features.wiki.vault import is_rules_file, links_in
from bot.features.wiki.writer import UNWRITE, Change, Saved, Writer
from bot.memory.audience import is_kept_local
from bot.support.languages import tr
from bot.support.markup import plain
from bot.support.wording import listed
from common.front_matter import split_page
from state.passages import vault_of

_MOST_WORDS_LOST = 40
_LARGEST_SHARE = 0.25
_ALWAYS_SMALL = 5
_NAMED = 3
_LOADS = re.compile(r"!\[(?!\[)[^\n]*|<(?!https?://)[a-zA-Z][^\n]*|`\$?=[^\n]*")
"""An editor loads a picture, HTML or a query as soon as the note is opened."""
_RUNS = re.compile(r"(?im)<%|^[\s>]*(?:```|~~~)+\s*(?:dataview|js-|run-|meta-bind|button)")


@dataclass(eq=False, repr=False)
class Guard:
    rules: rules.Keeper
    writer: Writer

    def on_change(self, event: NotesWillChange) -> Action | None:
        """A move or a deletion stays as it is, and always asks."""
        context = event.context
        action = event.action
        all_vaults = context.paths.home.vaults
        vaults = {vault_of(str(path), all_vaults) for path in action.effects.writes}
        for vault in sorted(filter(None, vaults)):
            marker = self.rules.marker(vault)
            if marker and context.persona.shared_memory and not context.is_in_view(marker):
                raise ToolError(f"{rules.TEXTS['read first']} {self.rules.for_model(vault)}")
        is_notes = all(path.suffix.lower() == ".md" for path in action.contents)
        if not (action.contents and is_notes and len(vaults) == 1 and all(vaults)):
            return None
        changes = [_change(path, data) for path, data in action.contents.items()]
        if not all(map(_can_be_stored, changes)):
            return None
        for change in changes:
            _require_seen(context, change)
        (vault,) = vaults
        followed = self.rules.followed(vault)
        is_gentle = _is_for_all(context) and all(
            _is_gentle(context, one, vault, followed) for one in changes
        )
        names = [plain(one.note.path.stem) for one in changes[:_NAMED]]
        said = action.trace.outcome or tr("📓 Changed in your wiki: {notes}", notes=listed(names))

        def run() -> str:
            written = self.writer.save(changes)
            messenger = self.writer.messenger
            receipts.leave(
                messenger, context.conversation, context.persona, said, (UNWRITE, written)
            )
            shown = ", ".join(context.paths.shown(one.note.path) for one in changes[:50])
            return f"Saved {shown}. The person sees that, with Undo."

        return replace(
            action,
            effects=replace(action.effects, vault=Path(vault) if is_gentle else None),
            run=run,
            touches=tuple(action.contents) if action.is_plan else action.touches,
            is_internal=True,
            is_plan=False,
            pins="",
        )


def _change(path: Path, data: bytes) -> Change:
    note = Saved.read(path)
    return note.with_text(data.decode(note.form.encoding, "surrogateescape"))


def _can_be_stored(change: Change) -> bool:
    """A byte that is no letter cannot be kept for Undo."""
    lines = (line for hunk in change.patch.hunks for line in (*hunk.old, *hunk.new))
    return not any(re.search("[\ud800-\udfff]", line) for line in lines)


def _require_seen(context: ToolContext, change: Change) -> None:
    """A line that the model has not read was written after it looked."""
    shown = context.paths.shown(change.note.path)
    has_read = context.is_in_view(f'source="{shown}">') or context.is_in_view(f"note {shown}:")
    gone = (line.strip() for hunk in change.patch.hunks for line in hunk.old)
    if has_read and not all(map(context.is_in_view, gone)):
        raise ToolError(
            f"Not saved: that would remove lines of {shown} which you have not seen. It may have "
            "been edited since you read it. Read it again."
        )


def _is_for_all(context: ToolContext) -> bool:
    """Every advisor reads the wiki, so nothing private goes there without a tap."""
    is_local = is_kept_local(context.paths.home, context.persona)
    return context.conversation.shared and context.persona.is_heard and not is_local


def _is_gentle(context: ToolContext, change: Change, vault: str, followed: str) -> bool:
    """It adds, or changes a few words, and leaves the front matter and every link as they are.

    Only the day of the change may be set there, if the rules that are `followed` name its key.
    """
    note = change.note
    before = note.text
    after = change.text
    is_hidden = any(part[0] == "." for part in note.path.relative_to(vault).parts)
    if is_hidden or is_rules_file(note.path.name) or _RUNS.search(after):
        return False
    allowed = (before, updated.set_to(context.now.date(), before, followed))
    if note.stamp and split_page(after)[0] not in (split_page(one)[0] for one in allowed):
        return False
    old, new = (Counter(link.written for link in links_in(text)) for text in (before, after))
    if old - new or set(_LOADS.findall(after)) - set(_LOADS.findall(before)):
        return False
    # An address that the model has put together could carry something out when it is opened.
    addresses = set(ADDRESS.findall(after)) - set(ADDRESS.findall(before))
    if not all(context.is_in_view(one.rstrip(".,;:!?*_")) for one in addresses):
        return False
    lost = (Counter(before.split()) - Counter(after.split())).total()
    return lost <= max(min(_MOST_WORDS_LOST, _LARGEST_SHARE * len(before.split())), _ALWAYS_SMALL)
