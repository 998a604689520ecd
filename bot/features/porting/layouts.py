"""Finds the personas at a path, and tells whose layout each has."""

from dataclasses import dataclass
from pathlib import Path

from bot.core.trees import Tree, read_tree
from common.folders import named, subfolders
from workspaces.text import FileError, read_text

MANIFEST = ".rada-export.json"
PAGE = "an advisor's page"
EXPORT = "an export from Rada"
_IDENTITY = ("AGENTS.md", "SOUL.md", "CLAUDE.md", "IDENTITY.md")
# Hermes Agent keeps its persona in its home, among its keys, its sessions and its own code.
_HERMES = ("soul.md", "agents.md", "memories", "skills")


@dataclass(frozen=True)
class Found:
    path: Path
    name: str
    layout: str
    tree: Tree


def find_personas(path: Path) -> tuple[list[Found], list[Path]]:
    """Gives the personas, and what lies beside them. Raises FileError."""
    if path.is_file():
        text = read_text(path)
        if not text.strip():
            raise FileError(path, "is empty. Give a Markdown page that describes an advisor.")
        return [Found(path, path.stem, PAGE, Tree({"AGENTS.md": text.encode()}))], []
    if not path.is_dir():
        raise FileError(path, "does not exist. Give a persona's folder, or a Markdown page.")
    agents = named(path, "agenci")
    if _is_persona(path) and not agents.is_dir():
        return [_found(path)], []
    holder = agents if agents.is_dir() and not agents.is_symlink() else path
    folders = [one for one in subfolders(holder) if _is_persona(one) and not one.is_symlink()]
    if not folders:
        raise FileError(path, f"has no {' or '.join(_IDENTITY)}, and nor has a folder in it.")
    beside = {*path.iterdir(), *holder.iterdir()} - {holder, *folders}
    return list(map(_found, folders)), sorted(beside)


def has_personas(folder: Path) -> bool:
    return any(
        map(_is_persona, (folder, *subfolders(folder), *subfolders(named(folder, "agenci"))))
    )


def _is_persona(folder: Path) -> bool:
    return any(named(folder, name).is_file() for name in _IDENTITY)


def _found(folder: Path) -> Found:
    def has(*names: str) -> bool:
        return any(named(folder, name).exists() for name in names)

    name = (folder.parent if folder.name == "workspace" else folder).name.lstrip("._")
    if has(MANIFEST):
        return Found(folder, name, EXPORT, read_tree(folder))
    is_a_home = has("config.yaml", "sessions", "state.db") and not has("AGENTS.md")
    if (has("memories") or is_a_home) and not has("IDENTITY.md", ".agents"):
        return Found(folder, name, "a Hermes Agent home", read_tree(folder, only=_HERMES))
    if has("GRANICE.md", "umiejetnosci", "umiejętności"):
        layout = "an agent with Polish names"
    elif has("memory/MEMORY.md"):
        layout = "a nanobot workspace"
    elif has("IDENTITY.md", "USER.md", "TOOLS.md", "BOOT.md"):
        layout = "an OpenClaw workspace"
    else:
        layout = "an agent project"
    return Found(folder, name, layout, read_tree(folder))
