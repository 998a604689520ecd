"""Tasks: a Markdown file each in tasks/, with a status."""

import re
from pathlib import Path

from msgspec import Struct

from workspaces import typed
from workspaces.frontmatter import parse_page
from workspaces.text import FileError, fold, read_text

_STATUS = re.compile(r"(?im)^[^\w\n]{0,8}(?:status|stav|stan)\**[^\S\n]{0,3}:[* \t]*(\S.*)")
_DUE = re.compile(r"(?im)^[^\w\n]{0,8}(?:due|term[ií]n)\**[^\S\n]{0,3}:[* \t]*(\d{4}-\d\d-\d\d)")
_OVER = re.compile(r"\W*(done|closed|complete|cancel|dropped|hotov|zrusen|gotow|zrobion|anulow)")


class Source(Struct, frozen=True):
    path: str = ""
    revision: str = ""


class _FrontMatter(Struct, frozen=True, rename={"sender": "from"}):
    title: str = ""
    status: str = ""
    sender: str = ""
    stale: tuple[str, ...] = ()
    due: str = ""


class Task(Struct, frozen=True):
    path: Path
    title: str
    status: str
    text: str
    sender: str
    """This persona handed the task over, if any did."""
    sources: tuple[Source, ...]
    stale: tuple[str, ...]
    """These sources have changed since the task was written."""
    due: str = ""
    """It is an ISO date, or empty."""

    @property
    def is_open(self) -> bool:
        return not _OVER.match(fold(self.status))


def load_task(path: Path) -> Task:
    """The status stands in the front matter, or on a line of its own. With none, it is open."""
    text = read_text(path)
    fields, body = parse_page(text, path)
    heading = re.search(r"(?m)^#+[^\S\n]*(\S.*)", body)
    status = _STATUS.search(body)
    keys = typed.read(fields, _FrontMatter, allows_others=True)
    title = " ".join((keys.title or (heading[1] if heading else path.stem)).split())
    state = " ".join((keys.status or (status[1] if status else "open")).split())
    # In a task that the person wrote, `sources` may be anything.
    listed = fields.sections("sources") if keys.sender else []
    sources = tuple(typed.read(source, Source, allows_others=True) for source in listed)
    due = _DUE.search(f"due: {keys.due}" if keys.due else body)
    return Task(path, title, state, text, keys.sender, sources, keys.stale, due[1] if due else "")


def as_done(text: str) -> str:
    """Returns a task's text with its status set to done, or with a line for that."""
    status = _STATUS.search(text)
    if status is None:
        return f"{text.rstrip()}\n\nStatus: done\n"
    return f"{text[: status.start(1)]}done{text[status.end(1) :]}"


def load_tasks(persona_folder: Path) -> tuple[list[Task], list[FileError]]:
    """Links are not followed: a persona can make one, to anywhere."""
    folder = persona_folder / "tasks"
    if folder.is_symlink():
        return [], []
    tasks = []
    errors = []
    for path in sorted(folder.glob("*.[mM][dD]")):
        if path.is_symlink() or not path.is_file() or path.stem.lower() in ("readme", "index"):
            continue
        try:
            tasks.append(load_task(path))
        except FileError as error:
            errors.append(error)
    return tasks, errors
