"""The files of a new persona."""

from collections.abc import Mapping, Sequence

import yaml

from workspaces.persona import STARTERS

_OWN_FILES = ["read_file", "list_files", "write_file", "edit_file"]
TOOLS = {
    "advisor": [*_OWN_FILES, "promise", "track", "change_reminder", "propose_persona"],
    "agent": [*_OWN_FILES, "search_files", "move_files", "handoff", "plan_files", "background"],
}


def files_for(
    kind: str, title: str, role: str, tools: Sequence[str] = (), **more: object
) -> dict[str, str]:
    """`role` stands above the template's instructions."""
    files = {path.name: path.read_text("utf-8") for path in (STARTERS / f"_{kind}").glob("*.md")}
    keys = {"title": title, **({"council": False} if kind == "agent" else {})}
    rules = {"tools": list(dict.fromkeys([*TOOLS[kind], *tools])), **more}
    return files | {
        "AGENTS.md": f"{front_matter(keys)}{role}\n\n{files['AGENTS.md']}",
        "BOUNDARIES.md": front_matter({**rules, "never": [], "confirm_above": "write"}),
    }


def front_matter(keys: Mapping[str, object]) -> str:
    lines = (
        yaml.safe_dump(
            {key: value},
            allow_unicode=True,
            width=4096,
            default_flow_style=None if isinstance(value, list) else False,
        )
        for key, value in keys.items()
    )
    return f"---\n{''.join(lines)}---\n"
