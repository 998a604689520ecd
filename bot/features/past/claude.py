"""What Claude's export has besides conversations: a manifest of its parts, and its memories."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from common.front_matter import split_page
from common.text import Text
from state.stems import SENTENCE

MEMORY_KEYS = ("conversations_memory", "memory_files", "project_memories")
NOT_NEEDED = Text(
    "is a part of Claude's export that Rada does not use. Give conversations-000.zip or "
    "memories-000.zip."
)
_USED_PART = re.compile(rb"\b(?:conversations|memories)-\d{1,4}\.zip")
_OTHER_PART = re.compile(
    r"([0-9a-f]{24}-)?(projects|light_metadata|frames|design_chats|feedback)-\d{3}\W*\d?\W?\.zip"
)
_LONGEST_FACT = 500


def parts_listed_in(path: Path) -> list[str]:
    """Returns the parts that are worth downloading. For any file but a manifest there are none."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(200_000).replace(b"\0", b"")
        is_object = re.match(rb"[\xbb-\xff\s]*\{", start)
        has_links = re.search(rb'"(export_)?url"\s*:|"data_files"\s*:', start)
        names = sorted({name.decode() for name in _USED_PART.findall(start)})
        if (
            is_object
            and has_links
            and (names or (b'"data_files"' in start and b"export_url" in start))
        ):
            return names or ["conversations-000.zip", "memories-000.zip"]
    return []


def what_to_download(parts: list[str]) -> Text:
    """The links are left out, since whoever has one may get all the person's chats."""
    return Text(
        "is only the list of Claude's export. Open it, and download {parts} by their links, in a "
        "browser that is signed in to Claude. The links last about a day. Then give Rada those "
        "files, or their folder.",
        parts=", ".join(parts),
    )


def is_other_part(path: Path) -> bool:
    """A file from the phone has its digest before its name."""
    if not (_OTHER_PART.fullmatch(path.name) and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(name.endswith(".json") for name in archive.namelist())


def missing_parts(folder: Path) -> list[str]:
    """Names what a manifest in the folder lists, and the folder lacks, packed or unpacked."""
    listed = {name for one in folder.glob("*manifest*.json") for name in parts_listed_in(one)}
    return sorted(name for name in listed if not any(folder.glob(f"{Path(name).stem}*")))


def memories_as_page(item: dict[str, Any]) -> str:
    """Returns the memories as a profile in Markdown, with a fact in each line."""
    notes = [("", item.get("conversations_memory") or "")]
    for file in item.get("memory_files") or ():
        notes.append((PurePosixPath(file.get("path") or "").stem, file.get("content") or ""))
    notes += (("Project", text) for text in (item.get("project_memories") or {}).values())
    return "\n".join(line for title, text in notes for line in _lines(title, text))


def _lines(title: str, text: str) -> Iterator[str]:
    yield f"## {title}" if title not in ("", "profile") else "# Profile"
    for line in split_page(text)[1].split("\n"):
        heading = re.fullmatch(r"[*_]+([^*_]+)[*_]+:?", line.strip())
        plain = re.sub(r"\[(stated|observed|inferred)\] *| *\[s:\w+\]", "", line)
        if heading:
            yield f"## {heading[1]}"
        elif len(plain) > _LONGEST_FACT:
            yield from (f"- {one.strip(' -')}" for one in SENTENCE.findall(plain))
        else:
            yield plain
