"""`rada new`: a folder for a new advisor or agent, from flags or questions."""

from argparse import Namespace
from pathlib import Path

from bot.api.terminal import UsageError, can_ask, require_free_name
from bot.app.features import build
from bot.core.trees import write_tree
from bot.home.home import Home
from state import history
from workspaces.boundaries import OWN_WRITABLE, parse_boundaries
from workspaces.fields import suggest
from workspaces.persona import command_for
from workspaces.scaffold import TOOLS, files_for


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    registry = parts.registry
    asks = can_ask() and not arguments.yes

    def answer(given: str | None, question: str, default: str = "") -> str:
        if asks and given is None:
            given = input(f"{question} [{default}]: " if default else f"{question}: ")
        return (given or "").strip() or default

    if not (name := answer(arguments.name, "Its name, which is also its command")):
        raise UsageError("Give it a name, as in: rada new garden")
    require_free_name(home, name, list(registry.commands))
    kind = answer(
        arguments.kind, "An advisor, who talks, or an agent, who works", "advisor"
    ).lower()
    if kind not in TOOLS:
        raise UsageError(f'"{kind}" is not a kind of persona. {suggest(kind, TOOLS)}')
    title = answer(arguments.title, "Its title", name[:1].upper() + name[1:])
    role = answer(
        arguments.role, "What is it for, in a sentence", f"You are this person's {name} {kind}."
    )
    folders = {key: getattr(arguments, key) or [] for key in ("read", "write", "projects")}
    if kind == "agent" and not any(folders.values()):
        folders["write"] = list(filter(None, [answer(None, "A folder that it may change, if any")]))
    tools = [*TOOLS[kind], *(arguments.tools or ())]
    for tool in tools:
        if tool not in registry.tools() and "." not in tool:
            raise UsageError(f"--tools: Rada has no tool {tool}. {suggest(tool, registry.tools())}")
    paths = {
        k: [p if p[:1] == "~" else str(Path(p).resolve()) for p in v] for k, v in folders.items()
    }
    files = files_for(kind, title, role, tools, **paths)
    parse_boundaries(files["BOUNDARIES.md"], home.workspaces / name / "BOUNDARIES.md")
    write_tree(
        folder := home.workspaces / name, {path: text.encode() for path, text in files.items()}
    )
    for own in OWN_WRITABLE:
        (folder / own).mkdir()
    history.commit_now(home.root, parts.store.commits, f"Add {name}")
    print(f"Made {folder}. Fill in its AGENTS.md, then write to /{command_for(name)}.")
    return 0
