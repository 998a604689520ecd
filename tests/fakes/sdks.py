"""Which models the makers' installed SDKs list, and which of them are announced to end."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

# OpenAI's SDK has this only in docstrings: - "tts-1", "tts-1-hd": Announced shutdown date: …
_ANNOUNCEMENT = re.compile(r'- ((?:"[^"]+",?\s*)+):\s+Announced\s+shutdown\s+date:\s+([\d-]+)')


def literals(annotation):
    """Returns the strings that a type names, however deep in unions they are."""
    if isinstance(annotation, str):
        return {annotation}
    return {name for part in get_args(annotation) for name in literals(part)}


@cache
def ending():
    """Returns the last day of each model that OpenAI or Anthropic has announced to end."""
    from anthropic.resources.beta.messages.messages import DEPRECATED_MODELS

    days = dict(DEPRECATED_MODELS)
    for path in (Path(find_spec("openai").origin).parent / "types").rglob("*.py"):
        for names, day in _ANNOUNCEMENT.findall(path.read_text()):
            days |= dict.fromkeys(re.findall(r'"([^"]+)"', names), day)
    return days
