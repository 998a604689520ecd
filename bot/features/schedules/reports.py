"""These tools tell what happened in a period: the stream's entries, and a repository's commits."""

import os
import re
import subprocess
import threading
from datetime import datetime
from pathlib import Path

from bot.core.periods import period_of
from bot.core.tools import Action, Refused, ToolContext, ToolError, paged
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.memory.corrections import Marker
from bot.support.languages import tr
from bot.support.wording import file_name
from common.text import Text
from state.store import Store
from workspaces.boundaries import Level

_COMMITS = 2000
_CHARACTERS = 2_000_000
_DIFF = 3000
_DIFFS = [
    *("--patch", "--unified=1", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color"),
    *("--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"),
]


def read_journal(
    home: Home, store: Store, context: ToolContext, start: str = "", end: str = "", page: int = 1
) -> Action:
    """Read the journal from start until before end, as ISO dates. In a job, leave both out."""
    if not context.persona.shared_memory:
        raise Refused(Text("It has `shared_memory: false` in its AGENTS.md."))
    zone = context.zone
    size = context.budget.result_characters()
    first, last = (
        f"{at.astimezone(zone):%Y-%m-%dT%H-%M-%S}" for at in period_of(context, start, end)
    )

    def run() -> str:
        audience = Audience(home, context.persona)
        entries = (e for e in store.stream.entries(since=first[:7]) if audience.may_find(e.owner))
        marker = Marker(store, audience)
        found = [
            str(marker.entry(entry)) for entry in entries if first <= entry.conversation < last
        ]
        return paged("\n\n".join(reversed(found)) or "There are no entries.", page, size)

    return Action(Effects(Level.READ), tr("read the journal"), run)


def git_log(
    context: ToolContext,
    path: str,
    start: str = "",
    end: str = "",
    diffs: bool = False,
    page: int = 1,
) -> Action:
    """List a git repository's commits of a period. start, end: as for read_journal."""
    # Named outright, or git would look upwards and could find the home's own history.
    repository = context.path(f"{path}/.git")
    first, last = period_of(context, start, end)

    def run() -> str:
        commits, is_cut = commits_in(context, repository, first, last, diffs)
        text = "".join(commits) + (f"\n(Only the newest {len(commits)}.)" if is_cut else "")
        return paged(text or "There are no commits.", page, context.budget.result_characters())

    shown = context.paths.shown(repository.parent)
    return Action(
        Effects(Level.READ, reads=(repository,)),
        tr("read the commits of {name}", name=file_name(shown)),
        run,
        source=shown,
    )


def commits_in(
    context: ToolContext, repository: Path, first: datetime, last: datetime, diffs: bool
) -> tuple[list[str], bool]:
    """Returns the newest first, each beginning with its hash, and whether there are more."""
    period = [f"--since=@{first.timestamp():.0f}", f"--until=@{last.timestamp() - 1:.0f}"]
    shown = ["--no-merges", *(_DIFFS if diffs else ["--no-patch"]), "--format=%x00%h %cI %an: %s"]
    output = log_of(context, repository, [*period, *shown])
    commits = [_open_parts(context, repository.parent, one) for one in output.split("\0")[1:]]
    return commits, len(commits) == _COMMITS or len(output) >= _CHARACTERS


def log_of(context: ToolContext, repository: Path, options: list[str]) -> str:
    """Returns the head of the log of all branches. `repository` is the folder `.git`."""
    path = context.paths.shown(repository.parent)
    if not (repository / "HEAD").is_file() or (repository / "commondir").exists():
        raise ToolError(f"{path} is not the top folder of a git repository.")
    # Nothing that the repository's own settings could turn into a command.
    command = ["git", "--no-pager", f"--git-dir={repository}", "-c", "protocol.allow=never"]
    command += ["-c", "core.quotepath=false", "log", "--branches", "--remotes"]
    command += ["--no-show-signature", f"-{_COMMITS}", *options]
    env = {"PATH": os.environ.get("PATH", "")}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, env=env, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8", errors="replace"
    ) as git:
        timer = threading.Timer(60, git.kill)
        timer.start()
        output = git.stdout.read(_CHARACTERS) if git.stdout else ""
        is_full = len(output) >= _CHARACTERS
        if is_full:
            git.kill()
        status = git.wait()
        timer.cancel()
    if status and not is_full:
        raise ToolError(f"git could not read {path}.")
    return output


def _open_parts(context: ToolContext, folder: Path, commit: str) -> str:
    """Leaves out the diffs of files that the persona may not read."""
    title, *parts = re.split(r"(?m)^(?=diff --git )", commit)
    for part in parts:
        name = re.match(r"diff --git a/(.+) b/\1\n", part)
        if not (name and context.paths.is_searched(folder / name[1])):
            title += "(A file that you may not read.)\n"
        else:
            title += part if len(part) <= _DIFF else f"{part[:_DIFF]}[…]\n"
    return title
