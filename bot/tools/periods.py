"""What happened in a period: the stream's entries, and a repository's commits."""

import os
import subprocess
from datetime import date, datetime, timedelta

from bot.actions.gate import Effects
from bot.calendars.events import local
from bot.events import JobRun
from bot.languages import tr
from bot.notices import code
from bot.tools.base import NUMBER, TEXT, Action, Refused, Scene, ToolError, tool
from bot.tools.reading import paged
from workspaces.boundaries import Level

_PERIOD = "start, end: local dates or times; end is not included. In a job, leave both out."
_COMMITS = 2000


@tool(
    f"Read the journal's entries of a period. {_PERIOD}",
    ("start", "end", "page"),
    start=TEXT,
    end=TEXT,
    page=NUMBER,
)
def read_journal(scene: Scene, start: str = "", end: str = "", page: int = 1) -> Action:
    if not scene.persona.shared_memory:
        raise Refused("It has `shared_memory: false` in its AGENTS.md.")
    zone, size = scene.services.home.settings.timezone, scene.budget.result_characters()
    first, last = (
        f"{at.astimezone(zone):%Y-%m-%dT%H-%M-%S}" for at in period_of(scene, start, end)
    )

    def run() -> str:
        entries = scene.services.store.stream.entries(since=first[:7])
        found = [str(entry) for entry in entries if first <= entry.conversation < last]
        return paged("\n\n".join(reversed(found)) or "There are no entries.", page, size)

    return Action(Effects(Level.READ), tr("read the journal"), run)


@tool(
    f"List a git repository's commits of a period. {_PERIOD}",
    ("start", "end"),
    path=TEXT,
    start=TEXT,
    end=TEXT,
)
def git_log(scene: Scene, path: str, start: str = "", end: str = "") -> Action:
    # Named outright, or git would look upwards and could find the home's own history.
    repository = scene.path(f"{path}/.git")
    first, last = period_of(scene, start, end)

    def run() -> str:
        if not (repository / "HEAD").is_file() or (repository / "commondir").exists():
            raise ToolError(f"{path} is not the top folder of a git repository.")
        # Nothing that the repository's own settings could turn into a command.
        command = [
            "git",
            "--no-pager",
            f"--git-dir={repository}",
            "-c",
            "protocol.allow=never",
            "log",
        ]
        command += [
            "--branches",
            "--remotes",
            "--no-show-signature",
            "--no-patch",
            "--no-merges",
            f"-{_COMMITS}",
        ]
        command += [f"--since=@{first.timestamp():.0f}", f"--until=@{last.timestamp() - 1:.0f}"]
        env = {"PATH": os.environ.get("PATH", "")}
        try:
            done = subprocess.run(
                [*command, "--format=%h %cI %an: %s"],
                env=env,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=60,
                check=True,
            )
        except subprocess.SubprocessError:
            raise ToolError(f"git could not read {path}.") from None
        is_cut = done.stdout.count("\n") == _COMMITS
        return done.stdout + f"(Only the newest {_COMMITS}.)" * is_cut or "There are no commits."

    shown = scene.reach.shown(repository.parent)
    return Action(
        Effects(Level.READ, reads=(repository,)),
        tr("read the commits of {name}", name=code(shown)),
        run,
        source=shown,
    )


def moment_of(scene: Scene, text: str) -> date:
    """A day, or a time with its zone."""
    try:
        if len(text := text.strip()) <= 10:
            moment = date.fromisoformat(text)
        else:
            moment = local(datetime.fromisoformat(text), scene.services.home.settings.timezone)
        if 1971 <= moment.year < 3000:
            return moment
    except (ValueError, OverflowError):
        pass
    raise ToolError(f"{text[:40]} is no date or time. Write 2027-01-05 or 2027-01-05T08:00.")


def period_of(
    scene: Scene, start: str, end: str, length: timedelta | None = None
) -> tuple[datetime, datetime]:
    """With no start, the job's own period. With no end, `length` long, or until now."""
    run, now = JobRun.load(scene.conversation.job), scene.services.now()
    if not start:
        if run is None or not run.start:
            raise ToolError("`start` is missing.")
        start, end = run.start, run.end
    first = local(moment_of(scene, start), now.tzinfo)
    last = local(moment_of(scene, end), now.tzinfo) if end else first + length if length else now
    if last < first:
        raise ToolError("`end` must come after `start`.")
    return first, last if last > first else first + timedelta(days=1)
