"""Reads each feature's `feature.toml`, which says what can be known without importing its code.

    requires = ["reminders"]

    [commands]
    water = "show today's water"

A feature without that file requires nothing, and has no shell command.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "features"
_KEYS = "`requires`, `host_only` and `commands`"
_LIST = "FEATURES in bot/app/features.py"


class FeatureError(Exception):
    """The listed features cannot run together. The message says how to mend that."""


@dataclass(frozen=True)
class Manifest:
    name: str
    requires: Sequence[str] = ()
    """The features that it imports, or relies on in any other way."""
    commands: Mapping[str, str] = field(default_factory=dict)
    """Each shell command's name, with its line in `rada --help`."""
    host_only: bool = False
    """It works with the machine's own programs or folders, so a guest's home lacks it."""

    def module_of(self, command: str) -> str:
        return f"bot.features.{self.name}.{command}_command"


def read_manifests(names: Sequence[str], folder: Path = FOLDER) -> list[Manifest]:
    """Raises FeatureError if a feature has no folder, or requires one that is not in `names`."""
    manifests = [_read(folder / name) for name in names]
    problems = [
        f"The feature {manifest.name} requires {required}, which is not in {_LIST}. "
        f"Put {required} back, or remove {manifest.name} too."
        for manifest in manifests
        for required in manifest.requires
        if required not in names
    ]
    if problems:
        raise FeatureError("\n".join(problems))
    return manifests


def _read(folder: Path) -> Manifest:
    if not (folder / "__init__.py").is_file():
        raise FeatureError(f"There is no feature in {folder}. Take {folder.name} out of {_LIST}.")
    path = folder / "feature.toml"
    if not path.exists():
        return Manifest(folder.name)
    try:
        return Manifest(folder.name, **tomllib.loads(path.read_text("utf-8")))
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise FeatureError(f"{path}: {error}. It takes {_KEYS}.") from None
