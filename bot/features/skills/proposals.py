"""A persona proposes changes to its own skills, lessons and pages, for the person to approve."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

import regex
from msgspec import UNSET, UnsetType

from bot.core.edits import version_of
from bot.core.skill_approvals import SkillApprovals
from bot.core.tools import Action, Refused, ToolContext, ToolError, require_unchanged
from bot.features.skills.wording import in_words
from bot.gate.rules import Effects
from bot.memory import evidence
from bot.support.languages import tr
from bot.support.markup import code, diff, plain
from bot.support.wording import changes, paragraphs, quoted
from common.folders import named
from common.front_matter import page_with, split_page
from common.text import Text
from state.pages import INFERRED, Page, Row, Section, one_line
from state.store import Store
from workspaces.boundaries import Level
from workspaces.text import read_text

_LONGEST = 20_000
_LINK = re.compile(r",? ?\[\[\d{4}-[\dT-]+\]\]")
_SOURCE = re.compile(r"\s*From \[\[.+?\]\]\.\s*$")


def propose_skill(
    store: Store,
    approvals: SkillApprovals,
    context: ToolContext,
    name: str,
    description: str,
    body: str,
    triggers: list[str] | UnsetType = UNSET,
) -> Action:
    """Propose a new or corrected skill. triggers: words that load it unasked."""
    known = next((skill for skill in context.persona.skills if skill.name == name), None)
    own = context.persona.folder / "skills"
    # A correction to a shared skill becomes this persona's own version of it.
    is_own = known is not None and known.path.is_relative_to(own)
    path = known.path if known and is_own else own / _slug(name) / "SKILL.md"
    if not description.strip() or not body.strip():
        raise ToolError("`description` and `body` must not be empty.")
    keys: dict[str, object] = {"name": name, "description": one_line(description)}
    if triggers is UNSET:
        triggers = list(known.triggers) if known else []
    if triggers:
        keys["triggers"] = triggers
    summary = tr("add the skill {name}", name=code(name))
    if known:
        summary = tr("correct the skill {name}", name=code(name))
    text = _with_front_matter(keys, body)
    return _proposal(
        store,
        context,
        summary,
        in_words(known.text if known else "", text, one_line(description), triggers),
        {path: text},
        then=lambda: approvals.approve(path, read_text(path)),
        # A version that was never approved must not hide in the diff's unchanged lines.
        shown_from={path: known.text if known else ""},
    )


def propose_lesson(
    store: Store, context: ToolContext, name: str, scope: str, lesson: str
) -> Action:
    """Propose a lesson about your craft for MEMORY.md. scope: when to read it. Not for facts."""
    node = _slug(name)
    scope = one_line(scope.replace("`", ""))
    if not scope or not lesson.strip():
        raise ToolError("`scope` and `lesson` must not be empty.")
    if false := evidence.unverified(lesson, context.said):
        raise ToolError(f"The person did not write {false[0]}. Drop the quotation marks.")
    index = named(context.persona.folder, "MEMORY.md")
    lines = store.markdown.read(index).splitlines()
    summary = re.split(r"(?<=[.!?]) ", one_line(lesson))[0][:160]
    start = f"- [[{node}]]"
    line = f"- [[{node}]] `{scope}` {summary}"
    at = next((i for i, old in enumerate(lines) if old.startswith(start)), len(lines))
    lines[at : at + 1] = [line]
    craft = "\n".join(lines) + "\n"
    if not context.budget.fits_soul(craft):
        raise ToolError("MEMORY.md is full. Fold this into an existing lesson, under its name.")
    body = f"{lesson.strip()}\n\nFrom [[{context.conversation.id}]]."
    path = context.persona.folder / "memory" / f"{node}.md"
    files = {path: _with_front_matter({"scope": scope}, body), index: craft}
    old_lesson = _SOURCE.sub("", split_page(store.markdown.read(path))[1])
    wording = paragraphs(
        tr("It is for: {purpose}", purpose=plain(scope)),
        changes(old_lesson, lesson.strip()) if old_lesson else quoted(lesson),
    )
    return _proposal(store, context, tr("keep the lesson {name}", name=code(node)), wording, files)


def propose_page(
    store: Store, context: ToolContext, where: Literal["board", "details", "profile"], rows: str
) -> Action:
    """Propose a shorter version of a whole page section. Every [[link]] in it must stay."""
    pages = store.pages
    section = _section(where)
    # One that can publish does not see the whole profile.
    may_share = context.persona.is_heard and context.conversation.shared
    if where == "profile" and (not may_share or context.persona.can_publish):
        raise ToolError("You may not write in the profile.")
    path = pages.profile if where == "profile" else pages.of(context.persona.name)
    page = pages.read(path)
    proposed = Page(rows)
    new = [Row(section, row.text) for row in proposed.rows(("board", "details", "story"))]
    _check_recompaction(page, section, new)
    for old in page.clear(section):
        if old not in new:
            page.add(old)
            page.retire(old, context.conversation.id)
    for row in new:
        page.add(row)
    page.arrange_story()
    before = pages.read(path).section(section)
    after = page.section(section)
    return _proposal(
        store,
        context,
        tr("shorten the {where} like this", where=tr(where)),
        changes(_LINK.sub("", before), _LINK.sub("", after)),
        {path: str(page)},
        details=diff(before, after),
        replaced=before,
    )


def _check_recompaction(page: Page, section: Section, new: list[Row]) -> None:
    before = page.section(section)
    after = "\n".join(row.text for row in new)
    if not new or len(after) >= len(before):
        raise ToolError("`rows` must be a list of `- **Topic**: …` rows, shorter than it is now.")
    old_links, new_links = (set(re.findall(r"\[\[.+?\]\]", text)) for text in (before, after))
    if lost := old_links - new_links:
        raise ToolError(f"These sources are missing: {' '.join(sorted(lost))}. Keep every link.")
    if added := new_links - old_links:
        raise ToolError(f"These sources are not on the page: {' '.join(sorted(added))}.")
    quotes = evidence.unverified(before, [])
    if false := evidence.unverified(after, quotes):
        raise ToolError(f"{false[0]} is not quoted on the page. Keep a quote as it is, or drop it.")
    old = page.rows((section,))
    for row in (row for row in new if row not in old):
        if not row.sources or not re.search(r"\d{4}-\d\d-\d\d(?!T)", row.text):
            raise ToolError(f"This row needs its date and its [[source]]: {row.text[:80]}")
    cited = {row.document for row in old} - {None}
    for row in new:
        quoted = (one for one in old if one.document and one.quote and one.quote in row.text)
        if (row.document and row.document not in cited) or (not row.document and any(quoted)):
            raise ToolError(f"{row.topic} must name the same document as before, or none.")
    guesses = [row for row in old if INFERRED in row.text]
    for guess in guesses:
        if not any(INFERRED in row.text and set(guess.sources) <= set(row.sources) for row in new):
            raise ToolError(f'{guess.topic} must keep a row that says "{INFERRED}".')


def _proposal(
    store: Store,
    context: ToolContext,
    summary: str,
    wording: str,
    files: Mapping[Path, str],
    then: Callable[[], None] = lambda: None,
    shown_from: Mapping[Path, str] | None = None,
    details: str = "",
    replaced: str | None = None,
) -> Action:
    markdown = store.markdown
    folder = context.persona.folder
    for path, text in files.items():
        if not path.is_relative_to(folder):
            continue
        if len(text) > _LONGEST:
            raise ToolError(f"That is over {_LONGEST:,} characters. Shorten it.")
        inner = path.relative_to(folder)
        place = context.paths.locate(str(path))
        if place != context.paths.folder / inner or context.paths.is_never(place):
            raise Refused(Text("{path} is a link, or under `never`.", path=inner))
    found = {path: markdown.read(path) for path in files}
    before = shown_from or found
    # An index or another section is rebuilt from the file as it is, so an edit there does no harm.
    seen = version_of(next(iter(found.values())) if replaced is None else replaced)
    require_unchanged(context, seen)
    if before == files:
        raise ToolError("That changes nothing.")

    def run() -> str:
        for path, text in files.items():

            def edit(now: str, path: Path = path, text: str = text) -> str:
                if now != found[path]:
                    raise ToolError(Text("The file was edited just now. Propose it again."))
                return text

            markdown.change(path, edit, f"Apply a proposal from {context.conversation.id}")
        then()
        return "Approved and saved."

    details = details or "\n\n".join(
        f"{code(markdown.name(path))}\n{diff(before[path], text)}" for path, text in files.items()
    )
    effects = Effects(
        Level.WRITE,
        asks_because=tr("I change my skills, lessons and pages only with your approval"),
    )
    return Action(
        effects,
        summary,
        run,
        details,
        touches=tuple(files),
        is_internal=True,
        pins=seen,
        wording=wording,
    )


def _section(where: str) -> Section:
    return "details" if where == "details" else "board"


def _slug(name: str) -> str:
    is_plain = regex.fullmatch(r"[\w--_]+(-[\w--_]+)*", name, regex.V1) and name == name.lower()
    if not is_plain or len(name) > 64:
        raise ToolError("`name` must be up to 64 small letters, digits and hyphens: tax-return.")
    return name


def _with_front_matter(keys: Mapping[str, object], body: str) -> str:
    return page_with(keys, "\n".join(body.strip().splitlines()) + "\n")
