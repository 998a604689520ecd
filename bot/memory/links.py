"""Opens a [[link]]: a conversation, a persona's own note, or a note of the person's."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from bot.gate.paths import PathPolicy
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.memory.corrections import Marker
from bot.memory.recall import Recall
from common.folders import named
from state import logs, passages, wiki
from state.store import Store
from workspaces.persona import Persona
from workspaces.text import fold, read_text

_FOREIGN = (passages.ADVISED, passages.OWN_OPINION, passages.SENT)


def open_conversation(home: Home, store: Store, persona: Persona, name: str) -> tuple[str, str]:
    """Returns the text, and its source if it holds untrusted text.

    A persona gets its own conversation whole. Of another's it gets the entry, a council's advice,
    and the shared words and files, unless they are guarded.
    """
    log = store.logs.text(name)
    audience = Audience(home, persona)
    marker = Marker(store, audience)
    head = logs.head_of(log)
    if head.origin and any(speaker == "imported" for speaker, _ in logs.entries(log)):
        return "It is a profile that the person imported. They chose which facts to keep.", ""
    is_own = head.persona == persona.name and not persona.is_discreet
    if is_own or (head.persona == logs.IMPORTED and persona.shared_memory):
        return marker.log(log, name), (
            f"the log of {name}" if head.origin or "<untrusted" in log else ""
        )
    entry = store.stream.entry(name)
    cut = passages.whole_log(name, log)
    seen = (one for one in cut if one.kind == "said" and audience.may_find(one.owner))
    said = [marker.marked(one.text, name) for one in seen]
    parts = [str(marker.entry(entry))] if entry and audience.may_find(entry.owner) else []
    if said:
        parts += [f"The person said to {head.persona}:", *said]
    foreign = [one for one in cut if one.source.endswith(_FOREIGN) and audience.may_find(one.owner)]
    for source, pieces in groupby(foreign, lambda one: one.source.partition("]] ")[2]):
        parts += [f"({source})", *(one.text for one in pieces)]
    return "\n\n".join(parts), f"the log of {name}" if foreign else ""


def open_note(home: Home, recall: Recall, persona: Persona, link: str) -> tuple[str, str]:
    """Works like `open_conversation`. It looks at the files, so call it from a thread."""
    policy = PathPolicy(home, persona)
    parts = wiki.parse_link(link)
    # A note's own name may have a # in it.
    found = (
        (policy.locate(str(path)), parts[count:])
        for count in range(1, min(len(parts), 2) + 1)
        for path in _candidates(recall, persona, "#".join(parts[:count]))
    )
    path, places = next((one for one in found if policy.is_searched(one[0])), (None, []))
    if path is None:
        return "", ""
    text = read_text(path)
    for place in filter(None, places):
        text = wiki.part(text, place) or f"(It has no part {place}. The whole:)\n{text}"
    if path.is_relative_to(policy.folder):
        return text, path.name if path.is_relative_to(policy.folder / "knowledge") else ""
    return f"The person's note {policy.shown(path)}:\n{text}", policy.shown(path)


def find_note(folder: Path, link: str) -> Path | None:
    """Finds what `[[link]]` names among a persona's own files."""
    name = fold(re.split(r"[|#]", link)[0].strip().removesuffix(".md"))
    notes = [
        *sorted((folder / "memory").rglob("*.md")),
        *sorted((folder / "knowledge").rglob("*.md")),
        *(named(folder, own) for own in ("AGENTS.md", "SOUL.md", "MEMORY.md")),
    ]
    matches = (path for path in notes if fold(str(path.with_suffix(""))).endswith(f"/{name}"))
    return next(filter(Path.is_file, matches), None)


def _candidates(recall: Recall, persona: Persona, name: str) -> Iterator[Path]:
    own = find_note(persona.folder, name)
    if own and own.parent != persona.folder:
        yield own
    if persona.shared_memory:
        for every_file in (False, True):
            recall.catch_up(patience=5, every_file=every_file)
            paths = recall.index.named(wiki.key(re.sub(r"^(\.*/)+", "", name)))
            yield from filter(Path.is_file, map(Path, paths))
    if own:  # Its SOUL.md comes last: that is in its prompt, and the person's Soul.md is not.
        yield own
