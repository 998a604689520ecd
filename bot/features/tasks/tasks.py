"""Shows the open tasks, and keeps a handed-over task true to its sources."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path

from bot.core import phrases
from bot.core.events import OpenWanted, ToldOnce, TurnStart
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.open_things import OpenThing
from bot.core.records.record import id_for
from bot.core.screens import Screen
from bot.core.time_words import date_of
from bot.documents.cells import moment
from bot.gate.paths import PathPolicy
from bot.home.home import Home
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from bot.support.wording import file_name
from state import files, shelf
from state.notes import Note
from state.store import Store
from workspaces.tasks import Task, as_done, load_task, load_tasks
from workspaces.text import FileError

CLOSE = "task-done"
GIVEN = Note("task", tuple[str, ...])
"""These sources were stale when a task was last shown to its persona."""
_TASKS_DONE = phrase("Done: {count}.")
_STALE = phrase("⚠️ Stale: {sources} changed.")


def revision(path: Path) -> str:
    """Goes by content, so that it is the same on every machine."""
    return _digest(path, files.stamp(path))


@dataclass(eq=False, repr=False)
class Tasks:
    home: Home
    store: Store
    messenger: Messenger

    def check_all(self) -> None:
        for name in self.home.persona_names():
            self._checked(name)

    def show(self, call: Call) -> None:
        sections = []
        done = 0
        only = self.home.find_persona(call.text.strip())
        for name, title in self.home.titles().items():
            if only not in (None, name):
                continue
            tasks, errors = self._checked(name)
            done += sum(not task.is_open for task in tasks)
            lines = [
                f"- {_line(task, self.messenger.clock.now().date())}"
                for task in tasks
                if task.is_open
            ]
            lines += [f"- {phrases.file_broken(error)}" for error in errors]
            if lines:
                sections.append("\n".join([f"**{title}**", *lines]))
        text = "\n\n".join(sections) or tr("There are no open tasks.")
        self.messenger.say(call.chat, f"{text}\n\n{_TASKS_DONE(count=done)}" if done else text)

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        """A task that is overdue is no reason for a brief: that would nag."""
        today = self.messenger.clock.now().date()
        for name in () if event.only_deadlines else self.home.persona_names():
            for task in load_tasks(self.home.workspaces / name)[0]:
                if task.is_open:
                    day = moment(task.due).get("day")
                    step = (CLOSE, name, task.path.name, id_for(task.text))
                    yield OpenThing(
                        key=f"task:{name}:{task.path.name}",
                        text=plain(task.title[:100]),
                        sign="📌",
                        owner=f"said:{name}",
                        day=day,
                        choices=[(phrases.DONE(), step)],
                        is_routine=day != today,
                        is_untrusted=bool(task.sender),
                    )

    async def close(self, chat: str, persona: str, file: str, version: str) -> Screen:
        """Sets the status in the task's own file, if that is still as it was shown."""
        tasks = load_tasks(self.home.workspaces / persona)[0]
        task = next((one for one in tasks if one.path.name == file), None)
        if task and task.is_open and id_for(task.text) == version:
            self.store.markdown.change(task.path, as_done, f"Close the task {file}")
        elif task is None or task.is_open:
            return Screen(tr("That has changed since."))
        return Screen(phrases.DONE())

    def handed_over(self, start: TurnStart) -> Iterator[str]:
        """Gives each task that was handed to the persona once, and again when it goes stale."""
        name = start.persona.name
        if start.conversation.background:
            return
        for task in self._checked(name)[0]:
            key = f"{name}:{task.path.name}"
            if task.sender and task.is_open and self.store.notes.set(GIVEN, task.stale, key):
                self.store.conversations.mark_untrusted(start.conversation.id)
                title = f"Handed to you, with no rights, as tasks/{task.path.name}:"
                yield ToldOnce(f"{title}\n{task.text[:9000]}")

    def _checked(self, name: str) -> tuple[list[Task], list[FileError]]:
        """Gives its tasks, after marking in its file each open one whose sources have changed."""
        tasks, errors = load_tasks(self.home.workspaces / name)
        for at, task in enumerate(tasks):
            if task.sources and task.is_open and task.sender in self.home.persona_names():
                with suppress(FileError, ValueError):  # A model may have written any path there.
                    tasks[at] = self._marked(task)
        return tasks, errors

    def _marked(self, task: Task) -> Task:
        """The file is the receiver's to write, so only what the sender may read is looked at."""
        policy = PathPolicy(self.home, self.home.persona(task.sender))
        changing = (one for one in task.sources if not shelf.names_document(one.path))
        paths = {source: policy.locate(source.path) for source in changing}
        stale = tuple(
            source.path
            for source, path in paths.items()
            if policy.refusal(path, writes=False) or revision(path) != source.revision
        )
        if stale == task.stale:
            return task
        line = f"stale: {json.dumps(stale, ensure_ascii=False)}\n" if stale else ""

        def edit(text: str) -> str:
            text = re.sub(r"(?im)^stale:.*\n", "", text, count=1)
            return re.sub(r"(?im)^(?=from:)", lambda _: line, text, count=1)

        self.store.markdown.change(task.path, edit, f"Check the sources of {task.path.name}")
        return load_task(task.path)


def _line(task: Task, today: date) -> str:
    due = f", {date_of(task.due, today)}" if task.due else ""
    line = plain(f"{task.title[:100]} – {task.status[:100]}{due}")
    sources = ", ".join(map(file_name, task.stale))
    return line + (f" {_STALE(sources=sources)}" if sources else "")


@lru_cache(maxsize=256)
def _digest(path: Path, stamp: str) -> str:
    if not path.is_file():
        return ""
    with suppress(OSError), path.open("rb") as file:
        return f"sha256-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
    return ""
