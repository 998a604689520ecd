"""What happened in a period: the stream's entries, and a repository's commits."""

import os
import subprocess

from bot.core.periods import period_of
from bot.core.tools import Action, Refused, ToolContext, ToolError, paged
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.support.languages import tr
from bot.support.markup import code
from state.stream import Stream
from workspaces.boundaries import Level

_COMMITS = 2000


def read_journal(
    home: Home, stream: Stream, context: ToolContext, start: str = "", end: str = "", page: int = 1
) -> Action:
    """Read the journal's entries of a period. start, end: local dates or times; end is not
    included. In a job, leave both out.
    """
    if not context.persona.shared_memory:
        raise Refused("It has `shared_memory: false` in its AGENTS.md.")
    zone, size = context.zone, context.budget.result_characters()
    first, last = (
        f"{at.astimezone(zone):%Y-%m-%dT%H-%M-%S}" for at in period_of(context, start, end)
    )

    def run() -> str:
        audience = Audience(home, context.persona)
        entries = (e for e in stream.entries(since=first[:7]) if audience.may_find(e.owner))
        found = [str(entry) for entry in entries if first <= entry.conversation < last]
        return paged("\n\n".join(reversed(found)) or "There are no entries.", page, size)

    return Action(Effects(Level.READ), tr("read the journal"), run)


def git_log(context: ToolContext, path: str, start: str = "", end: str = "") -> Action:
    """List a git repository's commits of a period. start, end: local dates or times; end is not
    included. In a job, leave both out.
    """
    # Named outright, or git would look upwards and could find the home's own history.
    repository = context.path(f"{path}/.git")
    first, last = period_of(context, start, end)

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
        command += ["--branches", "--remotes", "--no-show-signature", "--no-patch", "--no-merges"]
        command += [f"--since=@{first.timestamp():.0f}", f"--until=@{last.timestamp() - 1:.0f}"]
        env = {"PATH": os.environ.get("PATH", "")}
        try:
            done = subprocess.run(
                [*command, f"-{_COMMITS}", "--format=%h %cI %an: %s"],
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
        return (
            done.stdout + (f"(Only the newest {_COMMITS}.)" if is_cut else "")
            or "There are no commits."
        )

    shown = context.paths.shown(repository.parent)
    return Action(
        Effects(Level.READ, reads=(repository,)),
        tr("read the commits of {name}", name=code(shown)),
        run,
        source=shown,
    )
