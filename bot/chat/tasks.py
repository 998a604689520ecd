"""/tasks, and keeping a handed-over task true to its sources."""

import hashlib
import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bot import notices
from bot.actions.reach import Reach
from bot.services import Services
from state import files
from workspaces.persona import Persona
from workspaces.tasks import Task, load_task, load_tasks
from workspaces.text import FileError


def revision(path: Path) -> str:
    """By content, so that it is the same on every machine."""
    return _digest(path, files.stamp(path))


def checked(services: Services, name: str) -> tuple[list[Task], list[FileError]]:
    """A persona's tasks, after marking in its file each open one whose sources have changed."""
    tasks, errors = load_tasks(services.home.workspaces / name)
    for at, task in enumerate(tasks):
        if task.sources and task.is_open and task.sender in services.home.persona_names():
            with suppress(FileError, ValueError):  # A model may have written any path there.
                tasks[at] = _marked(services, task)
    return tasks, errors


def show(services: Services, chat: str, only: str | None) -> None:
    sections, done = [], 0
    for name, title in services.home.titles().items():
        tasks, errors = checked(services, name) if only in (None, name) else ([], [])
        done += sum(not task.is_open for task in tasks)
        lines = [f"- {_line(task)}" for task in tasks if task.is_open]
        lines += [f"- {notices.FILE_BROKEN(problem=notices.code(error))}" for error in errors]
        sections += ["\n".join([f"**{title}**", *lines])] * bool(lines)
    text = "\n\n".join(sections) or notices.NO_TASKS()
    services.say(chat, text + f"\n\n{notices.TASKS_DONE(count=done)}" * bool(done))


def news(services: Services, persona: Persona) -> list[Task]:
    """The tasks handed to it that are new, or newly stale. Each is given once."""
    return [
        task
        for task in checked(services, persona.name)[0]
        if task.sender and task.is_open
        if services.store.db.set_note(
            f"task:{persona.name}:{task.path.name}", json.dumps(task.stale)
        )
    ]


def _line(task: Task) -> str:
    line = notices.plain(f"{task.title[:100]} – {task.status[:100]}")
    sources = ", ".join(map(notices.code, task.stale))
    return line + f" {notices.STALE(sources=sources)}" * bool(sources)


def _marked(services: Services, task: Task) -> Task:
    """The file is the receiver's to write, so only what the sender may read is looked at."""
    reach = Reach(services.home, services.home.persona(task.sender))
    paths = {source: reach.locate(source.path) for source in task.sources}
    stale = tuple(
        source.path
        for source, path in paths.items()
        if reach.refusal(path, writes=False) or revision(path) != source.revision
    )
    if stale == task.stale:
        return task
    line = f"stale: {json.dumps(stale, ensure_ascii=False)}\n" * bool(stale)

    def edit(text: str) -> str:
        text = re.sub(r"(?im)^stale:.*\n", "", text, count=1)
        return re.sub(r"(?im)^(?=from:)", lambda _: line, text, count=1)

    services.store.markdown.change(task.path, edit, f"Check the sources of {task.path.name}")
    return load_task(task.path)


@lru_cache(maxsize=256)
def _digest(path: Path, stamp: str) -> str:
    if not path.is_file():
        return ""
    with suppress(OSError), path.open("rb") as file:
        return f"sha256-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
    return ""
