"""A proposed change to HEARTBEAT.md. It touches only the keys, jobs and lines that it names."""

import re
from collections.abc import Sequence
from pathlib import Path

from bot.core.names import named_by
from bot.core.tools import ToolError
from bot.home import edit
from common.front_matter import join_page, split_page
from workspaces.fields import key_name
from workspaces.text import fold


def changed(text: str, path: Path, additions: str, removals: Sequence[str]) -> str:
    """`additions` is in the file's own form. Raises FileError or ToolError."""
    written, body = split_page(text)
    front = written or ""
    lines = body.splitlines()
    for name in removals:
        front, lines = _without(front, lines, path, name)
    new_front, new_body = split_page(f"{additions.strip()}\n")
    for key, value in (edit.value_at(new_front or "", path, ()) or {}).items():
        if key == "jobs":
            for job in value if isinstance(value, list) else [value]:
                front = _with_job(front, path, job)
        elif isinstance(value, dict):
            for inner, item in value.items():
                front = edit.with_value(front, path, (key, inner), item)
        elif value != edit.value_at(front, path, (key,)):
            front = edit.with_value(front, path, (key,), value)
    known = set(map(_words, lines))
    lines += [line for line in new_body.splitlines() if _words(line) not in {"", *known}]
    return join_page(front if front.strip() else None, "".join(f"{line}\n" for line in lines))


def _without(front: str, lines: list[str], path: Path, name: str) -> tuple[str, list[str]]:
    """Removes the job or the key of that name, or else the checklist's line with those words."""
    jobs = _job_names(front, path)
    if fold(name) in jobs:
        return edit.with_item(front, path, "jobs", jobs.index(fold(name)), None), lines
    if edit.value_at(front, path, (key_name(name),)) is not None:
        return edit.without_key(front, path, key_name(name)), lines
    found = named_by(_words(name), range(len(lines)), lambda place: _words(lines[place]))
    if len(found) != 1:
        raise ToolError(
            f"`remove`: {name!r} must name one job, key or line. `read_file` shows HEARTBEAT.md."
        )
    return front, lines[: found[0]] + lines[found[0] + 1 :]


def _with_job(front: str, path: Path, job: object) -> str:
    """Adds a job. One of a known name keeps the keys that are not given."""
    if not isinstance(job, dict) or not job.get("name"):
        raise ToolError("Each job needs a `name`.")
    names = _job_names(front, path)
    name = fold(str(job["name"]))
    if name not in names:
        return edit.with_item(front, path, "jobs", len(names), job)
    old = edit.value_at(front, path, ("jobs",))[names.index(name)]
    if old | job == old:
        return front
    return edit.with_item(front, path, "jobs", names.index(name), old | job)


def _job_names(front: str, path: Path) -> list[str]:
    jobs = edit.value_at(front, path, ("jobs",)) or []
    return [fold(str(job.get("name", ""))) for job in jobs if isinstance(job, dict)]


def _words(line: str) -> str:
    return " ".join(re.findall(r"\w+", fold(line)))
