"""The list of features. Each is a folder in `bot/features/` with a function called `feature`."""

from importlib import import_module
from typing import Any

from bot.app import restored, status
from bot.app.commands import basics
from bot.app.parts import Parts
from bot.app.web import panels
from bot.home.home import Home

FEATURES = [
    "facts",
    "settings",
    "history",
    "speech",
    "check",
    "reminders",
    "promises",
    "tracks",
    "briefs",
    "schedules",
    "calendar",
    "council",
    "tasks",
    "background",
    "skills",
    "files",
    "tables",
    "charts",
    "web",
    "shell",
    "mcp",
    "publish",
    "mail",
    "invoices",
    "porting",
    "past",
    "starters",
    "sync",
]


def build(home: Home, **given: Any) -> Parts:
    """The parts with their features. `given` is for `Parts`. Raises FileError."""
    parts = Parts(home, **given)
    features = [
        basics(parts),
        status.feature(parts),
        panels.feature(parts),
        restored.feature(parts),
    ]
    features += [import_module(f"bot.features.{name}").feature(parts) for name in FEATURES]
    parts.registry.features = features
    home.declare([setting for feature in features for setting in feature.settings])
    return parts
