"""Arguments in, exit code out. A sub-command's imports are paid for only when it runs."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.home import Home


class UsageError(Exception):
    """A mistake that the person can mend. The message says how."""


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # httpx would import its own command line, and click and pygments with it.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)

    from bot.home import locate
    from bot.logs import redact
    from bot.models.base import ModelError
    from channels.base import ChannelError
    from state.db import DatabaseError
    from workspaces.text import FileError

    home = locate(arguments.home)
    command = importlib.import_module(f"bot.cli.{arguments.command or 'start'}")
    try:
        code: int = command.run(home, arguments)
    except (UsageError, FileError, DatabaseError, ChannelError, ModelError, OSError) as error:
        print(redact(f"rada: {error}", home.secrets_in_use), file=sys.stderr)
        return 1 if isinstance(error, ModelError | OSError) else 2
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rada",
        description="Your own council of advisors. With no command: sets up on the first run, "
        "then serves Telegram if there is a token, and chats in the terminal if not.",
    )
    parser.add_argument("--home", metavar="DIR", help="default: RADA_HOME, else ~/.rada")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    init = commands.add_parser("init", help="make a home with the starters; never overwrites")
    init.add_argument("--yes", "-y", action="store_true", help="ask no questions")

    commands.add_parser("serve", help="run Telegram and the heartbeat")

    chat = commands.add_parser("chat", help="chat in the terminal")
    chat.add_argument("--persona", "-p", metavar="P")
    chat.add_argument("--message", "-m", metavar="TEXT", help="send one message, then exit")

    prompt = commands.add_parser("prompt", help="show a prompt's parts and their tokens")
    prompt.add_argument("persona")
    prompt.add_argument("text", nargs="?", default="", help="a message to add")
    prompt.add_argument("--json", action="store_true")
    prompt.add_argument("--full", action="store_true", help="print each part's text too")
    prompt.add_argument("--exact", action="store_true", help="download tiktoken's vocabulary")

    check = commands.add_parser("check", help="lint the memory; exit 1 on a finding")
    check.add_argument("--json", action="store_true")

    forget = commands.add_parser("forget", help="erase a fact or a conversation everywhere")
    forget.add_argument("what", nargs="+", help="a topic, a conversation's ID, or some words")
    forget.add_argument("--yes", "-y", action="store_true", help="do not ask first")
    forget.add_argument("--dry-run", action="store_true", help="only show what would go")

    audit = commands.add_parser("audit", help="print every decision about a tool call")
    audit.add_argument("--persona", "-p", metavar="P")
    audit.add_argument("--json", action="store_true")

    schedule = commands.add_parser("schedule", help="show the jobs' next firings")
    schedule.add_argument("--from", dest="start", metavar="TIME", help="default: now")
    schedule.add_argument("--count", type=int, default=10, metavar="N")
    schedule.add_argument("--json", action="store_true")

    usage = commands.add_parser("usage", help="show tokens and cost, by persona and by cause")
    usage.add_argument("--days", type=int, default=30, metavar="N")
    usage.add_argument("--json", action="store_true")

    service = commands.add_parser(
        "service", help="keep `rada serve` running, by systemd or launchd"
    )
    service.add_argument("action", choices=("install", "uninstall"))

    probe = commands.add_parser("probe", help="test a persona's character over fifty turns")
    probe.add_argument("persona")
    probe.add_argument("--strategy", metavar="S", help="a value of memory.character, or all")
    probe.add_argument("--pass-mark", type=float, default=0.8, metavar="SHARE", help="default: 0.8")
    probe.add_argument("--max-tokens", type=int, default=0, metavar="N", help="of each answer")
    probe.add_argument("--out", metavar="DIR", help="for the CSV and the plot; default: run/probes")
    commands.add_parser("model", help="choose another model")
    commands.add_parser("pair", help="connect a Telegram bot, and get a link that pairs a phone")
    commands.add_parser("doctor", help="name each problem, with its fix")
    return parser
