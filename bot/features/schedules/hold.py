"""After a restore, a schedule that can act outward may have run, or have been ended, since."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from bot.core.edits import Editor
from bot.features.schedules.jobs import Jobs
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import code, plain
from state.notes import Note, Notes
from workspaces.boundaries import Boundaries
from workspaces.text import FileError

IS_HELD = Note("schedule-held", bool)
_OUTWARD = ("publish", "send_mail", "create_event", "change_event", "fetch", "web_search")


@dataclass(eq=False, repr=False)
class HeldSchedules:
    home: Home
    notes: Notes
    editor: Editor
    jobs: Jobs
    kind: str = "schedule"

    def hold(self) -> Mapping[str, str]:
        lines = {}
        for name in self.home.persona_names():
            with suppress(FileError):
                if held := self._outward_work(name):
                    self.notes.set(IS_HELD, True, name)
                    lines[name] = tr(
                        "{persona}: its schedule ({what}), from its next time on. Drop pauses it",
                        persona=plain(self.home.title(name)),
                        what=", ".join(held[:5]),
                    )
        return lines

    def release(self, key: str, chat: str) -> None:
        self._end_hold(key)

    def drop(self, key: str) -> None:
        if self.home.has_persona(key):
            self.editor.set_in(key, "HEARTBEAT.md", {"paused": True})
        self._end_hold(key)

    def _end_hold(self, name: str) -> None:
        for job in self.home.heartbeat(name).jobs:
            self.jobs.pass_over_missed(name, job)
        self.notes.set(IS_HELD, None, name)

    def _outward_work(self, name: str) -> list[str]:
        """A checklist only looks, unless it has tools that a grant or a level lets act unasked."""
        heartbeat = self.home.heartbeat(name)
        rules = self.home.persona(name).boundaries
        if heartbeat.paused:
            return []
        held = []
        if _runs_programs(rules) or any(map(rules.grants, _OUTWARD)):
            held += [code(job.name[:30]) for job in heartbeat.jobs]
        if _runs_programs(rules) and heartbeat.checklist and heartbeat.every:
            held.append(tr("its checklist"))
        return held


def _runs_programs(rules: Boundaries) -> bool:
    """Says whether it has the shell or an MCP tool. Broken boundaries may have either."""
    return rules.is_broken or any(tool == "shell" or "." in tool for tool in rules.tools)
