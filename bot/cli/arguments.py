"""The command line's grammar. A feature's command brings its own arguments."""

from argparse import ArgumentParser
from collections.abc import Container, Sequence
from importlib import import_module

from bot.app.manifests import Manifest


def parser(manifests: Sequence[Manifest], wanted: Container[str]) -> ArgumentParser:
    """Of the features' commands, only those in `wanted` are imported and get their arguments."""
    parser = ArgumentParser(
        prog="rada",
        description="Your own council of advisors. With no command: sets up on the first run, "
        "then serves Telegram if there is a token, and chats in the terminal if not.",
    )
    parser.add_argument("--home", metavar="DIR", help="default: RADA_HOME, else ~/.rada")
    parser.add_argument("--version", action="store_true", help="print the version, and exit")
    parser.set_defaults(feature_command=None)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    init = commands.add_parser("init", help="make a home with the starters; never overwrites")
    init.add_argument("--yes", "-y", action="store_true", help="ask no questions")

    commands.add_parser("serve", help="run Telegram, the web page and the heartbeat")

    chat = commands.add_parser("chat", help="chat in the terminal")
    chat.add_argument("--persona", "-p", metavar="P")
    chat.add_argument("--message", "-m", metavar="TEXT", help="send one message, then exit")

    prompt = commands.add_parser("prompt", help="show a prompt's parts and their tokens")
    prompt.add_argument("persona")
    prompt.add_argument("text", nargs="?", default="", help="a message to add")
    prompt.add_argument("--json", action="store_true")
    prompt.add_argument("--full", action="store_true", help="print each part's text too")
    prompt.add_argument("--exact", action="store_true", help="download tiktoken's vocabulary")

    audit = commands.add_parser("audit", help="print every decision about a tool call")
    audit.add_argument("--persona", "-p", metavar="P")
    audit.add_argument("--json", action="store_true")

    usage = commands.add_parser("usage", help="show tokens and cost, by persona and by cause")
    usage.add_argument("--days", type=int, default=30, metavar="N")
    usage.add_argument("--json", action="store_true")

    service = commands.add_parser(
        "service", help="keep `rada serve` running, by systemd or launchd"
    )
    service.add_argument("action", choices=("install", "uninstall"))

    new = commands.add_parser("new", help="make a new advisor or agent")
    new.add_argument("name", nargs="?")
    new.add_argument("--kind", metavar="KIND", help="advisor (the default) or agent")
    new.add_argument("--title")
    new.add_argument("--role", metavar="TEXT", help="the first lines of its instructions")
    new.add_argument("--tools", nargs="+", metavar="TOOL", help="beyond those for its own files")
    for key in ("read", "write", "projects"):
        new.add_argument(f"--{key}", nargs="+", metavar="DIR", help=f"its boundaries' `{key}`")
    new.add_argument("--yes", "-y", action="store_true", help="ask no questions")

    rename = commands.add_parser("rename", help="rename a persona, with its page and its logs")
    rename.add_argument("old")
    rename.add_argument("new", help="also if you have renamed its folder already")

    backup = commands.add_parser("backup", help="write the home and its database to one file")
    backup.add_argument("file", nargs="?", help="default: rada-DATE.tar.gz, here")
    backup.add_argument("--with-secrets", action="store_true", help="take .env too")

    restore = commands.add_parser("restore", help="make a home from a backup")
    restore.add_argument("file")

    commands.add_parser("model", help="choose another model")

    commands.add_parser("pair", help="connect a Telegram bot, and get a link that pairs a phone")

    web = commands.add_parser(
        "web", help="print a one-time link to the web page, also as a QR code"
    )
    web.add_argument("--url", help="set the HTTPS address at which your phone reaches it")
    web.add_argument("--revoke", action="store_true", help="sign every device out")

    commands.add_parser("doctor", help="name each problem, with its fix")

    for manifest in manifests:
        for name, about in manifest.commands.items():
            command = commands.add_parser(name, help=about)
            if name in wanted:
                module = import_module(manifest.module_of(name))
                module.add_arguments(command)
                command.set_defaults(feature_command=module.run)
    return parser
