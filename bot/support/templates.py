"""Loads prompts, which are kept as Markdown beside the code that uses them."""

import re
from pathlib import Path


def load(module_file: str) -> dict[str, str]:
    """Returns each `## name` section of the module's `.md` file. A backslash joins two lines."""
    text = Path(module_file).with_suffix(".md").read_text("utf-8").replace("\\\n", "")
    _, *parts = re.split(r"(?m)^## (.+)\n", text)
    return {name: body.strip("\n") for name, body in zip(parts[::2], parts[1::2], strict=True)}
