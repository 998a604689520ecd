"""A model proposes an advisor's instructions and checklist. Code writes all else."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bot.core import phrases
from bot.core.edits import Editor, version_of
from bot.core.menus import Menus
from bot.core.redo import Arguments
from bot.core.times import day_in_words, repetition
from bot.core.tools import Action, Refused, ToolContext, ToolError, Trace, require_unchanged
from bot.features.settings import schedule_change, schedule_words
from bot.gate.paths import real
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.support.languages import phrase, tr, weekday_name
from bot.support.markup import block, code, diff, first_lines
from bot.support.wording import changes, paragraphs, quoted
from common.folders import named
from common.front_matter import join_page, page_with, split_page
from common.text import Text
from state.pages import one_line
from workspaces import scaffold
from workspaces.boundaries import Level
from workspaces.cron import next_firing
from workspaces.fields import key_name
from workspaces.frontmatter import comments_in, parse_page
from workspaces.persona import command_for
from workspaces.schedule import Heartbeat, load_heartbeat, parse_heartbeat
from workspaces.text import FileError, read_text

_LONGEST = 8000
_LIMITS_OF_NEW = phrase(
    "It gets its own files and your shared memory: no other folder. On the web, it reads only "
    "the links that you paste."
)
_FORM = (
    "Write it as `---`, keys, `---`, then a checklist. Keys: every: 1d; hours: 09:00-20:00; "
    'days: mon-fri; jobs: [{name: check-in, cron: "0 9 * * MON", do: Ask how it went.}]'
)


@dataclass(eq=False, repr=False)
class Proposer:
    home: Home
    editor: Editor
    menus: Menus

    def propose_persona(
        self,
        context: ToolContext,
        title: str = "",
        instructions: str = "",
        heartbeat: str = "",
        remove: str = "",
    ) -> Action:
        """Propose an advisor (title), your whole new instructions, or what to add to or remove from
        HEARTBEAT.md: every, days, jobs: [{name, cron, do}].
        """
        if context.conversation.background:
            raise ToolError("Only the person may ask for that.")
        changes_schedule = bool(heartbeat.strip() or remove)
        if (
            not (instructions.strip() or changes_schedule)
            or len(instructions + heartbeat) > _LONGEST
        ):
            raise ToolError(
                f"Give `instructions` or `heartbeat`, of up to {_LONGEST:,} characters."
            )
        title = one_line(title)[:60]
        persona = context.persona
        is_new = (
            bool(title)
            and self.home.find_persona(title) != persona.name
            and title not in persona.title
        )
        texts = self._new(title, instructions) if is_new else self._own(context, instructions)
        folder = self.home.workspaces / command_for(title) if is_new else persona.folder
        rhythm = ""
        schedule = ""
        if changes_schedule:
            path = named(folder, "HEARTBEAT.md")
            texts[path] = _schedule(path, heartbeat, remove.splitlines())
            beat = parse_heartbeat(texts[path], path)
            rhythm = _next_times(beat, context.now)
            schedule = schedule_words.in_words(load_heartbeat(path), beat, context.now)
        if any(
            real(path) != real(folder) / path.name or context.paths.is_never(path) for path in texts
        ):
            raise Refused(Text("A file of {name} is a link, or under `never`.", name=folder.name))
        change = self.editor.plan(texts)
        trace = Trace()
        # Instructions are replaced whole. A schedule's change fits whatever the file now says.
        seen = version_of(context.persona.instructions) if instructions and not is_new else ""
        require_unchanged(context, seen)
        shown = [
            f"{code(Path(name).name)}\n{diff(before, after) if before else block(after)}"
            for name, (before, after) in change.files.items()
            if before != after
        ]
        if not shown:
            raise ToolError("That changes nothing.")

        def run() -> str:
            if not self.editor.apply(change, f"Apply a proposal from {context.conversation.id}"):
                raise ToolError(Text("The file was edited just now. Propose it again."))
            trace.buttons = (self.menus.undo_button(context.chat, change),)
            return f"Approved and saved. It answers to /{command_for(folder.name)}."

        warning = phrases.AFTER_UNTRUSTED() if context.conversation.has_opened_untrusted else ""
        summary = (
            tr("add the advisor {name}", name=code(title)) if is_new else tr("change how I work")
        )
        limits = _LIMITS_OF_NEW() if is_new else ""
        conduct = _instructions_in_words(change.files)
        why = tr("an advisor changes only with your approval")
        return Action(
            Effects(Level.WRITE, asks_because=why),
            summary,
            run,
            "\n\n".join(filter(None, (warning, rhythm, *shown, limits))),
            touches=tuple(texts),
            is_internal=True,
            trace=trace,
            pins=seen,
            preview=paragraphs(warning, first_lines(schedule.splitlines()), limits),
            wording=paragraphs(warning, conduct, schedule, limits)
            or tr("Only the layout changes."),
        )

    def _new(self, title: str, instructions: str) -> dict[Path, str]:
        name = command_for(title)
        if problem := self.home.why_not_a_name(name, self.menus.registry.commands):
            raise ToolError(f"{problem} Only that advisor can propose a change to itself.")
        if not instructions.strip():
            raise ToolError(
                "A new advisor needs `instructions`: its role, its method, and when to refer."
            )
        tools = scaffold.usual_tools("advisor", self.menus.registry.tools())
        rules = scaffold.files_for("advisor", title, "", tools)["BOUNDARIES.md"]
        own = page_with({"title": title}, _body(instructions))
        return {
            self.home.workspaces / name / "AGENTS.md": own,
            self.home.workspaces / name / "BOUNDARIES.md": rules,
        }

    def _own(self, context: ToolContext, instructions: str) -> dict[Path, str]:
        path = named(context.persona.folder, "AGENTS.md")
        if not instructions.strip():
            return {}
        front, body = split_page(read_text(path))
        if not context.budget.shows_instructions(context.persona.instructions):
            raise ToolError(
                "Not proposed: you have not seen all of AGENTS.md as it is now. Tell the person."
            )
        # The model is never shown the person's comments, so it cannot repeat them.
        comments = "".join(f"\n{one}\n" for one in comments_in(body) if one not in instructions)
        return {path: join_page(front or "", _body(instructions) + comments)}


def is_redone(old: Arguments, new: Arguments) -> bool:
    """Says whether both calls are for the same persona, and for the same file of it."""
    is_same_file = any(old.get(name) and new.get(name) for name in ("instructions", "heartbeat"))
    return is_same_file and old.get("title", "") == new.get("title", "")


def _body(instructions: str) -> str:
    """Drops the front matter.

    Its keys, such as the model's server, are never a model's to write.
    """
    return split_page(instructions)[1].strip() + "\n"


def _instructions_in_words(files: Mapping[str, tuple[str | None, str | None]]) -> str:
    for name, texts in files.items():
        if Path(name).name.lower() == "agents.md":
            before, after = (split_page(text or "")[1] for text in texts)
            return changes(before, after) if before else quoted(after)
    return ""


def _next_times(beat: Heartbeat, now: datetime) -> str:
    """Lists the whole schedule with its exact next times, for Details."""
    lines = []
    if beat.checklist and not beat.paused:
        days = ", ".join(weekday_name(day) for day in beat.days) or tr("any day")
        lines.append(tr("It may write first on: {days}.", days=days))
    for job in () if beat.paused else beat.jobs:
        first = next_firing(job.cron, now.astimezone(job.zone or now.tzinfo))
        when = f"{day_in_words(first)} {first:%H:%M}, {repetition(job.cron)}"
        lines.append(tr("It will check in: {when}.", when=when))
    return "\n".join(lines) or tr("It will not write first.")


def _schedule(path: Path, additions: str, removals: list[str]) -> str:
    try:
        if key_name(additions.strip().partition(":")[0]) in Heartbeat.__struct_fields__:
            additions = join_page(additions.strip(), "")  # Keys alone are front matter too.
        parse_page(f"{additions.strip()}\n", path, Heartbeat.__struct_fields__)
        text = schedule_change.changed(read_text(path), path, additions, removals)
        new = parse_heartbeat(text, path)
        old = load_heartbeat(path)
    except FileError as error:
        raise ToolError(f"`heartbeat`: {error.problem} {_FORM}") from None
    if new.checklist and not new.every:
        raise ToolError(f"`heartbeat`: a checklist needs `every`. {_FORM}")
    if not (set(new.watch) <= set(old.watch) and set(new.mail) <= set(old.mail)):
        raise Refused(Text("A proposal cannot add to `watch` or `mail`."))
    return text
