"""Adapts skills from elsewhere, and writes Rada's in the Agent Skills specification's form."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from zlib import crc32

import yaml

from common.front_matter import join_page, page_with, split_page
from workspaces.fields import Fields
from workspaces.skills import ORIGIN, Skill, parse_skill
from workspaces.text import FileError, decode, fold, read_text

_POLISH = {"nazwa": "name", "opis": "description", "wyzwalacze": "triggers"}


def adapted(files: Mapping[str, bytes], place: str, source: str, today: date) -> dict[str, bytes]:
    """Gives a skill's folder as Rada keeps it at `place`. Raises FileError."""
    main = next((name for name in files if name.lower() == "skill.md"), "SKILL.md")
    path = Path(source, main)
    text = decode(files.get(main, b""), path)
    front, body = split_page(text)
    if front is not None:
        keys = re.compile(rf"(?im)^({'|'.join(_POLISH)})(?=\s*:)")
        front = keys.sub(lambda key: _POLISH[key[0].lower()], front)
        front = re.sub(r"(?m)^[\w-]+(?=\s*:)", _apart, front)
        try:
            Fields.parse(front, path)
        except FileError:  # JSON5 has comments, and YAML has other ones.
            front = re.sub(r"(?m)^metadata:.*\n(?:[ \t}\]].*\n|\n)*", "", front)
    text = join_page(front, body)
    parse_skill(text, Path(place, "SKILL.md"))
    others = {name: data for name, data in files.items() if name != main}
    return {**others, "SKILL.md": text.encode(), ORIGIN: origin_record(source, today)}


def _apart(key: re.Match[str]) -> str:
    """Another program's key, such as `trigger`, must not pass for a slip in one of Rada's."""
    name = key[0].lower()
    own = _POLISH.values()
    is_near = name not in own and get_close_matches(name, own, cutoff=0.85)
    return f"as_imported_{key[0]}" if is_near else key[0]


def origin_record(source: str, today: date) -> bytes:
    record = {"source": source, "copied": today}
    return yaml.safe_dump(record, allow_unicode=True, width=4096).encode()


def origin_of(skill: Skill) -> str:
    path = skill.path.with_name(ORIGIN)
    return Fields.parse(read_text(path), path).text("source")


def slug(name: str) -> str:
    plain = re.sub(r"[^a-z0-9]+", "-", fold(name))[:60].strip("-")
    return plain or f"skill-{crc32(name.encode()):08x}"


def by_specification(skill: Skill, name: str) -> str:
    keys: dict[str, object] = {"name": name, "description": skill.description[:1024] or name}
    front, body = split_page(skill.text)
    # Where earlier imports have written the folder's name in the place of {baseDir}.
    folder = re.escape(f"skills/{skill.path.parent.name}/")
    body = re.sub(rf"(?<![\w/.]){folder}", f".agents/skills/{name}/", body)
    fields = Fields.parse(front or "", skill.path)
    metadata = {}
    for key, longest in (("license", 1000), ("compatibility", 500), ("allowed-tools", 1000)):
        with suppress(FileError):
            if value := " ".join(fields.texts(key.replace("-", "_"), separator="\n")):
                keys[key] = value[:longest]
    with suppress(FileError):
        section = fields.section("metadata")
        for key in section:
            with suppress(FileError):
                metadata[key] = section.text(key)
    if skill.triggers:
        metadata["triggers"] = ", ".join(skill.triggers)
    if metadata:
        keys["metadata"] = metadata
    return page_with(keys, body)
