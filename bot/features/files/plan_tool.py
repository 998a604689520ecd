"""A whole piece of work on files, for one tap and one Undo. Every step comes down to moves."""

import os
import secrets
from collections import Counter
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from bot.core.registry import Registry
from bot.core.tools import Action, Refused, ToolContext, ToolError, Trace
from bot.features.files import change_tools
from bot.gate.paths import real
from bot.gate.rules import Effects
from bot.support.fairness import give_way
from bot.support.languages import phrase, tr
from bot.support.markup import code, first_lines
from bot.support.wording import destination, file_name
from common.text import Text
from state import file_moves, files, payloads
from state.file_moves import Move
from workspaces.boundaries import Level

Verb = Literal["move", "write", "edit", "delete"]
TOOLS: dict[Verb, str] = {
    "move": "move_files",
    "write": "write_file",
    "edit": "edit_file",
    "delete": "delete_files",
}
_WHY = {
    file_moves.CHANGED: phrase("it has changed"),
    file_moves.GONE: phrase("it is gone"),
    file_moves.TAKEN: phrase("its place is taken"),
    file_moves.FAILED: phrase("the system refused"),
}


class Step(Struct):
    do: Verb
    path: str
    to: str = ""
    content: str = ""
    old: str = ""
    new: str = ""


class _Planned(Struct):
    do: Verb
    path: str
    target: str
    stamps: list[str] | None
    """These are the stamps of what lay at `path` when the plan was made, or None if nothing did."""
    count: int
    shown: str
    data: bytes = b""
    wording: str = ""


class _Plan(Struct):
    name: str
    steps: list[_Planned]
    new_folders: list[str] = []


def plan_files(run: Path, registry: Registry, context: ToolContext, steps: list[Step]) -> Action:
    """Do a whole piece of work on files at once, with one card and one Undo. move: to is
    the new path, or a folder ending in /. write: content. edit: old, new.
    """
    for verb in {step.do for step in steps}:
        if not context.persona.boundaries.grants(TOOLS[verb]):
            raise Refused(
                Text(
                    "{tool} is not in `tools` in {file}.",
                    tool=TOOLS[verb],
                    file=context.paths.rules_file,
                )
            )
    plan = (
        payloads.load(context.pins, _Plan) if context.pins else _laid_out(registry, context, steps)
    )
    counts = Counter[str]()
    trace = Trace(new_folders=plan.new_folders)
    for step in plan.steps:
        is_renaming = step.do == "move" and Path(step.path).parent == Path(step.target).parent
        counts["rename" if is_renaming else step.do.replace("edit", "write")] += step.count
    words = {
        "move": tr("move {files}"),
        "rename": tr("rename {files}"),
        "write": tr("write {files}"),
        "delete": tr("delete {files}"),
    }
    summary = ", ".join(
        words[verb].format(files=change_tools.files_in_words(n)) for verb, n in counts.items()
    )
    paths = dict.fromkeys(
        Path(path) for step in plan.steps for path in (step.path, step.target) if path
    )
    wordings = [step.wording or step.shown for step in plan.steps]
    return Action(
        Effects(
            Level.DESTRUCTIVE if counts["delete"] else Level.WRITE,
            writes=tuple(paths),
            files=counts.total(),
        ),
        summary,
        lambda: _carry_out(real(run), context, plan, trace),
        "\n".join(step.shown for step in plan.steps),
        trace=trace,
        pins=payloads.dump(plan),
        is_plan=True,
        preview=first_lines([wording.partition("\n")[0] for wording in wordings]),
        wording="\n".join(wordings),
        contents={Path(one.path): one.data for one in plan.steps} if {*counts} == {"write"} else {},
    )


def as_steps(verb: Verb, arguments: dict[str, Any]) -> list[dict[str, Any]]:
    """Turns a single tool's call into steps.

    One that lacks an argument gives none, and fails alone.
    """
    needed = {"move": {"paths", "to"}, "write": {"path", "content"}, "edit": {"path", "old", "new"}}
    if arguments.keys() != needed.get(verb, {"paths"}):
        return []
    if "paths" not in arguments:
        return [{"do": verb, **arguments}]
    paths = arguments["paths"] if isinstance(arguments["paths"], list) else [arguments["paths"]]
    to = str(arguments.get("to", ""))
    if to and (paths[1:] or not Path(to).suffix):
        to += "/"
    return [{"do": verb, "path": path, "to": to} for path in paths]


class _Future:
    """The future knows where the files will be after the steps so far."""

    def __init__(self) -> None:
        self._changes: dict[Path, tuple[int, Path | None]] = {}
        self.written: set[Path] = set()
        self._count = 0

    def origin(self, path: Path) -> Path | None:
        """Returns the present place of what will lie at `path`."""
        changed = [
            (*self._changes[one], one) for one in (path, *path.parents) if one in self._changes
        ]
        if changed:
            _, origin, place = max(changed, key=lambda change: change[0])
            if origin is None:
                return None
            path = origin / path.relative_to(place)
        return path if os.path.lexists(path) else None

    def is_taken(self, path: Path) -> bool:
        return path in self.written or self.origin(path) is not None

    def put(self, path: Path, origin: Path | None) -> None:
        self._count += 1
        self._changes[path] = (self._count, origin)


def _laid_out(registry: Registry, context: ToolContext, steps: list[Step]) -> _Plan:
    if not 0 < len(steps) <= change_tools.MAX_FILES:
        raise ToolError(f"`steps` must have from 1 to {change_tools.MAX_FILES} steps.")
    future = _Future()
    planned = []
    for number, step in enumerate(steps, start=1):
        try:
            is_writing = step.do in ("write", "edit")
            planned.append(
                _writing(registry, context, step, future)
                if is_writing
                else _moving(context, step, future)
            )
        except ToolError as error:
            problem = Text("Nothing was done. Step {number}: {error}", number=number, error=error)
            error.args = (problem,)
            raise
    name = f"{context.now:%Y-%m-%dT%H-%M-%S}-{secrets.token_hex(4)}"
    return _Plan(
        name, planned, file_moves.lacking_folders(Path(s.target or s.path) for s in planned)
    )


def _moving(context: ToolContext, step: Step, future: _Future) -> _Planned:
    source = context.path(step.path, writes=True, follow=False)
    target = None
    origin = future.origin(source)
    if source in future.written or origin is None:
        raise ToolError(f"there is no {step.path} by then, or it is a file that the plan writes.")
    count = change_tools.count_files(change_tools.with_contents([origin]))
    inside = f" ({change_tools.files_in_words(count)})" if origin.is_dir() else ""
    if step.do == "move":
        if not step.to:
            raise ToolError("`to` is missing.")
        there = future.origin(context.paths.locate(step.to))
        is_folder = step.to.endswith("/") or (there and there.is_dir())
        target = context.path(
            f"{step.to}/{source.name}" if is_folder else step.to, writes=True, follow=False
        )
        if future.is_taken(target) or target.is_relative_to(source):
            raise ToolError(
                f"{context.paths.shown(target)} is taken, or inside it. Choose another name."
            )
        future.put(target, origin)
    future.put(source, None)
    old = context.paths.shown(source)
    new = context.paths.shown(target) if target else ""
    shown = f"- {code(old)}{inside} → {code(new) if new else '🗑'}"
    wording = f"- {file_name(old)}{inside} → {destination(old, new) if new else '🗑'}"
    stamps = sorted(file_moves.stamps_of(origin))
    return _Planned(step.do, str(source), str(target or ""), stamps, count, shown, wording=wording)


def _writing(registry: Registry, context: ToolContext, step: Step, future: _Future) -> _Planned:
    target = context.path(step.path, writes=True)
    origin = future.origin(target)
    if (
        target in future.written
        or origin not in (target, None)
        or (step.do == "edit" and not origin)
    ):
        raise ToolError(
            f"{step.path} is not there, or an earlier step changes it. Make one step of them."
        )
    stamps = sorted(file_moves.stamps_of(origin)) if origin else None
    if step.do == "edit":
        made = change_tools.edited(registry, context, step.path, step.old, step.new)
    else:
        made = change_tools.written(registry, context, step.path, step.content)
    future.written.add(target)
    shown = f"- {made.summary}\n{made.details}"
    wording = f"- {made.summary}\n{made.wording or made.details}"
    return _Planned(step.do, str(target), "", stamps, 1, shown, made.data, wording)


def _carry_out(run: Path, context: ToolContext, plan: _Plan, trace: Trace) -> str:
    journal = run / "journals" / plan.name
    moves: list[tuple[_Planned, Move]] = []
    # A folder may hold by then what earlier steps have put into it.
    known = {stamp for step in plan.steps for stamp in step.stamps or ()}
    for number, step in enumerate(plan.steps):
        path = Path(step.path)
        own = run / "trash" / plan.name / str(number)
        if step.stamps is not None:
            stamps = known if step.count > 1 or path.is_dir() else step.stamps
            moves.append((step, Move(path, Path(step.target or own / "old" / path.name), stamps)))
        if step.do in ("write", "edit"):
            if not journal.exists():
                mode = path.stat().st_mode & 0o777 if path.exists() else None
                files.replace(own / "new" / path.name, step.data, mode)
            moves.append((step, Move(own / "new" / path.name, path, None, step.stamps is not None)))

    def goes_on(done: int) -> bool:
        trace.progress = f"{done}/{len(moves)}"
        give_way()
        return not trace.is_stopped

    outcomes = file_moves.run(journal, [move for _, move in moves], goes_on)
    left = {}
    for (step, move), why in zip(moves, outcomes, strict=False):
        if why:
            left[context.paths.shown(Path(step.path))] = why
            continue
        trace.moves.append((move.source, move.target))
        if move.stamps is None and move.target.is_file():
            trace.written[move.target] = sorted(file_moves.stamps_of(move.target))
    if len(outcomes) < len(moves):
        raise ToolError(f"It was stopped after {len(outcomes)} of {len(moves)}.")
    if not left:
        return f"All {len(plan.steps)} steps are done."
    lines = first_lines([f"- {file_name(name)}: {_WHY[why]()}" for name, why in left.items()])
    trace.outcome = tr(
        "✅ Done, but for these ({count}), which I left:\n{files}", count=len(left), files=lines
    )
    return "Done, but these were left: " + ", ".join(
        f"{name} ({why})" for name, why in left.items()
    )
