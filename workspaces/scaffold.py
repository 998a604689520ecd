"""The files of a new persona."""

from collections.abc import Container, Sequence

from common.front_matter import page_with
from workspaces.persona import STARTERS

_OWN_FILES = ["read_file", "list_files", "write_file", "edit_file"]
TOOLS = {
    "advisor": [*_OWN_FILES, "promise", "track", "change_reminder", "propose_persona"],
    "agent": [*_OWN_FILES, "search_files", "move_files", "handoff", "plan_files", "background"],
}


def usual_tools(kind: str, known: Container[str]) -> list[str]:
    """Leaves out those that are not `known`, since their feature has been removed."""
    return [tool for tool in TOOLS[kind] if tool in known]


def files_for(
    kind: str, title: str, role: str, tools: Sequence[str], **more: object
) -> dict[str, str]:
    """Returns each file's text by its name. `role` stands above the template's instructions."""
    files = {path.name: path.read_text("utf-8") for path in (STARTERS / f"_{kind}").glob("*.md")}
    keys: dict[str, object] = {"title": title}
    if kind == "agent":
        keys["council"] = False
    rules = {"tools": list(dict.fromkeys(tools)), **more, "never": [], "confirm_above": "write"}
    return files | {
        "AGENTS.md": page_with(keys, f"{role}\n\n{files['AGENTS.md']}"),
        "BOUNDARIES.md": page_with(rules, ""),
    }
