"""Lints the home's memory: the budget, page sizes, the stream's order, sources and links."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bot.conversation.prompt import Prompts
from bot.core.erasing.kinds import TOMBSTONES
from bot.core.formats import Format, files_of
from bot.core.personas import Personas
from bot.features.check.layout import Finding, check_layout, is_copy
from bot.memory.links import find_note
from bot.memory.read_set import pages_of
from common.folders import named
from common.text import Text
from state import files, stream
from state.git import CONFLICTS
from state.logs import ERASED_SOURCE, ID_PATTERN, id_order
from state.pages import IN_CONFLICT, Page
from workspaces.persona import Persona
from workspaces.schedule import load_heartbeat
from workspaces.text import MAX_FILE_BYTES, FileError, read_text

_CONFLICT = Text(
    "is the version that lost a conflict in a sync. Take what you need from it, then delete it."
)
_LINK = re.compile(r"\[\[([^\[\]\n]+)\]\]")


def check_budgets(personas: Personas, prompts: Prompts, only: str = "") -> list[Finding]:
    """Uses the database, so it must not run in a thread. `only` names one persona."""
    findings: dict[tuple[str, str], Finding] = {}
    names = [only] if only else personas.home.persona_names()
    for name in names:
        try:
            found = list(_budgets(personas.get(name), prompts))
        except FileError as error:
            found = [_unreadable(error)]
        findings |= {(finding.rule, finding.file): finding for finding in found}
    return list(findings.values())


@dataclass
class Passed:
    """Remembers the months and the records' files with no finding, which years make many."""

    stamps: dict[Path, str] = field(default_factory=dict)
    logs: set[str] = field(default_factory=set)


def check_files(
    home: Path, formats: Sequence[Format] = (), passed: Passed | None = None
) -> list[Finding]:
    """Reads every page, note and month of the stream, but for those that have `passed`."""
    state = home / "state"
    logs = {name[:-3] for _, _, names in os.walk(state / "conversations") for name in names}
    # A link to an erased conversation is nothing that the person has to mend.
    for tombstone in (home / TOMBSTONES).glob("*.json"):
        logs.update(re.findall(ID_PATTERN, tombstone.read_text(errors="replace")))
    pages = [named(state, "profile.md"), *sorted(state.glob("pages/*.[mM][dD]"))]
    notes = [
        path
        for pattern in ("*/MEMORY.md", "*/SOUL.md", "*/memory/**/*.md")
        for path in sorted((home / "workspaces").glob(pattern))
    ]
    findings = [
        Finding("conflict", str(path), None, _CONFLICT)
        for path in sorted((home / CONFLICTS).rglob("*"))
        if path.is_file()
    ]
    findings += check_layout(home)
    passed = passed or Passed()
    if not passed.logs <= logs:
        passed.stamps.clear()  # Any link may have led to the log that is gone.
    passed.logs = logs
    for path in (*pages, *notes):
        findings += _in_memory(home, path, logs, _rows if path in pages else None)
    checks = [
        (path, partial(_in_memory, home, path, logs, _stream_order))
        for path in sorted(state.glob("stream/*.md"))
    ]
    checks += [
        (path, partial(_in_records, home, path, logs, own)) for path, own in files_of(formats, home)
    ]
    for path, check in checks:
        stamp = files.stamp(path)
        if passed.stamps.get(path) != stamp:
            found = list(check())
            findings += found
            # In a persona's folder, a link may also lead to a note.
            if not found and path.is_relative_to(state):
                passed.stamps[path] = stamp
    return findings


def _in_memory(
    home: Path, path: Path, logs: set[str], rules: Callable[[Path, str], Iterator[Finding]] | None
) -> Iterator[Finding]:
    if is_copy(path.name) or path.name.startswith("."):
        return
    try:
        text = read_text(path)
    except FileError as error:
        yield _unreadable(error)
        return
    if len(text) > MAX_FILE_BYTES // 4:
        fix = Text(
            "Move its oldest part elsewhere: Rada reads no file over {most:,} bytes.",
            most=MAX_FILE_BYTES,
        )
        yield Finding("page-size", str(path), None, Text("is very long. {fix}", fix=fix))
    yield from rules(path, text) if rules else ()
    yield from _links(home, path, text, logs)


def _in_records(home: Path, path: Path, logs: set[str], own: Format) -> Iterator[Finding]:
    try:
        text = read_text(path)
        yield from map(_unreadable, own.problems(path, text))
        yield from () if own.is_large else _links(home, path, text, logs)
    except FileError as error:
        yield _unreadable(error)


def _budgets(persona: Persona, prompts: Prompts) -> Iterator[Finding]:
    pages = prompts.store.pages
    yield from map(_unreadable, persona.problems)
    prompt = prompts.of(persona)
    for part in (*prompt.identity, *prompt.pages()):
        if part.over:
            problem = Text(
                "is about {over} tokens over the budget, so its end is not read.", over=part.over
            )
            yield Finding(
                "read-budget", part.file, None, Text("{problem} Shorten it.", problem=problem)
            )
    for path in reversed(pages_of(pages, persona)):
        size = prompt.count(pages.board(path))
        limit = prompt.page_limit()
        if size > limit:
            problem = Text(
                "has about {size} tokens that are always read, and is full at {limit}.",
                size=size,
                limit=limit,
            )
            yield Finding(
                "page-size",
                str(path),
                None,
                Text("{problem} Move rows under ## Details.", problem=problem),
            )
    load_heartbeat(named(persona.folder, "HEARTBEAT.md"))


def _unreadable(error: FileError) -> Finding:
    return Finding("unreadable", str(error.path), error.line, error.problem, error.problem)


def _rows(path: Path, text: str) -> Iterator[Finding]:
    page = Page(text)
    for row in page.rows():
        if row.text.endswith(IN_CONFLICT) and len(page.rows(topic=row.topic)) > 1:
            problem = Text(
                "{topic} has two values. Remove one, or correct it in /memory.", topic=row.topic
            )
            yield Finding("conflict", str(path), page.line_of(row), problem, row.topic)
        has_date = re.search(r"\d{4}-\d\d-\d\d", _LINK.sub("", row.text))
        has = {"date": has_date, "source": _LINK.search(row.text) or ERASED_SOURCE in row.text}
        if lacks := " or ".join(part for part, found in has.items() if not found):
            problem = Text(
                "this row has no {lacks}. Confirm it with Correct in /memory, which adds both.",
                lacks=lacks,
            )
            yield Finding("unsourced-row", str(path), page.line_of(row), problem, row.text)


def _stream_order(path: Path, text: str) -> Iterator[Finding]:
    if not re.fullmatch(r"\d{4}-\d\d", path.stem):
        yield Finding("stream-order", str(path), None, "is not read. Name it like 2027-01.md.")
        return
    newer = ""
    for entry in stream.parse(text):
        name = entry.conversation
        if not name:
            continue
        problem = ""
        if not name.startswith(path.stem):
            problem = Text(
                "{name} belongs in {month}.md. Move it there.", name=name, month=name[:7]
            )
        elif newer and id_order(name) >= id_order(newer):
            problem = Text(
                "{name} is repeated or out of order. Keep the newest entry first.", name=name
            )
        if problem:
            yield Finding("stream-order", str(path), _line(text, entry.heading), problem, name)
        newer = name


def _links(home: Path, path: Path, text: str, logs: set[str]) -> Iterator[Finding]:
    """A name can only be followed in a persona's own files, and an ID in any."""
    top, *rest = path.relative_to(home).parts
    owner = ""
    if top == "workspaces":
        owner = rest[0]
    elif rest[0] == "pages":
        owner = path.stem
    for link in dict.fromkeys(_LINK.findall(text)):
        if re.fullmatch(ID_PATTERN, link):
            is_dead = link not in logs
        else:
            is_dead = not owner or find_note(home / "workspaces" / owner, link) is None
        if is_dead:
            problem = Text("[[{link}]] leads nowhere. Correct or remove the link.", link=link)
            yield Finding("dead-link", str(path), _line(text, f"[[{link}]]"), problem, link)


def _line(text: str, part: str) -> int:
    return text.count("\n", 0, text.rfind(part)) + 1
