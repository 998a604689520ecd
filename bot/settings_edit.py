"""Changes one value in rada.yaml, and leaves the person's layout and comments as they are."""

import json
from pathlib import Path

import yaml

from bot.settings import parse_settings
from state import files
from workspaces.fields import key_name
from workspaces.text import FileError, read_text
from workspaces.yaml_text import normalize


def add_owner(path: Path, owner: str) -> None:
    text = read_text(path)
    owners = parse_settings(text, path).owners
    if owner in owners:
        return
    wanted = (*owners, owner)
    text = normalize(text, path)
    value = json.dumps([int(owner) for owner in wanted])
    changed = _set(text, yaml.compose(text, yaml.BaseLoader), ("telegram", "owners"), value)
    try:
        is_right = parse_settings(changed, path).owners == wanted
    except FileError:
        is_right = False
    if not is_right:
        raise FileError(path, f"could not be edited. Set telegram.owners to {value} by hand.")
    files.replace(path, changed)


def _set(text: str, node: yaml.Node | None, keys: tuple[str, ...], value: str) -> str:
    if not isinstance(node, yaml.MappingNode):
        return f"{text.rstrip()}\n{keys[0]}: {_nested(keys[1:], value)}\n".lstrip()
    for key, child in node.value:
        if key_name(key.value) != keys[0]:
            continue
        if keys[1:] and isinstance(child, yaml.MappingNode):
            return _set(text, child, keys[1:], value)
        # A block's own end mark lies past the comments that follow it.
        is_block = isinstance(child, yaml.SequenceNode) and not child.flow_style
        end = (child.value[-1] if is_block else child).end_mark.index
        return f"{text[: key.end_mark.index]}: {_nested(keys[1:], value)}{text[end:]}"
    entry = f"{keys[0]}: {_nested(keys[1:], value)}"
    if node.flow_style:
        at = node.start_mark.index + 1
        return f"{text[:at]}{entry}{', ' * bool(node.value)}{text[at:]}"
    last = node.value[-1][0].start_mark
    return f"{text[: last.index]}{entry}\n{' ' * last.column}{text[last.index :]}"


def _nested(keys: tuple[str, ...], value: str) -> str:
    return f"{{{keys[0]}: {_nested(keys[1:], value)}}}" if keys else value
