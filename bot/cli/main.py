"""Arguments in, exit code out. A sub-command's imports are paid for only when it runs."""

import importlib
import io
import sys
from collections.abc import Sequence

from bot.cli.arguments import parser

_MODULES = {None: "start", "import": "import_", "restore": "backup"}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print("rada", version("rada"))
        return 0
    # httpx would import its own command line, and click and pygments with it.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)

    from bot.cli.common import UsageError
    from bot.home.home import locate
    from bot.models.base import ModelError
    from bot.support.proxies import BadProxy
    from channels.base import ChannelError
    from state.db import DatabaseError
    from state.git import GitError
    from workspaces.text import FileError

    home = locate(arguments.home)
    command = importlib.import_module(
        f"bot.cli.{_MODULES.get(arguments.command, arguments.command)}"
    )
    mistakes = (UsageError, BadProxy, FileError, DatabaseError, ChannelError)
    try:
        code: int = command.run(home, arguments)
    except (*mistakes, ModelError, GitError, OSError) as error:
        print(home.redact(f"rada: {error}"), file=sys.stderr)
        return 2 if isinstance(error, mistakes) else 1
    except (KeyboardInterrupt, EOFError):
        print(file=sys.stderr)
        return 130
    return code
