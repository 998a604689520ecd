"""A plan holds what an import would write, and all that the person should know about it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from bot.core.trees import Tree, text_of
from state.files import numbered

ORIGINALS = "artifacts/originals"


@dataclass
class Plan:
    name: str
    origin: str
    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)
    """Each source file goes to its path here."""
    left: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    schedule: tuple[str, str] | None = None
    """It holds the keys proposed for HEARTBEAT.md, and its text with them switched on."""
    state: dict[str, str] = field(default_factory=dict)
    """These are the persona's page, logs and journal entries, from an export that has them."""

    def put(self, source: str, target: str, content: bytes | str) -> None:
        """Puts it under another name if that one is taken."""
        suffix = PurePosixPath(target).suffix
        names = numbered(target.removesuffix(suffix), suffix)
        free = next(name for name in names if name not in self.files)
        self.files[free] = content if isinstance(content, bytes) else content.encode()
        self.moves[source] = free

    def append(self, source: str, target: str, text: str) -> None:
        before = self.text(target).rstrip()
        self.files[target] = f"{before}\n\n{text.strip()}\n".lstrip().encode()
        self.moves[source] = target

    def text(self, target: str) -> str:
        return text_of(self.files.get(target, b"")) or ""

    def keep_originals(self, tree: Tree) -> None:
        """Keeps the original of each file that has lost or changed a line."""
        changed = []
        for source, target in list(self.moves.items()):
            if source in tree.files and tree.files[source] != self.files[target]:
                now = {line.strip() for line in self.text(target).split("\n")}
                lines = (line.strip() for line in (text_of(tree.files[source]) or "").split("\n"))
                gone = [line for line in lines if line and line not in now]
                if gone:
                    self.files[f"{ORIGINALS}/{source}.txt"] = tree.files[source]
                    changed += [f"  {source}: {line}" for line in gone[:10]]
                if len(gone) > 10:
                    changed.append(f"  {source}: and {len(gone) - 10} more")
        if changed:
            title = (
                f"These lines are reworded or left out; {ORIGINALS}/ has their files as they were:"
            )
            self.notes.append("\n".join([title, *changed]))
