"""Arguments in, exit code out. A sub-command's imports are paid for only when it runs."""

import importlib
import io
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bot.cli.arguments import parser

if TYPE_CHECKING:
    from bot.home.home import Home


_MODULES = {None: "start", "import": "import_", "restore": "backup"}


class UsageError(Exception):
    """A mistake that the person can mend. The message says how."""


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


def find_persona(home: "Home", word: str) -> str:
    from workspaces.fields import suggest

    home.default_persona()
    if name := home.find_persona(word):
        return name
    hint = suggest(word, home.persona_names())
    raise UsageError(f'There is no persona "{word}" in {home.workspaces}. {hint}')


def free_name(home: "Home", name: str, also: Sequence[str]) -> None:
    """Raises UsageError unless a new persona can have that name. `also` is taken too."""
    if problem := home.why_not_a_name(name, also):
        raise UsageError(problem)


def show(text: str) -> None:
    """Prints text from elsewhere, which must not move the cursor or hide a part of itself."""
    print("".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text))


def confirms(question: str) -> bool:
    return input(f"{question} [y/N] ").strip().lower().startswith("y")
