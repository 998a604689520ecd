"""The boundaries as bubblewrap's arguments."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from bot.features.shell.survey import Area
from bot.gate.paths import PathPolicy, real
from common.text import Text

Modes = dict[Path, str]
"""Each place where a rule begins has the mode "write", "read" or "hidden"."""

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("/etc/alternatives", "/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/ld.so.cache")
_ISOLATION = (
    *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--proc", "/proc", "--dev", "/dev", "--size", "500000000", "--tmpfs", "/tmp"),
)
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_FIX = """\
AppArmor denies it user namespaces, as on Ubuntu 24.04 and later. Allow them to bubblewrap alone, \
then start Rada again:
    echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' \
| sudo tee /etc/apparmor.d/bwrap
    sudo apparmor_parser -r /etc/apparmor.d/bwrap"""


def problem() -> str:
    """Says why there is no sandbox here, with the fix. Returns "" if there is one."""
    program = shutil.which("bwrap")
    if program is None:
        return Text("bubblewrap is not installed. On Linux, install the package bubblewrap.")
    return _try(program)


def command(modes: Modes, start: Path, with_python: bool) -> list[str]:
    """Builds a sandbox that sees only the system's programs and what the boundaries give."""
    arguments = [shutil.which("bwrap") or "bwrap", *_system(), *_ISOLATION]
    if with_python:
        arguments += ["--ro-bind", sys.base_prefix, sys.base_prefix]
    # Outer places first, so that a rule for a path inside one lies on top of it.
    for path in sorted(modes, key=lambda path: len(path.parts)):
        if modes[path] != "hidden":
            arguments += ["--bind" if modes[path] == "write" else "--ro-bind", str(path), str(path)]
        elif path.exists() and not path.is_dir():
            arguments += ["--ro-bind", "/dev/null", str(path)]
        else:
            arguments += ["--tmpfs", str(path)]
    for path in (path for path, mode in modes.items() if mode == "hidden" and not path.is_file()):
        arguments += ["--remount-ro", str(path)]
    return [*arguments, "--remount-ro", "/", "--chdir", str(start)]


def area(modes: Modes, mode: str = "write") -> Area:
    """Returns the part of the sandbox that has this mode."""
    roots = sorted(str(path) for path in modes if modes[path] == mode)
    return Area(roots, sorted(map(str, modes)))


def make_own_folders(policy: PathPolicy) -> None:
    for path in policy.own_writable:
        if not os.path.lexists(path):
            path.mkdir(exist_ok=True)


def modes_of(policy: PathPolicy) -> Modes:
    def mode(path: Path) -> str:
        # The gate cannot see what a command touches, so what would ask is hidden too.
        if policy.refusal(path, False) or policy.needs_confirmation(path, False):
            return "hidden"
        return "write" if policy.may_write_in(path) else "read"

    def around(path: Path) -> str:
        return next((modes[parent] for parent in path.parents if parent in modes), "absent")

    modes: Modes = {}
    places = {path for path in (*policy.opened, *policy.closed) if real(path) == path}
    for path in sorted(places, key=lambda path: len(path.parts)):
        wanted = mode(path)
        outside = around(path)
        if wanted == "hidden":
            # One that does not exist matters only where a command could make it.
            is_seen = outside in ("read", "write") or any(map(path.is_relative_to, _SYSTEM))
            if is_seen and (path.exists() or outside == "write"):
                modes[path] = "hidden"
        elif (
            path.exists()
            and wanted != outside
            and (outside != "absent" or _is_opened(policy, path))
        ):
            modes[path] = wanted
    # A command could rename a guarded path's parent, or replace a link on the way to it, and
    # so take it out from under its rule. A mount point cannot be renamed.
    for written in policy.closed:
        for step in (*reversed(written.parents), written):
            holder = real(step.parent)
            if step.is_symlink() and modes.get(holder, around(holder)) == "write":
                modes[holder] = "read"
    for path in [path for path, mode in modes.items() if mode != "write"]:
        modes |= {
            up: "write"
            for up in path.parents
            if up not in modes and around(up) == "write" and up.is_dir()
        }
    return modes


def _is_opened(policy: PathPolicy, path: Path) -> bool:
    """A wiki is for recall and the file tools, unless the boundaries name it too."""
    return any(map(path.is_relative_to, policy.opened))


def _system() -> list[str]:
    arguments = []
    for name in (*_SYSTEM, *_SYSTEM_SETTINGS):
        if name in _SYSTEM and Path(name).is_symlink():
            arguments += ["--symlink", str(Path(name).readlink()), name]
        else:
            arguments += ["--ro-bind-try", name, name]
    return arguments


@cache
def _try(program: str) -> str:
    try:
        tried = subprocess.run(
            [program, *_system(), *_ISOLATION, "/bin/sh", "-c", ":"],
            capture_output=True,
            text=True,
            timeout=10,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Text("bubblewrap cannot be run ({error}).", error=error)
    return explain_failure(program, tried.stderr) if tried.returncode else ""


def explain_failure(program: str, said: str, apparmor_switch: Path = _APPARMOR_SWITCH) -> str:
    fix: str = Text("It needs version 0.8 or later, and unprivileged user namespaces.")
    is_restricted = apparmor_switch.exists() and apparmor_switch.read_text().strip() == "1"
    if is_restricted or re.search("setting up uid map|RTM_NEWADDR", said):
        fix = _APPARMOR_FIX.format(program=real(Path(program)))
    return Text("bubblewrap fails here ({said}). {fix}", said=said.strip()[:200], fix=fix)
