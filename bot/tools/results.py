"""A tool's result as the model gets it: within its context, and marked if it is untrusted."""

import re
import secrets
from contextlib import suppress

from bot.tools.base import Scene, ToolError
from bot.turns import envelope
from state import files

FOLDER = "artifacts/results"


def for_model(scene: Scene, tool: str, text: str, source: str) -> str:
    """Part of the caller's transaction. `source` says where untrusted text came from."""
    limit, pointer = scene.budget.result_characters(), ""
    # A page of a file is as long as the limit, and has a line of its own after it.
    if len(text) > limit + 200:
        label = re.sub(r"[^a-z_]", "", tool.lower())[:40]
        name = f"{FOLDER}/{scene.services.now():%F}-{label}-{secrets.token_hex(3)}.txt"
        pointer = f"\nThat is the start of {len(text):,} characters."
        with suppress(ToolError, OSError):
            files.replace(
                scene.path(name, writes=True),
                text.encode(errors="replace")[:3_900_000].decode(errors="ignore"),
            )
            pointer += f" The whole is in {name}: `read_file` reads it in pages."
        text = text[: limit // 2]
    if not source:
        return envelope.as_text(text) + pointer
    scene.services.store.conversations.mark_untrusted(scene.conversation.id)
    return envelope.untrusted(source, text) + pointer
