"""The list of features. Each is a folder in `bot/features/` with a function called `feature`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bot.app.manifests import Manifest, read_manifests

if TYPE_CHECKING:
    from bot.app.parts import Parts
    from bot.home.home import Home

FEATURES = [
    "privacy",
    "facts",
    "settings",
    "history",
    "speech",
    "check",
    "reminders",
    "promises",
    "tracks",
    "goals",
    "lists",
    "briefs",
    "schedules",
    "calendar",
    "agenda",
    "council",
    "tasks",
    "background",
    "skills",
    "documents",
    "files",
    "wiki",
    "tables",
    "charts",
    "web",
    "research",
    "shell",
    "mcp",
    "publish",
    "desk",
    "mail",
    "invoices",
    "money",
    "household",
    "porting",
    "past",
    "starters",
    "sync",
    "probe",
]


def manifests() -> list[Manifest]:
    """Raises FeatureError."""
    return read_manifests(FEATURES)


def build(home: "Home", **given: Any) -> "Parts":
    """Builds the parts, passing `given` on, and their features. Raises FileError."""
    # `rada --help` reads the list, and should not wait for these.
    from bot.app import restored, status
    from bot.app.commands import basics
    from bot.app.parts import Parts
    from bot.app.people import screens, withdrawals
    from bot.app.web import panels

    if home.host and not home.host.knows_all_keys:
        build(home.host)  # A guest's settings are made from the host's.
    parts = Parts(home, **given)
    features = [
        basics(parts),
        status.feature(parts),
        panels.feature(parts),
        restored.feature(parts),
        screens.feature(parts),
        withdrawals.feature(parts),
    ]
    names = [one.name for one in manifests() if not one.host_only] if home.host else FEATURES
    features += [import_module(f"bot.features.{name}").feature(parts) for name in names]
    parts.registry.fill(features)
    home.declare(parts.registry.settings)
    return parts
