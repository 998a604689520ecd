"""What a guest's settings and personas come to, whatever their files say."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from bot.home.household import Guest
from bot.home.settings import Setting, Settings
from common.text import Text
from workspaces.boundaries import Boundaries
from workspaces.fields import Fields
from workspaces.network import Network
from workspaces.schedule import Heartbeat
from workspaces.text import FileError, read_text

_OWN_KEYS = (
    *("version", "timezone", "language", "default_persona"),
    *("quiet_hours", "approval_wait", "memory", "briefs"),
)


def require_own_keys(text: str, path: Path, more: Sequence[Setting[Any]]) -> None:
    """Raises FileError if a guest's rada.yaml has a key that is the host's."""
    fields = Fields.parse(text, path)
    core = (key for key in Settings.__struct_fields__ if key not in _OWN_KEYS)
    for key in (*core, *(one.key for one in more if not one.is_guests_too)):
        if key in fields:
            raise fields.error(key, Text("is for the household's host to set. Remove it."))


def settings_for(guest: Guest, own: Settings, hosts: Settings) -> Settings:
    ceiling = guest.daily_tokens
    limits = structs.replace(
        hosts.limits,
        daily_tokens=ceiling,
        daily_background_tokens=min(hosts.limits.daily_background_tokens, ceiling),
    )
    return structs.replace(
        own,
        model=hosts.model,
        voice=structs.replace(hosts.voice, language=""),
        memory=structs.replace(own.memory, embeddings=False),  # They take a process of their own.
        limits=limits,
    )


def read_within(root: Path, path: Path) -> str:
    """Every edit of a file reads it first, so this also keeps a guest's store from writing."""
    if ".." in path.parts or not path.is_relative_to(root):
        raise FileError(root, Text("does not hold that file."))
    return read_text(path)


def confined(rules: Boundaries) -> Boundaries:
    """Leaves a persona its own folder and the public internet."""
    listed = tuple(entry for entry in rules.network.listed if entry != "lan")
    network = Network(listed, rules.network.asks_for_others, is_public_only=True)
    return structs.replace(rules, read=(), write=(), projects=(), network=network)


def confined_heartbeat(heartbeat: Heartbeat, folder: Path) -> Heartbeat:
    """It watches only its persona's folder. With nothing left to wake it, it stays asleep."""
    own = tuple(one for one in heartbeat.watch if one.resolve().is_relative_to(folder.resolve()))
    is_asleep = heartbeat.watch and not (own or heartbeat.upcoming)
    return structs.replace(heartbeat, watch=own, every=None if is_asleep else heartbeat.every)
