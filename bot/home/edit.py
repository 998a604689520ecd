"""Changes one value in a YAML text, and leaves the person's layout and comments as they are."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import asdict, replace

from bot.home.model_settings import ModelSettings
from bot.home.settings import Settings, load_settings, parse_settings
from common.text import Text
from state import files
from workspaces.fields import Fields, key_name
from workspaces.text import FileError, read_text
from workspaces.yaml_text import normalize


def add_owner(path: Path, channel: str, owner: str) -> None:
    """Adds to `owners` in that channel's section. Raises FileError."""
    stamp = files.stamp(path)
    text = read_text(path)
    section = Fields.parse(text, path).section(channel)
    owners = dict.fromkeys([*section.texts("owners", separator="[,; ]"), owner])
    # A number is written with no quotation marks.
    written = [int(one) if re.fullmatch("[1-9][0-9]*", one) else one for one in owners]
    changed = with_value(text, path, (channel, "owners"), written)
    if not files.replace(path, changed, expecting=stamp):
        raise _not_edited(path, (channel, "owners"), f" {_in_flow_style(written)}")


def set_server(path: Path, machine: str) -> None:
    _change(path, ("serve_on",), f" {machine}", replace(load_settings(path), serve_on=machine))


def set_default_persona(path: Path, name: str) -> None:
    wanted = replace(load_settings(path), default_persona=name)
    _change(path, ("default_persona",), f" {name}", wanted)


def set_machine(local_path: Path, machine: str) -> None:
    text = normalize(read_text(local_path), local_path)
    files.replace(local_path, _with_text(text, ("machine",), f" {machine}"))


def set_model(path: Path, model: ModelSettings) -> None:
    _change(path, ("model",), model_yaml(model), replace(load_settings(path), model=model))


def with_value(text: str, path: Path, keys: tuple[str, ...], value: object) -> str:
    """Gives the YAML with that one value set. Raises FileError if anything else would change."""
    text = normalize(text, path)
    written = _in_flow_style(value)
    if isinstance(value, str) and re.fullmatch(r"\d[\d:-]*", value):
        written = value  # Rada reads a time as it stands.
    changed = _with_text(text, keys, f" {written}")
    with suppress(yaml.YAMLError):
        wanted = _merged(
            yaml.load(text, yaml.BaseLoader), keys, yaml.load(written, yaml.BaseLoader)
        )
        if _plain(yaml.load(changed, yaml.BaseLoader)) == _plain(wanted):
            return changed
    raise _not_edited(path, keys, f" {written}")


def value_at(text: str, path: Path, keys: tuple[str, ...]) -> Any:
    """Gives what stands under those keys, as texts, lists and mappings, or else None."""
    value: Any = _plain(yaml.load(normalize(text, path), yaml.BaseLoader))
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def without_key(text: str, path: Path, name: str) -> str:
    """Gives the YAML without that one key of its top level."""
    text = normalize(text, path)
    if entry := _entry(text, name):
        return _without_lines(text, entry[0].start_mark.index, _end(entry[1]))
    return text


def with_item(text: str, path: Path, name: str, place: int, item: object) -> str:
    """Gives the YAML with one item of a list replaced, or added at the end. None removes it.

    The other items keep their lines and their comments.
    """
    text = normalize(text, path)
    entry = _entry(text, name)
    node = entry[1] if entry else None
    if not isinstance(node, yaml.SequenceNode) or node.flow_style:
        items = list(value_at(text, path, (name,)) or [])
        items[place : place + 1] = [] if item is None else [item]
        return with_value(text, path, (name,), items)
    written = _in_flow_style(item)
    if place >= len(node.value):
        at = _end_of_line(text, _end(node))
        return f"{text[:at]}\n{' ' * node.start_mark.column}- {written}{text[at:]}"
    start = node.value[place].start_mark.index
    end = _end(node.value[place])
    if item is None:
        return _without_lines(text, text.rindex("-", 0, start), end)
    return text[:start] + written + text[start + len(text[start:end].rstrip()) :]


def _in_flow_style(value: object) -> str:
    options: dict[str, Any] = {"allow_unicode": True, "width": 4096, "sort_keys": False}
    return str(yaml.safe_dump([value], default_flow_style=True, **options))[1:-2]


def _entry(text: str, name: str) -> tuple[yaml.Node, yaml.Node] | None:
    node = yaml.compose(text, yaml.BaseLoader)
    entries = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((entry for entry in entries if key_name(entry[0].value) == name), None)


def _end_of_line(text: str, end: int) -> int:
    """Says where the line ends that holds the last character before `end`."""
    found = text.find("\n", end - 1)
    return len(text) if found < 0 else found


def _without_lines(text: str, start: int, end: int) -> str:
    return text[: text.rfind("\n", 0, start) + 1] + text[_end_of_line(text, end) + 1 :]


def _merged(data: object, keys: tuple[str, ...], value: object) -> object:
    if not keys:
        return value
    own = {key_name(k): v for k, v in data.items()} if isinstance(data, dict) else {}
    return {**own, keys[0]: _merged(own.get(keys[0]), keys[1:], value)}


def _plain(data: object) -> object:
    if isinstance(data, list):
        return list(map(_plain, data))
    return {key_name(k): _plain(v) for k, v in data.items()} if isinstance(data, dict) else data


def model_yaml(model: ModelSettings) -> str:
    """Gives what follows `model:`."""
    default = asdict(ModelSettings(api=""))
    values = {key: value for key, value in asdict(model).items() if value != default[key]}
    lines = yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=1000).splitlines()
    return "".join(f"\n  {line}" for line in lines)


def _change(path: Path, keys: tuple[str, ...], value: str, wanted: Settings) -> None:
    """Writes only if the new text means exactly `wanted`."""
    stamp = files.stamp(path)
    text = normalize(read_text(path), path)
    changed = _with_text(text, keys, value)
    with suppress(FileError):
        is_as_wanted = parse_settings(changed, path)[0] == wanted
        if is_as_wanted and files.replace(path, changed, expecting=stamp):
            return
    raise _not_edited(path, keys, value)


def _not_edited(path: Path, keys: tuple[str, ...], value: str) -> FileError:
    line = f"{'.'.join(keys)}:{value}"
    return FileError(path, Text("could not be edited. Write this by hand: {line}", line=line))


def _with_text(text: str, keys: tuple[str, ...], value: str) -> str:
    """`value` is what follows the last key's colon."""
    return _set(text, yaml.compose(text, yaml.BaseLoader), keys, value)


def _set(text: str, node: yaml.Node | None, keys: tuple[str, ...], value: str) -> str:
    if not isinstance(node, yaml.MappingNode):
        return f"{text.rstrip()}\n{keys[0]}:{_nested(keys[1:], value)}\n".lstrip()
    for key, child in node.value:
        if key_name(key.value) != keys[0]:
            continue
        if keys[1:] and isinstance(child, yaml.MappingNode):
            return _set(text, child, keys[1:], value)
        return f"{text[: key.end_mark.index]}:{_nested(keys[1:], value)}{text[_end(child) :]}"
    entry = f"{keys[0]}:{_nested(keys[1:], value)}"
    if node.flow_style:
        at = node.start_mark.index + 1
        return f"{text[:at]}{entry}{', ' if node.value else ''}{text[at:]}"
    # After the last entry's line, so that each comment stays with its key.
    at = _end_of_line(text, _end(node))
    return f"{text[:at]}\n{' ' * node.value[-1][0].start_mark.column}{entry}{text[at:]}"


def _end(node: yaml.Node) -> int:
    """A block's own end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index)


def _nested(keys: tuple[str, ...], value: str) -> str:
    return f" {{{keys[0]}:{_nested(keys[1:], value)}}}" if keys else value
