"""Turns arguments into an exit code. A command's imports are paid for only when it runs."""

import atexit
import gc
import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from bot.app.features import build, manifests
from bot.app.manifests import FeatureError
from bot.cli.arguments import parser
from bot.support.startup import long_lived

if TYPE_CHECKING:
    from bot.home.home import Home

_MODULES = {None: "start", "restore": "backup"}
_FOR_A_GUEST = ("doctor", "check", "web", "backup", "usage")


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    atexit.register(gc.freeze)  # The collector need not go over everything as Python ends.
    # httpx would import its own command line, and click and pygments with it.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    try:
        arguments = parser(manifests(), wanted=words).parse_args(words)
    except FeatureError as error:
        print(f"rada: {error}", file=sys.stderr)
        return 2
    if arguments.version:
        from importlib.metadata import version

        print("rada", version("rada"))
        return 0
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    return _run_and_report(arguments)


def _run_and_report(arguments: Namespace) -> int:
    """Exit code 2 is a mistake that the person can mend, and 1 is any other failure."""
    with long_lived():
        from bot.api.terminal import UsageError
        from bot.home.home import locate
        from bot.models.base import ModelError
        from bot.support.proxies import BadProxy
        from channels.base import ChannelError
        from state.db import DatabaseError
        from state.git import GitError
        from workspaces.text import FileError

    home = locate(arguments.home)
    mistakes = (UsageError, BadProxy, FileError, DatabaseError, ChannelError)
    try:
        return _run(home, arguments)
    except (*mistakes, ModelError, GitError, OSError) as error:
        print(home.redact(f"rada: {error}"), file=sys.stderr)
        return 2 if isinstance(error, mistakes) else 1
    except (KeyboardInterrupt, EOFError):
        print(file=sys.stderr)
        return 130


def _run(home: "Home", arguments: Namespace) -> int:
    if home.host and arguments.command not in _FOR_A_GUEST:
        from bot.api.terminal import UsageError

        raise UsageError(
            f"{home.root} is a guest's home, which the host's `rada serve` runs. It takes only "
            f"these commands: {', '.join(_FOR_A_GUEST)}."
        )
    if arguments.feature_command:
        from bot.api.shell import Shell
        from bot.cli import model

        return int(arguments.feature_command(Shell(home, build, model.prepare), arguments))
    name = _MODULES.get(arguments.command, arguments.command)
    with long_lived():
        module = import_module(f"bot.cli.{name}")
    return int(module.run(home, arguments))
