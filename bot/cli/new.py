"""`rada new` makes a folder for a new advisor or agent, from flags or questions."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from bot.api.terminal import UsageError, can_ask, require_free_name
from bot.app.features import build
from bot.core.trees import write_tree
from bot.home.home import Home
from state import history
from workspaces.boundaries import OWN_WRITABLE, parse_boundaries
from workspaces.fields import suggest
from workspaces.persona import command_for
from workspaces.scaffold import TOOLS, files_for, usual_tools


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    asks = can_ask() and not arguments.yes

    def answer(given: str | None, question: str, default: str = "") -> str:
        if asks and given is None:
            given = input(f"{question} [{default}]: " if default else f"{question}: ")
        return (given or "").strip() or default

    name = answer(arguments.name, "Its name, which is also its command")
    if not name:
        raise UsageError("Give it a name, as in: rada new garden")
    require_free_name(home, name, list(parts.registry.commands))
    question = "An advisor, who talks, or an agent, who works"
    kind = answer(arguments.kind, question, "advisor").lower()
    if kind not in TOOLS:
        raise UsageError(f'"{kind}" is not a kind of persona. {suggest(kind, TOOLS)}')
    title = answer(arguments.title, "Its title", name[:1].upper() + name[1:])
    usual_role = f"You are this person's {name} {kind}."
    role = answer(arguments.role, "What is it for, in a sentence", usual_role)
    folders = {key: getattr(arguments, key) or [] for key in ("read", "write", "projects")}
    if kind == "agent" and not any(folders.values()):
        writable = answer(None, "A folder that it may change, if any")
        folders["write"] = [writable] if writable else []
    known = parts.registry.tools()
    tools = [*usual_tools(kind, known), *(arguments.tools or [])]
    _require_known(tools, known)
    paths = {key: [_absolute(path) for path in listed] for key, listed in folders.items()}
    files = files_for(kind, title, role, tools, **paths)

    folder = home.workspaces / name
    parse_boundaries(files["BOUNDARIES.md"], folder / "BOUNDARIES.md")
    write_tree(folder, {path: text.encode() for path, text in files.items()})
    for own in OWN_WRITABLE:
        (folder / own).mkdir()
    history.commit_now(home.root, parts.store.commits, f"Add {name}")
    print(f"Made {folder}. Fill in its AGENTS.md, then write to /{command_for(name)}.")
    return 0


def _require_known(tools: list[str], known: Collection[str]) -> None:
    for tool in tools:
        is_from_server = "." in tool
        if tool not in known and not is_from_server:
            raise UsageError(f"--tools: Rada has no tool {tool}. {suggest(tool, known)}")


def _absolute(path: str) -> str:
    """A path in the user's folder keeps its `~`, so that it holds on their other machines."""
    return path if path.startswith("~") else str(Path(path).resolve())
