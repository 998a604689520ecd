"""Effects and boundaries in; allow, ask or refuse out. No model and no pattern has a say."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from bot.gate.paths import PathPolicy, real
from bot.support.languages import phrase, tr
from bot.support.markup import code
from bot.support.wording import file_name
from common.text import Text
from state.grants import Grant
from workspaces.boundaries import Boundaries, Level
from workspaces.network import Host

_RISKS = {
    Level.WRITE: phrase("it changes something"),
    Level.EXTERNAL: phrase("it reaches outside this machine"),
    Level.DESTRUCTIVE: phrase("it can delete or overwrite"),
}
WIKI = "wiki"
"""A grant for a vault has this in the place of a tool, and covers every tool that writes there."""
_COULD_LEAK = phrase(
    "I put this together myself after reading other people's text, and it could carry something "
    "of yours out"
)


@dataclass(frozen=True)
class Effects:
    """Effects say what an action would do. Their `repr` is part of a waiting card's fingerprint."""

    level: Level
    reads: tuple[Path, ...] = ()
    writes: tuple[Path, ...] = ()
    files: int = 0
    """It changes this many files."""
    host: Host | None = None
    """It reaches this host, which the boundaries do not list and so leave to the person."""
    download: int = 0
    """It may fetch this many bytes, where that is known."""
    subject: str = ""
    """Where there is no path or host, Always would cover this: one command, or one MCP tool."""
    is_exact: bool = field(default=False, repr=False)
    """The subject is all of the call."""
    asks_because: str = ""
    """If a reason is set, the action asks whatever the boundaries and the grants say."""
    is_lasting_memory: bool = False
    """It changes the profile, or a persona's SOUL.md."""
    is_link: bool = field(default=False, repr=False)
    """It only reads an address that a page, a search or the person gave, so no secret is in it."""
    is_composed: bool = field(default=False, repr=False)
    """It takes words out of the machine that the model has put together."""
    is_own_words: bool = field(default=False, repr=False)
    """It only saves what the person has just said, in words that code has checked."""
    vault: Path | None = field(default=None, repr=False)
    """It only adds to notes of this vault, or changes a little, so Always may cover it."""


class Standing(Struct, frozen=True):
    """The standing says what has happened so far, in the turn and before it."""

    files: int = 0
    downloaded: int = 0
    wary: bool = False
    has_read_untrusted: bool = False
    grants: tuple[Grant, ...] = ()
    """These are the persona's grants for this tool."""
    follows_links: bool = False
    has_written: bool = False
    could_leak: bool = False
    """The model knows the person, and a stranger's text may be steering it."""
    uncounted: int = 0
    """So many of the action's files have been counted already, or never count."""


class Allow(Struct, frozen=True):
    rule: str = "within the boundaries"


class Ask(Struct, frozen=True):
    rule: str
    """The person reads it after "Asking because"."""
    is_grantable: bool = False
    is_for_a_look: bool = False
    """Only a colleague's document is to be read, and much can be answered without it."""


class Refuse(Struct, frozen=True):
    reason: str
    """It names the rule, and what the person could edit."""


def judge(
    effects: Effects, rules: Boundaries, policy: PathPolicy, standing: Standing
) -> Allow | Ask | Refuse:
    paths = [(path, False) for path in effects.reads] + [(path, True) for path in effects.writes]
    for path, writes in paths:
        if reason := policy.refusal(path, writes):
            return Refuse(Text("{path} {reason}.", path=policy.shown(path), reason=reason))
    if rule := _reason_that_no_grant_covers(effects, rules, standing):
        return Ask(rule)
    if not policy.sensitive.isdisjoint(effects.reads):
        is_read = effects.level == Level.READ
        return Ask(tr("that document is with a sensitive advisor"), is_for_a_look=is_read)
    guarded = [path for path, writes in paths if policy.needs_confirmation(path, writes)]
    if any(map(policy.changes_notes, effects.writes)):
        is_grantable = effects.vault is not None and not guarded
        vaults = (one.folders for one in standing.grants if one.tool == WIKI)
        if is_grantable and (str(effects.vault),) in vaults:
            return Allow("an Always grant")
        if not is_grantable:
            return Ask(tr("such a change to your notes always needs your approval"), False)
        return Ask(tr("I change your notes only with your approval"), True)
    if effects.is_composed and standing.could_leak:
        return _judge_composed(effects, standing)
    if guarded:
        rule = tr("you have me ask before I use {path}", path=file_name(policy.shown(guarded[0])))
    elif effects.host:
        rule = tr("{host} is not one of my sites", host=code(effects.host))
    elif effects.level > rules.confirm_above:
        rule = _RISKS[effects.level]()
    else:
        return Allow()
    if effects.is_link and standing.follows_links:
        return Allow("the tap for this task's reading")
    if standing.has_read_untrusted and not outlasts_untrusted(effects, standing.has_written):
        return Ask(tr("{rule}, and no Always holds once I have read untrusted text", rule=rule))
    if any(_covers(grant, effects, guarded, policy) for grant in standing.grants):
        return Allow("an Always grant")
    return Ask(rule, is_grantable=True)


def _judge_composed(effects: Effects, standing: Standing) -> Allow | Ask:
    """Asks, whatever host is listed or granted. Only an exact command can have been read before."""
    is_same = effects.is_exact and not standing.has_written
    if is_same and any(grant.subject == effects.subject for grant in standing.grants):
        return Allow("an Always grant")
    return Ask(_COULD_LEAK(), is_grantable=is_same)


def outlasts_untrusted(effects: Effects, has_written: bool = False) -> bool:
    """Says whether an Always still holds after untrusted text has been read.

    No text can widen a host or a folder, but it could choose an MCP tool's arguments. One exact
    command stays the same until the persona writes a file that it might run.
    """
    is_same = effects.is_exact and not has_written
    return bool(effects.host or effects.reads or effects.writes or is_same)


def narrowest_grant(persona: str, tool: str, effects: Effects) -> Grant | None:
    """Returns what Always would grant, or None if that is too much or nothing in particular."""
    if effects.vault:
        return Grant(persona, WIKI, (str(effects.vault),))
    subject = _subject(effects)
    folders = {path if path.is_dir() else path.parent for path in effects.reads}
    folders |= {path.parent for path in effects.writes}
    is_wide = any(real(Path.home()).is_relative_to(folder) for folder in folders)
    if is_wide or len(folders) > 2 or not (folders or subject):
        return None
    return Grant(persona, tool, tuple(sorted(map(str, folders))), subject)


def _reason_that_no_grant_covers(effects: Effects, rules: Boundaries, standing: Standing) -> str:
    more = effects.files - standing.uncounted
    files = standing.files + more
    download = standing.downloaded + effects.download
    if effects.asks_because:
        return effects.asks_because
    if effects.is_own_words:
        return ""
    if standing.wary and effects.level > Level.READ:
        return tr("an earlier action was denied or interrupted")
    if effects.is_lasting_memory and standing.has_read_untrusted:
        return tr("I have read files or other people's text here, which may have suggested this")
    if more > 0 and files > rules.confirm.files_over:
        return tr(
            "that makes {count} files, and my limit is {limit}",
            count=files,
            limit=rules.confirm.files_over,
        )
    if effects.download and download > rules.confirm.download_over:
        limit = rules.confirm.download_over
        return tr(
            "that makes up to {size:,} bytes, and my limit is {limit:,}",
            size=download,
            limit=limit,
        )
    return ""


def _covers(grant: Grant, effects: Effects, guarded: list[Path], policy: PathPolicy) -> bool:
    """A grant on a folder does not open a path inside it that `confirm.paths` guards."""

    def is_covered(path: Path, folder: Path) -> bool:
        if not path.is_relative_to(folder) or (path == folder and path not in effects.reads):
            return False
        return path not in guarded or policy.needs_confirmation(folder, False)

    return (
        grant.tool != WIKI
        and grant.subject == _subject(effects)
        and all(
            any(is_covered(path, Path(folder)) for folder in grant.folders)
            for path in (*effects.reads, *effects.writes)
        )
    )


def _subject(effects: Effects) -> str:
    return str(effects.host or effects.subject)
