"""Adds one thing to its note, links that both ways, and keeps the index."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from bot.core.tools import Action, ToolContext, ToolError, Trace
from bot.features.wiki import placing, updated
from bot.features.wiki.vault import Vault, is_index, is_rules_file, links_in
from bot.features.wiki.writer import Saved
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import block, code, diff, plain
from bot.support.wording import listed, paragraphs
from state import shelf
from state.logs import ID_PATTERN
from state.pages import one_line
from state.passages import vault_of
from workspaces.boundaries import Level

_LONGEST = 30_000
_MOST_NOTES = 12
_SHOWN = 36
_NO_NAME = re.compile(r'[#|^:\[\]\\*?"<>\x00-\x1f]|(^|/)\.')


class Line(Struct):
    note: str
    text: str


def file_in_wiki(
    context: ToolContext,
    note: str,
    text: str,
    source: str = "",
    section: str = "",
    related: tuple[str, ...] = (),
    head: str = "",
    index_line: str = "",
    index_section: str = "",
    also: tuple[Line, ...] = (),
) -> Action:
    """File a link, a thought, a document, a report or a conversation. `open_wiki` tells how."""
    if not 0 < len(text.strip()) + len(head) <= _LONGEST or len(related) + len(also) > _MOST_NOTES:
        raise ToolError(
            f"Give a `text` of up to {_LONGEST:,} characters, and up to {_MOST_NOTES} other notes."
        )
    vault, name = _locate(context, note)
    draft = _Draft(context, vault)
    is_new = name not in vault.notes
    if is_new:
        vault.add(name)
    linked = [one for one in dict.fromkeys(map(draft.existing, related)) if one != name]
    entry = draft.with_live_links(name, _dated(context, text.strip(), source))
    own = draft.text(name)
    if is_new:
        own = draft.with_live_links(name, _head(head, name))
    is_filed = entry in own
    if not is_filed:
        draft.put(name, placing.with_entry(own, entry, one_line(section)))
    for other in linked:
        draft.link(name, other)
        draft.link(other, name)
    index = draft.list_in_index(name, one_line(index_line), one_line(index_section))
    for line in also:
        other = draft.existing(line.note)
        added = draft.with_live_links(other, line.text.strip())
        if not (is_filed and added in draft.text(other)):
            draft.put(other, placing.with_entry(draft.text(other), added))
    if not draft.texts:
        raise ToolError("That is filed there already.")
    for changed, whole in draft.texts.items():
        draft.texts[changed] = updated.set_to(context.now.date(), whole, head)

    title = plain(PurePosixPath(name).stem)
    names = [plain(PurePosixPath(one).stem) for one in linked]
    wording = paragraphs(
        block(f"{own}{entry}" if is_new else entry),
        tr("It is linked both ways with {notes}.", notes=listed(names)) if names else "",
        tr("The index gets a line for it.") if index else "",
        *(f"{plain(PurePosixPath(one.note).stem)}: {code(one.text)}" for one in also),
    )
    summary = tr("file this in a new note, {note}", note=title)
    if not is_new:
        summary = tr("file this in {note}", note=title)
    contents = draft.contents()
    return Action(
        Effects(Level.WRITE, writes=tuple(contents), files=1),
        summary,
        str,
        draft.additions(),
        trace=Trace(outcome=tr("📓 Filed in {note}: {text}", note=title, text=plain(_start(text)))),
        wording=wording,
        contents=contents,
    )


class _Draft:
    """It holds the notes as the filing would leave them."""

    def __init__(self, context: ToolContext, vault: Vault) -> None:
        self._context = context
        self._vault = vault
        self._saved: dict[str, Saved] = {}
        self.texts: dict[str, str] = {}

    def text(self, note: str) -> str:
        if note not in self._saved:
            self._saved[note] = Saved.read(self._context.path(str(self._vault.root / note)))
        return self.texts.get(note, self._saved[note].plain)

    def put(self, note: str, text: str) -> None:
        self._context.path(str(self._vault.root / note), writes=True)
        self.texts[note] = text

    def existing(self, written: str) -> str:
        target = written.strip("[] ").partition("|")[0]
        target = str(Path(target).expanduser()).removeprefix(f"{self._vault.root}/")
        found = self._vault.resolve(target) or self._vault.by_alias(target)
        if not found.lower().endswith(".md") or is_rules_file(found):
            raise self._no_such(target)
        return found

    def with_live_links(self, note: str, text: str) -> str:
        """Obsidian does not open a note by its alias alone."""
        vault = self._vault
        for link in list(links_in(text)):
            if link.target and not vault.resolve(link.target, note):
                meant = vault.by_alias(link.target) if link.is_wiki_link else ""
                if not meant:
                    raise self._no_such(link.target)
                text = text.replace(link.written, link.to(vault.link_name(meant), link.target))
        return text

    def link(self, note: str, to: str) -> None:
        if to not in self._vault.targets(note, self.text(note)):
            self.put(note, placing.with_backlink(self.text(note), self._vault.link_name(to)))

    def list_in_index(self, note: str, line: str, heading: str) -> str:
        """Returns the index, if it gets a line. A note that was left out of it is left so."""
        vault = self._vault
        paths = self._context.paths
        indexes = [one for one in vault.indexes_above(note) if paths.is_searched(vault.root / one)]
        is_wanted = (line or note not in vault.notes) and not is_index(note)
        if not (indexes and is_wanted) or any(
            note in vault.targets(i, self.text(i)) for i in indexes
        ):
            return ""
        index = indexes[0]
        line = self.with_live_links(index, line)
        if note not in vault.targets(index, line):
            line = f"- [[{vault.link_name(note)}]]" + (f" – {line.lstrip('- ')}" if line else "")
        elif not line.startswith(("-", "*", "+", "|")):
            line = f"- {line}"
        self.put(index, placing.with_listing(vault, index, self.text(index), note, line, heading))
        return index

    def contents(self) -> dict[Path, bytes]:
        changes = (self._saved[note].with_text(text) for note, text in self.texts.items())
        return {one.note.path: one.data for one in changes}

    def additions(self) -> str:
        """Gives only the new lines, so that an edit elsewhere in a note needs no second tap."""
        parts = []
        for note, text in self.texts.items():
            hunks = self._saved[note].with_text(text).patch.hunks
            added = "\n".join(line for hunk in hunks for line in hunk.new if line.strip())
            parts.append(f"{code(note)}\n{diff('', added)}")
        return "\n".join(parts)

    def _no_such(self, target: str) -> ToolError:
        paths = self._context.paths
        like = [
            one for one in self._vault.like(target) if paths.is_searched(self._vault.root / one)
        ]
        hint = f" These are near: {', '.join(like)}." if like else ""
        return ToolError(f"Not filed: there is no note {target}, and no link may be dead.{hint}")


def _locate(context: ToolContext, written: str) -> tuple[Vault, str]:
    """Returns the vault, and the name of the note in it, which may be a new one."""
    roots = context.paths.home.vaults
    target = written.strip().removeprefix("[[").removesuffix("]]")
    if target.startswith(("/", "~")):
        path = str(context.path(target, writes=True))
        roots = [vault_of(path, roots)]
        target = path.removeprefix(f"{roots[0]}/")
    if not (roots and all(roots)):
        raise ToolError("That is in no wiki. The person names theirs with /wiki.")
    vaults = [Vault(Path(root)) for root in roots if Path(root).is_dir()]
    found = [(one, name) for one in vaults for name in _meant(one, target)]
    if len(found) > 1 or (len(vaults) != 1 and not found):
        names: Sequence[str] = [f"{one.root}/{name}" for one, name in found] or roots
        raise ToolError(f"Give the note's whole path, in: {', '.join(names)}.")
    name = target if target.lower().endswith(".md") else f"{target}.md"
    if not found and (_NO_NAME.search(name) or len(name) > 200):
        raise ToolError('A new note needs a name that links can hold, without # | ^ : [ ] * ? "')
    vault, name = found[0] if found else (vaults[0], name)
    if is_rules_file(name):
        raise ToolError("Nothing is filed in the wiki's rules.")
    return vault, name


def _meant(vault: Vault, target: str) -> list[str]:
    notes = [one for one in vault.fitting(target) if one in vault.notes]
    whole = [one for one in notes if one.count("/") == target.count("/")]
    return whole or notes or list(filter(None, [vault.by_alias(target)]))


def _head(given: str, name: str) -> str:
    head = given.strip() if "\n" in given.strip() or given.startswith("#") else ""
    has_title = re.search(r"(?m)^# ", head)
    return f"{head}\n" if has_title else f"{head}\n# {PurePosixPath(name).stem}\n".lstrip()


def _dated(context: ToolContext, text: str, source: str) -> str:
    """The wiki cannot open Rada's own links, so those are named in words."""
    source = one_line(source)[:500]
    if shelf.names_document(source):
        card = context.card(source)
        is_named = card.title in text or card.name in text
        source = "" if is_named else f"{card.title}, {card.day or card.sent}"
    elif not source or re.search(ID_PATTERN, source):
        source = tr("a conversation with Rada")
    lacking = [one for one in (str(context.now.date()), source) if one not in text]
    if not lacking:
        return text
    is_long = "\n" in text or text.startswith("#")
    return text + ("\n\n" if is_long else " ") + f"({', '.join(lacking)})"


def _start(text: str) -> str:
    """By these words the person tells two filings in one note apart."""
    words = re.sub(r"\]\(\S*\)|[\[\]*#>]", "", text).lstrip("- \n")
    words = re.sub(r"^\d{4}-\d\d-\d\d\W*|( \([^()]*\))+\s*$", "", words)
    return textwrap.shorten(words, _SHOWN, placeholder="…")
