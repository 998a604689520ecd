"""BOUNDARIES.md as rules: the one source for both the prompt and the gate."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from workspaces.frontmatter import read_page

ALWAYS_GRANTED = ("recall", "remember", "forget", "remind", "notify", "use_skill")
OWN_WRITABLE = ("artifacts", "tasks", "knowledge")

_KEYS = ("tools", "read", "write", "network", "never", "confirm_above", "confirm")


class Level(IntEnum):
    READ = 0
    WRITE = 1
    EXTERNAL = 2
    DESTRUCTIVE = 3

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Boundaries:
    tools: tuple[str, ...] = ()
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    never: tuple[Path, ...] = ()
    confirm_above: Level = Level.WRITE
    confirm_files_over: int = 10
    confirm_paths: tuple[Path, ...] = ()
    prose: str = ""

    def grants(self, tool: str) -> bool:
        return tool in ALWAYS_GRANTED or tool in self.tools

    def describe(self) -> str:
        lines = []
        if self.tools:
            own = ", ".join(f"{folder}/" for folder in OWN_WRITABLE)
            lines.append(
                f"Relative paths start at your folder. You may read it and write in {own}."
            )
            for label, paths in (
                ("You may also read", self.read),
                ("You may also read and write", self.write),
                ("Never touch", self.never),
            ):
                if paths:
                    lines.append(f"{label}: {', '.join(map(str, paths))}.")
            lines.append(
                "For a risky action, just call the tool: the person is shown Approve and Deny."
            )
        return "\n".join([*lines, self.prose]).strip()


def load_boundaries(path: Path) -> Boundaries:
    """Raises FileError. A misspelt key is an error too: it could be a `never` that was meant."""
    fields, prose = read_page(path, _KEYS)
    fields.allow_only(_KEYS)
    confirm = fields.section("confirm")
    confirm.allow_only(("files_over", "paths", "download_over"))
    level = fields.choice("confirm_above", [str(level) for level in Level], "write")
    return Boundaries(
        tools=tuple(tool.lower() for tool in fields.texts("tools", separator=r"[,; ]")),
        read=fields.paths("read", path.parent),
        write=fields.paths("write", path.parent),
        never=fields.paths("never", path.parent),
        confirm_above=Level[level.upper()],
        confirm_files_over=confirm.number("files_over", Boundaries.confirm_files_over, least=0),
        confirm_paths=confirm.paths("paths", path.parent),
        prose=prose,
    )
